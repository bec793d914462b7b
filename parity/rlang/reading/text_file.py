"""The cells of a text file, a piece at a time.

Arrow splits a piece in which every line is one complete row. Python's `csv` splits any other, since
it alone copes with uneven rows and can say on which line a fault lies.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from parity.base.errors import DataError
from parity.rlang.reading.header import Row
from parity.rlang.reading.options import Options, option

#: The sizes in characters of the first piece, which shows the file's form, and of the others.
FIRST_PIECE, PIECE = 100_000, 2_000_000
LONGEST_CELL = 100_000_000
#: Stands for "NA" in quotation marks, where that differs from a bare NA. No file has a NUL.
QUOTED_NA = "NA\0"

# On a tie the earlier one wins: commas turn up in cells more often than tabs do.
_SEPARATORS = "\t;|,"
_DECLARED = re.compile(r'"?sep=([^"\n])"?\n')  # A line that Excel obeys and hides.
_FROM_WRITE_TABLE = re.compile(r'"(?:[^"\n]|\\")*"(?: "(?:[^"\n]|\\")*"[ \n]|\n"[^"\n]*" [^\s,;|])')
_QUOTED = re.compile(r'"[^"]*"')
_QUOTE, _LINE_END = b'"\n'


class TextFile:
    """A reader that is always at one piece, whose `rows` or `columns` are taken before `advance`.

    With `keep_spaces`, those after separators stay even if every separator has one. With
    `tell_quoted_na`, a file that quotes its text gives `QUOTED_NA`.
    """

    def __init__(
        self,
        stream: BinaryIO,
        options: Options,
        keep_spaces: bool = False,
        tell_quoted_na: bool = False,
    ) -> None:
        self._size = stream.seek(0, io.SEEK_END)
        stream.seek(0)
        self._encoding = options.encoding or "UTF-8"
        try:
            self._text = io.TextIOWrapper(stream, self._encoding)
        except LookupError:
            raise DataError(f"there is no encoding named {self._encoding!r}") from None
        for _ in islice(iter(self._read, ""), options.skip):
            pass
        # The number of the piece's first line, and how many lines were taken with it.
        self._line, self._taken = options.skip + 1, 0
        piece = self._read(FIRST_PIECE).removeprefix("\ufeff")
        if declared := _DECLARED.match(piece):
            piece = piece[declared.end() :]
            self._line += 1
        self.separator = declared[1] if declared else _separator(piece[:FIRST_PIECE])
        self._after, self._before = (False, False) if keep_spaces else self._padding(piece)
        header = piece.lstrip("\n").partition("\n")[0]
        quotes_text = not _QUOTED.sub("", header).strip(self.separator)
        self.tells_quoted_na = tell_quoted_na and quotes_text
        self._piece = self._mended(piece)

    @property
    def fraction(self) -> float:
        return self._text.buffer.tell() / max(self._size, 1)

    def close(self) -> None:
        self._text.close()

    def advance(self) -> bool:
        """Move to the next piece, and tell whether there is one."""
        self._line += self._taken
        self._piece = self._mended(self._read(PIECE))
        return bool(self._piece)

    def rows(self) -> list[Row]:
        """Split the piece, and as many more lines as its last cell runs on for."""
        lines = list(io.StringIO(self._piece))
        reader = csv.reader(
            chain(lines, map(self._mended, iter(self._read, ""))),
            delimiter=self.separator,
            skipinitialspace=self._after,
            strict=True,
        )
        rows = []
        with _long_cells():
            while reader.line_num < len(lines):
                line = self._line + reader.line_num
                try:
                    cells = next(reader)
                except csv.Error as error:
                    raise _unsplit(line, error) from None
                rows.append(Row(line, [c.rstrip(" ") for c in cells] if self._before else cells))
        self._taken = reader.line_num
        return rows

    def columns(self, width: int) -> tuple[list[Any], range] | None:
        """Return the piece's columns and lines, or None unless each line is a row of this width."""
        if self._piece.startswith("\ufeff"):  # Arrow would drop it from the cell.
            return None
        content = self._piece.encode()
        if not content.endswith(b"\n"):
            content += b"\n"
        lines = None
        if b'"' in content:
            if self._after or not _quotes_whole_cells(content, ord(self.separator)):
                return None
            lines = np.count_nonzero(np.frombuffer(content, np.uint8) == _LINE_END)
        names = list(map(str, range(width)))
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(content),
                pyarrow.csv.ReadOptions(
                    use_threads=False, block_size=len(content), column_names=names
                ),
                pyarrow.csv.ParseOptions(delimiter=self.separator, ignore_empty_lines=False),
                pyarrow.csv.ConvertOptions(
                    check_utf8=False, column_types=dict.fromkeys(names, pa.large_string())
                ),
            )
        except ValueError:
            return None
        if lines not in (None, len(table)):
            return None
        columns = [column.chunk(0) for column in table.combine_chunks().columns]
        if self._after:
            trim = pc.ascii_trim if self._before else pc.ascii_ltrim
            columns = [trim(column, " ") for column in columns]
        self._taken = len(table)
        return columns, range(self._line, self._line + len(table))

    def _read(self, size: int = 0) -> str:
        """Return so many characters and the rest of their last line."""
        try:
            text = self._text.read(size) + self._text.readline()
        except UnicodeError:
            raise DataError(
                f"it is not {self._encoding} text. Give its encoding, such as "
                f"{option('encoding', 'cp1252')} for Excel's CSV or "
                f"{option('encoding', 'utf-16')} for its Unicode text"
            ) from None
        if "\0" in text:
            raise DataError(
                f"it holds a NUL character, so it is damaged or is not {self._encoding} text. "
                f"If it is Excel's Unicode text, pass {option('encoding', 'utf-16')}"
            )
        return text

    def _mended(self, text: str) -> str:
        if self.separator == " ":
            text = text.replace('\\"', '""')  # As write.table escapes a quotation mark.
        if self.tells_quoted_na:
            inside = f"[^{re.escape(self.separator)}\n]"
            text = re.sub(f'(?<!{inside})"NA"(?!{inside})', f'"{QUOTED_NA}"', text)
        return text

    def _padding(self, sample: str) -> tuple[bool, bool]:
        """Tell whether a space follows every separator below the header, and precedes it too.

        A quoted cell or an empty one may do without.
        """
        body = _QUOTED.sub('"', sample).lstrip("\n").partition("\n")[2]
        mark = re.escape(self.separator)
        if f"{self.separator} " not in body or re.search(f'{mark}[^ "\n{mark}]', body):
            return False, False
        return self.separator != " ", not re.search(f"[^ \n{mark}]{mark}", body)


@contextmanager
def _long_cells() -> Iterator[None]:
    """Lift the limit of `csv`, which is one for the whole process, for no longer than needed."""
    before = csv.field_size_limit(LONGEST_CELL)
    try:
        yield
    finally:
        if before != LONGEST_CELL:
            csv.field_size_limit(before)


def _unsplit(line: int, error: csv.Error) -> DataError:
    if "limit" in str(error):
        return DataError(
            f"line {line:,} starts a cell of more than {LONGEST_CELL:,} characters, which is the "
            "limit. A quotation mark there may not be closed"
        )
    return DataError(
        f"line {line:,} has a quotation mark that is not closed at the end of its cell "
        f"({error}). Cells are separated by commas, semicolons, tabs or |, and a quotation "
        "mark inside a quoted cell is doubled"
    )


def _quotes_whole_cells(content: bytes, separator: int) -> bool:
    """Tell whether each quotation mark starts a cell, ends one, or is doubled inside one."""
    codes = np.frombuffer(content, np.uint8)
    quotes = np.flatnonzero(codes == _QUOTE)
    outside = np.concatenate((codes[quotes[::2] - 1], codes[quotes[1::2] + 1]))
    return len(quotes) % 2 == 0 and bool(np.isin(outside, (separator, _LINE_END, _QUOTE)).all())


def _separator(sample: str) -> str:
    """Choose the separator that splits the most rows into one and the same number of cells."""

    def evenness(separator: str) -> float:
        rows = csv.reader(io.StringIO(sample), delimiter=separator, skipinitialspace=True)
        widths = [len(row) for row in islice(rows, 200) if "".join(row).strip()]
        counts = Counter(width for width in widths if width > 1)
        # One that is absent from the first row splits a title's table, or only a column of text.
        return max(counts.values()) / len(widths) + (widths[0] > 1) / 4 if counts else 0

    if _FROM_WRITE_TABLE.match(sample):
        return " "
    with _long_cells():
        best = max(_SEPARATORS, key=evenness)
        return best if evenness(best) > 0.5 else ","
