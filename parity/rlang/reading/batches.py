"""Read a file of any size in batches, with its columns' types taken from a model."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import pandas as pd
import pyarrow.compute as pc

from parity.base.atomic_write import PathLike
from parity.base.errors import ParityWarning
from parity.rlang.reading import type_convert as conversion
from parity.rlang.reading.blocks import Block, Start, from_the_top, joined
from parity.rlang.reading.column_types import Spelling, are_numbers, typed
from parity.rlang.reading.datasets import data_file
from parity.rlang.reading.dates import check_dates, parsed
from parity.rlang.reading.decimal_mark import MarkEvidence
from parity.rlang.reading.entries import Entries, Marks
from parity.rlang.reading.expected import Column
from parity.rlang.reading.number_columns import NumberColumn
from parity.rlang.reading.odd_cells import check_text, stray_error
from parity.rlang.reading.odd_rows import row_of_totals
from parity.rlang.reading.options import Options, checked_options, listed, reading
from parity.rlang.reading.sheet import Sheet
from parity.rlang.reading.stored_tables import parquet_batches, r_table, without_marks
from parity.rlang.reading.text_file import QUOTED_NA
from parity.rlang.reading.whole_table import Progress, has_plain_numbers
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
            with from_the_top(file, kind, given, progress, *_needs(columns)) as start:
                yield from _Guided(start, given, columns, kept).batches(rows, progress)
            return
        wanted = [*(column.name for column in columns), *kept]
        if kind == "parquet":
            tables = parquet_batches(file, wanted, rows, progress)
        else:
            whole = r_table(file, given.encoding, wanted)
            tables = (whole.iloc[at : at + rows] for at in range(0, max(len(whole), 1), rows))
        for table in tables:
            yield without_marks(table, Marks(given.na))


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
    """Types blocks as a model expects, so that a row's value is the same in any batch.

    `start` gives the blocks from the top. What only the whole file can settle is settled first.
    """

    def __init__(
        self, start: Start, options: Options, columns: Sequence[Column], text: list[str]
    ) -> None:
        blocks = start()
        blocks.warn_of_short_header()
        self.start, self.options, self.layout = start, options, blocks.layout
        self.reader, self.plain = blocks.reader, has_plain_numbers(blocks, options)
        names, positions = ColumnNames(self.layout.names), self.layout.positions
        self.expected = {positions[at]: c for c in columns for at in names.find(c.name)}
        self.unlabelled = [at for at, column in self.expected.items() if not column.labelled]
        self.unused = [at for at in positions if at not in self.expected]
        self.verbatim = {positions[at] for name in text for at in names.find(name)}
        self.marks = dict.fromkeys(positions, Marks(options.na))
        self.marks |= {at: Marks([*options.na, *c.na]) for at, c in self.expected.items()}
        self.decimal = options.decimal or self._decimal_mark()
        #: For a column that may have several types or formats, rows that show which it has.
        self.samples: dict[int, Block] = {}
        self._survey()

    def _decimal_mark(self) -> str:
        """Ask the model's columns, and the others only if those leave a doubt."""

        def evidence(positions: list[int]) -> MarkEvidence:
            blocks = self.start()
            columns = (self._entries(b.only(at), at, ".") for b in blocks for at in positions)
            return MarkEvidence(columns, self.reader.separator)

        own = evidence(self.unlabelled)
        return (evidence([*self.unlabelled, *self.unused]) if own.in_doubt else own).settled()

    def _survey(self) -> None:
        """Keep each block that changes how a column is read, given the blocks kept before."""
        unsure = [at for at in self.unlabelled if self.expected[at].type not in _NUMERIC]
        readings: dict[int, Any] = {}
        for block in map(self._told_apart, self.start() if unsure else ()):
            for at in unsure:
                cells = self._with_sample(block, at)
                texts = self._entries(cells, at, None).cells if self.options.dates else None
                fitting = [parsed(texts, form).notna().all() for form in self.options.dates]
                reading = str(self._typed(cells, at).dtype), fitting
                if reading != readings.get(at):
                    readings[at], self.samples[at] = reading, cells

    def _with_sample(self, block: Block, at: int) -> Block:
        return joined([block.only(at), self.samples[at]]) if at in self.samples else block.only(at)

    def batches(self, rows: int, progress: Progress) -> Iterator[pd.DataFrame]:
        blocks, done = self.start(), 0
        held: list[Block] = []
        for block in blocks:
            held.append(block)
            while sum(map(len, held)) > rows:
                whole = joined(held) if len(held) > 1 else held[0]
                held = [whole[rows:]]
                yield self._table(whole[:rows], done)
                done += rows
            progress(blocks.reader.fraction)
        last = joined(held)
        yield self._table(last, done)
        blocks.warn_of_empty_end()
        for at in self.unused if done + len(last) > 2 else ():
            doubt = row_of_totals(self._entries(last[-1:].only(at), at, None), last.lines[-1])
            if doubt and at not in self.verbatim:
                warnings.warn(doubt, ParityWarning, stacklevel=2)

    def _table(self, block: Block, done: int) -> pd.DataFrame:
        block = self._told_apart(block)
        labels: list[Any] = []
        series = []
        for at in sorted({*self.expected, *self.verbatim}):
            name = self.layout.titles[at].replace(QUOTED_NA, "NA")
            if at in self.expected:
                labels.append(name)
                series.append(self._typed(self._with_sample(block, at), at).iloc[: len(block)])
            if at in self.verbatim:
                labels.append(("text", name) if at in self.expected else name)
                series.append(block.columns[at].to_pandas())
        table = pd.DataFrame(dict(enumerate(series)), range(len(block)), copy=False)
        table.columns = pd.Index(labels, tupleize_cols=False)
        table.attrs["header"] = tuple(self.layout.names)
        if self.layout.row_names is None:
            table.index = pd.RangeIndex(done, done + len(block))
        else:
            table.index = pd.Index(block.columns[self.layout.row_names].to_pandas())
        return table

    def _told_apart(self, block: Block) -> Block:
        """Make a bare NA missing, so that one in quotation marks can be a level."""
        if not self.reader.tells_quoted_na:
            return block
        bare = (conversion.without(column, ["NA"]) for column in block.columns)
        return Block([pc.replace_substring(cells, QUOTED_NA, "NA") for cells in bare], block.lines)

    def _entries(self, cells: Block, at: int, decimal: str | None) -> Entries:
        name = self.layout.titles[at]
        return Entries(name, cells.columns[0], cells.lines, self.marks[at], decimal)

    def _typed(self, cells: Block, at: int) -> pd.Series:
        expected, reader, decimal = self.expected[at], self.reader, self.decimal
        formats = [] if expected.type in _NUMERIC else self.options.dates
        spelling = Spelling(decimal, formats, reader.separator is None)
        if not expected.labelled and self.plain:
            numbers = NumberColumn(self.marks[at], decimal)
            if numbers.add(cells.columns[0]):
                return numbers.series()
        column = self._entries(cells, at, decimal)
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
