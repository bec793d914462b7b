"""R's values in the forms in which Python's counterparts can be compared with them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from parity.bridge.results import result_value
from parity.check.validate.pairing import namesakes
from parity.models.common.kinds import kind_of
from parity.models.gbm.text import Influence
from parity.rlang.values.from_r import TRANSPARENT
from parity.rlang.values.robject import DTYPES, RObject
from parity.rlang.values.times import TIME_CLASSES
from parity.rlang.values.to_r import is_default

#: The classes that have a Python form, or that say which values are missing.
_KEPT = TRANSPARENT | TIME_CLASSES | {"factor", "ordered", "POSIXt", "integer64"}
_MONTHS = {"M": 12, "Q": 4, "Y": 1}


def python_form(value: Any) -> Any:
    """Return one of R's objects as a Python value. Numbers lose a class that Python lacks."""
    if not isinstance(value, RObject):
        return value
    kind = kind_of(value)
    if kind is not None and not kind.exact:
        return kind.model.from_r(value)
    if value.type == "pairlist":  # A workspace.
        return {name: python_form(part) for name, part in value.items()}
    return result_value(_plain(value, None, ""))


def counterparts(ours: Any, theirs: Any, mirror: str) -> tuple[Any, Any]:
    """Return both values as `assert_same` takes them. R's paths lose the `mirror`."""
    if not isinstance(theirs, RObject):
        return ours, theirs
    if kind_of(theirs):
        return ours, python_form(theirs)
    value = result_value(_plain(theirs, ours, mirror))
    ours = ours.table if isinstance(ours, Influence) else _without_periods(ours)
    if "tsp" in theirs.attributes and isinstance(ours, pd.Series | pd.DataFrame):
        start, _, frequency = theirs.attr("tsp").data.tolist()
        if not is_default(ours.index):  # Then the times are compared too.
            value = value if isinstance(value, pd.DataFrame) else pd.Series(value)
            value = value.set_axis(_times(start + np.arange(len(value)) / frequency))
            ours = ours.set_axis(_times(_years(ours.index)))
    return ours, value


def _times(years: Any) -> Any:
    """As labels, which are compared as text."""
    is_number = years.dtype.kind in "iuf"
    return pd.Index([f"{year:.6f}" for year in years], name="time") if is_number else years


def _years(times: Any) -> Any:
    """Return months, quarters or years as R counts them: 2024.25 is April 2024."""
    if isinstance(times, pd.DatetimeIndex) and times.is_month_start.all():
        return times.year + (times.month - 1) / 12
    if isinstance(times, pd.Period | pd.PeriodIndex) and (parts := _MONTHS.get(times.freqstr[0])):
        return times.year + (times.month - 1) * parts // 12 / parts
    return times


def _without_periods(value: Any) -> Any:
    if isinstance(value, pd.DataFrame):
        value = value.copy(deep=False)
        for at, dtype in enumerate(value.dtypes):
            if isinstance(dtype, pd.PeriodDtype):
                value.isetitem(at, _without_periods(value.iloc[:, at]))
        return value
    if isinstance(getattr(value, "dtype", None), pd.PeriodDtype):
        years = _years(pd.PeriodIndex(value))
        years = years if isinstance(years, pd.PeriodIndex) else years.where(~pd.isna(value))
        return pd.Series(years, getattr(value, "index", None))
    return _years(value) if isinstance(value, pd.Period) else value


def _part(ours: Any, name: str | None, at: int) -> Any:
    if isinstance(ours, Mapping | pd.DataFrame):
        return ours.get(name)
    return ours[at] if isinstance(ours, list) and at < len(ours) else None


def _plain(value: RObject, ours: Any, mirror: str) -> RObject:
    """Drop the classes that Python lacks, and that of a duration that `ours` has as a number."""
    if value.type == "list" and not kind_of(value):
        mirror = "" if "data.frame" in value.classes else mirror
        parts = enumerate(value.items())
        return replace(value, data=[_plain(x, _part(ours, n, at), mirror) for at, (n, x) in parts])
    if value.type == "character" and mirror:
        value = replace(value, data=[text and text.replace(mirror, "") for text in value.data])
    if value.type not in (*DTYPES, "character") or "labels" in value.attributes:
        return value
    classes = [name for name in value.classes if name in _KEPT]
    if "difftime" in classes and ours is not None and _is_numbers(ours):
        classes.remove("difftime")
    attributes = {name: part for name, part in value.attributes.items() if name != "class"}
    return RObject(
        value.type,
        value.data,
        attributes | ({"class": RObject("character", classes)} if classes else {}),
    )


def _is_numbers(value: Any) -> bool:
    items = value if pd.api.types.is_list_like(value) else [value]
    return pd.api.types.infer_dtype(items) in ("integer", "floating", "mixed-integer-float")


class Parts(dict[str, Any]):
    """Those of R's parts that one of parity's results has."""


def our_fields(value: Any) -> Mapping[Any, Any] | None:
    """Return a dict, or one of parity's results under the names that R has for its parts."""
    if isinstance(value, Mapping):
        return value
    # A port wraps a ROC curve, and may have it in percentages.
    value = getattr(value, "curve", value) if getattr(value, "scale", None) == 1 else value
    return Parts(value.r_fields()) if hasattr(type(value), "r_fields") else None


def is_record(value: Any) -> bool:
    """Say whether R's value is a classed list, such as a test or a model, and no table."""
    if not isinstance(value, RObject) or value.type != "list" or "data.frame" in value.classes:
        return False
    return not TRANSPARENT.issuperset(value.classes)


def their_fields(value: RObject) -> dict[Any, RObject]:
    """A field with no name, or with that of an earlier one, goes by its position."""
    fields: dict[Any, RObject] = {}
    for position, (name, part) in enumerate(value.items()):
        fields[name if name and name not in fields else position] = part
    return fields


def holds_records(theirs: Any, ours: Mapping[Any, Any]) -> bool:
    """Say whether R's is a workspace or a list of models with the names that Python's has,
    or the list that one of parity's own results stands for.
    """
    if not isinstance(theirs, RObject) or "data.frame" in theirs.classes:
        return False
    if isinstance(ours, Parts):
        return theirs.type == "list"
    fields = their_fields(theirs)
    is_whole = len(namesakes(fields, ours)) == len(fields) == len(ours)
    return is_whole and (theirs.type == "pairlist" or any(map(is_record, fields.values())))
