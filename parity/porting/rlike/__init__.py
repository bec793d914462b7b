"""What a ported lab needs of R that pandas and NumPy have no plain form for. It needs no R."""

from parity.porting.rlike.files import load, read_csv, read_table, restore_stream, write_csv
from parity.porting.rlike.frames import by_group, cbind, rbind, summarize, table
from parity.porting.rlike.models import glm, lm
from parity.porting.rlike.vectors import (
    as_character,
    cut,
    each,
    factor,
    ifelse,
    mean,
    paste,
    put,
    round,
    sd,
    seq,
    sort,
)

__all__ = [
    "as_character",
    "by_group",
    "cbind",
    "cut",
    "each",
    "factor",
    "glm",
    "ifelse",
    "lm",
    "load",
    "mean",
    "paste",
    "put",
    "rbind",
    "read_csv",
    "read_table",
    "restore_stream",
    "round",
    "sd",
    "seq",
    "sort",
    "summarize",
    "table",
    "write_csv",
]
