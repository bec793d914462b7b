"""R's model formulas: parsed, expanded against a table, and computed as R computes them."""
