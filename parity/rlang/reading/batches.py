"""Read a file of any size in batches, with its columns' types taken from a model."""

import dataclasses
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import pandas as pd
import pyarrow.compute as pc

from parity.base.atomic_write import PathLike
from parity.rlang.reading import type_convert as conversion
from parity.rlang.reading.blocks import Block, Blocks, joined, seekable
from parity.rlang.reading.column_types import Spelling, are_numbers, typed
from parity.rlang.reading.datasets import data_file
from parity.rlang.reading.dates import check_dates
from parity.rlang.reading.decimal_mark import MarkEvidence
from parity.rlang.reading.entries import Entries, Marks
from parity.rlang.reading.expected import Column
from parity.rlang.reading.number_columns import NumberColumn
from parity.rlang.reading.odd_cells import check_text, stray_error
from parity.rlang.reading.odd_rows import check_last_row
from parity.rlang.reading.options import Options, checked_options, listed, reading
from parity.rlang.reading.sheet import Sheet
from parity.rlang.reading.stored_tables import parquet_batches, r_table, without_marks
from parity.rlang.reading.text_file import QUOTED_NA, TextFile
from parity.rlang.reading.whole_table import Progress, first_decimal_mark, has_plain_numbers
from parity.rlang.text.decimals import matches
from parity.rlang.text.names import ColumnNames

_LOGICAL = "(?i:true|false)|T|F"
_NUMERIC = ("number", "integer", "logical")


def read_batches(
    source: PathLike,
    *,
    columns: Sequence[Column] = (),
    text: str | Iterable[str] | None = None,
    rows: int = 100_000,
    progress: Progress = lambda fraction: None,
    **options: Any,
) -> Iterator[pd.DataFrame]:
    """Yield the rows of a file or a bundled data set, at most `rows` at a time.

    There is at least one batch. It has those of `columns` and `text` that the file has, under the
    file's names; see `kept_text`. ``attrs["header"]`` has all its names. Row names in text stay
    text, and without any the index counts on.
    `progress` is told the fraction read, and `options` are `read_table`'s.

    Examples
    --------
    >>> sex = Column("Sex", "factor", levels=("female", "male"))
    >>> [batch.shape for batch in read_batches("titanic_test", columns=[sex], rows=300)]
    [(300, 1), (118, 1)]
    """
    given, kept = checked_options(**options), listed(text)
    with reading(data_file(source), given) as (file, kind):
        if kind in ("text", "sheet"):
            with seekable(file) as stream:
                if kind == "sheet":
                    reader: Sheet | TextFile = Sheet(stream, given, progress)
                else:
                    reader = TextFile(stream, given, *_needs(columns))
                blocks = Blocks(reader, given.na)
                yield from _Guided(blocks, given, columns, kept).batches(rows, progress)
            return
        wanted = [*(column.name for column in columns), *kept]
        if kind == "parquet":
            tables = parquet_batches(file, wanted, rows, progress)
        else:
            whole = r_table(file, given.encoding)
            whole.attrs["header"] = tuple(whole.columns)
            tables = (whole.iloc[at : at + rows] for at in range(0, max(len(whole), 1), rows))
        for table in tables:
            names = ColumnNames(table.columns)
            positions = sorted({at for name in wanted for at in names.find(name)})
            yield without_marks(table.iloc[:, positions], Marks(given.na))


def kept_text(batch: pd.DataFrame, name: str) -> pd.Series | None:
    """Return a column named in ``text=`` as it is written, if the batch also has it typed."""
    labels = [label for label in batch.columns if isinstance(label, tuple)]
    found = ColumnNames(label[-1] for label in labels).find(name)
    return batch.iloc[:, list(batch.columns).index(labels[found[0]])] if found else None


def _needs(columns: Sequence[Column]) -> tuple[bool, bool]:
    """Tell whether some levels differ only in their spaces, and whether one is called NA."""
    levels = [column.levels for column in columns]
    spaced = any(len({level.strip(" ") for level in some}) < len(some) for some in levels)
    return spaced, any("NA" in some for some in levels)


class _Guided:
    """Types blocks as a model expects, so that no row's value depends on the other rows."""

    def __init__(
        self, blocks: Blocks, options: Options, columns: Sequence[Column], text: list[str]
    ) -> None:
        blocks.warn_of_short_header()
        self.blocks, self.options, self.layout = blocks, options, blocks.layout
        names, positions = ColumnNames(self.layout.names), self.layout.positions
        self.expected = {positions[at]: c for c in columns for at in names.find(c.name)}
        self.verbatim = {positions[at] for name in text for at in names.find(name)}
        self.marks = {at: Marks([*options.na, *c.na]) for at, c in self.expected.items()}
        labelled = {at for at, column in self.expected.items() if column.labelled}
        self.numeric = [at for at in self.expected if at not in labelled]
        evidence = [at for at in positions if at not in labelled]
        self.decimal = options.decimal or first_decimal_mark(blocks, evidence, Marks(options.na))

    def batches(self, rows: int, progress: Progress) -> Iterator[pd.DataFrame]:
        held: list[Block] = []
        done = 0
        for block in self.blocks:
            held.append(block)
            while sum(map(len, held)) > rows:
                whole = joined(held) if len(held) > 1 else held[0]
                held = [whole[rows:]]
                yield self._table(whole[:rows], done)
                done += rows
            progress(self.blocks.reader.fraction)
        last = joined(held)
        if len(last) and done + len(last) > 2:
            for at in self.layout.positions:
                if at not in self.expected and at not in self.verbatim:
                    cells = last[len(last) - 1 :]
                    name, marks = self.layout.titles[at], Marks(self.options.na)
                    entries = Entries(name, cells.columns[at], cells.lines, marks, None)
                    check_last_row(entries, cells.lines[-1])
        yield self._table(last, done)

    def _table(self, block: Block, done: int) -> pd.DataFrame:
        if self.blocks.reader.tells_quoted_na:
            block = dataclasses.replace(block, columns=self._told_apart(block))
        decimal = self.decimal or self._decimal_mark(block)
        labels: list[Any] = []
        series = []
        for at in sorted({*self.expected, *self.verbatim}):
            name = self.layout.titles[at].replace(QUOTED_NA, "NA")
            if at in self.expected:
                labels.append(name)
                series.append(self._typed(block, at, decimal))
            if at in self.verbatim:
                labels.append(("text", name) if at in self.expected else name)
                series.append(conversion.text_series(block.columns[at]))
        table = pd.DataFrame(dict(enumerate(series)), range(len(block)), copy=False)
        table.columns = pd.Index(labels, tupleize_cols=False)
        table.attrs["header"] = tuple(self.layout.names)
        if self.layout.row_names is None:
            table.index = pd.RangeIndex(done, done + len(block))
        else:
            table.index = pd.Index(conversion.text_series(block.columns[self.layout.row_names]))
        return table

    def _told_apart(self, block: Block) -> list[Any]:
        """Make a bare NA missing, so that one in quotation marks can be a level."""
        bare = (conversion.without(column, ["NA"]) for column in block.columns)
        return [pc.replace_substring(column, QUOTED_NA, "NA") for column in bare]

    def _entries(self, block: Block, at: int, decimal: str | None) -> Entries:
        name = self.layout.titles[at]
        return Entries(name, block.columns[at], block.lines, self.marks[at], decimal)

    def _decimal_mark(self, block: Block) -> str:
        columns = (self._entries(block, at, ".") for at in self.numeric)
        evidence = MarkEvidence(columns, self.blocks.reader.separator)
        self.decimal = evidence.shown()
        return evidence.settled()

    def _typed(self, block: Block, at: int, decimal: str) -> pd.Series:
        expected, reader = self.expected[at], self.blocks.reader
        if expected.type in _NUMERIC:
            spelling = Spelling(decimal, [], reader.separator is None)
        else:
            spelling = Spelling(decimal, self.options.dates, reader.separator is None)
        if not expected.labelled and has_plain_numbers(self.blocks, self.options):
            numbers = NumberColumn(self.marks[at], decimal)
            if numbers.add(block.columns[at]):
                return numbers.series()
        column = self._entries(block, at, decimal)
        if expected.labelled:
            return column.text([cell for cell in ("", "NA") if cell not in expected.levels])
        if expected.type in _NUMERIC:
            return _numbers(column, spelling)
        found = typed(column, spelling)
        if found is None:
            check_dates(column, spelling.dates)
            return column.text(["", "NA"])
        in_days = isinstance(reader, Sheet) and at in reader.day_counts
        if expected.type == "duration" and in_days and found.dtype.kind in "if":
            microseconds = (found.astype("float64") * 86_400e6).round()
            return pd.to_timedelta(microseconds, "us")
        return found


def _numbers(column: Entries, spelling: Spelling) -> pd.Series:
    """Return numbers or logicals, however pandas, R or a spreadsheet spelled those."""
    logical = matches(column.cells, _LOGICAL)
    if logical.all():
        return column.series(matches(column.cells, "[Tt].*"))
    numeric = are_numbers(column, spelling)
    # A model from R has dates as numbers.
    if (found := typed(column, spelling)) is not None:
        return found
    check_dates(column, spelling.dates)
    check_text(column, numeric)
    if logical.any() and not numeric.any():
        raise stray_error(column, "TRUE and FALSE", ~logical)
    raise stray_error(column, "numbers", ~numeric)
