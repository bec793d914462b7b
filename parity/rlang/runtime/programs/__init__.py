"""Functions of functions, and what steers a program."""
