"""Tables of estimates and tests, laid out as R lays them out.

R's NA, for a cell that does not apply, is told apart from NaN, for one that cannot be computed.
What the help pages leave open was observed, and tests/models/linear/test_tables.py asks R again.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from parity.models.common.parts import Floats
from parity.models.linear.families import EPSILON
from parity.rlang.text.number_format import format_numbers, round_to
from parity.rlang.text.padding import LINE_WIDTH, escape, pad, width
from parity.rlang.values.robject import doubles

_STARS = {0.001: "***", 0.01: "**", 0.05: "*", 0.1: "."}
_LEGEND = "Signif. codes:  0 {***} 0.001 {**} 0.01 {*} 0.05 {.} 0.1 { } 1".translate(
    str.maketrans("{}", "\N{LEFT SINGLE QUOTATION MARK}\N{RIGHT SINGLE QUOTATION MARK}")
)
#: What R shows for a probability below EPSILON: by the digits asked for, and then by the length
#: of the longest other entry, from 0 for none. The last holds for all greater lengths.
_TINY = {
    3: (*["<2e-16"] * 7, "< 2e-16"),
    4: ("< 2.2e-16", *["<2e-16"] * 6, "< 2e-16", "< 2.2e-16"),
}
#: Probabilities below this do not share their notation and decimals with the others.
_SMALL = 0.0001
_TESTS = ("F", "F value", "t value", "z value")


@dataclass(frozen=True, repr=False)
class Anova:
    """An analysis of variance or of deviance. `table` has R's columns; ``print`` has R's text."""

    heading: str
    table: pd.DataFrame

    def __str__(self) -> str:
        return "\n".join([self.heading, *table_lines(self.table, 5, "")])

    __repr__ = __str__


def zapped(values: Floats, digits: int) -> list[float]:
    """Round away what is tiny beside the largest value."""
    largest = max((abs(x) for x in values.tolist() if not math.isnan(x)), default=0)
    places = max(digits - math.log10(largest), 0) if largest else digits
    return [round_to(x, math.floor(places + 0.5)) for x in values.tolist()]


def p_value_texts(values: Sequence[float], digits: int) -> list[str]:
    """Write probabilities to 3 or 4 digits."""
    known = [p for p in values if p >= EPSILON]
    small, large = [p for p in known if p < _SMALL], [p for p in known if p >= _SMALL]
    texts = [*format_numbers(small, digits), *format_numbers(large, digits)]
    tiny = _TINY[digits][: max(map(len, texts), default=0) + 1][-1]
    written = dict(zip(small + large, texts, strict=True))
    return ["NaN" if math.isnan(p) else written.get(p, tiny) for p in values]


def table_lines(table: pd.DataFrame, digits: int, absent: str) -> list[str]:
    """Return the lines of a table of coefficients or an analysis of variance."""
    values = {name: table[name].to_numpy(np.float64) for name in table}
    cells: dict[str, list[str]] = {}
    if "Estimate" in values:
        both = _estimates(np.append(values["Estimate"], values["Std. Error"]), digits)
        cells = {"Estimate": both[: len(table)], "Std. Error": both[len(table) :]}
    for name, column in values.items():
        if name in _TESTS:
            cells[name] = format_numbers((round_to(x, digits - 1) for x in column), digits)
        elif name.startswith("Pr("):
            cells[name] = p_value_texts(column.tolist(), digits - 1)
        elif name not in cells:
            cells[name] = format_numbers(zapped(column, digits), digits)
        gaps = doubles(column).is_na()
        cells[name] = [absent if gap else text for gap, text in zip(gaps, cells[name], strict=True)]
    last, legend = list(values)[-1], []
    if last.startswith("Pr(") and (values[last] < 0.1).any():
        marks = (next((s for cut, s in _STARS.items() if p <= cut), "") for p in values[last])
        cells[""], legend = pad(list(marks)), ["---", _LEGEND]
    return _blocks(map(str, table.index), cells) + legend


def _estimates(values: Floats, digits: int) -> list[str]:
    """Write estimates and their errors to the decimal place that the smallest needs."""
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    whole = 1 + math.floor(math.log10(sizes.min())) if len(sizes) else 1
    return format_numbers((round_to(x, max(digits - whole, 1)) for x in values), digits)


def _blocks(labels: Iterable[str], cells: dict[str, list[str]]) -> list[str]:
    """Set columns side by side, and start again below where the line is full."""
    margin = pad(["", *map(escape, labels)])
    blocks: list[list[list[str]]] = []
    used = LINE_WIDTH
    for heading, column in cells.items():
        size = max(map(len, [heading, *column]))
        if used + size + 1 >= LINE_WIDTH:
            blocks.append([margin])
            used = width(margin[0])
        blocks[-1].append([text.rjust(size) for text in (heading, *column)])
        used += size + 1
    return [" ".join(row) for block in blocks for row in zip(*block, strict=True)]
