"""Text to doubles as R reads it, which is not always the nearest double."""

import re
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from parity.engine.extended.numerals import OTHER, read_numerals

DECIMAL = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
HEXADECIMAL = r"0[xX][0-9a-fA-F.]+(?:[pP][-+]?[0-9]+)?"
#: All that R reads as a number, as a pattern for Python and for Arrow.
NUMBER = rf"[-+]?(?:{HEXADECIMAL}|{DECIMAL}|(?i:infinity|inf|nan))"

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
    """Return the doubles that R reads from an Arrow array whose cells all match `NUMBER`."""
    values, kinds = scan_cells(numerals, ".")
    if (other := kinds == OTHER).any():
        values[other] = [_unusual(cell.lower()) for cell in numerals.filter(other).to_pylist()]
    return values


def scan_cells(cells: Any, mark: str | None) -> tuple[NDArray[np.float64], NDArray[np.uint8]]:
    """Return `read_numerals` of any Arrow text, without copying it."""
    if cells.null_count:
        cells = cells.fill_null("")
    if isinstance(cells, pa.ChunkedArray):
        cells = cells.combine_chunks()
    _, bounds, text = cells.buffers()
    width = np.int64 if pa.types.is_large_string(cells.type) else np.int32
    offsets = np.frombuffer(bounds, width, cells.offset + len(cells) + 1)[cells.offset :]
    used = np.frombuffer(text or b"", np.uint8)[offsets[0] : offsets[-1]]
    return read_numerals(used, np.subtract(offsets, offsets[0], dtype=np.int64), mark)


def _unusual(numeral: str) -> float:
    if "x" not in numeral:
        return float(numeral)
    # In a hexadecimal, R needs no digit and heeds only the last point.
    numeral = numeral.replace("x", "x0").replace(".", "", max(numeral.count(".") - 1, 0))
    try:
        return float.fromhex(numeral)
    except OverflowError:
        return -np.inf if numeral.startswith("-") else np.inf
