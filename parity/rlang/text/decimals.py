"""Text to doubles as R reads it, which is not always the nearest double."""

import re
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

DECIMAL = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
HEXADECIMAL = r"0[xX][0-9a-fA-F.]+(?:[pP][-+]?[0-9]+)?"
#: All that R reads as a number, as a pattern for Python and for Arrow.
NUMBER = rf"[-+]?(?:{HEXADECIMAL}|{DECIMAL}|(?i:infinity|inf|nan))"

# This many digits always fit the 64 bits of a long double, so they are taken in one step.
_EXACT_DIGITS = 19
# Longer numerals, and larger exponents, are far outside what a double holds.
_LONGEST = 400
_LARGEST_EXPONENT = 4000
# Spaces that forbid a line break are not among them.
_SPACES = " \t\n\v\f\r\u1680\u2028\u2029\u205f\u3000" + "".join(
    chr(code) for code in range(0x2000, 0x200B) if code != 0x2007
)
_SHORT_INTEGER = re.compile(r"[0-9]{1,15}")


def matches(cells: Any, pattern: str) -> NDArray[np.bool_]:
    """Return which cells of an Arrow text array match the pattern as a whole."""
    found = pc.match_substring_regex(cells, f"^(?:{pattern})$")
    return found.fill_null(False).to_numpy(zero_copy_only=False)


def trimmed(cells: Any) -> Any:
    """Remove the spaces that R allows around a number: any after it, and ASCII ones before."""
    # To R, "0x" is zero if a space or an exponent follows.
    cells = pc.replace_substring_regex(cells, r"0[xX]([\spP])", r"0x.\1")
    return pc.ascii_ltrim_whitespace(pc.utf8_rtrim(cells, _SPACES))


def read_double(numeral: str) -> float:
    """Return the double that R reads from one numeral.

    Examples
    --------
    >>> read_double("0.1"), read_double("0x1A"), read_double("-1e3")
    (0.1, 26.0, -1000.0)
    """
    if _SHORT_INTEGER.fullmatch(numeral):
        return float(numeral)
    return float(read_doubles(pa.array([numeral]))[0])


def read_doubles(numerals: Any) -> NDArray[np.float64]:
    """Return the doubles that R reads from an Arrow array whose cells all match `NUMBER`.

    R gathers the digits into a long double, scales it by a power of ten and rounds the result
    again to a double. About 2 decimals in 10,000 end one unit in the last place from Python's.
    """
    numerals = pc.ascii_lower(numerals)
    plain = matches(numerals, r"[-+]?[0-9.]+(?:e[-+]?[0-9]{1,9})?")
    plain = plain & (pc.binary_length(numerals).to_numpy() <= _LONGEST)
    if plain.all():
        return _decimals(numerals)
    values = np.empty(len(numerals))
    values[plain] = _decimals(numerals.filter(plain))
    values[~plain] = [_unusual(numeral) for numeral in numerals.filter(~plain).to_pylist()]
    return values


def _unusual(numeral: str) -> float:
    if "x" not in numeral:
        return float(numeral)
    # In a hexadecimal, R needs no digit and heeds only the last point.
    numeral = numeral.replace("x", "x0").replace(".", "", max(numeral.count(".") - 1, 0))
    try:
        return float.fromhex(numeral)
    except OverflowError:
        return -np.inf if numeral.startswith("-") else np.inf


def _decimals(numerals: Any) -> NDArray[np.float64]:
    negative = pc.starts_with(numerals, "-").to_numpy(zero_copy_only=False)
    numerals = pc.ascii_ltrim(numerals, "+-")
    exponents = np.zeros(len(numerals), np.int64)
    scientific = pc.match_substring(numerals, "e").to_numpy(zero_copy_only=False)
    if scientific.any():
        parts = pc.split_pattern(numerals, "e")
        written = pc.ascii_ltrim(pc.list_element(parts.filter(scientific), 1), "+")
        exponents[scientific] = written.cast(pa.int64()).to_numpy()
        numerals = pc.list_element(parts, 0)
    point = pc.find_substring(numerals, ".").to_numpy()
    digits = pc.replace_substring(numerals, ".", "")
    exponents -= np.where(point < 0, 0, pc.binary_length(digits).to_numpy() - point)
    scale = _powers_of_ten()[np.minimum(np.abs(exponents), _LARGEST_EXPONENT)]
    with np.errstate(all="ignore"):
        whole = _whole_numbers(digits)
        values = np.where(exponents < 0, whole / scale, whole * scale).astype(np.float64)
    values[whole == 0] = 0
    return np.where(negative, -values, values)


def _whole_numbers(digits: Any) -> NDArray[np.longdouble]:
    head = pc.utf8_slice_codeunits(digits, 0, _EXACT_DIGITS)
    whole = head.cast(pa.uint64()).to_numpy().astype(np.longdouble)
    lengths = pc.binary_length(digits).to_numpy()
    rows = np.arange(len(digits))
    for place in range(_EXACT_DIGITS, lengths.max(initial=0)):
        rows = rows[lengths[rows] > place]
        digit = pc.utf8_slice_codeunits(digits.take(rows), place, place + 1)
        whole[rows] = whole[rows] * 10 + digit.cast(pa.uint8()).to_numpy()
    return whole


@cache
def _powers_of_ten() -> NDArray[np.longdouble]:
    """Return the powers as repeated squaring gives them, with its rounding past 1e27."""
    exponents = np.arange(_LARGEST_EXPONENT + 1)
    powers, square = np.ones(len(exponents), np.longdouble), np.longdouble(10)
    with np.errstate(over="ignore"):
        for bit in range(_LARGEST_EXPONENT.bit_length()):
            powers[exponents >> bit & 1 == 1] *= square
            square *= square
    return powers
