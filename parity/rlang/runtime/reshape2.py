"""``melt`` and ``dcast``, of reshape2 and of data.table."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from parity.rlang.reading.type_convert import type_convert
from parity.rlang.runtime.arguments import text, words
from parity.rlang.runtime.base.factors import with_levels
from parity.rlang.runtime.base.vectors import length
from parity.rlang.runtime.dplyr.groups import first_rows
from parity.rlang.runtime.dplyr.select import others, selected
from parity.rlang.runtime.tidyr.pivot import labels, molten, sorted_groups, taken, widened
from parity.rlang.values.frames import Columns, column_names, columns_of, frame_of, is_data_table
from parity.rlang.values.lifting import is_frame, lift
from parity.rlang.values.ordering import identities
from parity.rlang.values.vectors import Names, RValue, Unsupported, Vec, integers, strings


def _side(names: Names | None, size: int) -> Vec:
    """Return the labels of an array's side: as numbers or truths if they are, else as a factor."""
    if names is None:
        return integers(np.arange(size) + 1)
    read = lift(type_convert(words(strings(names)), ["NA"], ".")).bare()
    return with_levels(read, read.labelled()[1]) if read.type == "character" else read


def _cells(x: Vec, varnames: Any, value_name: str, skipna: bool) -> pd.DataFrame:
    titles = words(varnames) or x.titles or [""] * len(x.dim)
    kept = np.flatnonzero(~x.missing) if skipna else np.arange(len(x))
    places = np.unravel_index(kept, x.dim, order="F") if x.dim else ()
    columns: Columns = [
        (titles[at] or f"Var{at + 1}", _side(x.dimnames[at], x.dim[at]).take(place))
        for at, place in enumerate(places)
    ]
    return frame_of([*columns, (value_name, x.bare().take(kept))], pd.Index(kept))


def melt(
    data: RValue,
    id_vars: RValue = None,
    measure_vars: RValue = None,
    variable_name: str = "variable",
    *,
    value_name: str = "value",
    varnames: RValue = None,
    skipna: bool = False,
) -> pd.DataFrame:
    """reshape2's `melt`: a row for each measured cell of a table, or for each cell of an array.

    `skipna` is ``na.rm``.
    """
    if not is_frame(data):
        if not lift(data).dim:
            raise Unsupported("melt() of a vector or a list")
        return _cells(lift(data), id_vars if varnames is None else varnames, value_name, skipna)
    if id_vars is None and measure_vars is None:
        id_vars = [name for name, x in columns_of(data) if not x.is_number and x.type != "date"]
        if is_data_table(data):
            id_vars = [name for name in id_vars if lift(data[name]).type != "logical"]
        id_vars = strings(id_vars)
    ids, measures = selected(data, [id_vars]), selected(data, [measure_vars])
    ids = others(data, measures) if id_vars is None else ids
    measures = others(data, ids) if measure_vars is None else measures
    if not measures:
        raise Unsupported("melt() with nothing to measure")
    columns = molten(data, ids, measures, variable_name, value_name, skipna)
    if is_data_table(data):
        return frame_of(columns, like=data)
    present = np.concatenate([data[name].notna() | (not skipna) for name in measures])
    return frame_of(columns, pd.Index(np.flatnonzero(present)))


def dcast(
    data: pd.DataFrame,
    rows: list[str],
    columns: list[str],
    fun: Callable[[Any], Any] | None = None,
    *,
    value_var: RValue = None,
    fill: RValue = None,
) -> pd.DataFrame:
    """reshape2's `dcast`: a wide table. As in R, values that share a cell are counted if there is
    no `fun`.

    `rows` and `columns` are the names on the two sides of R's formula.
    """
    if value_var is None:
        value_var = "value" if "value" in data.columns else column_names(data)[-1]
    if len(lift(value_var)) != 1:
        raise Unsupported("dcast() of several columns")
    values, is_own = lift(data[text(value_var)]).bare(), is_data_table(data)
    ids, keys = taken(data, rows), taken(data, columns)
    if is_own and any(x.missing.any() for _, x in [*ids, *keys]):
        raise Unsupported("dcast() of a data.table with missing keys")
    if fun is None and len(np.unique(identities([x for _, x in [*ids, *keys]]))) < len(data):
        fun = length
    if fun is not None and fill is None:
        fill = fun(values.take(np.arange(0)).python())
    values = values.to("character") if values.type == "factor" and not is_own else values
    down, along = (sorted_groups(side, len(data), is_own) for side in (ids, keys))
    names = labels(keys, along) if keys else ["."]
    wide = zip(names, widened(values, down, along, fill, fun), strict=True)
    return frame_of([*taken(data, rows, first_rows(down)), *wide], like=data if is_own else None)
