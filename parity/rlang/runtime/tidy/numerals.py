"""Numbers as readr reads and writes them. Its doubles differ from R's own in the last bits."""

import math
import re
from decimal import Decimal
from typing import Any

from parity.rlang.runtime.data.arguments import words
from parity.rlang.runtime.data.vectors import NA, NAN, doubles, lift

__all__ = ["parse_number"]

DOUBLE = re.compile(r"([-+]?)(?=\.?[0-9])([0-9]*)\.?([0-9]*)(?:[eEdDfFlLsS]([-+]?[0-9]+)?)?")
#: A number that may have commas between its digits.
GROUPED = re.compile(r"(-?)(?=\.?[0-9])([0-9,]*)(?:\.([0-9]*))?(?:[eE]([-+]?[0-9]+))?")
SPECIAL = {"inf": math.inf, "-inf": -math.inf, "+inf": math.inf, "nan": NAN}
#: readr heeds this many digits, counting zeros at the start.
_DIGITS = 18


def _power_of_ten(exponent: int) -> float:
    """Return the product of the powers 1e1, 1e2, 1e4 and so on, which is rounded at each step."""
    bits = (bit for bit in range(exponent.bit_length()) if exponent >> bit & 1)
    return math.prod((float(f"1e{2**bit}") for bit in bits), start=1.0)


def as_double(cell: str) -> float:
    """Return the double that readr reads from a cell, and NA if it is no number."""
    if not (found := DOUBLE.fullmatch(cell)):
        return float(SPECIAL.get(cell.lower(), NA))
    digits = (found[2] + found[3])[:_DIGITS]
    exponent = int(found[4] or 0) + len(found[2]) - len(digits)
    scale = _power_of_ten(abs(exponent))
    size = int(digits) * scale if exponent > 0 else int(digits) / scale
    return -size if found[1] == "-" else size


def first_number(cell: str) -> float:
    """Return the number at the first digit, sign or point, and NA if none starts there."""
    start = re.search(r"[-.0-9]", cell)
    if not start or not (found := GROUPED.match(cell, start.start())):
        return float(NA)
    size, unit = 0.0, 1.0
    for digit in found[2].replace(",", ""):
        size = size * 10 + int(digit)
    for digit in found[3] or "":
        unit *= 10
        size += int(digit) / unit
    size *= 10.0 ** min(int(found[4] or 0), 308)
    return -size if found[1] else size


def parse_number(x: Any, na: Any = ("", "NA")) -> Any:
    absent = {None, *words(na)}
    return doubles([NA if w in absent else first_number(str(w)) for w in lift(x).texts()]).python()


def shortest(x: float) -> str:
    """Return a double as readr writes it: with the fewest digits that give it back."""
    if not math.isfinite(x):
        return "Inf" if x > 0 else "-Inf" if x < 0 else "NA"
    number = Decimal(repr(x)).normalize()
    if 0 < abs(x) < 0.001:
        return f"{number:e}"
    zeros = int(number.as_tuple().exponent)
    return f"{number.scaleb(-zeros):f}e{zeros}" if abs(x) >= 1e15 and zeros > 2 else f"{number:f}"
