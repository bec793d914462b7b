"""R's ``str``, which also stands for dplyr's ``glimpse``."""

import io

import pandas as pd

from parity.rlang.runtime.base.printing import Overview, show
from parity.rlang.values.keeping import unshared
from parity.rlang.values.vectors import RValue


def describe(x: RValue) -> RValue:
    """utils' `str`, and dplyr's `glimpse`: print an overview of a value in pandas' words, and
    return it.
    """
    page = io.StringIO()
    if isinstance(x, pd.DataFrame | pd.Series):
        x.info(buf=page)
    show(Overview(page.getvalue().rstrip() or repr(x)))
    return unshared(x)
