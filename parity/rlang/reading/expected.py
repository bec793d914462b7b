"""What a model expects of a column, which guides the reading of new rows."""

from dataclasses import dataclass
from typing import Literal

ColumnType = Literal[
    "number", "integer", "logical", "text", "factor", "ordered",
    "date", "datetime", "time", "duration", "moment", "unknown",
]  # fmt: skip

#: The length of each of R's units of time.
SECONDS = {"secs": 1, "mins": 60, "hours": 3600, "days": 86400, "weeks": 604800}


@dataclass(frozen=True)
class Column:
    """A raw column as it was when a model was fitted."""

    name: str
    #: Text that is only ever a predictor by itself is a "factor". R's fits leave some "unknown",
    #: and call a date, a time or a duration a "moment" without saying which.
    type: ColumnType
    #: The key of `SECONDS` in which the model counts a date, a time or a duration, if known.
    unit: str | None = None
    #: A date-time's zone: its name, or an offset such as "+01:00". None if it had none.
    zone: str | None = None
    #: A factor's levels. For text, only the values that the model tells apart by name.
    levels: tuple[str, ...] = ()
    #: The cells that meant missing when the table was read, besides NA and blanks.
    na: tuple[str, ...] = ()

    @property
    def labelled(self) -> bool:
        return self.type in ("text", "factor", "ordered")
