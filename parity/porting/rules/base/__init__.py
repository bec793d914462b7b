"""The rules for R's own packages."""
