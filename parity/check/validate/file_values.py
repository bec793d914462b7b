"""Two files as values that can be compared, whichever language's habits wrote them."""

import bz2
import gzip
import io
import json
import lzma
import math
import zlib
from contextlib import suppress
from pathlib import Path, PurePath
from typing import Any
from zipfile import BadZipFile, ZipFile

import pandas as pd
import pyarrow as pa

from parity.base.errors import DataError, ModelFileError
from parity.check.validate.forms import python_form
from parity.check.validate.python_child import R_FILES
from parity.check.validate.row_labels import as_written
from parity.check.validate.written_tables import Written, delimited, frames, sheets
from parity.models.common.model_json import FORMAT, model_from_json
from parity.rlang.reading.arrow_tables import arrow_frame
from parity.rlang.serial.r_bytes import from_bytes
from parity.rlang.values.robject import RObject

PICTURES = {".png", ".jpg", ".jpeg", ".gif", ".bmp", ".tif", ".tiff", ".svg", ".pdf", ".eps", ".ps"}
_WORKBOOKS = {".xlsx", ".xlsm"}
_PARQUET = {".parquet", ".pq"}
_DELIMITED = {".csv", ".tsv", ".tab", ".psv"}
_MAYBE_DELIMITED = {".txt", ".dat"}
_PACKED = {".gz", ".bz2", ".xz", ".zst", ".zip"}
_COMPRESSIONS = {
    b"\x1f\x8b": gzip.decompress,
    b"BZh": bz2.decompress,
    b"\xfd7zXZ\x00": lzma.decompress,
    b"\x28\xb5\x2f\xfd": lambda content: pa.input_stream(io.BytesIO(content), "zstd").read(),
}

#: A file's name and its content.
File = tuple[str, bytes]


def unpacked(name: str, content: bytes) -> dict[str, bytes]:
    """Return the files inside a compressed one, or else the file itself."""
    path = PurePath(name)
    inner = path.stem if path.suffix.lower() in _PACKED else path.name
    try:
        if content.startswith(b"PK\x03\x04"):
            with ZipFile(io.BytesIO(content)) as archive:
                members = (each for each in archive.infolist() if not each.is_dir())
                return {member.filename: archive.read(member) for member in members}
        for start, expand in _COMPRESSIONS.items():
            if content.startswith(start):
                return {inner: expand(content)}
    except (OSError, EOFError, ValueError, BadZipFile, zlib.error, lzma.LZMAError) as error:
        raise DataError(f"{path.name} is damaged ({error})") from None
    return {inner: content}


def file_values(
    ours: Path, theirs: Path, names: tuple[str, str] | None = None, rows: float = math.inf
) -> tuple[Any, Any, str]:
    """Return tables, models, R's objects, JSON's content, or else lines of text.

    The third part says why, if tables were expected and could not be read. `rows` is the length of
    the script's longest table. Raises DataError if the files are of a kind that is not compared.
    """
    a, b = names or (ours.name, theirs.name)
    return _values((a, ours.read_bytes()), (b, theirs.read_bytes()), rows)


def _suffix(file: File) -> str:
    return PurePath(file[0]).suffix.lower()


def _values(ours: File, theirs: File, rows: float) -> tuple[Any, Any, str]:
    files, why = (ours, theirs), ""
    suffixes = set(map(_suffix, files))
    if suffixes & _PACKED:
        a, b = (unpacked(*file) if _suffix(file) in _PACKED else dict([file]) for file in files)
        if len(a) == len(b) == 1:
            return _values(a.popitem(), b.popitem(), rows)
        pairs = {name: _values((name, a[name]), (name, b[name]), rows) for name in b if name in a}
        ours_inside = {name: pairs[name][0] if name in pairs else None for name in sorted(a)}
        return (
            ours_inside,
            {name: pairs[name][1] if name in pairs else None for name in sorted(b)},
            "",
        )
    if suffixes & PICTURES:
        raise DataError("pictures are not compared")
    if suffixes <= _WORKBOOKS | _PARQUET | R_FILES | _DELIMITED | _MAYBE_DELIMITED | {".json"}:
        try:
            return *_alike(_content(ours, True), _content(theirs, False), rows), ""
        except (DataError, ModelFileError) as error:
            if suffixes & (_WORKBOOKS | _PARQUET | R_FILES):
                raise DataError(f"one of them cannot be read: {error}") from None
            why = "" if suffixes & _MAYBE_DELIMITED else f"Not compared by value: {error}"
    try:
        lines: list[list[Any]] = [file[1].decode("utf-8-sig").splitlines() for file in files]
    except UnicodeDecodeError:
        if ours[1] != theirs[1] and not suffixes <= _DELIMITED:
            raise DataError(why or "the files are neither tables nor UTF-8 text") from None
        return ours[1], theirs[1], why
    # Show the first line that differs, not only the count.
    lines = [[*side, *[None] * (max(map(len, lines)) - len(side))] for side in lines]
    return lines[0], lines[1], why


def file_value(name: str, content: bytes) -> Any:
    """Return one file's table, model or data, or else its text."""
    [file] = (
        unpacked(name, content).items()
        if _suffix((name, content)) in _PACKED
        else [(name, content)]
    )
    if _suffix(file) not in _WORKBOOKS | _PARQUET | R_FILES | _DELIMITED | {".json"}:
        return file[1].decode(errors="replace")
    value = _content(file, False)
    if isinstance(value, _Book):
        return {title: frames([sheet])[0] for title, sheet in value.items()}
    return frames([value])[0] if isinstance(value, Written) else python_form(value)


class _Book(dict[str, Written]):
    """A workbook of several sheets."""


def _content(file: File, is_ours: bool) -> Any:
    suffix, content = _suffix(file), file[1]
    if suffix in R_FILES:
        return from_bytes(content)
    if suffix in _WORKBOOKS:
        book = sheets(content)
        return next(iter(book.values())) if len(book) == 1 else _Book(book)
    if suffix in _PARQUET:
        import pyarrow.parquet as pq

        try:
            return arrow_frame(pq.read_table(io.BytesIO(content)))
        except (pa.ArrowException, OSError) as error:
            raise DataError(f"it is not a readable Parquet file ({error})") from None
    if suffix == ".json":
        with suppress(ValueError):
            value = json.loads(content)
            is_model = isinstance(value, dict) and value.get("format") == FORMAT
            return model_from_json(content) if is_model else value
        raise DataError("it is not JSON, or is a damaged model")
    table = delimited(content, is_ours)
    if suffix in _MAYBE_DELIMITED and (len(table.header) < 2 or not table.columns[0]):
        raise DataError("it is no table")
    return table


def _alike(ours: Any, theirs: Any, rows: float) -> tuple[Any, Any]:
    """Return two files' contents in forms that can be compared."""
    if isinstance(ours, _Book) and isinstance(theirs, _Book):
        pairs = {name: _alike(ours[name], theirs[name], rows) for name in theirs if name in ours}
        a = {name: pairs[name][0] if name in pairs else None for name in ours}
        return a, {name: pairs[name][1] if name in pairs else None for name in theirs}
    if isinstance(ours, Written) and isinstance(theirs, Written):
        ours, theirs = frames([ours, theirs])
    workspaces = [x for x in (ours, theirs) if isinstance(x, RObject) and x.type == "pairlist"]
    if all(
        len(workspace.data) == 1 for workspace in workspaces
    ):  # Whatever its one object is called.
        ours, theirs = (
            x.data[0][1] if any(x is w for w in workspaces) else x for x in (ours, theirs)
        )
    ours, theirs = _table(ours), _table(theirs)
    if isinstance(ours, pd.DataFrame) and isinstance(theirs, pd.DataFrame):
        ours, theirs = as_written(ours, theirs, rows)
    return python_form(ours), theirs


def _table(value: Any) -> Any:
    if isinstance(value, _Book):
        return dict.fromkeys(value)
    if isinstance(value, RObject) and "data.frame" in value.classes:
        return python_form(value)
    return frames([value])[0] if isinstance(value, Written) else value
