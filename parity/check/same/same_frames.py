"""Compare two data frames: pair their columns and their rows, then the cells."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from parity.check.same.rules import Labels, Rules
from parity.check.same.same_cells import Cells, Difference, cells_of, matches, plain, unequal
from parity.check.same.same_labels import Pairing, align, loosely, pair_labels, texts
from parity.check.same.slips import REORDERED_ROWS, joined, sort_keys

Compare = Callable[[Any, Any, str, Rules], list[Difference]]
_Columns = list[tuple[pd.Series, pd.Series]]


def compare_frames(
    ours: pd.DataFrame, theirs: pd.DataFrame, path: str, rules: Rules, compare: Compare
) -> list[Difference]:
    """Return the differences of two tables. `compare` does so for two columns."""
    our_shape, their_shape, our_names, whole = ours.shape, theirs.shape, ours.columns, ours
    if keys := _keys(ours, theirs, rules):
        rules.tally.keys.update(keys)
        rows = _pair_by_keys(ours, theirs, keys, path, rules)
    else:
        rows = pair_labels(ours.index, theirs.index, f"{path}.index", rules.labels, rows=True)
    our_places, their_places = (_not_keys(side, keys) for side in (ours, theirs))
    ours, theirs = ours.iloc[:, our_places], theirs.iloc[:, their_places]
    names = pair_labels(ours.columns, theirs.columns, f"{path}.columns", rules.labels)
    found = names.found + rows.found
    if ours.shape != theirs.shape:
        found.insert(0, Difference(f"{path}.shape", our_shape, their_shape))
    if names.positions is None and ours.shape[1] != theirs.shape[1]:
        return found
    if rows.positions is not None:
        ours, theirs = ours.iloc[rows.positions[0]], theirs.iloc[rows.positions[1]]
        whole = whole.iloc[rows.positions[0]] if keys else whole
    pairs = list(zip(*(names.positions or [range(ours.shape[1])] * 2), strict=True))
    columns = [(ours.iloc[:, a], theirs.iloc[:, b]) for a, b in pairs]
    if len(ours) != len(theirs):
        return [replace(found[0], hint=_lacking_rows(columns, rules)), *found[1:]]
    rules.tally.values += len(ours) * len(keys)
    parts = []
    for (at, _), (a, b) in zip(pairs, columns, strict=True):
        name = plain(a.name)
        by_name = our_names.is_unique and type(name) in (str, int)
        place = path + (f"[{name!r}]" if by_name else f".iloc[:, {our_places[at]}]")
        parts.append(compare(a, b.set_axis(a.index), place, rules))
        if count := sum(1 + d.more if d.position else len(a) for d in parts[-1]):
            counts = rules.tally.columns
            counts[str(name)] = counts.get(str(name), 0) + min(count, len(a))
    if any(parts):
        shown = {key: key_values(whole, key) for key in keys} or _identifier(columns, parts)
        # A position inside a column of lists is no row.
        parts = [
            _with_keys(part, shown) if part and cells_of(a) and cells_of(b) else part
            for part, (a, b) in zip(parts, columns, strict=True)
        ]
    values = joined(parts)
    if values and len(columns) > 1 and _same_rows(columns, rules):
        values = [replace(difference, hint=REORDERED_ROWS) for difference in values]
    elif len(columns) > 1:
        # Within one column of several, another order is a coincidence or a deeper fault.
        values = [replace(d, hint="") if d.hint.startswith("The values") else d for d in values]
    return found + values


# Keys.


def _identifier(columns: _Columns, parts: list[list[Difference]]) -> dict[str, Any]:
    """Return the first column, if it is the same on both sides and tells the rows apart."""
    first = columns[0][0]
    names_rows = pd.api.types.infer_dtype(first) in ("string", "integer") and first.is_unique
    return {str(first.name): first} if names_rows and not parts[0] and len(first) > 1 else {}


def _with_keys(found: list[Difference], keys: dict[str, Any]) -> list[Difference]:
    def key(row: int) -> str:
        return ", ".join(f"{name} = {texts(keys[name].take([row]))[0]}" for name in keys)

    return [replace(d, key=key(d.position[0])) if d.position else d for d in found]


def _place(names: Any, key: str) -> int | None:
    given = [None if name is None else str(name) for name in names]
    for wanted, spelled in ((key, given), (loosely(key), list(map(loosely, given)))):
        if spelled.count(wanted) == 1:
            return spelled.index(wanted)
    return None


def key_values(table: pd.DataFrame, key: str) -> pd.Series | pd.Index | None:
    """Return a key, whether it is a column or, as after ``groupby``, in the index."""
    if (at := _place(table.columns, key)) is not None:
        return table.iloc[:, at]
    at = _place(table.index.names, key)
    return None if at is None else table.index.get_level_values(at)


def _keys(ours: pd.DataFrame, theirs: pd.DataFrame, rules: Rules) -> list[str]:
    def shared(names: Any) -> list[str]:
        return [n for n in names if all(key_values(t, n) is not None for t in (ours, theirs))]

    if (given := shared(rules.keys)) or rules.labels != "align":
        return given
    for grouped, flat in ((ours, theirs), (theirs, ours)):
        names = list(map(str, grouped.index.names))
        if None not in grouped.index.names and all(
            _place(flat.columns, name) is not None for name in names
        ):
            return names
    return []


def _not_keys(table: pd.DataFrame, keys: list[str]) -> list[int]:
    taken = {_place(table.columns, key) for key in keys}
    return [at for at in range(table.shape[1]) if at not in taken]


def _pair_by_keys(
    ours: pd.DataFrame, theirs: pd.DataFrame, keys: list[str], path: str, rules: Rules
) -> Pairing:
    sides, labels = [], []
    for table in (ours, theirs):
        columns = [texts(key_values(table, key)) for key in keys]
        sides.append(columns[0] if len(keys) == 1 else list(zip(*columns, strict=True)))
        in_index = [name for name in table.index.names if _place(keys, str(name)) is not None]
        wholly = len(in_index) == table.index.nlevels
        labels.append(None if wholly else table.index.droplevel(in_index))
    column = _place(ours.columns, keys[0])
    place = ".index" if column is None else f"[{plain(ours.columns[column])!r}]"
    rows = align(sides[0], sides[1], path + place)
    assert rows.positions is not None
    # Row names that are not keys must still agree.
    a, b = (None if x is None else x[at] for x, at in zip(labels, rows.positions, strict=True))
    mode: Labels = "ignore" if rules.labels == "ignore" else "exact"
    others = pair_labels(_names(a, labels[0]), _names(b, labels[1]), f"{path}.index", mode, True)
    return Pairing(rows.found + others.found, rows.positions)


def _names(reordered: pd.Index | None, original: pd.Index | None) -> pd.Index | None:
    numbers = not pair_labels(original, None, "", "exact", rows=True).found
    return None if numbers else reordered


# Slips.


def _cells(columns: _Columns) -> list[tuple[Cells, Cells]] | None:
    pairs = [(cells_of(a), cells_of(b)) for a, b in columns]
    whole = [(a, b) for a, b in pairs if a and b]
    return whole if whole and len(whole) == len(pairs) else None


def _same_rows(columns: _Columns, rules: Rules) -> bool:
    if (pairs := _cells(columns)) is None:
        return False
    sides = []
    for side in zip(*pairs, strict=True):
        order = np.lexsort([sort_keys(column) for column in reversed(side)])
        sides.append([column.taken(order) for column in side])
    return all(matches(a, b, rules) for a, b in zip(*sides, strict=True))


def _lacking_rows(columns: _Columns, rules: Rules) -> str:
    """Say where one table lacks a run of the other's rows, if that is all."""
    if (pairs := _cells(columns)) is None:
        return ""
    sizes = [len(cells.values) for cells in pairs[0]]
    start, end = np.arange(min(sizes)), np.arange(-min(sizes), 0)
    pairs = [(a, b) for a, b in pairs if matches(a.taken(start[:0]), b.taken(start[:0]), rules)]
    differing = np.append(np.zeros(len(start), bool), True)
    for a, b in pairs:
        differing[:-1] |= unequal(a.taken(start), b.taken(start), rules)
    fork, count = int(differing.argmax()), abs(sizes[0] - sizes[1])
    rest = end[fork:]
    if not pairs or not all(matches(a.taken(rest), b.taken(rest), rules) for a, b in pairs):
        return ""
    short, long = ("Ours", "theirs") if sizes[0] < sizes[1] else ("Theirs", "ours")
    rows = f"row {fork + 1:,}" if count == 1 else f"rows {fork + 1:,} to {fork + count:,}"
    return f"{short} lacks {rows} of {long}, counting from 1; the other rows are the same."
