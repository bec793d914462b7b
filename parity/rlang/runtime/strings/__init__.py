"""Searching, cutting and writing text, and dates."""
