"""skimr's ``skim``, which also stands for the ``describe`` of psych and Hmisc."""

from parity.rlang.runtime.base.printing import Overview
from parity.rlang.runtime.knitr import as_table
from parity.rlang.values.vectors import RValue


def overview(x: RValue) -> Overview:
    """skimr's `skim`, and psych's `describe`: pandas' figures for each column, in the place of
    theirs.
    """
    return Overview(as_table(x).describe(include="all").transpose().to_string())
