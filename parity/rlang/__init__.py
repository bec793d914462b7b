"""R's ways, in Python: random numbers, formulas, number formats, collation and tables."""
