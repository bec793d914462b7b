"""R's values in a port: how they are stored, what they become in Python, and their comparison."""
