"""What any model remembers of its columns, and how it takes new rows from any table."""
