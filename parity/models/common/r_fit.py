"""How real R is asked for the fit that one of our functions makes. The bridge does the asking."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from parity.base.errors import ControlError
from parity.models.common.model import Model
from parity.models.common.parts import Fault
from parity.rlang.formula.terms import Term
from parity.rlang.text.names import ColumnNames
from parity.rlang.values.columns import as_vector
from parity.rlang.values.robject import RObject, named_list, strings
from parity.rlang.values.to_r import column_to_r, to_r


@dataclass(frozen=True)
class RFit:
    """What the `r_fit` of a kind returns, given the formula, the data and the other arguments."""

    #: An operation of r_scripts/bridge.R, with its text and its values.
    operation: str
    text: tuple[str, ...]
    values: RObject
    #: Turns R's answer into a model that reads tables as ours does, or raises ModelFileError.
    read: Callable[[RObject], Model]
    #: The faults of R that these inputs meet. If one spoils "tree", R may fail or differ.
    faults: tuple[Fault, ...] = ()


def plain_fit(
    package: str,
    call: RObject,
    variables: Mapping[str, RObject],
    seed: Any,
    read: Callable[[RObject], Model],
    faults: Iterable[Fault] = (),
) -> RFit:
    """Have R evaluate a call of a package's function, with these variables, after ``set.seed``.

    R first makes factors of text, also in a table, and takes "subset" and "weights" from the
    variables even if a column has that name. The answer has the "fit", whose call is this one,
    and the generator's "state" afterwards, if it has one.
    """
    values = {"call": call, "variables": named_list(variables), "seed": r_seed(seed)}
    return RFit("fit", (package,), named_list(values), read, tuple(faults))


def columns_for_r(terms: Iterable[Term], data: pd.DataFrame) -> dict[str, RObject]:
    """Return the columns that the terms read, spelled as they spell them, in the table's order."""
    names = ColumnNames(data.columns)
    found = {(at, name) for term in terms for name in term.columns for at in names.find(name)}
    return {name: column_for_r(data.iloc[:, at]) for at, name in sorted(found)}


def column_for_r(series: pd.Series) -> RObject:
    """Return a column with the type and the doubles that `parity.rpart` gives it."""
    vector = as_vector(series)
    if vector.kind == "character":
        # As text, so that the order of the levels is R's own work.
        return strings(np.array([None, *vector.levels], object)[vector.values].tolist())
    if vector.coded:
        ordered = vector.kind == "ordered"
        return column_to_r(pd.Categorical.from_codes(vector.values - 1, vector.levels, ordered))
    numbers = pd.Series(vector.values)
    if vector.kind == "logical":
        return column_to_r(numbers.astype("boolean"))
    whole = series.dtype.kind in "iu" and not (np.abs(vector.values) >= 2**31).any()
    return column_to_r(numbers.astype("Int64") if whole else numbers)


def r_seed(seed: Any) -> RObject:
    if seed is not None and not (isinstance(seed, Integral) and abs(int(seed)) < 2**31):
        raise ControlError(f"seed must be an integer that R can hold, not {seed!r}")
    return to_r(seed if seed is None else int(seed))
