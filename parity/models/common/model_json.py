"""parity's own model format, which docs/model-files.md describes.

A file that a release has written must open in every later one: change what is written only
together with `VERSION`, and keep reading the earlier versions.
"""

import json
from typing import Any, NoReturn

from parity.base.errors import ModelFileError
from parity.models.common.members import Members, dump
from parity.models.common.model import Model

#: Every kind of model has this format, so that a release that knew only trees asks for an upgrade.
FORMAT, VERSION = "parity-tree", 3


def model_to_json(model: Model, keep_rows: bool) -> bytes:
    """Return the content of a .json model file: an object with one member on each line."""
    members = {"format": FORMAT, "version": VERSION, **dump(model, keep_rows)}
    encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode
    lines = ",\n".join(f'"{name}": {encode(value)}' for name, value in members.items())
    # For a lone surrogate in a row label, Python's escape is also JSON's.
    return f"{{\n{lines}\n}}\n".encode(errors="backslashreplace")


def model_from_json(content: bytes, wanted: type[Model] = Model) -> Any:
    """Return the model in the content of a .json model file, or raise ModelFileError."""
    try:
        saved = json.loads(content, parse_constant=_refuse_constant)
    except (ValueError, RecursionError) as error:
        raise ModelFileError(f"it is cut short, or is not JSON ({error})") from None
    if not isinstance(saved, dict) or saved.get("format") != FORMAT:
        raise ModelFileError("it is JSON, but not a model saved by parity")
    version = Members(saved, VERSION).read("version", int)
    if version > VERSION:
        raise ModelFileError(
            f"it is in format version {version}, and this release reads up to {VERSION}; "
            "upgrade with: pip install --upgrade rpart-parity"
        )
    if version < 1:
        raise ModelFileError(f"there is no format version {version}")
    return Members(saved, version).model(wanted)


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"JSON has no {name}")
