"""The cells of a worksheet, spelled as a text file would spell them."""

import datetime
import warnings
from collections.abc import Callable
from typing import Any, BinaryIO

import pandas as pd

from parity.base.errors import DataError, did_you_mean
from parity.rlang.reading.header import Row
from parity.rlang.reading.options import Options, option


class Sheet:
    """A reader like `TextFile`, with all its rows in one piece."""

    separator = None
    fraction = 1.0
    tells_quoted_na = False

    def __init__(
        self, stream: BinaryIO, options: Options, progress: Callable[[float], None]
    ) -> None:
        import openpyxl

        self._rows: list[Row] = []
        self._unset: set[str] = set()
        #: The positions of the columns whose numbers are shown as pandas shows a duration's days.
        self.day_counts: set[int] = set()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # About styles and other things that are not read.
            try:
                book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
                page = _chosen(book.worksheets, options.sheet)
                stated = page.max_row or 1
                page.reset_dimensions()  # Some programs state a wrong size.
                first = options.skip + 1
                for line, cells in enumerate(page.iter_rows(min_row=first), first):
                    self._rows.append(Row(line, list(map(self._text, cells))))
                    if line % 1000 == 0:
                        progress(min(line / stated, 1))
                if self._unset:
                    self._refuse_formulas(openpyxl.load_workbook(stream, True)[page.title])
            except DataError:
                raise
            except Exception as error:  # The library lets the errors of zip and XML through.
                raise DataError(f"it is not a readable Excel workbook ({error})") from None

    def advance(self) -> bool:
        return False

    def rows(self) -> list[Row]:
        return self._rows

    def columns(self, width: int) -> None:
        return None

    def _text(self, cell: Any) -> str:
        value = cell.value
        if value is None:
            if cell.data_type == "n" and hasattr(cell, "coordinate"):
                self._unset.add(cell.coordinate)  # A cell with only a style, or only a formula.
            return ""
        if isinstance(value, bool):
            return "TRUE" if value else "FALSE"
        if isinstance(value, datetime.datetime):
            if "UTC" in cell.number_format:  # As R's writexl marks it.
                return f"{value}Z"
            return str(value).removesuffix(" 00:00:00")
        if isinstance(value, datetime.timedelta):
            return str(pd.Timedelta(value))
        if cell.data_type == "n" and cell.number_format == "0":
            self.day_counts.add(cell.column - 1)
        return str(value)

    def _refuse_formulas(self, page: Any) -> None:
        """Refuse a formula that was never calculated, which would pass for a missing value."""
        page.reset_dimensions()
        for row in page.iter_rows():
            for cell in row:
                if cell.data_type == "f" and cell.coordinate in self._unset:
                    raise DataError(
                        f"the formula in cell {cell.coordinate} has no saved value. "
                        "Open the workbook in a spreadsheet program and save it again"
                    )


def _chosen(pages: list[Any], sheet: str | int | None) -> Any:
    titles = [page.title for page in pages]
    listed = ", ".join(map(repr, titles))
    if sheet is None:
        used = [
            page
            for page in pages
            if page.sheet_state == "visible"
            and any(value is not None for row in page.values for value in row)
        ]
        if len(used) > 1:
            example = option("sheet", used[0].title)
            raise DataError(f"it has the sheets {listed}. Choose one, as with {example}")
        return (used or pages)[0]
    if isinstance(sheet, str) and sheet in titles:
        return pages[titles.index(sheet)]
    if str(sheet) in map(str, range(1, len(pages) + 1)):
        return pages[int(sheet) - 1]
    raise DataError(
        f"it has no sheet {sheet!r}.{did_you_mean(str(sheet), titles)} "
        f"Its sheets, numbered from 1, are {listed}"
    )
