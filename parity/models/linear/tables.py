"""Tables of estimates and tests, laid out as R lays them out.

R's NA, for a cell that does not apply, is told apart from NaN, for one that cannot be computed.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from parity.models.common.parts import Floats
from parity.models.linear.families import EPSILON
from parity.rlang.text.number_format import format_number, format_numbers, round_to
from parity.rlang.text.padding import LINE_WIDTH, escape, pad, width
from parity.rlang.values.robject import doubles

_STARS = {0.001: "***", 0.01: "**", 0.05: "*", 0.1: "."}
_LEGEND = "Signif. codes:  0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1"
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
    """Write probabilities: the ordinary and the small each in one format, the tiny as a bound."""
    texts: dict[float, str] = {}
    for low, high in ((1e-4, math.inf), (EPSILON, 1e-4)):
        group = [p for p in values if low <= p < high]
        texts.update(zip(group, format_numbers(group, digits), strict=True))
    shown, widest = max(digits - 2, 1), max(map(len, texts.values()), default=0)
    if texts and widest < shown + 6:
        shown = max(widest - 7, 1)
    bound = ("<" if shown == 1 and widest <= 6 else "< ") + format_number(EPSILON, shown)
    return ["NaN" if math.isnan(p) else texts.get(p, bound) for p in values]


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
        cells[""], legend = pad(list(marks)), ["---", _curly(_LEGEND)]
    return _blocks(map(str, table.index), cells) + legend


def _curly(text: str) -> str:
    parts = text.split("'")
    for at in range(1, len(parts), 2):
        parts[at] = f"\N{LEFT SINGLE QUOTATION MARK}{parts[at]}\N{RIGHT SINGLE QUOTATION MARK}"
    return "".join(parts)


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
