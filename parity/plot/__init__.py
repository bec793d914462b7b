"""Drawings of a Tree."""
