"""What is printed of a Tree."""
