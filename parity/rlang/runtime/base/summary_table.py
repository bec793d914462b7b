"""What `summary` shows of a table: each column's figures, side by side."""

from dataclasses import dataclass
from itertools import zip_longest

import pandas as pd

from parity.rlang.text.padding import pad


@dataclass(frozen=True, repr=False)
class SummaryTable:
    #: For each column its name, and the label and the text of each of its figures.
    columns: list[tuple[str, list[tuple[str, str]]]]

    def _cells(self) -> pd.DataFrame:
        columns = []
        for _, figures in self.columns:
            labels, texts = pad([label for label, _ in figures]), [text for _, text in figures]
            size = max(map(len, texts), default=0)
            columns.append([f"{a}: {b:>{size}}" for a, b in zip(labels, texts, strict=True)])
        rows = list(zip_longest(*columns, fillvalue=""))
        return pd.DataFrame(rows, columns=[name for name, _ in self.columns])

    def __repr__(self) -> str:
        return self._cells().to_string(index=False, line_width=80, justify="center")

    def _repr_html_(self) -> str:
        return self._cells().to_html(index=False, border=0)
