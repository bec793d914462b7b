"""Applying functions to several columns: ``across``, and the verbs in _at, _if and _all."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import pandas as pd

from parity.rlang.runtime.base.operators import both, either
from parity.rlang.runtime.dplyr.groups import View, common, groups_of, verb
from parity.rlang.runtime.dplyr.select import everything, others, selected
from parity.rlang.runtime.dplyr.verbs import mutate, summarise, transmute
from parity.rlang.values.lifting import lift
from parity.rlang.values.vectors import RValue, Unsupported

Function = Callable[[Any], Any]
#: One function, or several with or without names.
Functions = Function | list[Function] | dict[str, Function]


def _chosen(data: pd.DataFrame | View, cols: Any) -> list[str]:
    if isinstance(data, View):
        if not data.made:
            return _chosen(data.rows, cols)
        summaries = {name: pd.Series(value).iloc[0] for name, value in data.made.items()}
        return _chosen(data.rows.assign(**summaries), cols)
    return selected(data[others(data, groups_of(data))], [everything() if cols is None else cols])


def pick(data: pd.DataFrame, *cols: Any) -> pd.DataFrame:
    """dplyr's `pick`: some columns of the rows at hand, as a table."""
    return pd.DataFrame({name: data[name] for name in _chosen(data, list(cols))})


def c_across(data: pd.DataFrame, cols: Any) -> RValue:
    """dplyr's `c_across`: the cells of some columns of the rows at hand, as one vector."""
    return common([lift(data[name]) for name in _chosen(data, cols)]).python()


def across(
    data: pd.DataFrame, cols: Any = None, fns: Functions | None = None, names: str | None = None
) -> dict[str, Any]:
    """dplyr's `across`: the functions' results for each column, by the name that each is to get.

    The first argument is the rows at hand.
    """
    if fns is None or callable(fns):
        fns, names = {"1": fns or (lambda x: x)}, names or "{col}"
    elif isinstance(fns, list):
        fns = {str(number): fn for number, fn in enumerate(fns, 1)}
    form = (names or "{col}_{fn}").replace("{.", "{")
    if "{" in form.replace("{col}", "").replace("{fn}", ""):
        raise Unsupported("across() with code in .names")
    return {
        form.replace("{fn}", label).replace("{col}", name): fn(data[name])
        for name in _chosen(data, cols)
        for label, fn in fns.items()
    }


def if_any(data: pd.DataFrame, cols: Any = None, fns: Functions | None = None) -> RValue:
    """dplyr's `if_any`: for each of the rows at hand, whether a test holds in any of
    some columns.
    """
    return reduce(either, across(data, cols, fns).values(), False)


def if_all(data: pd.DataFrame, cols: Any = None, fns: Functions | None = None) -> RValue:
    """dplyr's `if_all`: for each of the rows at hand, whether a test holds in all of
    some columns.
    """
    return reduce(both, across(data, cols, fns).values(), True)


def _each(data: pd.DataFrame, cols: Any, funs: Functions) -> Callable[[Any], dict[str, Any]]:
    """Return what a scoped verb computes. Its names and their order are not those of `across`."""
    names = [name for name in selected(data, [cols]) if name not in groups_of(data)]
    if isinstance(funs, list):
        funs = funs[0] if len(funs) == 1 else {f"fn{at}": fn for at, fn in enumerate(funs, 1)}
    if callable(funs):
        plan = [(name, name, funs) for name in names]
    else:
        plan = [
            (f"{name}_{label}" if len(names) > 1 else label, name, fn)
            for label, fn in funs.items()
            for name in names
        ]
    return lambda rows: {new: fn(rows[name]) for new, name, fn in plan}


@verb
def mutate_at(data: pd.DataFrame, cols: Any, funs: Functions) -> pd.DataFrame:
    """dplyr's `mutate_at`, `mutate_if` and `mutate_all`: `mutate` with functions of each chosen
    column.
    """
    return mutate(data, _each(data, cols, funs))


@verb
def transmute_at(data: pd.DataFrame, cols: Any, funs: Functions) -> pd.DataFrame:
    """dplyr's `transmute_at`, `transmute_if` and `transmute_all`: `mutate_at`, with only its
    results and the groups.
    """
    return transmute(data, _each(data, cols, funs))


@verb
def summarise_at(data: pd.DataFrame, cols: Any, funs: Functions) -> pd.DataFrame:
    """dplyr's `summarise_at`, `summarise_if`, `summarise_all`, `summarize_at`, `summarize_if` and
    `summarize_all`: `summarise` with functions of each chosen column.
    """
    return summarise(data, _each(data, cols, funs))
