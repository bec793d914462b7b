"""R's package tree."""
