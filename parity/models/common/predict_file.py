"""Any model's predictions for the rows of a file, a batch at a time, as CSV or Parquet."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from parity.base.atomic_write import PathLike
from parity.base.errors import ControlError, DataError, ParityWarning, did_you_mean
from parity.models.common.inputs.classes import CLASSES
from parity.models.common.model import Model
from parity.rlang.reading.batches import kept_text, read_batches
from parity.rlang.text.names import ColumnNames

#: Names the unnamed first column that R's write.csv makes, as it does in R's merge.
ROW_NAMES = "row.names"

_FORMULA_START = r"\s*[=+\-@]"
# A signed number, or signs alone, such as a class "-" or "++", computes nothing.
_HARMLESS = r"\s*(?:[-+]+|[-+](?:[0-9.,]+(?:[eE][-+]?[0-9]+)?%?|Inf))\s*"
_NEEDS_QUOTES = r'[",;\t\r\n]|^$'


def new_rows(
    model: Model, data: PathLike, keep: Sequence[str] = (), **options: Any
) -> Iterator[pd.DataFrame]:
    """Yield a file's rows in batches, read as the model expects. `options` are `read_batches`'."""
    text = [*options.pop("text", ()), *keep]
    for batch in read_batches(data, columns=model.inputs.columns, text=text, **options):
        header = ColumnNames(batch.attrs["header"])
        for column in model.inputs.columns:
            if not header.find(column.name):
                hint = did_you_mean(column.name, header.own) or _listed(header.own)
                raise DataError(f"{str(data)!r} has no column named {column.name!r}.{hint}")
        yield batch


def _listed(names: list[str]) -> str:
    shown = ", ".join(repr(name[:60]) for name in names[:12])
    return f" Its columns are {shown}" + (", ..." if names[12:] else ".")


def predict_file(
    model: Model,
    data: PathLike,
    *,
    type: str | None = None,
    keep: Sequence[str] = (),
    rounded: bool = False,
    unseen: str = "error",
    **options: Any,
) -> Iterator[pd.DataFrame]:
    """Yield the kept columns of a file or bundled data set, then the predictions, in batches.

    Kept columns have the file's own text, so an id 007 stays 007. `rounded` rounds as R does,
    halves to even, and gives the class of a model that has classes.

    Examples
    --------
    >>> import parity
    >>> fit = parity.rpart("Survived ~ Sex", parity.load_dataset("titanic_train"), xval=0)
    >>> batches = predict_file(fit, "titanic_test", keep=["PassengerId"], rounded=True)
    >>> "".join(csv_text(batches)).split()[:3]
    ['PassengerId,Survived', '892,0', '893,1']
    """
    model, done, lacking, first = model.for_batches(), 0, 0, 0
    type = "class" if rounded and type is None and model.levels else type
    for batch in new_rows(model, data, keep, **options):
        kept = {name: _column(batch, name, done) for name in keep}
        predicted = model.predict(batch, type, unseen=unseen)
        rounds = rounded and CLASSES not in predicted.attrs
        if isinstance(predicted, pd.Series):
            predicted = predicted.to_frame(predicted.name or "prediction")
        blank = (np.flatnonzero(predicted.isna().all(axis=1)) + done + 1).tolist()
        lacking, first = lacking + len(blank), first or next(iter(blank), 0)
        for label, values in predicted.items():
            name = label if isinstance(label, str) else f"V{label + 1}"
            while name in kept:
                name = f"predicted_{name}"
            kept[name] = np.rint(values) if rounds and values.dtype.kind == "f" else values
        yield pd.DataFrame({name: values.array for name, values in kept.items()})
        done += len(batch)
    if lacking:
        warnings.warn(
            f"{lacking:,} of {done:,} rows got no prediction, for want of a value that the model "
            f"needs; the first is row {first:,}",
            ParityWarning,
            stacklevel=2,
        )


def csv_text(batches: Iterable[pd.DataFrame], guard: bool = True) -> Iterator[str]:
    """Yield tables as one CSV. Numbers keep every bit, whole ones have no point, missing is NA.

    With `guard`, text that a spreadsheet would run as a formula gets an apostrophe in front.
    """
    guarded: list[str] = []

    def cells(values: pd.Series) -> list[str]:
        codes, distinct = pd.factorize(values)
        texts = pd.Series([_cell(value) for value in distinct.tolist()], dtype="string[pyarrow]")
        if guard:
            risky = texts.str.match(_FORMULA_START) & ~texts.str.fullmatch(_HARMLESS)
            if not guarded:
                guarded.extend(texts[risky][:1])
            texts = texts.mask(risky, "'" + texts)
        quoted = '"' + texts.str.replace('"', '""') + '"'
        texts = texts.mask(texts.str.contains(_NEEDS_QUOTES), quoted)
        return np.append(texts.to_numpy(object), "NA")[codes].tolist()

    for number, table in enumerate(batches):
        if number == 0:
            yield ",".join(cells(pd.Series(table.columns))) + "\n"
        rows = zip(*(cells(values) for _, values in table.items()), strict=True)
        yield "\n".join([*map(",".join, rows), ""])
    if guarded:
        warnings.warn(
            f"text that a spreadsheet would run as a formula, such as {guarded[0][:40]!r}, is "
            "written with an apostrophe in front; --verbatim leaves it as it is",
            ParityWarning,
            stacklevel=2,
        )


def write_parquet(batches: Iterable[pd.DataFrame], file: Path) -> None:
    """Write tables as the row groups of one file."""
    from pyarrow.parquet import ParquetWriter

    with ExitStack() as stack:
        writer = None
        for batch in batches:
            table = pa.Table.from_pandas(batch, preserve_index=False).replace_schema_metadata()
            if writer is None:
                schema = pa.schema(map(_roomy, table.schema))
                writer = stack.enter_context(ParquetWriter(file, schema))
            writer.write_table(table.cast(writer.schema))


def _roomy(field: pa.Field) -> pa.Field:
    """Allow for later batches, which may have more levels, or text where this one has none."""
    type = field.type
    if not pa.types.is_dictionary(type):
        return field.with_type(pa.large_string()) if pa.types.is_null(type) else field
    values = _roomy(field.with_type(type.value_type)).type
    return field.with_type(pa.dictionary(pa.int32(), values, type.ordered))


def _cell(value: Any) -> str:
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float):
        return repr(value + 0.0).removesuffix(".0").replace("inf", "Inf")
    return str(value)


def _column(batch: pd.DataFrame, name: str, done: int) -> pd.Series:
    """Return a column to keep. `done` rows came before this batch."""
    if (text := kept_text(batch, name)) is not None:
        return text
    found = ColumnNames(batch.columns).find(name)
    if not found and name == ROW_NAMES:
        index = batch.index
        numbered = isinstance(index, pd.RangeIndex) and index.name is None
        counts_on = numbered and (index.start, index.step) == (done, 1)
        return pd.Series(index + 1 if counts_on else index.to_flat_index())
    if not found:
        hint = did_you_mean(name, map(str, batch.attrs["header"]))
        raise ControlError(f"there is no column {name!r} to keep.{hint}")
    if len(found) > 1:
        raise DataError(f"cannot keep {name!r}: {len(found)} columns have that name")
    return batch.iloc[:, found[0]]
