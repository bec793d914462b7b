"""Which decimal mark a file's numbers have. 1,234 and 1.234 alone may not show it."""

import re
from collections.abc import Iterable

from parity.base.errors import DataError
from parity.rlang.reading.entries import Entries
from parity.rlang.reading.options import option
from parity.rlang.text.decimals import NUMBER, matches

ANY_NUMBER = rf"{NUMBER}|[-+]?[0-9]*,[0-9]+(?:[eE][-+]?[0-9]+)?"
_WITH_MARK = r"[-+]?[0-9]*{0}[0-9]+(?:[eE][-+]?[0-9]+)?"
_LIKE_THOUSANDS = r"[-+]?[1-9][0-9]{{0,2}}{0}[0-9]{{3}}"
_ENOUGH = 1000


class MarkEvidence:
    """What some columns show. Between commas, a cell "1,2" may be a list, and shows nothing."""

    def __init__(self, columns: Iterable[Entries], separator: str | None) -> None:
        self._usual, self._unusual = ",." if separator == ";" else ".,"
        self._certain = {".": int(separator == ","), ",": 0}
        # For each mark, the first column and cell in which it may separate thousands.
        self._doubtful: dict[str, tuple[str, str]] = {}
        for column in () if separator == "," else columns:
            if max(self._certain.values()) > _ENOUGH:
                break
            counts = column.counts[:1000]
            # Text that happens to hold a number or two is no evidence.
            if counts[matches(column.cells[:1000], ANY_NUMBER)].sum() <= counts.sum() / 2:
                continue
            for mark in self._certain:
                marked = matches(column.cells, _WITH_MARK.format(re.escape(mark)))
                unsure = matches(column.cells, _LIKE_THOUSANDS.format(re.escape(mark)))
                self._certain[mark] += int(column.counts[marked & ~unsure].sum())
                if unsure.any():
                    self._doubtful.setdefault(mark, (column.name, column.shown(unsure.argmax())))

    def shown(self) -> str | None:
        """Return the mark, or None if the cells leave it open."""
        if any(self._certain.values()):
            return max(self._certain, key=self._certain.__getitem__)
        return self._usual if self._usual in self._doubtful else None

    @property
    def in_doubt(self) -> bool:
        return bool(self._doubtful) and not self.shown()

    def settled(self) -> str:
        """Return the mark by which to read these cells, or refuse them."""
        if not self.in_doubt:
            return self.shown() or self._usual
        name, cell = self._doubtful[self._unusual]
        raise DataError(
            f"column {name!r} holds numbers such as {cell}, where {self._unusual!r} may be a "
            f"decimal mark or a thousands separator. Pass {option('decimal', self._unusual)} if "
            "it is the first; otherwise save them as plain numbers"
        )
