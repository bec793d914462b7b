"""Tables from files that store their types: Parquet, and R's .rds and .RData."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from parity.base.errors import DataError, ModelFileError
from parity.rlang.reading.arrow_tables import arrow_frame, index_names
from parity.rlang.reading.entries import Marks
from parity.rlang.reading.options import PARQUET, option
from parity.rlang.serial.r_bytes import from_bytes
from parity.rlang.text.names import ColumnNames
from parity.rlang.values.from_r import from_r
from parity.rlang.values.robject import RObject, strings

#: The most that an R file may decompress to.
MAX_R_BYTES = 2**32
_PARQUET_ROWS = 1_000_000


def parquet_table(path: Path, progress: Callable[[float], None]) -> pd.DataFrame:
    with _parquet_errors():
        parts = _Parts(path, None)
        return parts.frame(pa.concat_tables(parts.tables(_PARQUET_ROWS, progress)), 0)


def parquet_batches(
    path: Path, wanted: Sequence[str], rows: int, progress: Callable[[float], None]
) -> Iterator[pd.DataFrame]:
    with _parquet_errors():
        parts, done = _Parts(path, wanted), 0
        for table in parts.tables(rows, progress):
            frame = parts.frame(table, done)
            frame.attrs["header"] = parts.header
            yield frame
            done += len(table)


@contextmanager
def _parquet_errors() -> Iterator[None]:
    try:
        yield
    except (DataError, FileNotFoundError, PermissionError):
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError) as error:
        raise DataError(f"it is not a readable Parquet file ({error})") from None


class _Parts:
    """A Parquet file, or a folder of them whose subfolders may name values, as in year=2024.

    Only the index and the `wanted` columns are looked at, or all if that is None.
    """

    def __init__(self, path: Path, wanted: Sequence[str] | None) -> None:
        import pyarrow.dataset as ds
        import pyarrow.parquet as pq

        self.files = _parquet_files(path) if path.is_dir() else [path]
        described = []
        for file in self.files:
            with file.open("rb") as stream:
                described.append(pq.read_metadata(stream))
        self.rows = sum(part.num_rows for part in described)
        schemas = [part.schema.to_arrow_schema() for part in described]
        self.keys: list[dict[str, Any]] = [{} for _ in self.files]
        first = schemas[0]
        if path.is_dir():
            found = ds.dataset(
                [file.as_posix() for file in self.files],
                partitioning="hive",
                partition_base_dir=path.as_posix(),
            )
            self.keys = [
                ds.get_partition_keys(p.partition_expression) for p in found.get_fragments()
            ]
            first = found.schema
        self.header = tuple(first.names)
        schemas = [_narrowed(schema, wanted) for schema in schemas]
        for file, schema in zip(self.files, schemas, strict=True):
            if differing := sorted({*schema.names} ^ {*schemas[0].names}):
                names = [str(part.relative_to(path)) for part in (self.files[0], file)]
                raise DataError(
                    f"its parts are not one table: only one of {names[0]!r} and {names[1]!r} has "
                    f"the column {differing[0]!r}"
                )
        self.schema = _narrowed(first, wanted)
        if path.is_dir():
            self.schema = pa.unify_schemas([*schemas, self.schema], promote_options="permissive")
        indexes = (self.schema.pandas_metadata or {}).get("index_columns", [])
        ranges = [index for index in indexes if isinstance(index, dict) and not path.is_dir()]
        self.range: Any = ranges[0] if ranges else {"start": 0, "step": 1, "name": None}

    def tables(self, rows: int, progress: Callable[[float], None]) -> Iterator[Any]:
        """Yield at least one Arrow table."""
        import pyarrow.parquet as pq

        schema, done = self.schema, 0
        for file, keys in zip(self.files, self.keys, strict=True):
            with file.open("rb") as stream:
                part = pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
                stored = [name for name in schema.names if name in part.schema_arrow.names]
                for batch in part.iter_batches(rows, columns=stored):
                    for name in schema.names:
                        if name not in stored:
                            batch = batch.append_column(name, pa.repeat(keys.get(name), len(batch)))
                    yield pa.table(batch.select(schema.names)).cast(schema) if schema else batch
                    done += len(batch)
                    progress(done / self.rows)
        if not done:
            yield schema.empty_table()

    def frame(self, stored: Any, before: int) -> pd.DataFrame:
        """Return an Arrow table that has so many rows `before` it as a DataFrame."""
        table = arrow_frame(stored)
        if not index_names(self.schema):
            step = self.range["step"]
            start = self.range["start"] + before * step
            stop = start + len(stored) * step
            table.index = pd.RangeIndex(start, stop, step, name=self.range["name"])
        return table


def _positions(header: Sequence[str], wanted: Sequence[str]) -> list[int]:
    names = ColumnNames(header)
    return sorted({at for name in wanted for at in names.find(name)})


def _narrowed(schema: Any, wanted: Sequence[str] | None) -> Any:
    if wanted is None:
        return schema
    kept = _positions(schema.names, [*wanted, *index_names(schema)])
    return pa.schema([schema[at] for at in kept], schema.metadata)


def _parquet_files(folder: Path) -> list[Path]:
    """Return the parts in their order, in which part-2 comes before part-10."""

    def order(file: Path) -> list[Any]:
        pieces = re.split("([0-9]+)", file.as_posix())
        return [int(piece) if at % 2 else piece for at, piece in enumerate(pieces)]

    files = [
        file
        for file in folder.rglob("*")
        if file.suffix.lower() in PARQUET
        and file.is_file()
        and not any(name.startswith((".", "_")) for name in file.relative_to(folder).parts)
    ]
    if not files:
        raise DataError("it is a folder with no Parquet files. Name a file in it")
    return sorted(files, key=order)


def without_marks(table: pd.DataFrame, marks: Marks) -> pd.DataFrame:
    """Return a stored table with the numbers and the text that are marks made missing."""
    if not marks.texts:
        return table
    table = table.copy(deep=False)
    for at in range(table.shape[1]):
        column = table.iloc[:, at]
        if isinstance(column.dtype, pd.CategoricalDtype):
            levels = column.cat.categories
            column = column.cat.remove_categories(levels[_are_marks(levels, marks)])
        elif (marked := _are_marks(column, marks)).any():
            column = (column.convert_dtypes() if column.dtype.kind in "iu" else column).mask(marked)
        table.isetitem(at, column.array)
    return table


def _are_marks(values: Any, marks: Marks) -> Any:
    if values.dtype.kind in "iuf":
        return np.isin(values.to_numpy(np.float64, na_value=np.nan), marks.numbers)
    if pd.api.types.infer_dtype(values) != "string":
        return np.zeros(len(values), bool)
    cells = pa.array(values.to_numpy(object), pa.large_string(), from_pandas=True)
    return marks.among(pc.utf8_trim_whitespace(cells), ".")


def _check_text(value: RObject, encoding: str | None) -> None:
    """Refuse bytes that the encoding does not have, which were read as lone surrogates."""
    if value.type == "character":
        try:
            "".join(filter(None, value.data)).encode()
        except UnicodeError:
            raise DataError(
                f"its text is not {encoding or 'UTF-8'}, and it does not say what it is. Give its "
                f"encoding, such as {option('encoding', 'cp1252')} if it was saved on Windows"
            ) from None
    for name in ("names", "levels", "row.names"):
        if name in value.attributes:
            _check_text(value.attributes[name], encoding)


def r_table(path: Path, encoding: str | None, wanted: Sequence[str] | None = None) -> pd.DataFrame:
    """Return the data frame in an R file, with only the `wanted` columns or else all."""
    try:
        value = from_bytes(path.read_bytes(), MAX_R_BYTES, encoding)
    except ModelFileError as error:
        raise DataError(str(error)) from None
    objects = value.items() if value.type == "pairlist" else [(None, value)]
    frames = {name: held for name, held in objects if "data.frame" in held.classes}
    if len(frames) != 1:
        found = f"the data frames {', '.join(map(str, frames))}" if frames else "no data frame"
        raise DataError(f"it holds {found}. In R, write one with saveRDS(table, file)")
    (frame,) = frames.values()
    header = tuple(name or "" for name in frame.names)
    if wanted is not None:
        # The columns of a matrix m are called m.1, m.2 and so on.
        stems = [name[: dot.start()] for name in wanted for dot in re.finditer(r"\.", name)]
        matrices = [at for at in _positions(header, stems) if "dim" in frame.data[at].attributes]
        kept = sorted({*_positions(header, wanted), *matrices})
        frame = replace(frame, data=[frame.data[at] for at in kept])
        frame = frame.with_attributes({"names": strings([header[at] for at in kept])})
    _check_text(frame, encoding)
    for name, column in frame.items():
        _check_text(column, encoding)
        if column.type not in ("logical", "integer", "double", "character"):
            advice = "In R, make plain columns of it or drop it"
            raise DataError(f"column {name!r} is of the type {column.type}. {advice}")
    try:
        table = from_r(frame)
    except DataError:
        raise
    except (ValueError, TypeError, OverflowError, LookupError, pa.ArrowException) as error:
        raise DataError(f"its data frame cannot be read ({error})") from None
    if wanted is not None:
        table.attrs["header"] = tuple(dict.fromkeys((*header, *table.columns)))
    return table
