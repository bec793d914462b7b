"""An R value held as plain data. Nothing in it is ever run."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

#: NA in a logical or an integer vector.
NA_INTEGER = -(2**31)
#: NA in a double vector: the NaN whose low word is 1954.
NA_REAL = np.array([0x7FF80000000007A2], np.uint64).view(np.float64)[0]

DTYPES: dict[str, Any] = {
    "logical": np.int32,
    "integer": np.int32,
    "double": np.float64,
    "complex": np.complex128,
    "raw": np.uint8,
}


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class RObject:
    """An R value: its `typeof`, its data and its attributes.

    ==================== ==============================================================
    `type`               `data`
    ==================== ==============================================================
    NULL                 None
    logical, integer     flat int32 array, `NA_INTEGER` where missing
    double, complex      flat float64 or complex128 array, `NA_REAL` where missing
    raw                  flat uint8 array
    character            list of str, None where missing
    list, expression     list of RObject
    symbol               its name; empty for a missing argument
    language, pairlist   list of (name or None, RObject); a call starts with its function
    environment          "global", "base" or "empty"; None for any other
    closure              None when read; (formals, body) can be written
    any other            None
    ==================== ==============================================================

    A matrix is flat, column by column, with a ``dim`` attribute, as in R.

    Examples
    --------
    >>> fruit = named_list({"kg": doubles([1.5, NA_REAL, float("nan")])})
    >>> fruit.get("kg").is_na().tolist()
    [False, True, False]
    """

    type: str
    data: Any = None
    attributes: Mapping[str, "RObject"] = field(default_factory=dict)

    def __repr__(self) -> str:
        size = f"[{len(self.data)}]" if isinstance(self.data, list | np.ndarray) else ""
        name = f" {self.data!r}" if isinstance(self.data, str) else ""
        return f"<R {self.type}{size}{name}{''.join(f' @{key}' for key in self.attributes)}>"

    def attr(self, name: str) -> "RObject":
        """Return an attribute, or NULL."""
        return self.attributes.get(name, NULL)

    def with_attributes(self, attributes: Mapping[str, "RObject"]) -> "RObject":
        """Return the same data with more attributes."""
        return RObject(self.type, self.data, {**self.attributes, **attributes})

    @property
    def names(self) -> list[str | None]:
        """The names of the elements; empty if there are none."""
        if self.type in ("language", "pairlist"):
            return [name for name, _ in self.data]
        names = self.attr("names")
        return names.data if names.type == "character" else []

    @property
    def classes(self) -> list[str | None]:
        """The ``class`` attribute; empty if there is none."""
        classes = self.attr("class")
        return classes.data if classes.type == "character" else []

    def items(self) -> list[tuple[str | None, "RObject"]]:
        """Return the (name, element) pairs of a list, a pairlist or a call; else nothing."""
        if self.type in ("language", "pairlist"):
            return list(self.data)
        if self.type not in ("list", "expression"):
            return []
        names = self.names + [None] * len(self.data)
        return list(zip(names, self.data, strict=False))

    def get(self, name: str) -> "RObject":
        """Return the first element with exactly this name, or NULL."""
        return next((value for key, value in self.items() if key == name), NULL)

    def is_na(self) -> NDArray[np.bool_]:
        """Return where an atomic vector holds NA. NaN is not NA."""
        if self.type in ("logical", "integer"):
            return self.data == NA_INTEGER
        if self.type == "double":
            return _is_na_real(self.data)
        if self.type == "complex":
            return _is_na_real(self.data.real) | _is_na_real(self.data.imag)
        return np.array([value is None for value in self.data], bool)


NULL = RObject("NULL")
GLOBAL_ENVIRONMENT = RObject("environment", "global")


def _is_na_real(values: NDArray[np.float64]) -> NDArray[np.bool_]:
    return np.isnan(values) & (values.view(np.uint64) & 0xFFFFFFFF == 1954)


def _atomic(type: str, values: ArrayLike, attributes: dict[str, RObject]) -> RObject:
    array = np.asarray(values, DTYPES[type])
    shape = {"dim": integers(array.shape)} if array.ndim > 1 else {}
    return RObject(type, array.ravel(order="F"), shape | attributes)


def logicals(values: ArrayLike, **attributes: RObject) -> RObject:
    """Return a logical vector, matrix or array."""
    return _atomic("logical", values, attributes)


def integers(values: ArrayLike, **attributes: RObject) -> RObject:
    """Return an integer vector, matrix or array."""
    return _atomic("integer", values, attributes)


def doubles(values: ArrayLike, **attributes: RObject) -> RObject:
    """Return a double vector, matrix or array."""
    return _atomic("double", values, attributes)


def strings(values: str | Iterable[str | None], **attributes: RObject) -> RObject:
    """Return a character vector."""
    return RObject("character", [values] if isinstance(values, str) else list(values), attributes)


def named_list(items: Mapping[str, RObject]) -> RObject:
    """Return a list with names."""
    return RObject("list", list(items.values()), {"names": strings(items)})


def symbol(name: str) -> RObject:
    """Return a name, as in a call."""
    return RObject("symbol", name)


def call(function: str | RObject, /, *arguments: RObject, **named: RObject) -> RObject:
    """Return an unevaluated call."""
    head = symbol(function) if isinstance(function, str) else function
    return RObject("language", [(None, part) for part in (head, *arguments)] + [*named.items()])
