"""R's values as plain data, and the one conversion to and from pandas."""
