"""Copies of a lab's tables with what other data is likely to have, and its own may lack."""

import re
from collections import Counter
from collections.abc import Callable, Container
from dataclasses import dataclass, field

import numpy as np

from parity.rlang.text.names import make_names
from parity.rlang.values.robject import NA_INTEGER, NA_REAL, RObject, integers, strings

#: The text of each cell, by the column's name. None is missing.
Cells = list[tuple[str, list[str | None]]]
_TEXT_FILES = ("", "csv", "tsv", "txt", "dat", "data", "tab")
_NUMBER = re.compile(r"\s*[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?\s*")
_SHARE_MISSING, _SHARE_KEPT = 0.03, 0.85
#: A column with at most this many values may be a class or a factor.
_MOST_LEVELS = 12


@dataclass
class Plan:
    #: The rows of the copy.
    rows: list[int]
    #: New contents by (row, column) of the original. None is missing.
    cells: dict[tuple[int, int], str | None] = field(default_factory=dict)


def _is_text(values: list[str | None]) -> bool:
    return any(value and not _NUMBER.fullmatch(value) for value in values)


def _levels(values: list[str | None]) -> Counter[str]:
    counts = Counter(value for value in values if value)
    return counts if 2 <= len(counts) <= min(_MOST_LEVELS, len(values) // 2) else Counter()


def _with_gaps(table: Cells, responses: set[str]) -> Plan:
    size, draw = len(table[0][1]), np.random.default_rng(1)
    plan = Plan(list(range(size)))
    for column in range(len(table)):
        rows = draw.choice(size, max(1, int(_SHARE_MISSING * size)), replace=False)
        plan.cells |= {(int(row), column): None for row in rows}
    return plan


def _fewer_rows(table: Cells, responses: set[str]) -> Plan:
    size = len(table[0][1])
    order = np.random.default_rng(2).permutation(size)
    plan = Plan(order[: max(1, int(_SHARE_KEPT * size))].tolist())
    for column, (name, values) in enumerate(table):
        # The last level, so that its new form changes place between R's order and Python's.
        level = max(_levels(values), key=str.lower, default="")
        other = level.upper() if level != level.upper() else level.lower()
        is_word = level.isascii() and level.upper() not in ("TRUE", "FALSE", "T", "F")
        if name not in responses and _is_text(values) and is_word:
            rows = [row for row, value in enumerate(values) if value == level]
            plan.cells |= {(row, column): other for row in rows[::3]}
    return plan


def _without_class(table: Cells, responses: set[str]) -> Plan:
    def rank(column: tuple[str, list[str | None]]) -> tuple[bool, bool]:
        return len(_levels(column[1])) > 2, column[0] in responses

    # Of two classes, one is not enough for a model, and then little would be left to compare.
    _, values = max(
        reversed([column for column in table if _levels(column[1])]), key=rank, default=table[0]
    )
    counts = _levels(values)
    absent = min(sorted(counts), key=counts.__getitem__, default="")
    return Plan([row for row, value in enumerate(values) if value != absent or not counts])


Disturbance = Callable[[Cells, set[str]], Plan]
DISTURBANCES: dict[str, Disturbance] = {
    "missing cells": _with_gaps,
    "fewer and reordered rows, and a level in another letter case": _fewer_rows,
    "a class that is absent": _without_class,
}


def keeping(how: Disturbance, columns: Container[str], sizes: Container[int]) -> Disturbance:
    """Return the disturbance, less what would break a port's `parity.expect_plain`."""

    def kept(table: Cells, responses: set[str]) -> Plan:
        plan, size = how(table, responses), len(table[0][1])
        names = [name for name, _ in table]
        pairs = zip(names, make_names(names, unique=True), strict=True)
        is_kept = [name in columns or mended in columns for name, mended in pairs]
        lost = sorted({*range(size)} - {*plan.rows}) if size in sizes else []
        return Plan(plan.rows + lost, {at: x for at, x in plan.cells.items() if not is_kept[at[1]]})

    return kept


def _unquoted(cell: str) -> str | None:
    text = cell[1:-1] if cell.startswith('"') else cell
    return None if text in ("", "NA") else text


def disturbed_file(
    path: str, content: bytes, how: Disturbance, responses: set[str]
) -> bytes | None:
    """Return a disturbed copy of a table in a text file; None for any other file."""
    name = path.rpartition("/")[2].lower()
    if (name.rpartition(".")[2] if "." in name else "") not in _TEXT_FILES or b"\0" in content:
        return None
    text = content.decode("latin-1")  # Which keeps every byte, whatever the encoding.
    lines = re.findall(r'(?:"[^"]*"|[^"\r\n]|")+', text)
    sep = max(",;\t", key=lines[0].count) if lines else ""
    sep = sep if lines and sep in lines[0] else " "
    cell = r'"[^"]*"|\S+' if sep == " " else rf'(?:^|{sep})((?:"[^"]*")+|[^{sep}]*)'
    rows = [re.findall(cell, line) for line in lines]
    if len(rows) < 4 or len({len(row) for row in rows[1:]}) != 1 or len(rows[1]) < len(rows[0]):
        return None
    names = [""] * (len(rows[1]) - len(rows[0])) + [_unquoted(name) or "" for name in rows[0]]
    table = [(name, [_unquoted(row[at]) for row in rows[1:]]) for at, name in enumerate(names)]
    plan = how(table, responses)
    # An empty cell is a missing number whatever the lab's na.strings, but NA may be text.
    marks = [
        "NA" if sep == " " or len(table) == 1 or _is_text(values) else "" for _, values in table
    ]
    for (row, column), new in plan.cells.items():
        if names[column]:  # A column without a name holds the rows' names.
            old = rows[row + 1][column]
            rows[row + 1][column] = (
                marks[column] if new is None else f'"{new}"' if old.startswith('"') else new
            )
    return "".join(f"{sep.join(rows[at])}\n" for at in (0, *(r + 1 for r in plan.rows))).encode(
        "latin-1"
    )


def _texts(column: RObject) -> list[str | None]:
    if column.type == "character":
        return list(column.data)
    levels = column.attr("levels").data
    cells = zip(column.data.tolist(), column.is_na(), strict=True)
    return [None if absent else levels[cell - 1] if levels else str(cell) for cell, absent in cells]


def disturbed_frame(frame: RObject, how: Disturbance, responses: set[str]) -> RObject | None:
    """Return a disturbed copy of one of R's data sets; None if it is not a plain data frame."""
    plain = ("logical", "integer", "double", "character")
    if "data.frame" not in frame.classes or not frame.data:
        return None
    if any(x.type not in plain or "dim" in x.attributes or len(x.data) < 3 for x in frame.data):
        return None
    plan = how([(name or "", _texts(column)) for name, column in frame.items()], responses)
    columns = []
    for at, column in enumerate(frame.data):
        data, levels = column.data.copy(), list(column.attr("levels").data or ())
        for row, new in ((row, new) for (row, where), new in plan.cells.items() if where == at):
            if column.type == "character":
                data[row] = new
            elif new is None:
                data[row] = NA_REAL if column.type == "double" else NA_INTEGER
            else:
                levels += [] if new in levels else [new]
                data[row] = levels.index(new) + 1
        kept = [data[row] for row in plan.rows] if isinstance(data, list) else data[plan.rows]
        attributes = {key: value for key, value in column.attributes.items() if key != "names"}
        columns.append(
            RObject(column.type, kept, attributes | ({"levels": strings(levels)} if levels else {}))
        )
    labels = frame.attr("row.names")
    if labels.type == "character":
        labels = strings(labels.data[row] for row in plan.rows)
    else:
        labels = integers([NA_INTEGER, -len(plan.rows)])
    attributes = {"names": frame.attr("names"), "class": frame.attr("class"), "row.names": labels}
    return RObject("list", columns, attributes)
