"""A tree's members of a .json model file."""

from dataclasses import replace
from typing import Any

import numpy as np

from parity.models.common.json_values import (
    dump_array,
    dump_float,
    dump_index,
    load_array,
    load_float,
    load_index,
    load_text,
    load_texts,
    typed,
)
from parity.models.common.model_json import Members, dump_variables, load_variables
from parity.models.rpart.consistency import validate
from parity.models.rpart.model import Tree
from parity.models.rpart.parts import ClassParms, Control, Nodes, RateParms, Splits, Training
from parity.models.rpart.predict import assumed_inputs

_NODE_INTS = ("left", "right", "n", "ncompete", "nsurrogate")
_NODE_FLOATS = ("wt", "dev", "yval", "complexity")
_SPLIT_INTS, _SPLIT_FLOATS = ("var", "count", "ncat"), ("improve", "index", "adj")
_CONTROL_INTS = (
    "minsplit", "minbucket", "maxcompete", "maxsurrogate", "usesurrogate", "surrogatestyle",
    "maxdepth", "xval",
)  # fmt: skip


def tree_members(tree: Tree, keep_rows: bool) -> dict[str, Any]:
    validate(tree)  # Never write what would be refused when read.
    training = tree.training if keep_rows else None
    return {
        "method": tree.method,
        "formula": tree.formula,
        "call": tree.call,
        "variables": dump_variables(tree.variables),
        "ylevels": tree.ylevels,
        "control": {name: int(getattr(tree.control, name)) for name in _CONTROL_INTS}
        | {"cp": dump_float(tree.control.cp)},
        "parms": _dump_parms(tree.parms),
        "cost": dump_array(tree.cost),
        "nodes": _dump_arrays(tree.nodes, *_NODE_INTS, *_NODE_FLOATS, "yval2"),
        "splits": _dump_arrays(tree.split_rows, *_SPLIT_INTS, *_SPLIT_FLOATS, "csplit"),
        "cptable": dump_array(tree.cp_rows),
        "importance": [[name, dump_float(worth)] for name, worth in tree.importance],
        "missing_left": dump_array(tree.missing_left),
        **({"own_units": True} if tree.from_sklearn and not tree.float32 else {}),
        "seed": tree.seed,
        "sample_kind": tree.sample_kind,
        "deleted": tree.deleted,
        "training": training
        and {"index": dump_index(training.index)}
        | _dump_arrays(training, "where", "y", "weights", "dropped"),
    }


def _dump_arrays(record: Any, *names: str) -> dict[str, Any]:
    return {name: dump_array(getattr(record, name)) for name in names}


def _dump_parms(parms: ClassParms | RateParms | None) -> dict[str, Any] | None:
    if isinstance(parms, ClassParms):
        return _dump_arrays(parms, "prior", "loss") | {"split": parms.split}
    return None if parms is None else {"shrink": dump_float(parms.shrink), "method": parms.method}


def tree_from_members(saved: Members) -> Tree:
    read = saved.read
    method = read("method", load_text)
    missing_left = read("missing_left", lambda value: load_array(value, bool), optional=True)
    tree = Tree(
        method=method,
        formula=read("formula", load_text),
        call=read("call", load_text),
        variables=read("variables", load_variables),
        ylevels=read("ylevels", load_texts),
        nodes=read("nodes", _nodes),
        split_rows=read("splits", _splits),
        control=read("control", _control),
        parms=read("parms", _class_parms if method == "class" else _rate_parms, optional=True),
        cost=read("cost", _floats, optional=True),
        cp_rows=read("cptable", _matrix, optional=True),
        importance=read("importance", _importance),
        training=read("training", lambda value: _training(value, method), optional=True),
        missing_left=missing_left,
        float32=missing_left is not None and saved.saved.get("own_units") is not True,
    )
    if saved.version == 1:
        deleted = len(tree.training.dropped) if tree.training else 0
        return replace(validate(tree), inputs=assumed_inputs(tree, {}), deleted=deleted)
    inputs = saved.inputs
    if not inputs.columns:  # A view of a scikit-learn tree records none.
        inputs = assumed_inputs(validate(tree), {}).with_classes(inputs.classes)
    return validate(
        replace(
            tree,
            inputs=inputs,
            seed=read("seed", _whole, optional=True),
            sample_kind=read("sample_kind", load_text, optional=True),
            deleted=read("deleted", _whole),
        )
    )


def _whole(value: Any) -> int:
    return typed(value, int)


def _floats(values: Any) -> Any:
    return load_array(values, np.float64)


def _matrix(values: Any) -> Any:
    return load_array(values, np.float64, matrix=True)


def _vectors(saved: Any, ints: tuple[str, ...], floats: tuple[str, ...] = ()) -> dict[str, Any]:
    typed(saved, dict)
    columns = {name: load_array(saved[name], np.int32) for name in ints}
    return columns | {name: _floats(saved[name]) for name in floats}


def _nodes(saved: Any) -> Nodes:
    columns = _vectors(saved, _NODE_INTS, _NODE_FLOATS)
    return Nodes(**columns, yval2=None if saved["yval2"] is None else _matrix(saved["yval2"]))


def _splits(saved: Any) -> Splits:
    columns = _vectors(saved, _SPLIT_INTS, _SPLIT_FLOATS)
    return Splits(**columns, csplit=load_array(saved["csplit"], np.int32, matrix=True))


def _control(saved: Any) -> Control:
    cp = load_float(typed(saved, dict)["cp"])
    return Control(cp=cp, **{name: typed(saved[name], int) for name in _CONTROL_INTS})


def _class_parms(saved: Any) -> ClassParms:
    typed(saved, dict)
    return ClassParms(_floats(saved["prior"]), _matrix(saved["loss"]), load_text(saved["split"]))


def _rate_parms(saved: Any) -> RateParms:
    return RateParms(load_float(typed(saved, dict)["shrink"]), load_text(saved["method"]))


def _importance(saved: Any) -> tuple[tuple[str, float], ...]:
    pairs = [typed(pair, list) for pair in typed(saved, list)]
    return tuple((load_text(name), load_float(worth)) for name, worth in pairs)


def _training(saved: Any, method: str) -> Training:
    columns = _vectors(saved, ("where", "dropped"))
    read_y = _matrix if method in ("poisson", "exp") else _floats
    return Training(
        index=load_index(saved["index"], len(columns["where"])),
        y=None if saved["y"] is None else read_y(saved["y"]),
        weights=None if saved["weights"] is None else _floats(saved["weights"]),
        **columns,
    )
