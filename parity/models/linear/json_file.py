"""A linear model's members in parity's model format."""

from dataclasses import asdict, fields
from functools import partial
from typing import Any

import numpy as np

from parity.base.errors import ModelFileError
from parity.models.common import json_values
from parity.models.common.json_values import dump_array, dump_float, load_array, load_text, typed
from parity.models.common.model_json import Members
from parity.models.common.parts import Floats
from parity.models.linear.design import Design
from parity.models.linear.families import FAMILIES
from parity.models.linear.model import LinearModel, Rows, Statistics
from parity.rlang.formula.terms import parse_formula

_ARRAYS = ("estimates", "triangle", "aliases", "effects")
_PER_ROW = ("y", "weights", "eta", "residuals")


def to_members(model: LinearModel, keep_rows: bool) -> dict[str, Any]:
    statistics = asdict(model.statistics).items()
    rows = None
    if keep_rows and model.rows is not None:
        rows = {name: dump_array(getattr(model.rows, name)) for name in _PER_ROW}
        rows |= {"index": json_values.dump_index(model.rows.index), "numbered": model.rows.numbered}
    return {
        **model.design.to_json(),
        "formula": model.formula,
        "call": model.call,
        "family": model.family,
        "ylevels": list(model.ylevels),
        **{name: dump_array(getattr(model, name).ravel()) for name in _ARRAYS},
        "statistics": {k: dump_float(v) if isinstance(v, float) else v for k, v in statistics},
        "rows": rows,
    }


def fields_of(saved: Members) -> dict[str, Any]:
    """Return the arguments of `LinearModel`, or raise ModelFileError."""
    design = Design.from_json(saved.saved, saved.version)
    count = saved.read("terms", lambda _: len(design.names))
    estimates = saved.read("estimates", partial(_array, shape=(count,)))
    rank = int((~np.isnan(estimates)).sum())
    statistics = saved.read("statistics", _statistics)
    triangle = saved.read("triangle", partial(_array, shape=(rank, rank)))
    if not np.diag(triangle).all() or not rank <= statistics.nobs <= statistics.rows > 0:
        raise ModelFileError("its rank does not agree with its triangle or its number of rows")
    return {
        "design": design,
        "formula": saved.read("formula", lambda text: parse_formula(load_text(text)).text),
        "call": saved.read("call", load_text),
        "family": saved.read("family", _family, optional=True),
        "ylevels": saved.read("ylevels", json_values.load_texts),
        "estimates": estimates,
        "triangle": triangle,
        "aliases": saved.read("aliases", partial(_array, shape=(rank, count - rank))),
        "effects": saved.read("effects", partial(_array, shape=(rank,))),
        "statistics": statistics,
        "rows": saved.read("rows", partial(_rows, count=statistics.rows), optional=True),
    }


def _array(saved: Any, shape: tuple[int, ...]) -> Floats:
    return load_array(saved, np.float64).reshape(shape)


def _family(saved: Any) -> str:
    if load_text(saved) not in FAMILIES:
        raise ValueError(f"{saved[:40]!r} is not one of {', '.join(FAMILIES)}")
    return str(saved)


def _statistics(saved: Any) -> Statistics:
    types = {"int": int, "bool": bool}
    values: dict[str, Any] = {}
    for field in fields(Statistics):
        value, type = typed(saved, dict)[field.name], types.get(str(field.type))
        values[field.name] = json_values.load_float(value) if type is None else typed(value, type)
    return Statistics(**values)


def _rows(saved: Any, count: int) -> Rows:
    columns = [_array(typed(saved, dict)[name], (count,)) for name in _PER_ROW]
    index = json_values.load_index(saved["index"], count)
    numbered = typed(saved["numbered"], bool)
    if len(index) != count or (numbered and index.dtype.kind != "i"):
        raise ValueError("the labels do not fit the rows")
    return Rows(index, numbered, *columns)
