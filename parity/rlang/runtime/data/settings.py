"""R's options for writing numbers."""

import re
from collections.abc import Iterable

from parity.rlang.text.number_format import as_character, format_f, format_numbers

DEFAULTS = {"digits": 7, "scipen": 0}
OPTIONS = dict(DEFAULTS)
_SCIENTIFIC = re.compile(r" *-?\d\.?(\d*)e([-+]\d+)")


def number_text(x: float) -> str:
    """Return a double as ``as.character`` and ``paste`` write it."""
    return _penalised([x], [as_character(x)], OPTIONS["scipen"])[0]


def number_texts(
    values: Iterable[float], digits: int | None = None, nsmall: int = 0, scipen: int | None = None
) -> list[str]:
    """Return doubles as ``format`` writes them: in one notation and one width."""
    numbers = list(values)
    texts = format_numbers(numbers, digits or OPTIONS["digits"], nsmall)
    return _penalised(numbers, texts, OPTIONS["scipen"] if scipen is None else scipen)


def _penalised(numbers: list[float], texts: list[str], scipen: int) -> list[str]:
    """Use fixed notation unless it is more than `scipen` characters wider."""
    found = [match for text in texts if scipen > 0 and (match := _SCIENTIFIC.fullmatch(text))]
    if not found:
        return texts
    decimals = max(0, *(len(match[1].rstrip("0")) - int(match[2]) for match in found))
    fixed = [format_f(number, decimals) for number in numbers]
    width = max(map(len, fixed))
    return [text.rjust(width) for text in fixed] if width <= len(texts[0]) + scipen else texts
