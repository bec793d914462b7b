"""Descriptive statistics and distributions."""
