"""R's functions as ordinary Python functions. Formulas and ported labs both call these."""
