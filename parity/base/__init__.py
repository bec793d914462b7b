"""Errors, whole-or-nothing file writes, and the files that ship with the package."""
