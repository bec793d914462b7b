"""parity's own model format, which docs/model-files.md describes: what every kind has.

A file that a release has written must open in every later one: change what is written only
together with `VERSION`, and keep reading the earlier versions.
"""

import json
from collections.abc import Callable, Iterable
from dataclasses import asdict
from functools import cached_property
from typing import Any, NoReturn, get_args

import pandas as pd

from parity.base.errors import ModelFileError
from parity.models.common.calls import without_values
from parity.models.common.inputs.remembered import Inputs
from parity.models.common.json_values import dump_index, load_index, load_text, load_texts, typed
from parity.models.common.model import Model
from parity.models.common.parts import Variable
from parity.rlang.formula.terms import parse_term
from parity.rlang.reading.expected import SECONDS, Column, ColumnType

#: Every kind of model has this format, so that a release that knew only trees asks for an upgrade.
FORMAT, VERSION = "parity-tree", 3

Kinds = Iterable[type[Model]]


class Members:
    """The members of a saved model, read so that damage is named."""

    def __init__(self, saved: dict[str, Any], version: int) -> None:
        self.saved, self.version = saved, version

    def read(self, name: str, reader: Callable[[Any], Any], optional: bool = False) -> Any:
        """Return what `reader` makes of a member. An optional one may be null."""
        if name not in self.saved:
            raise ModelFileError(f"it has no {name!r}")
        try:
            return None if optional and self.saved[name] is None else reader(self.saved[name])
        except KeyError as error:
            raise ModelFileError(f"its {name!r} lacks {error}") from None
        except (TypeError, ValueError, ArithmeticError, RuntimeError, OSError) as error:
            raise ModelFileError(f"its {name!r} is damaged: {error}") from None

    @cached_property
    def inputs(self) -> Inputs:
        return self.read("inputs", lambda saved: _load_inputs(saved, self.version))

    def model(self, name: str, kinds: Kinds) -> Any:
        """Return the model that `dump_model` made a member of this one."""
        return self.read(name, lambda saved: Members(typed(saved, dict), self.version).load(kinds))

    def load(self, kinds: Kinds) -> Any:
        """Return the model, which must be of one of these classes."""
        kind = "tree" if self.version == 1 else self.read("kind", load_text)
        for model in kinds:
            if model.kind == kind:
                return checked_classes(model.from_members(self))
        raise ModelFileError(
            f"it holds a model of kind {kind[:40]!r}, which this cannot read; "
            "parity.load_model reads every kind that this release knows"
        )


def checked_classes(model: Any) -> Any:
    classes = model.inputs.classes
    if classes is None:
        return model
    if len(classes) != len(model.levels) or classes.hasnans or classes.has_duplicates:
        raise ModelFileError("its classes are not one for each level")
    return model


def dump_inputs(inputs: Inputs) -> dict[str, Any]:
    classes = None if inputs.classes is None else dump_index(inputs.classes)
    return asdict(inputs) | {"classes": classes}


def dump_model(model: Model, keep_rows: bool) -> dict[str, Any]:
    """Return a model as a JSON object."""
    members = model.to_members(keep_rows)
    if "call" in members:
        members["call"] = without_values(members["call"])
    return {"kind": model.kind, "inputs": dump_inputs(model.inputs), **members}


def model_to_json(model: Model, keep_rows: bool) -> bytes:
    """Return the content of a .json model file: an object with one member on each line."""
    members = {"format": FORMAT, "version": VERSION, **dump_model(model, keep_rows)}
    encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode
    lines = ",\n".join(f'"{name}": {encode(value)}' for name, value in members.items())
    # For a lone surrogate in a row label, Python's escape is also JSON's.
    return f"{{\n{lines}\n}}\n".encode(errors="backslashreplace")


def model_from_json(content: bytes, kinds: Kinds) -> Any:
    """Return the model in the content of a .json model file, or raise ModelFileError."""
    try:
        saved = json.loads(content, parse_constant=_refuse_constant)
    except (ValueError, RecursionError) as error:
        raise ModelFileError(f"it is cut short, or is not JSON ({error})") from None
    if not isinstance(saved, dict) or saved.get("format") != FORMAT:
        raise ModelFileError("it is JSON, but not a model saved by parity")
    version = Members(saved, VERSION).read("version", lambda value: typed(value, int))
    if version > VERSION:
        raise ModelFileError(
            f"it is in format version {version}, and this release reads up to {VERSION}; "
            "upgrade with: pip install --upgrade rpart-parity"
        )
    if version < 1:
        raise ModelFileError(f"there is no format version {version}")
    return Members(saved, version).load(kinds)


def dump_variables(variables: Iterable[Variable]) -> list[dict[str, Any]]:
    return [asdict(variable) for variable in variables]


def load_variables(saved: Any) -> tuple[Variable, ...]:
    return tuple(
        Variable(load_text(each["name"]), load_text(each["kind"]), load_texts(each["levels"]))
        for each in (typed(each, dict) for each in typed(saved, list))
    )


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"JSON has no {name}")


def _load_inputs(saved: Any, version: int) -> Inputs:
    columns = tuple(map(_load_column, typed(typed(saved, dict)["columns"], list)))
    learned = tuple((text, new) for text, new in map(load_texts, typed(saved["learned"], list)))
    for _, text in learned:
        parse_term(text)
    classes = saved["classes"] if version > 2 else None
    return Inputs(columns, learned, None if classes is None else load_index(classes, 0))


def _load_column(saved: Any) -> Column:
    name, type, unit, zone = (typed(saved, dict)[key] for key in ("name", "type", "unit", "zone"))
    levels, na = load_texts(saved["levels"]), load_texts(saved["na"])
    "".join([load_text(name), *levels, *na]).encode()
    if type not in get_args(ColumnType) or unit not in (None, *SECONDS):
        raise ValueError(f"the type or the unit of {name!r} is unknown")
    if len(set(levels)) < len(levels):
        raise ValueError(f"there is a duplicate among the levels of {name!r}")
    if zone is not None:
        try:
            pd.Timestamp(0, tz=load_text(zone))
        except LookupError:
            raise ValueError(f"the time zone {zone[:40]!r} is unknown") from None
    return Column(name, type, unit, zone, levels, na)
