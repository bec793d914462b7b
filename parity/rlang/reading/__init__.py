"""The steps of `read_table`: cells from a file, a header and columns, and their types."""
