"""R's values as the columns and options that plotnine takes."""

from typing import Any

import numpy as np
import pandas as pd

from parity.base.errors import DataError
from parity.porting.rlike.charts.colours import colours_of, line_styles, markers_of
from parity.porting.rlike.charts.grammar import Computed
from parity.rlang.runtime.arguments import words
from parity.rlang.runtime.base.factors import as_factor
from parity.rlang.values.lifting import lift
from parity.rlang.values.vectors import Unsupported, Vec

#: The level for missing values, which R draws as a class of their own. It ends in an unseen
#: character, so that it is not the text "NA".
MISSING = "NA\u200b"


def evaluated(aesthetic: Any, data: pd.DataFrame) -> Vec:
    if isinstance(aesthetic, str) and aesthetic not in data:
        raise KeyError(aesthetic)
    return lift(aesthetic.function(data) if isinstance(aesthetic, Computed) else data[aesthetic])


def title_of(aesthetic: Any) -> str | None:
    return aesthetic.title if isinstance(aesthetic, Computed) else aesthetic


def is_discrete(x: Vec) -> bool:
    return x.type in ("factor", "character", "logical")


def as_classes(x: Vec) -> pd.Categorical:
    """Return the levels that occur, in R's order, with the missing values last."""
    factor = lift(as_factor(x.bare()))
    codes = np.where(factor.missing, len(factor.levels), factor.data - 1).astype(int)
    classes = pd.Categorical.from_codes(codes, pd.Index([*factor.levels, MISSING], dtype=object))
    return classes.remove_unused_categories()


def as_column(name: str, x: Vec) -> Any:
    if x.type == "list":
        raise Unsupported("an aesthetic that is a list or a table")
    if name == "label":
        return np.array([text or "" for text in x.texts()], object)
    if is_discrete(x):
        return as_classes(x)
    return x.bare().array() if x.type == "date" else x.data.astype(float)


def fitted_to(x: Vec, rows: int, name: str) -> Vec:
    if len(x) not in (1, rows):
        raise DataError(f"the aesthetic {name} has {len(x)} values, and the data has {rows} rows")
    return x.bare().recycled(rows) if rows else x.bare().take(np.arange(0))


def looks(name: str, value: Any) -> list[Any]:
    """Return R's colours, symbols, kinds of line or numbers as plotnine's."""
    if name.endswith(("color", "fill")):
        return [*colours_of(value)]
    if name.endswith("shape"):
        return [marker for marker, _ in markers_of(value)]
    return [*line_styles(value)] if name == "linetype" else lift(value).items()


def label(value: Any) -> str:
    return "\n".join(words(value))
