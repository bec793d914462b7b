"""The data sets that ship with the package."""

import os
from pathlib import Path
from typing import Any

import pandas as pd

from parity.base.atomic_write import PathLike
from parity.base.errors import DataError, did_you_mean
from parity.base.shipped import shipped
from parity.rlang.reading.read_table import read_table

NAMES = tuple(sorted(file.stem for file in shipped("data").glob("*.csv")))


def load_dataset(name: str) -> pd.DataFrame:
    """Return a bundled data set, as R's ``read.csv`` reads it.

    Parameters
    ----------
    name
        "boston", "lenses", "titanic3", "titanic_count", "titanic_test" or "titanic_train".

    Examples
    --------
    >>> load_dataset("titanic_train").shape
    (891, 12)
    """
    if not isinstance(name, str) or name not in NAMES:
        raise DataError(f"there is no data set {name!r}.{_choices(str(name))}")
    table = read_table(shipped("data", f"{name}.csv"))
    table.attrs.clear()  # Blanks are a level here, even in a response, as in R.
    return table


def open_data(name_or_path: PathLike, **options: Any) -> pd.DataFrame:
    """Read a file with `read_table`'s options, or else the bundled data set of that name.

    Examples
    --------
    >>> open_data("lenses").shape
    (24, 5)
    """
    return read_table(data_file(name_or_path), **options)


def data_file(name_or_path: PathLike) -> PathLike:
    given = os.fspath(name_or_path)
    path = os.path.expanduser(given)
    if given in NAMES and (os.path.isdir(path) or not os.path.exists(path)):
        return shipped("data", f"{given}.csv")
    if not os.path.exists(path) and Path(given).stem == given:
        raise DataError(f"there is no file or data set {given!r}.{_choices(given)}")
    return given


def _choices(name: str) -> str:
    return f"{did_you_mean(name, NAMES)} The data sets are {', '.join(NAMES)}."
