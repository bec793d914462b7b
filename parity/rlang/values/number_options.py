"""R's options for writing numbers."""

from collections.abc import Iterable

from parity.rlang.text.number_format import as_character, format_numbers

DEFAULTS = {"digits": 7, "scipen": 0}
OPTIONS = dict(DEFAULTS)


def number_text(x: float) -> str:
    """Return a double as ``as.character`` and ``paste`` write it."""
    return as_character(x, OPTIONS["scipen"])


def number_texts(
    values: Iterable[float], digits: int | None = None, nsmall: int = 0, scipen: int | None = None
) -> list[str]:
    """Return doubles as ``format`` writes them: in one notation and one width."""
    penalty = OPTIONS["scipen"] if scipen is None else scipen
    return format_numbers(values, digits or OPTIONS["digits"], nsmall, penalty)
