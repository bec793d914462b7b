"""Predictions for the rows of a file, as CSV."""

import warnings
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from parity.base.atomic_write import PathLike
from parity.base.errors import ControlError, DataError, ParityWarning, did_you_mean
from parity.rlang.formula.terms import parse_formula
from parity.rlang.reading.datasets import open_data
from parity.rlang.text.names import ColumnNames
from parity.tree.model import Tree

#: Names the unnamed first column that R's write.csv makes, as it does in R's merge.
ROW_NAMES = "row.names"

_FORMULA_START = r"\s*[=+\-@]"
# A signed number, or signs alone, such as a class "-" or "++", computes nothing.
_HARMLESS = r"\s*(?:[-+]+|[-+](?:[0-9.,]+(?:[eE][-+]?[0-9]+)?%?|Inf))\s*"
_NEEDS_QUOTES = r'[",;\t\r\n]|^$'


def predict_file(
    tree: Tree,
    data: PathLike,
    *,
    type: str | None = None,
    keep: Sequence[str] = (),
    rounded: bool = False,
    **options: Any,
) -> pd.DataFrame:
    """Return the kept columns of a file or bundled data set, then the tree's predictions.

    Kept columns have the file's own text, so an id 007 stays 007. `rounded` rounds as R does,
    halves to even, and makes a class tree's default the class. `options` are `read_table`'s.

    Examples
    --------
    >>> import parity
    >>> fit = parity.rpart("Survived ~ Sex", parity.load_dataset("titanic_train"), xval=0)
    >>> table = predict_file(fit, "titanic_test", keep=["PassengerId"], rounded=True)
    >>> print(csv_text(table.head(2)), end="")
    PassengerId,Survived
    892,0
    893,1
    """
    terms = parse_formula(tree.formula).terms().predictors
    # A factor's column must stay text even if this file has only "F", or only "1" and "2", in it.
    factors = [
        term.name
        for term, variable in zip(terms, tree.variables, strict=True)
        if variable.levels and term.columns == (term.name,)
    ]
    used = ColumnNames({name for term in terms for name in term.columns})
    columns = [name for name in keep if name != ROW_NAMES]
    # A numeric predictor that is also kept is needed twice: as numbers and as text.
    both = [name for name in columns if used.find(name)]
    table = _read(data, [*factors, *(name for name in columns if name not in both)], options)
    verbatim = _read(data, [*factors, *columns], options) if set(both) - set(factors) else table
    kept = {name: _column(verbatim, name) for name in keep}

    if type is None and rounded and tree.method == "class":
        type = "class"
    predicted = pd.DataFrame(tree.predict(table, type))
    if rounded and not isinstance(predicted.dtypes.iloc[0], pd.CategoricalDtype):
        predicted = np.rint(predicted)
    for label, values in predicted.items():
        name = label if isinstance(label, str) else f"V{label + 1}"
        while name in kept:
            name = f"predicted_{name}"
        kept[name] = values
    return pd.DataFrame({name: values.array for name, values in kept.items()})


def csv_text(table: pd.DataFrame, guard: bool = True) -> str:
    """Return a table as CSV. Numbers keep every bit, whole ones have no point, and missing is NA.

    With `guard`, text that a spreadsheet would run as a formula gets an apostrophe in front.
    """
    guarded: list[str] = []

    def cells(values: pd.Series) -> list[str]:
        codes, distinct = pd.factorize(values)
        texts = pd.Series([_cell(value) for value in distinct.tolist()], dtype="str")
        if guard:
            risky = texts.str.match(_FORMULA_START) & ~texts.str.fullmatch(_HARMLESS)
            guarded.extend(texts[risky][:1])
            texts = texts.mask(risky, "'" + texts)
        quoted = '"' + texts.str.replace('"', '""') + '"'
        texts = texts.mask(texts.str.contains(_NEEDS_QUOTES), quoted)
        return np.append(texts.to_numpy(object), "NA")[codes].tolist()

    header = cells(pd.Series(table.columns))
    rows = zip(*(cells(values) for _, values in table.items()), strict=True)
    text = "\n".join(map(",".join, [header, *rows])) + "\n"
    if guarded:
        warnings.warn(
            f"text that a spreadsheet would run as a formula, such as {guarded[0][:40]!r}, is "
            "written with an apostrophe in front; --verbatim leaves it as it is",
            ParityWarning,
            stacklevel=2,
        )
    return text


def _cell(value: Any) -> str:
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float):
        return repr(value + 0.0).removesuffix(".0").replace("inf", "Inf")
    return str(value)


def _read(data: PathLike, text: Iterable[str], options: dict[str, Any]) -> pd.DataFrame:
    try:
        return open_data(data, **options | {"text": [*options.get("text", ()), *text]})
    except DataError as error:  # The caller's error names a missing column better.
        if "text= (--text)" not in str(error):
            raise
        return open_data(data, **options)


def _column(table: pd.DataFrame, name: str) -> pd.Series:
    names = ColumnNames(table.columns)
    found = names.find(name)
    if not found and name == ROW_NAMES:
        unnamed = isinstance(table.index, pd.RangeIndex)
        return pd.Series(range(1, len(table) + 1) if unnamed else table.index)
    if not found:
        raise ControlError(f"there is no column {name!r} to keep.{did_you_mean(name, names.own)}")
    if len(found) > 1:
        raise DataError(f"cannot keep {name!r}: {len(found)} columns have that name")
    return table.iloc[:, found[0]]
