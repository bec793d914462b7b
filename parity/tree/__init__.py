"""Fitting, the Tree type, pruning, prediction, text and model files."""
