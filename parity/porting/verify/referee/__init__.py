"""The referee of a user's own rewrite of a port: does it leave R's variables and print R's values?

`source` reads the script, `run` records what it does, `alike` compares, and `verdict` finds the
line where the first difference arises.
"""
