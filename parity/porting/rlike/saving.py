"""R's own files of values, .rds and .RData. Reading one runs nothing in it."""

import gzip
import os
from pathlib import Path
from typing import Any

from parity.base.atomic_write import PathLike, write_whole
from parity.base.errors import DataError
from parity.models.common.load import load_model
from parity.models.common.model import Model
from parity.porting.values.forms import python_form
from parity.rlang.serial.r_bytes import from_bytes, to_bytes, workspace_bytes
from parity.rlang.values import robject
from parity.rlang.values.frames import GROUPS, is_tibble
from parity.rlang.values.from_r import NoPythonFormError
from parity.rlang.values.lifting import is_data, is_frame, lift
from parity.rlang.values.robject import RObject
from parity.rlang.values.row_labels import row_numbers
from parity.rlang.values.to_r import to_r
from parity.rlang.values.vectors import RValue, Unsupported, labels_of, warn


def saved_objects(path: PathLike) -> dict[str, RObject]:
    return {name or "": value for name, value in from_bytes(Path(path).read_bytes()).items()}


def _form(value: RObject) -> Any:
    if "grouped_df" in value.classes:
        groups = robject.strings(value.attr("groups").names[:-1])
        value = value.with_attributes({"port_groups": groups})
    try:
        return python_form(value)
    except NoPythonFormError:
        raise Unsupported(f"a saved {(value.classes or [value.type])[0]}") from None


def _in_its_place(file: PathLike) -> Path:
    return Path(f"{file}.json")


def read_rds(file: PathLike) -> RValue:
    """R's `readRDS`: the value in an .rds file, which is data or a model.

    If `save_rds` has since written a model in that file's place, it is that model.
    """
    files = [path for path in (_in_its_place(file), Path(file)) if path.exists()]
    if files and max(files, key=os.path.getmtime) != Path(file):
        return load_model(files[0])
    return _form(from_bytes(Path(file).read_bytes()))


def read_rdata(file: PathLike, *names: str) -> RValue:
    """R's `load`: the objects of these names from a file of ``save``: one, or a tuple
    of several.
    """
    saved = saved_objects(file)
    if absent := [name for name in names if name not in saved]:
        raise DataError(f"{str(file)!r} holds no object {absent[0]!r}")
    values = tuple(_form(saved[name]) for name in names)
    return values[0] if len(values) == 1 else values


def _r_form(value: Any) -> RObject:
    if value is None or hasattr(type(value), "as_r_object"):
        return to_r(value)
    if not is_data(value) or (is_frame(value) and GROUPS in value.attrs):
        raise Unsupported(f"saving this {type(value).__name__}")
    x, attributes = lift(value), {}
    if x.dim:
        sides = [robject.NULL if side is None else robject.strings(side) for side in x.dimnames]
        titles = {"names": robject.strings(x.titles)} if x.titles else {}
        attributes = {"dim": robject.integers(x.dim)}
        attributes |= {"dimnames": RObject("list", sides, titles)} if any(x.dimnames) else {}
        attributes |= {"class": robject.strings("table")} if x.is_table else {}
    elif x.names is not None:
        attributes["names"] = robject.strings(x.names)
    if is_frame(value):
        index = row_numbers(value.index)
        is_numbered = index.dtype.kind in "iu" and index.is_unique
        rows = robject.integers(index + 1) if is_numbered else robject.strings(labels_of(index))
        classes = ["tbl_df", "tbl", "data.frame"] if is_tibble(value) else ["data.frame"]
        attributes |= {"row.names": rows, "class": robject.strings(classes)}
    cells = RObject("list", [*map(_r_form, x.data)]) if x.type == "list" else to_r(x.array())
    return cells.with_attributes(attributes)


def _write(file: PathLike, content: bytes) -> None:
    Path(file).parent.mkdir(parents=True, exist_ok=True)
    write_whole(file, gzip.compress(content, mtime=0))


def save_rds(object: RValue, file: PathLike) -> None:
    """R's `saveRDS`: write one value to an .rds file.

    Only rpart's trees can be written for R. Any other model goes to ``FILE.json``.
    """
    if isinstance(object, Model) and not hasattr(type(object), "as_r_object"):
        Path(file).parent.mkdir(parents=True, exist_ok=True)
        object.save(_in_its_place(file))
        warn(f"{str(_in_its_place(file))!r} was written in the place of {str(file)!r}")
    else:
        _write(file, to_bytes(_r_form(object)))


def save_rdata(file: PathLike, /, **objects: RValue) -> None:
    """R's `save`: write these objects, by their names, to a file that R can load."""
    content = workspace_bytes({name: _r_form(value) for name, value in objects.items()})
    _write(file, content)
