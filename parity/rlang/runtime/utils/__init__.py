"""R's package utils."""
