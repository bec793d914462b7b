"""knitr's ``kable``, which also stands for other packages' ways to lay a table out."""

import html
from typing import Any

import numpy as np
import pandas as pd

from parity.rlang.runtime.arguments import words
from parity.rlang.runtime.base.printing import Overview
from parity.rlang.values.lifting import is_data, lift
from parity.rlang.values.vectors import RValue, Unsupported


class _Kable(Overview):
    cells: pd.DataFrame
    caption: str

    def _repr_html_(self) -> str:
        return f"<p>{html.escape(self.caption)}</p>{self.cells.to_html(border=0)}"


def as_table(x: Any) -> pd.DataFrame:
    if not is_data(x):
        raise Unsupported(f"a table of a {type(x).__name__}")
    return x if isinstance(x, pd.DataFrame) else pd.DataFrame(x if np.ndim(x) else [x])


def kable(
    x: RValue, *, digits: RValue = None, col_names: RValue = None, caption: RValue = None
) -> Overview:
    """knitr's `kable`, kableExtra's `kbl`, DT's `datatable`, and pander's `pander`: a whole table
    as text, in pandas' layout.
    """
    cells = as_table(x)
    if digits is not None:
        places = lift(digits).recycled(cells.shape[1]).numbers().astype(int).tolist()
        cells = cells.round(dict(zip(cells.columns, places, strict=True)))
    if len(names := words(col_names)) >= cells.shape[1] > 0:
        cells = cells.set_axis(names[-cells.shape[1] :], axis=1)
    table = _Kable("\n".join([*words(caption), cells.to_string()]))
    table.cells, table.caption = cells, " ".join(words(caption))
    return table
