"""R's package base, by subject."""
