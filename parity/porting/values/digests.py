"""A short account of a lab's values, which tells a change from another machine's rounding."""

import ast
import hashlib
import json
import linecache
import re
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from types import FunctionType
from typing import Any

import numpy as np
import pandas as pd

from parity.base.errors import DataError
from parity.rlang.values.lifting import is_data, is_frame, lift
from parity.rlang.values.vectors import Vec

#: For each part of a value, by its path: a hash of what must be exact, and a sketch of its numbers.
Digest = dict[str, dict[str, Any]]

#: Rounding moves a result by far less than this, relative to its size, and an edit by far more.
_ROUNDING = 1e-9
#: A number is judged by its own size, down to this share of the largest beside it.
_SMALL = 1e-4
_LONG_DECIMAL = re.compile(r"(?<![\w.])-?\d+\.\d{6,}(?:e[-+]?\d+)?")
#: The fields of a model that say how it was asked for, and not what it is.
_WORDING = ("call", "formula", "seed")


def digest(value: Any) -> Digest:
    """Return the digest of a variable.

    It holds what R would see, so neither pandas' types nor its row numbers are part of it.

    Examples
    --------
    >>> table = pd.DataFrame({"x": [0.1 + 0.2, 2]})
    >>> has_changed(digest(table), pd.DataFrame({"x": [0.3, 2]}, index=[5, 6]))
    False
    >>> has_changed(digest(table), pd.DataFrame({"x": [0.300001, 2]}))
    True
    """
    return dict(_parts(value, "", ()))


def has_changed(stored: Digest, value: Any) -> bool:
    """Parts that only one side has belong to a model of another release, and are passed over."""
    return any(_differs(stored[at], now) for at, now in _parts(value, "", ()) if at in stored)


def file_value(content: bytes) -> list[Any]:
    """Return a file that the lab wrote as a value: its text, and the long decimals in it."""
    text = content.decode(errors="replace").replace("\r\n", "\n").replace('"', "")
    return [_LONG_DECIMAL.sub("#", text), np.array(_LONG_DECIMAL.findall(text), float)]


def _differs(stored: dict[str, Any], now: dict[str, Any]) -> bool:
    if stored["exact"] != now["exact"]:
        return True
    if "sums" not in stored:
        return False
    if stored["whole"] and stored["rounded"] != now["rounded"]:
        return True
    gap = np.abs(np.subtract(stored["sums"], now["sums"])).max()
    return bool(
        gap > _ROUNDING * stored["count"] ** 0.5
        or abs(stored["largest"] - now["largest"]) > _ROUNDING * stored["largest"]
    )


def _hash(*content: Any) -> str:
    return hashlib.sha256(json.dumps(content, default=str).encode()).hexdigest()[:16]


def _parts(value: Any, at: str, above: tuple[int, ...]) -> Iterator[tuple[str, dict[str, Any]]]:
    if id(value) in above:
        return
    inner: Mapping[Any, Any] = {}
    if isinstance(value, FunctionType):
        if not (value.__module__ or "").startswith(("parity.", "numpy", "pandas")):
            yield at, {"exact": code_digest(_definition(value))}
            inner = dict(enumerate(cell.cell_contents for cell in value.__closure__ or ()))
    elif is_frame(value):
        labels = None if value.index.dtype.kind in "iu" else value.index.tolist()
        yield at, {"exact": _hash(value.columns.tolist(), labels)}
        inner = {number: column for number, (_, column) in enumerate(value.items())}
    elif isinstance(value, pd.Index) and value.dtype.kind in "iu":
        return
    elif is_data(value):
        x = _lifted(value)
        yield at, _vector(x)
        inner = dict(enumerate(x.data)) if x.type == "list" else {}
    else:
        yield at, {"exact": "object"}
        if type(value).__module__.startswith("parity."):
            names = getattr(value, "__dict__", ())
            if is_dataclass(value):
                names = [field.name for field in fields(value) if field.compare]
            inner = {name: getattr(value, name) for name in names if name not in _WORDING}
    for name, part in inner.items():
        yield from _parts(part, f"{at}/{name}", (*above, id(value)))


def _lifted(value: Any) -> Vec:
    try:
        return lift(value)
    except DataError:  # Times of day and the like.
        return lift(np.array([str(cell) for cell in np.ravel(value)], object))


def _vector(x: Vec) -> dict[str, Any]:
    is_numbered = x.index is not None and x.index.dtype.kind in "iu"
    names = None if is_numbered else x.names
    form = ["number" if x.is_number else x.type, len(x), x.levels, x.ordered, names, x.dim]
    if x.data.dtype == object:
        return {"exact": _hash(form, x.data.tolist() if x.type == "character" else None)}
    finite = np.isfinite(x.data)
    numbers = x.data[finite]
    largest = float(np.abs(numbers).max(initial=0))
    sizes = np.arcsinh(numbers / (largest or 1) / _SMALL)
    weights = np.random.RandomState(0)  # NumPy never changes this generator's numbers.
    return {
        "exact": _hash(form, np.flatnonzero(~finite).tolist(), x.data[~finite].tolist()),
        "count": len(numbers),
        "largest": largest,
        "sums": [float((sizes * weights.uniform(-1, 1, len(sizes))).sum()) for _ in range(3)],
        "whole": bool((numbers % 1 == 0).all() and largest < 2**53),
        "rounded": hashlib.sha256((numbers.round() + 0.0).astype("<f8")).hexdigest()[:16],
    }


def _definition(function: FunctionType) -> ast.stmt:
    code = function.__code__
    statements = ast.parse("".join(linecache.getlines(code.co_filename))).body
    return next((x for x in statements if code.co_firstlineno <= (x.end_lineno or 0)), ast.Pass())


def code_digest(statement: ast.stmt) -> str:
    """Return what stands for each function in a statement, alike in every Python version."""
    return _hash(
        [
            [type(node).__name__, *(repr(x) for _, x in ast.iter_fields(node) if _is_word(x))]
            for node in ast.walk(statement)
        ]
    )


def _is_word(field: Any) -> bool:
    return isinstance(field, str | int | float)
