"""The table in a text file or a worksheet, with each column's type found from its cells."""

from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from parity.base.errors import DataError
from parity.rlang.reading import type_convert as conversion
from parity.rlang.reading.blocks import Block, Blocks, Start
from parity.rlang.reading.column_types import Spelling, are_numbers, typed
from parity.rlang.reading.dates import check_dates
from parity.rlang.reading.decimal_mark import MarkEvidence
from parity.rlang.reading.entries import Entries, Marks
from parity.rlang.reading.number_columns import NumberColumn
from parity.rlang.reading.odd_cells import check_spelling, check_text
from parity.rlang.reading.odd_rows import check_first_row, row_of_totals
from parity.rlang.reading.options import Options

Progress = Callable[[float], None]

# A file is large if its first block is no more than this fraction of it.
_THREAD_BELOW = 0.05


def whole_table(start: Start, options: Options, progress: Progress) -> pd.DataFrame:
    """Return the table. `start` gives its blocks from the top, and may be called twice."""
    blocks, marks = start(), Marks(options.na)
    layout, separator = blocks.layout, blocks.reader.separator
    blocks.warn_of_short_header()
    verbatim = blocks.find(options.text)
    free = [at for at in layout.positions if at not in verbatim]
    check_first_row(blocks.first, layout, free, marks)
    top = (Entries("", blocks.first.columns[at], blocks.first.lines, marks, ".") for at in free)
    decimal = options.decimal or MarkEvidence(top, separator).shown()
    numbers = {
        at: NumberColumn(marks, decimal) for at in free if has_plain_numbers(blocks, options)
    }
    wanted = [*layout.positions, *([] if layout.row_names is None else [layout.row_names])]
    texts, lines = _gathered(blocks, wanted, numbers, progress)
    if late := [at for at in wanted if at not in texts and at not in numbers]:
        texts |= _gathered(start(), late, {}, progress)[0]

    def entries(at: int, mark: str | None) -> Entries:
        return Entries(layout.titles[at], texts[at], lines, marks, mark)

    undecided = [at for at in free if at in texts]
    decimal = decimal or MarkEvidence((entries(at, ".") for at in undecided), separator).settled()
    spelling = Spelling(decimal, options.dates, stores_doubles=separator is None)
    examined = {at: entries(at, decimal) for at in undecided}
    if len(lines) > 2:
        for column in examined.values():
            if doubt := row_of_totals(column, lines[-1]):
                raise DataError(doubt)
    series = {at: entries(at, None).text(["NA"]) for at in verbatim}
    series |= {at: column.series() for at, column in numbers.items()}
    blanks = []
    for at, column in examined.items():
        if (found := typed(column, spelling)) is None:
            found = _checked_text(column, spelling)
            if (conversion.is_among(column.written, [""]) & ~column.marked).any():
                blanks.append(column.name)
        series[at] = found
    table = pd.DataFrame({at: series[at] for at in layout.positions}, range(len(lines)), copy=False)
    table.columns = pd.Index(layout.names)
    if layout.row_names is not None:
        table.index = _index(texts[layout.row_names])
    if blanks:
        table.attrs["blanks"] = blanks
    return table


def has_plain_numbers(blocks: Blocks, options: Options) -> bool:
    """Tell whether numerals mean R's doubles, and not a worksheet's, or dates such as 20240131."""
    run_together = any(form.replace("%", "").isalpha() for form in options.dates)
    return blocks.layout.in_text and not run_together


def _gathered(
    blocks: Blocks, wanted: list[int], numbers: dict[int, NumberColumn], progress: Progress
) -> tuple[dict[int, Any], NDArray[np.int64]]:
    """Fill `numbers`, and return the other columns' text and each row's line.

    A column that turns out to hold more than numbers leaves `numbers`. Unless the first block
    shows that, its text is lost.
    """
    texts: dict[int, list[Any]] = {}
    lines: list[NDArray[np.int64]] = []
    with closing(_read_ahead(blocks)) as steps:
        for block, fraction in steps:
            for at, column in list(numbers.items()):
                if not column.add(block.columns[at], fraction):
                    del numbers[at]
            if not lines:
                texts = {at: [] for at in wanted if at not in numbers}
            for at, parts in texts.items():
                parts.append(block.columns[at])
            lines.append(block.lines)
            progress(fraction)
    return {at: pa.concat_arrays(texts.pop(at)) for at in list(texts)}, np.concatenate(lines)


def _read_ahead(blocks: Blocks) -> Generator[tuple[Block, float], None, None]:
    """Yield each block with the fraction read. In a large file a thread splits the next one."""
    steps = ((block, blocks.reader.fraction) for block in blocks)
    if blocks.reader.fraction > _THREAD_BELOW:
        yield from steps
        return
    with ThreadPoolExecutor(1, "parity-read") as pool:
        coming = pool.submit(next, steps, None)
        while step := coming.result():
            coming = pool.submit(next, steps, None)
            yield step


def _checked_text(column: Entries, spelling: Spelling) -> pd.Series:
    if column.has_digits:
        check_dates(column, spelling.dates)
        check_text(column, are_numbers(column, spelling))
    check_spelling(column.name, column.written.filter(~column.marked))
    return column.text(["NA"])


def _index(names: Any) -> pd.Index:
    """Return row names as integers if those are written the same, and otherwise as text."""
    given = names.drop_null()
    if len(given) and conversion.all_match(given, "0|-?[1-9][0-9]{0,17}"):
        present = names.is_valid().to_numpy(zero_copy_only=False)
        return pd.Index(conversion.spread(conversion.integers(given), present))
    return pd.Index(names.to_pandas())
