"""Rewrite a port's exact Python as a person would write it, wherever both give the same."""
