"""Compare vectors and arrays, cell by cell."""

import datetime as dt
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parity.check.same.round_numbers import NOISE, other_decimals, whole_pairs
from parity.rlang.values.to_r import to_r

#: The most differences that are listed for one vector.
LISTED = 10
_MAX_SHOWN = 160

#: Gives the subscript that leads to the cell at a position.
Locate = Callable[[tuple[int, ...]], str]


@dataclass(frozen=True)
class Difference:
    """One place where two values differ."""

    #: What to write after the name of our value to get there, such as ``.loc[6, 'var']``.
    path: str
    ours: Any
    theirs: Any
    #: The slip that the values suggest, as a sentence.
    hint: str = ""
    #: How many further differences in the same place are not listed.
    more: int = 0
    #: The cell's position in its vector, and what identifies its row in a table.
    position: tuple[int, ...] = field(default=(), compare=False)
    key: str = ""

    @property
    def expression(self) -> str:
        """Python that gives the differing part of a value named ``ours``."""
        return f"ours{self.path}"

    def __str__(self) -> str:
        ours, theirs = repr(self.ours), repr(self.theirs)
        if max(len(ours), len(theirs)) > _MAX_SHOWN:
            # Show the stretch in which the two part ways.
            pairs = enumerate(zip(ours, theirs, strict=False))
            fork = next((at for at, (a, b) in pairs if a != b), min(len(ours), len(theirs)))
            ours, theirs = (_excerpt(text, max(fork - 60, 0)) for text in (ours, theirs))
        return f"{self.expression}   ours: {ours}   theirs: {theirs}   {self.key}".rstrip()


def _excerpt(text: str, start: int) -> str:
    end = start + _MAX_SHOWN
    return ("..." if start else "") + text[start:end] + ("..." if end < len(text) else "")


class Words(str):
    """A description that stands where a value would, and so is shown without quotes."""

    def __repr__(self) -> str:
        return str(self)


@dataclass(frozen=True)
class Tolerance:
    rtol: float = 0.0
    atol: float = 0.0
    #: Whole doubles below this are exact. With 16 digits, a sum is often whole by chance.
    whole_below: ClassVar[float] = 1e15


@dataclass(frozen=True)
class Cells:
    """The values of a vector or an array, of any shape, without its labels."""

    #: "numbers", "truth values", "text", "a factor", ...; empty if nothing tells.
    kind: str
    #: Numbers, with times as seconds, or for text and factors objects.
    values: NDArray[Any]
    missing: NDArray[np.bool_]
    #: Where a NaN of NumPy's or pandas' stands, which have no other way to say NA.
    either: NDArray[np.bool_]
    levels: tuple[str, ...] = ()
    #: A time's zone; empty for one without, which is taken as UTC or as a date.
    zone: str = ""
    #: For values of an integer type, the integers, which a double may be too coarse for.
    whole: NDArray[Any] | None = None

    def arranged(self, arrange: Callable[[NDArray[Any]], NDArray[Any]]) -> "Cells":
        """Return the cells after transposing, reordering or reshaping them."""
        values, missing, either = map(arrange, (self.values, self.missing, self.either))
        whole = None if self.whole is None else arrange(self.whole)
        return replace(self, values=values, missing=missing, either=either, whole=whole)

    def taken(self, positions: Any, axis: int = 0) -> "Cells":
        return self.arranged(lambda values: values.take(np.asarray(positions, np.intp), axis))

    def at(self, position: tuple[int, ...]) -> Any:
        """Return one cell as a plain Python value."""
        if self.missing[position]:
            return pd.NA
        value = self.values[position]
        if self.kind in ("dates", "times"):
            moment = dt.datetime(1970, 1, 1) + dt.timedelta(seconds=float(value))
            return Words(moment.date() if self.kind == "dates" else f"{moment} UTC")
        if self.kind == "durations":
            return Words(f"{float(value)!r} s")
        if self.kind == "truth values":
            return bool(value)
        if self.whole is not None:
            return int(self.whole[position])
        return value.item() if hasattr(value, "item") else value


def cells_of(vector: Any) -> Cells | None:
    """Return the cells of a flat vector or a scalar; None if it holds more than one kind."""
    in_pandas = isinstance(vector, pd.Series | pd.Index)
    if in_pandas:
        vector = pd.Series(vector.array, dtype=vector.dtype, copy=False)
    dtype = getattr(vector, "dtype", None)
    if integers := _integers(vector):
        return integers
    if isinstance(vector, list | tuple):
        vector = [float(v) if isinstance(v, int) and abs(v) > 2**53 else v for v in vector]
        if not vector:
            return Cells("", np.empty(0), np.empty(0, bool), np.empty(0, bool))

    value = to_r(vector, "a value that is compared")
    if value.type == "list":
        return None
    nowhere = np.zeros(len(value.data), bool)
    if value.type == "raw":
        return Cells("bytes", value.data.astype(np.float64), nowhere, nowhere, whole=value.data)
    missing = value.is_na()
    untyped = missing.all() and (dtype is None or pd.api.types.is_object_dtype(dtype))
    if value.type == "character":
        return Cells("" if untyped else "text", np.array(value.data, object), missing, nowhere)
    if "factor" in value.classes:
        levels = value.attr("levels").data
        labels = np.array([None, *levels], object)[np.where(missing, 0, value.data)]
        kind = "an ordered factor" if "ordered" in value.classes else "a factor"
        return Cells(kind, labels, missing, nowhere, tuple(levels))
    numbers = np.where(missing, 0, value.data)
    numbers = numbers if value.type == "complex" else numbers.astype(np.float64, copy=False)
    if "Date" in value.classes:
        return Cells("dates", numbers * 86400, missing, nowhere)
    if "POSIXct" in value.classes:
        zone = value.attr("tzone").data[0]
        naive = zone == "UTC" and not getattr(dtype, "tz", getattr(vector, "tzinfo", None))
        return Cells(
            "" if untyped else "times", numbers, missing, nowhere, zone="" if naive else zone
        )
    if "difftime" in value.classes:
        return Cells("durations", numbers, missing, nowhere)
    if value.type == "logical":
        return Cells("" if untyped else "truth values", numbers, missing, nowhere)
    if isinstance(dtype, pd.api.extensions.ExtensionDtype) or np.ma.isMaskedArray(vector):
        either = nowhere
    else:
        either = np.isnan(numbers) | (missing if in_pandas and dtype != "O" else nowhere)
    return Cells("numbers", numbers, missing, either)


def _integers(vector: Any) -> Cells | None:
    """Return the cells of a vector of an integer type, whose values may be too large for R."""
    if np.ma.isMaskedArray(vector) and vector.dtype.kind in "iu":
        whole, missing = vector.filled(0), np.ma.getmaskarray(vector)
    elif isinstance(getattr(vector, "dtype", None), np.dtype) and vector.dtype.kind in "iu":
        whole = np.atleast_1d(vector)
        missing = np.zeros(len(whole), bool)
    else:
        items = vector if pd.api.types.is_list_like(vector) else [vector]
        if not len(items) or pd.api.types.infer_dtype(items, skipna=True) != "integer":
            return None
        objects = np.array(list(items), object)
        if any(isinstance(item, float) for item in objects):  # A NaN among them.
            return None
        missing = pd.isna(objects)
        whole = np.where(missing, 0, objects)
    return Cells("numbers", whole.astype(np.float64), missing, np.zeros_like(missing), whole=whole)


def unequal(ours: Cells, theirs: Cells, tolerance: Tolerance) -> NDArray[np.bool_]:
    """Return where two arrays of the same shape and kind differ."""
    a, b = ours.values, theirs.values
    if not (ours.kind and theirs.kind):
        return ours.missing != theirs.missing if ours.kind == theirs.kind else _gaps(ours, theirs)
    if a.dtype == object:
        return (ours.missing != theirs.missing) | (a != b)
    allowed: float | NDArray[np.float64]
    with np.errstate(all="ignore"):
        if ours.kind in ("numbers", "durations"):
            allowed = tolerance.atol + tolerance.rtol * np.abs(b)
            if ours.whole is not None or theirs.whole is not None:
                # A count or an identifier is not nearly right.
                counts = (a == np.round(a)) & (b == np.round(b))
                allowed = np.where(counts, tolerance.atol, allowed)
            gaps = np.abs(a - b)
            if gaps.dtype == a.dtype == b.dtype and ((gaps > 0) & (gaps <= allowed)).any():
                exact = whole_pairs(a, b, tolerance.whole_below)
                if tolerance.rtol <= NOISE:
                    exact |= other_decimals(a, b)
                allowed = np.where(exact, tolerance.atol, allowed)
        else:
            # A share of the time since 1970 would be many seconds. A double resolves a microsecond.
            allowed = 5e-7 if ours.kind == "times" else 0.0
        close = (a == b) | (np.isfinite(a) & np.isfinite(b) & (np.abs(a - b) <= allowed))
    if ours.whole is not None and theirs.whole is not None and (np.abs(b) >= 2**53).any():
        gaps = np.abs(ours.whole.astype(object) - theirs.whole.astype(object))
        close = (gaps <= tolerance.atol).astype(bool)
    undefined = np.isnan(b)
    same = (ours.missing == theirs.missing) & (close | (np.isnan(a) & undefined))
    return ~(same | (ours.either & (theirs.missing | undefined)))


def _gaps(ours: Cells, theirs: Cells) -> NDArray[np.bool_]:
    """One side is all NA of no type, so the other must be missing too."""
    return ~((ours.missing | ours.either) & theirs.missing)


def comparable(ours: Cells, theirs: Cells) -> bool:
    """Say whether two vectors hold the same kind of thing."""
    if ours.kind == theirs.kind or not (ours.kind and theirs.kind):
        return True
    # pandas keeps dates as times without a zone.
    return {ours.kind, theirs.kind} == {"dates", "times"} and not (ours.zone or theirs.zone)


def list_cells(
    differing: NDArray[np.bool_], describe: Callable[[tuple[int, ...]], Difference]
) -> list[Difference]:
    """Describe the first cells that differ, and count the rest in the last of them."""
    flat = np.flatnonzero(differing)
    positions = np.transpose(np.unravel_index(flat[:LISTED], differing.shape)).tolist()
    listed = [replace(describe(tuple(at)), position=tuple(at)) for at in positions]
    if listed:
        listed[-1] = replace(listed[-1], more=len(flat) - len(listed))
    return listed


def matches(ours: Cells, theirs: Cells, tolerance: Tolerance) -> bool:
    """Say whether the values are the same, levels and zones apart."""
    fit = ours.values.shape == theirs.values.shape and comparable(ours, theirs)
    return fit and not unequal(ours, theirs, tolerance).any()


def plain(label: Any) -> Any:
    """Return a label as Python's own type, which prints as it is typed."""
    return label.item() if isinstance(label, np.generic) else label
