"""R's model formulas: parsed, expanded against a table, and computed as R computes them."""

from parity.rlang.formula.parser import MAX_LENGTH, MAX_NESTING
from parity.rlang.formula.terms import Formula, Term, Terms, parse_formula, parse_term
from parity.rlang.names import quote_name

__all__ = [
    "MAX_LENGTH",
    "MAX_NESTING",
    "Formula",
    "Term",
    "Terms",
    "parse_formula",
    "parse_term",
    "quote_name",
]
