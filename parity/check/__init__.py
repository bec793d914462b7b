"""Comparisons of values and trees, their causes and reports, and the pytest plugin."""
