"""Compare the labels of two axes, and say which of their places belong together."""

import datetime as dt
import re
from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from parity.check.same.rules import Labels
from parity.check.same.same_cells import Difference, Words
from parity.rlang.values.row_labels import row_numbers
from parity.rlang.values.to_r import is_default, is_row_numbers, label_of

_LISTED = 5
# How patsy and formulaic spell what R spells otherwise in the names of coefficients.
_SPELLINGS = (
    (r"^(\(Intercept\)|const)$", "Intercept"),
    (r"\b(?:C|(?:as\.)?factor)\(([^(),]*)\)", r"\1"),
    (r"\[(?:T\.)?True\]", "TRUE"),
    (r"\[(?:T\.)?False\]", "FALSE"),
    (r"(?<=[\w)])\[(?:T\.)?(.*?)\](?=:|$)", r"\1"),
    (r"\b(?:np|numpy)\.(?=\w+\()", ""),
    (r"\*\*", "^"),
    (r"`|(?<=[^\w ]) | (?=[^\w ])", ""),
    (r"[ .]", "_"),
)


@dataclass(frozen=True)
class Pairing:
    found: list[Difference]
    #: The positions that belong together, on each side; None if they do as they stand.
    positions: tuple[list[int], list[int]] | None = None


def texts(labels: pd.Index | pd.Series) -> list[str | None]:
    """Return labels as text, in which ``4``, ``4.0`` and ``"4"`` are alike."""
    return [_text(label) for label in labels.tolist()]


def _text(label: Any) -> str | None:
    if isinstance(label, tuple):
        return str(label)
    if isinstance(label, dt.datetime) and label is not pd.NaT and label.time() == dt.time():
        return str(label.date())
    if isinstance(label, float) and label.is_integer():
        return str(int(label))
    if isinstance(label, str) and re.fullmatch(r"-?\d(\.\d+)?e\+(0\d|1[0-4])", label):
        return _text(float(label))  # R writes 100000 so.
    return label_of(label)


def loosely(label: str | None) -> str | None:
    """Return a name in a form that R's spelling of it and Python's share."""
    if label is None:
        return None
    for pattern, plain in _SPELLINGS:
        label = re.sub(pattern, plain, label)
    parts = label.split(":")
    return ":".join(sorted(parts)) if all(part[:1].isalpha() for part in parts) else label


def _only_counts(index: pd.Index | None) -> bool:
    """R labels rows "1", "2", ... when they have no names, as pandas does 0, 1, ..."""
    if index is None or is_default(index):
        return True
    if index.name is not None or index.dtype.kind != "O":
        return False
    return all(label == str(number) for number, label in enumerate(index.tolist(), 1))


def _number_rows(ours: pd.Index | None, theirs: pd.Index | None) -> bool:
    """Say whether both axes are row numbers, of which each language has its own."""
    if all(axis is None or is_row_numbers(axis) or _only_counts(axis) for axis in (ours, theirs)):
        return True
    if ours is None or theirs is None:
        return False
    # R writes its row numbers as text in the names of residuals and predictions.
    return any(
        is_row_numbers(numbers)
        and names.name is None
        and names.dtype.kind == "O"
        and texts(row_numbers(numbers) + 1) == texts(names)
        for numbers, names in ((ours, theirs), (theirs, ours))
    )


def pair_labels(
    ours: pd.Index | None, theirs: pd.Index | None, path: str, labels: Labels, rows: bool = False
) -> Pairing:
    """Compare two axes, which may differ in length. With `rows` they may be row numbers."""
    unlabelled = _only_counts(ours) and _only_counts(theirs)
    if labels == "ignore" or unlabelled or (rows and _number_rows(ours, theirs)):
        return Pairing([])
    if ours is None or theirs is None:
        shown = [Words("no labels") if axis is None else axis.tolist() for axis in (ours, theirs)]
        return Pairing([Difference(path, shown[0], shown[1], "Only one side has labels.")])
    if ours.dtype == theirs.dtype and ours.equals(theirs):
        return Pairing([])
    a, b = texts(ours), texts(theirs)
    if a == b:
        return Pairing([])
    if labels == "align" and not (is_default(ours) or is_default(theirs)):
        return align(a, b, path, loose=True)
    hint, shared = "", align(a, b, path)
    numbered = ours.dtype.kind in "iu" and not is_default(theirs)
    if not shared.found:
        hint = "The labels are the same, in another order."
    elif numbered and b in (texts(ours + 1), texts(ours - 1)):
        hint = "The labels are off by one: R counts from 1 and Python from 0."
    elif len(a) != len(b) and not (is_default(ours) or is_default(theirs)):
        return shared
    by_label = not shared.found or not rows
    found = [Difference(path, ours.tolist(), theirs.tolist(), hint)]
    return Pairing(found, shared.positions if by_label else None)


def align(ours: Sequence[Any], theirs: Sequence[Any], path: str, loose: bool = False) -> Pairing:
    """Pair equal labels in any order, and repeated ones in turn. Name those that are left."""
    pairs = _equal(dict(enumerate(ours)), dict(enumerate(theirs)))
    if loose:
        taken = (set(pairs), set(pairs.values()))
        rest = [
            {at: loosely(label) for at, label in enumerate(side) if at not in done}
            for side, done in zip((ours, theirs), taken, strict=True)
        ]
        # Two names that only differ in spelling could be paired the wrong way round.
        counts = Counter(rest[0].values()) | Counter(rest[1].values())
        pairs |= _equal({at: one for at, one in rest[0].items() if counts[one] == 1}, rest[1])
    positions = sorted(pairs), [pairs[at] for at in sorted(pairs)]
    if len(pairs) == len(ours) == len(theirs):
        return Pairing([], positions)
    alone = [
        [label for at, label in enumerate(side) if at not in paired]
        for side, paired in zip((ours, theirs), map(set, positions), strict=True)
    ]
    shown = [_only(labels) for labels in alone]
    return Pairing([Difference(path, shown[0], shown[1])], positions)


def _equal(ours: Mapping[int, Hashable], theirs: Mapping[int, Hashable]) -> dict[int, int]:
    waiting: dict[Hashable, deque[int]] = defaultdict(deque)
    for at, label in theirs.items():
        waiting[label].append(at)
    return {at: waiting[label].popleft() for at, label in ours.items() if waiting[label]}


def _only(labels: list[Any]) -> Words:
    if not labels:
        return Words("nothing extra")
    more = f" and {len(labels) - _LISTED:,} more" if len(labels) > _LISTED else ""
    return Words(f"also {', '.join(map(repr, labels[:_LISTED]))}{more}")
