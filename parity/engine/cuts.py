"""Where a numeric column can be cut."""

from typing import Any

from parity.engine.jit import floats_at, inner


@inner
def differ(column: Any, row: int, other: int) -> bool:
    """Tell whether two rows have different values. Without ties, that needs no trip to memory."""
    x = floats_at(column.address)
    return not column.ties or x[row] != x[other]


@inner
def midpoint(low: float, high: float, mend: bool) -> float:
    cut = (low + high) / 2
    return high if mend and not low < cut <= high else cut
