"""Names, numbers and text, as R reads, sorts and shows them."""
