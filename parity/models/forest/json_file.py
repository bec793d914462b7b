"""A forest's members in parity's model format, which docs/forests.md describes."""

from functools import partial
from typing import Any

import numpy as np

from parity.models.common.json_values import (
    dump_array,
    dump_index,
    load_array,
    load_index,
    load_text,
    load_texts,
    typed,
)
from parity.models.common.model_json import Members, dump_variables, load_variables
from parity.models.forest.consistency import validate
from parity.models.forest.model import Forest
from parity.models.forest.parts import OutOfBag, Trees

_floats, _ints = partial(load_array, dtype=np.float64), partial(load_array, dtype=np.int32)
_float_rows, _int_rows = partial(_floats, matrix=True), partial(_ints, matrix=True)

_TREES = {"sizes": _ints, "column": _ints, "cut": _floats, "value": _floats}
_OPTIONAL = {
    "spreads": _float_rows,
    "cutoff": _floats,
    "errors": _float_rows,
    "confused": _int_rows,
    "tie_state": _ints,
}


def to_members(forest: Forest, keep_rows: bool) -> dict[str, Any]:
    return {
        "call": forest.call,
        "response": forest.response,
        "variables": dump_variables(forest.variables),
        "terms": list(forest.terms),
        "classes": list(forest.levels),
        "mtry": forest.mtry,
        "trees": {name: dump_array(getattr(forest.trees, name)) for name in _TREES},
        **{name: dump_array(getattr(forest, name)) for name in ("measures", *_OPTIONAL)},
        "rows": _dump_rows(forest.rows) if keep_rows and forest.rows is not None else None,
    }


def from_members(saved: Members) -> Forest:
    forest = Forest(
        call=saved.read("call", load_text),
        response=saved.read("response", load_text),
        variables=saved.read("variables", load_variables),
        terms=saved.read("terms", load_texts),
        levels=saved.read("classes", load_texts),
        mtry=saved.read("mtry", lambda value: typed(value, int)),
        trees=saved.read("trees", _load_trees),
        measures=saved.read("measures", _float_rows),
        **{name: saved.read(name, reader, optional=True) for name, reader in _OPTIONAL.items()},
        rows=saved.read("rows", _load_rows, optional=True),
        inputs=saved.inputs,
    )
    return validate(forest)


def _load_trees(saved: Any) -> Trees:
    return Trees(**{name: reader(typed(saved, dict)[name]) for name, reader in _TREES.items()})


def _dump_rows(rows: OutOfBag) -> dict[str, Any]:
    arrays = ("y", "predicted", "times", "votes", "inbag")
    return {"index": dump_index(rows.index)} | {n: dump_array(getattr(rows, n)) for n in arrays}


def _load_rows(saved: Any) -> OutOfBag:
    y = _floats(typed(saved, dict)["y"])
    return OutOfBag(
        load_index(saved["index"], len(y)),
        y,
        _floats(saved["predicted"]),
        _ints(saved["times"]),
        None if saved["votes"] is None else _float_rows(saved["votes"]),
        None if saved["inbag"] is None else _int_rows(saved["inbag"]),
    )
