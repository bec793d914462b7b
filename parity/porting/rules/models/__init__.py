"""The rules for models."""
