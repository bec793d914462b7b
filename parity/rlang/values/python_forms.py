"""What Python values need in order to go back to R as what they were."""

from collections.abc import Iterable
from typing import Any

#: The key in `attrs` that marks a DataFrame as a "matrix", "table" or "tibble", or a Series or a
#: DataArray as an "array" or "table".
R_CLASS = "r_class"
#: The key in `attrs` for R's type of values that are held as objects, since all may be missing.
R_TYPE = "r_type"
#: The same for a data frame's columns: a list of [position, name, type].
R_COLUMNS = "r_columns"
#: The key in `attrs` for the unit of R's durations, such as "days", by the name of their column.
#: A Series that has no name uses the empty one.
UNITS = "units"


class RList(list[Any]):
    """A list that R takes as a list, even if its elements are all numbers or all text.

    R's lists arrive as this unless every element has a name of its own, which makes a dict.

    Parameters
    ----------
    items
        The elements.
    names
        One name for each, empty where there is none.
    """

    def __init__(self, items: Iterable[Any] = (), names: Iterable[str | None] | None = None):
        super().__init__(items)
        self.names = None if names is None else list(names)

    def __repr__(self) -> str:
        names = "" if self.names is None else f", names={self.names!r}"
        return f"RList({list(self)!r}{names})"
