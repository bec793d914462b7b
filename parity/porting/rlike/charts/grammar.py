"""A ggplot2 chart as a value: a table, a mapping, and the parts that were added to them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from importlib.util import find_spec
from typing import Any

from parity.base.errors import ParityError

NO_PLOTNINE = "ggplot2's charts need plotnine: pip install 'rpart-parity[charts]'"

#: By its name after ``geom_``: a layer's usual statistic and position.
GEOMS = {
    "bar": ("count", "stack"), "col": ("identity", "stack"), "histogram": ("bin", "stack"),
    "freqpoly": ("bin", "identity"), "density": ("density", "identity"),
    "boxplot": ("boxplot", "dodge2"), "violin": ("ydensity", "dodge"),
    "smooth": ("smooth", "identity"), "jitter": ("identity", "jitter"),
    "area": ("identity", "stack"), "count": ("sum", "identity"),
} | dict.fromkeys(
    (
        "point", "line", "path", "step", "text", "label", "hline", "vline", "abline", "segment",
        "rect", "tile", "raster", "ribbon", "errorbar", "pointrange", "linerange", "crossbar",
        "polygon", "rug", "blank",
    ),
    ("identity", "identity"),
)  # fmt: skip
#: By its name after ``stat_``: a layer's usual geom and position.
STATS = {
    "count": ("bar", "stack"), "bin": ("bar", "stack"), "density": ("area", "stack"),
    "boxplot": ("boxplot", "dodge2"), "smooth": ("smooth", "identity"),
    "summary": ("pointrange", "identity"), "ecdf": ("step", "identity"),
    "sum": ("point", "identity"), "ydensity": ("violin", "dodge"),
    "identity": ("point", "identity"),
}  # fmt: skip
AESTHETICS = (
    "x", "y", "fill", "color", "shape", "size", "linewidth", "alpha", "linetype", "group", "label",
    "weight", "xmin", "xmax", "ymin", "ymax", "xend", "yend", "xintercept", "yintercept", "slope",
    "intercept", "width",
)  # fmt: skip
#: The aesthetics that have a legend.
LEGENDS = ("fill", "color", "shape", "size", "alpha", "linetype")


@dataclass(frozen=True)
class Computed:
    """An aesthetic that is no plain column: its title, and a function of the table."""

    title: str | None
    function: Callable[[Any], Any]
    #: Whether the table is the one that the layer's statistic gives, with `count` and the like.
    after_stat: bool = False


class Mapping(dict[str, Any]):
    """For each aesthetic, a column's name or a `Computed`."""


@dataclass(frozen=True)
class Part:
    """A layer, scale, facet, title or theme: ggplot2's name for it, and its arguments."""

    name: str
    values: tuple[Any, ...] = ()
    options: dict[str, Any] = field(default_factory=dict)

    def __add__(self, other: Any) -> Part:
        return Part("both", (self, other))


class Picture:
    """What is drawn when it is printed. ``|`` and ``/`` put two beside and above each other."""

    def __or__(self, other: Picture) -> Page:
        return Page((*self._in_line(rows=1), other), rows=1)

    def __truediv__(self, other: Picture) -> Page:
        return Page((*self._in_line(columns=1), other), columns=1)

    def _in_line(self, rows: int = 0, columns: int = 0) -> tuple[Picture, ...]:
        if isinstance(self, Page) and (self.rows, self.columns) == (rows, columns):
            return self.pictures
        return (self,)

    def __str__(self) -> str:
        from parity.porting.rlike.charts.pages import show

        show(self)
        return ""

    def _ipython_display_(self) -> None:
        str(self)


@dataclass(frozen=True, eq=False, repr=False)
class Chart(Picture):
    """A chart. ``print`` draws it, and `plotnine` gives plotnine's own object."""

    data: Any = None
    mapping: Mapping = field(default_factory=Mapping)
    parts: tuple[Any, ...] = ()

    def __add__(self, other: Any) -> Any:
        if other is None:
            return self
        if isinstance(other, Picture):
            return Page((self, other))
        if isinstance(other, Mapping):
            return replace(self, mapping=Mapping(self.mapping | other))
        if isinstance(other, Part) and other.name == "both":
            return sum(other.values, self)
        if isinstance(other, list | dict):
            return sum(other.values() if isinstance(other, dict) else other, self)
        return replace(self, parts=(*self.parts, other))

    def build(self) -> Any:
        if find_spec("plotnine") is None:
            raise ParityError(NO_PLOTNINE)
        from parity.porting.rlike.charts._plotnine.build import Build

        return Build(self)

    def plotnine(self) -> Any:
        return self.build().plot


@dataclass(frozen=True, eq=False, repr=False)
class Page(Picture):
    """Several charts in a grid. A size of 0 is as large as it needs to be."""

    pictures: tuple[Picture, ...]
    rows: int = 0
    columns: int = 0
    title: Any = None
    by_column: bool = False

    def __add__(self, other: Any) -> Page:
        if isinstance(other, Picture):
            return Page((*self._in_line(), other))
        return replace(self, pictures=(*self.pictures[:-1], self.pictures[-1] + other))


@dataclass
class Session:
    """The theme that ``theme_set`` chose, and the chart that ``ggsave`` saves."""

    theme: Any = None
    last: Picture | None = None


SESSION = Session()
