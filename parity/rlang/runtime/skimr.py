"""skimr's ``skim``, which also stands for the ``describe`` of psych and Hmisc."""

from typing import Any

from parity.rlang.runtime.base.printing import Overview
from parity.rlang.runtime.knitr import as_table


def overview(x: Any) -> Overview:
    """Return pandas' figures for each column, in the place of ``describe`` and ``skim``."""
    return Overview(as_table(x).describe(include="all").transpose().to_string())
