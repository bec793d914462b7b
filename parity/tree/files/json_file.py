"""parity's own model format, which docs/model-files.md describes.

A file that a release has written must open in every later one: change what is written only
together with `VERSION`, and keep reading the earlier versions.
"""

import json
from collections.abc import Callable
from dataclasses import asdict
from typing import Any, NoReturn

import numpy as np

from parity.base.errors import ModelFileError
from parity.tree.consistency import validate
from parity.tree.files.json_values import (
    dump_array,
    dump_float,
    dump_index,
    load_array,
    load_float,
    load_index,
    typed,
)
from parity.tree.model import Tree
from parity.tree.parts import ClassParms, Control, Nodes, RateParms, Splits, Training, Variable

FORMAT, VERSION = "parity-tree", 1

_NODE_INTS = ("left", "right", "n", "ncompete", "nsurrogate")
_NODE_FLOATS = ("wt", "dev", "yval", "complexity")
_SPLIT_INTS, _SPLIT_FLOATS = ("var", "count", "ncat"), ("improve", "index", "adj")
_CONTROL_INTS = (
    "minsplit", "minbucket", "maxcompete", "maxsurrogate", "usesurrogate", "surrogatestyle",
    "maxdepth", "xval",
)  # fmt: skip


def tree_to_json(tree: Tree) -> bytes:
    """Return the content of a .json model file: an object with one member on each line."""
    members = {
        "format": FORMAT,
        "version": VERSION,
        "method": tree.method,
        "formula": tree.formula,
        "call": tree.call,
        "variables": [asdict(variable) for variable in tree.variables],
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
        "training": tree.training
        and {"index": dump_index(tree.training.index)}
        | _dump_arrays(tree.training, "where", "y", "weights", "dropped"),
    }
    encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode
    lines = ",\n".join(f'"{name}": {encode(value)}' for name, value in members.items())
    # For a lone surrogate in a row label, Python's escape is also JSON's.
    return f"{{\n{lines}\n}}\n".encode(errors="backslashreplace")


def _dump_arrays(record: Any, *names: str) -> dict[str, Any]:
    return {name: dump_array(getattr(record, name)) for name in names}


def _dump_parms(parms: ClassParms | RateParms | None) -> dict[str, Any] | None:
    if isinstance(parms, ClassParms):
        return _dump_arrays(parms, "prior", "loss") | {"split": parms.split}
    return None if parms is None else {"shrink": dump_float(parms.shrink), "method": parms.method}


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"JSON has no {name}")


def tree_from_json(content: bytes) -> Tree:
    """Return the tree in the content of a .json model file, or raise ModelFileError."""
    try:
        saved = json.loads(content, parse_constant=_refuse_constant)
    except (ValueError, RecursionError) as error:
        raise ModelFileError(f"it is cut short, or is not JSON ({error})") from None
    if not isinstance(saved, dict) or saved.get("format") != FORMAT:
        raise ModelFileError("it is JSON, but not a tree saved by parity")

    def read(name: str, reader: Callable[[Any], Any], optional: bool = False) -> Any:
        if name not in saved:
            raise ModelFileError(f"it has no {name!r}")
        try:
            return None if optional and saved[name] is None else reader(saved[name])
        except KeyError as error:
            raise ModelFileError(f"its {name!r} lacks {error}") from None
        except (TypeError, ValueError, ArithmeticError, RuntimeError, OSError) as error:
            raise ModelFileError(f"its {name!r} is damaged: {error}") from None

    version = read("version", lambda value: typed(value, int))
    if version > VERSION:
        raise ModelFileError(
            f"it is in format version {version}, and this release reads up to {VERSION}; "
            "upgrade with: pip install --upgrade rpart-parity"
        )
    if version < 1:
        raise ModelFileError(f"there is no format version {version}")
    method = read("method", _text)
    tree = Tree(
        method=method,
        formula=read("formula", _text),
        call=read("call", _text),
        variables=read("variables", _variables),
        ylevels=read("ylevels", _texts),
        nodes=read("nodes", _nodes),
        split_rows=read("splits", _splits),
        control=read("control", _control),
        parms=read("parms", _class_parms if method == "class" else _rate_parms, optional=True),
        cost=read("cost", _floats, optional=True),
        cp_rows=read("cptable", _matrix, optional=True),
        importance=read("importance", _importance),
        training=read("training", lambda value: _training(value, method), optional=True),
        missing_left=read("missing_left", lambda value: load_array(value, bool), optional=True),
    )
    return validate(tree)


def _text(value: Any) -> Any:
    return typed(value, str)


def _texts(values: Any) -> tuple[str, ...]:
    return tuple(map(_text, typed(values, list)))


def _floats(values: Any) -> Any:
    return load_array(values, np.float64)


def _matrix(values: Any) -> Any:
    return load_array(values, np.float64, matrix=True)


def _vectors(saved: Any, ints: tuple[str, ...], floats: tuple[str, ...] = ()) -> dict[str, Any]:
    typed(saved, dict)
    columns = {name: load_array(saved[name], np.int32) for name in ints}
    return columns | {name: _floats(saved[name]) for name in floats}


def _variables(saved: Any) -> tuple[Variable, ...]:
    return tuple(
        Variable(_text(typed(each, dict)["name"]), _text(each["kind"]), _texts(each["levels"]))
        for each in typed(saved, list)
    )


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
    return ClassParms(_floats(saved["prior"]), _matrix(saved["loss"]), _text(saved["split"]))


def _rate_parms(saved: Any) -> RateParms:
    return RateParms(load_float(typed(saved, dict)["shrink"]), _text(saved["method"]))


def _importance(saved: Any) -> tuple[tuple[str, float], ...]:
    pairs = [typed(pair, list) for pair in typed(saved, list)]
    return tuple((_text(name), load_float(worth)) for name, worth in pairs)


def _training(saved: Any, method: str) -> Training:
    columns = _vectors(saved, ("where", "dropped"))
    read_y = _matrix if method in ("poisson", "exp") else _floats
    return Training(
        index=load_index(saved["index"], len(columns["where"])),
        y=None if saved["y"] is None else read_y(saved["y"]),
        weights=None if saved["weights"] is None else _floats(saved["weights"]),
        **columns,
    )
