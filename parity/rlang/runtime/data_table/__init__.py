"""data.table."""
