"""Sorting and matching, on which the functions that order, group and join are built."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parity.rlang.text.collate import sort_key
from parity.rlang.values.vectors import Unsupported, Vec, joined, strings


def sort_numbers(x: Vec, by_code_point: bool = False) -> NDArray[np.float64]:
    """Return numbers that sort as the elements do. dplyr and data.table sort text by code point."""
    if x.type == "list":
        raise Unsupported("sorting a list")
    if x.type != "character":
        return x.data
    codes, texts = pd.factorize(x.data)
    keys = list(texts) if by_code_point else [sort_key(text) for text in texts]
    ranks = np.full(len(keys) + 1, np.nan)
    ranks[sorted(range(len(keys)), key=keys.__getitem__)] = np.arange(len(keys))
    return ranks[codes]


def ordering(keys: Sequence[NDArray[np.float64]]) -> NDArray[np.intp]:
    """Return the positions that sort by each key in turn: ties as they came, and NaN last."""
    return np.lexsort(tuple(reversed(keys)))


def missing_first(numbers: Sequence[NDArray[np.float64]]) -> list[NDArray[np.float64]]:
    """Return keys to sort by, by which missing values come first."""
    return [part for key in numbers for part in (~np.isnan(key) + 0.0, key)]


def mean_ranks(keys: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return ranks from 1, which equal numbers share. NaN stays."""
    ranked = np.sort(keys)
    ends = np.searchsorted(ranked, keys, "left") + np.searchsorted(ranked, keys, "right")
    return np.where(np.isnan(keys), keys, (ends + 1) / 2)


def identities(columns: Sequence[Vec]) -> NDArray[np.intp]:
    """Return a number for each row, the same for equal rows, counting up as they first appear."""
    result = np.zeros(len(columns[0]), np.intp)
    for column in columns:
        if column.type == "list":
            raise Unsupported("matching the elements of a list")
        codes, distinct = pd.factorize(column.data)
        codes = np.where(column.undefined, len(distinct), codes) + 1
        result = pd.factorize(result * (len(distinct) + 2) + codes)[0]
    return result


def shared_identities(left: Sequence[Vec], right: Sequence[Vec]) -> tuple[Any, Any]:
    """Return `identities` for two sets of rows, so that they can be matched."""
    both = [joined([x.without_levels() for x in pair]) for pair in zip(left, right, strict=True)]
    numbers = identities(both)
    return numbers[: len(left[0])], numbers[len(left[0]) :]


def first_matches(x: Vec, table: Vec) -> NDArray[np.intp]:
    """Return where each element first occurs in the table, from 0, and else -1."""
    rows: Any = slice(None)
    if x.is_text:  # Each label is looked for once.
        rows, labels = x.labelled()
        x = strings([*labels, None])
    ours, theirs = shared_identities([x], [table])
    first = np.full(len(ours) + len(theirs) + 1, -1)
    first[theirs[::-1]] = np.arange(len(theirs))[::-1]
    return first[ours][rows]


def firsts(numbers: NDArray[np.intp]) -> NDArray[np.bool_]:
    """Return which rows are the first with their number."""
    return ~pd.Index(numbers).duplicated()


def grouped_positions(keys: Sequence[NDArray[np.float64]]) -> list[NDArray[np.intp]]:
    """Return the positions of each group of equal keys, in the order of the keys."""
    order = ordering(keys)
    if not len(order):
        return []
    numbers = identities([Vec("integer", key) for key in keys])[order]
    return np.split(order, np.flatnonzero(np.diff(numbers)) + 1)
