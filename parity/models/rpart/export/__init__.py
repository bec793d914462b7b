"""A tree as SQL or as plain Python, which predicts from the raw columns."""
