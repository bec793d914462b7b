"""Records as JSON objects. The annotations of a dataclass say what its members must be."""

import inspect
from collections.abc import Iterator, Mapping
from dataclasses import Field, fields, is_dataclass
from functools import cache
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parity.base.errors import ModelFileError
from parity.models.common.calls import without_values
from parity.models.common.json_values import (
    dump_array,
    dump_float,
    dump_index,
    load_array,
    load_float,
    load_index,
    typed,
)
from parity.models.common.kinds import KINDS
from parity.models.common.model import Model
from parity.models.common.parts import FloatRows, Floats, IntRows, Ints

#: Each array's type, and whether it is a matrix.
_ARRAYS: dict[Any, tuple[type, bool]] = {
    Floats: (np.float64, False),
    Ints: (np.int32, False),
    NDArray[np.bool_]: (bool, False),
    FloatRows: (np.float64, True),
    IntRows: (np.int32, True),
}
_DAMAGE = (TypeError, ValueError, ArithmeticError, RuntimeError, OSError)


def dump(value: Any, keep_rows: bool = False) -> Any:
    """Return a model, a record or any of their parts as JSON's values."""
    if isinstance(value, Model):
        members = value.to_members(keep_rows)
        call = {"call": without_values(members["call"])} if "call" in members else {}
        return {"kind": value.kind, "inputs": dump(value.inputs), **members, **call}
    if hasattr(value, "to_members"):
        return value.to_members(keep_rows)
    if is_dataclass(value):
        return dump_fields(value, keep_rows)
    if isinstance(value, Mapping | pd.DataFrame):
        return {name: dump(part, keep_rows) for name, part in value.items()}
    if isinstance(value, tuple | list):
        return [dump(part, keep_rows) for part in value]
    if isinstance(value, pd.Index):
        return dump_index(value)
    if isinstance(value, float):
        return dump_float(value)
    return dump_array(value) if isinstance(value, np.ndarray | np.generic | pd.Series) else value


def dump_fields(record: Any, keep_rows: bool) -> dict[str, Any]:
    saved = {}
    for member, field in _saved_fields(record):
        is_kept = keep_rows or "rows" not in field.metadata
        saved[member] = dump(getattr(record, field.name), keep_rows) if is_kept else None
    return saved


def _saved_fields(record: Any) -> Iterator[tuple[str, Field[Any]]]:
    for field in fields(record):
        if member := field.metadata.get("member", field.name):
            yield member, field


@cache
def _hints(record: type) -> dict[str, Any]:
    return get_type_hints(record, include_extras=True)


class Members:
    """The members of a saved record, read so that damage is named."""

    def __init__(self, saved: Any, version: int) -> None:
        self.saved, self.version = typed(saved, dict), version

    def read(self, name: str, hint: Any) -> Any:
        """Return a member of this type, or what this function makes of it."""
        if name not in self.saved:
            raise ModelFileError(f"it has no {name!r}")
        try:
            return self._load(self.saved[name], hint)
        except KeyError as error:
            raise ModelFileError(f"its {name!r} lacks {error}") from None
        except _DAMAGE as error:
            raise ModelFileError(f"its {name!r} is damaged: {error}") from None

    def record(self, cls: Any) -> Any:
        """Undo `dump_fields`. The record's method `checked`, if it has one, has the last word."""
        found = {
            field.name: self.read(member, _hints(cls)[field.name])
            for member, field in _saved_fields(cls)
            if field.metadata.get("since", 1) <= self.version
        }
        return cls(**found).checked() if hasattr(cls, "checked") else cls(**found)

    def model(self, wanted: type[Model] = Model) -> Any:
        """Undo `dump` of a model, which must be of this class."""
        kind = "tree" if self.version == 1 else self.read("kind", str)
        if kind not in KINDS or not issubclass(KINDS[kind].model, wanted):
            raise ModelFileError(
                f"it holds a model of kind {kind[:40]!r}, which this cannot read; "
                "parity.load_model reads every kind that this release knows"
            )
        return KINDS[kind].model.from_members(self).with_sound_classes()

    def _load(self, saved: Any, hint: Any) -> Any:
        origin, parts = get_origin(hint), get_args(hint)
        if hint in _ARRAYS:
            return load_array(saved, *_ARRAYS[hint])
        if origin in (Union, UnionType):
            return self._either(saved, parts)
        if origin is Literal:
            if saved not in parts:
                raise ValueError(f"{saved!r:.40} is of an unknown kind")
            return saved
        if origin is tuple:
            hints = parts[:1] * len(typed(saved, list)) if ... in parts else parts
            return tuple(self._load(*pair) for pair in zip(typed(saved, list), hints, strict=True))
        if origin in (dict, Mapping):
            return {name: self._load(part, parts[1]) for name, part in typed(saved, dict).items()}
        if hint is pd.DataFrame:
            column = tuple[bool, ...] | tuple[int, ...] | Floats | tuple[str, ...]
            return pd.DataFrame(self._load(saved, dict[str, column]))
        if hint is pd.Index:
            lists = (part for part in self.saved.values() if isinstance(part, list))
            return load_index(saved, max(map(len, lists), default=0))
        if hint is float:
            return load_float(saved)
        if hint is str:
            return typed(saved, str).encode().decode()  # It refuses a lone surrogate.
        if hint in (int, bool):
            return typed(saved, hint)
        if inspect.isfunction(hint):
            return hint(saved)
        inner = Members(saved, self.version)
        if issubclass(hint, Model):
            return inner.model(hint)
        return hint.from_members(inner) if hasattr(hint, "from_members") else inner.record(hint)

    def _either(self, saved: Any, hints: tuple[Any, ...]) -> Any:
        if saved is None and type(None) in hints:
            return None
        errors = []
        for hint in hints:
            try:
                if hint is not type(None):
                    return self._load(saved, hint)
            except _DAMAGE as error:
                errors.append(error)
        raise errors[0]
