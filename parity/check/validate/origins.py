"""Find the statement at which a variable's values in the two scripts parted for good."""

from collections.abc import Callable, Collection
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from parity.base.errors import ParityError
from parity.check.validate.results import Change, Result

#: The most pairs of earlier values that are compared.
_MOST_PAIRS = 400

Read = Callable[[Path], Any]


def parting(
    results: tuple[Result, Result],
    readers: tuple[Read, Read],
    columns: Collection[str],
    same: Callable[[Any, Any], bool],
) -> list[Change | None]:
    """Return Python's change and R's that follow the last values on which they agreed.

    Of a table only the `columns` count, if there are any.
    """
    if len(results[0].changes) > 1 or len(results[1].changes) > 1:
        ours, theirs = (_history(*pair, columns) for pair in zip(results, readers, strict=True))
        if ours and theirs:
            pairs = (
                (i, j)
                for i in reversed(range(len(ours) - 1))
                for j in sorted(range(len(theirs)), key=lambda j: abs(j - i))
                if _shape(ours[i][1]) == _shape(theirs[j][1])
            )
            agreed = (p for p in islice(pairs, _MOST_PAIRS) if same(ours[p[0]][1], theirs[p[1]][1]))
            i, j = next(agreed, (-1, -1))
            return [ours[i + 1][0], theirs[min(j + 1, len(theirs) - 1)][0]]
    return [result.changes[-1] if result.changes else None for result in results]


def _shape(value: Any) -> Any:
    return value.shape if isinstance(value, pd.DataFrame) else None


def _history(result: Result, read: Read, columns: Collection[str]) -> list[tuple[Change, Any]]:
    """Return the values that hold anything, or nothing if one of them was not kept."""
    history: list[tuple[Change, Any]] = []
    for change in result.changes:
        if (file := result.value if change is result.changes[-1] else change.value) is None:
            return []
        with suppress(ParityError):
            value = read(file)
            if columns and isinstance(value, pd.DataFrame):
                value = value.loc[:, [str(name) in columns for name in value]]
            size = getattr(value, "size", len(value) if isinstance(value, list | dict) else 1)
            last = history[-1][1] if history else None
            is_repeat = isinstance(last, pd.DataFrame) and last.equals(value)
            if value is not None and size and not is_repeat:
                history.append((change, value))
    return history
