"""R's ``str``, which also stands for dplyr's ``glimpse``."""

import io
from typing import Any

import pandas as pd

from parity.rlang.runtime.base.printing import Console, Overview


def describe(x: Any) -> Any:
    """Print an overview of a value, in the place of R's ``str`` and ``glimpse``."""
    page = io.StringIO()
    if isinstance(x, pd.DataFrame | pd.Series):
        x.info(buf=page)
    Console.print(Overview(page.getvalue().rstrip() or repr(x)))
    return x
