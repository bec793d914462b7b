"""One layer: its aesthetics are computed by R's rules, and handed to plotnine as plain columns."""

from typing import Any

import numpy as np
import pandas as pd
import plotnine as p9

from parity.base.errors import DataError
from parity.porting.rlike.charts._plotnine.columns import (
    as_classes,
    as_column,
    evaluated,
    fitted_to,
    is_discrete,
    looks,
    title_of,
)
from parity.porting.rlike.charts._plotnine.stat import (
    position_fill_as_in_r,
    position_stack_as_in_r,
    stat_as_in_r,
)
from parity.porting.rlike.charts._plotnine.statistics import STATISTICS
from parity.porting.rlike.charts.gg import after_stat, constant
from parity.porting.rlike.charts.grammar import (
    AESTHETICS,
    GEOMS,
    LEGENDS,
    STATS,
    Chart,
    Mapping,
    Part,
)
from parity.rlang.values.lifting import is_frame, lift
from parity.rlang.values.vectors import Unsupported, Vec, doubles

_RULES = ("hline", "vline", "abline")
_BARS = ("bar", "col", "histogram")
_WIDE = (*_BARS, "errorbar", "crossbar")
#: The geoms whose size is that of a symbol or of text, and not of a line.
_SPOTS = ("point", "jitter", "count", "text", "label", "pointrange")
_PLOTNINES = {
    "jitter": "point",
    "count": "point",
    "col": "bar",
    "histogram": "bar",
    "raster": "tile",
}
_PLACES = tuple(name for name in AESTHETICS if name[0] in "xy" or name in ("slope", "intercept"))
_LOOKS = (*LEGENDS, "outlier_color", "outlier_shape", "outlier_size", "outlier_alpha")
_PASSED = ("width", "height", "notch", "varwidth", "nudge_x", "nudge_y", "angle", "se", "direction")
_POINTS_PER_MM = 72.27 / 25.4


def turned(name: str) -> str:
    """Return the name of an aesthetic or a geom when the axes change places."""
    if name in _RULES:
        return {"hline": "vline", "vline": "hline"}.get(name, name)
    return {"x": "y", "y": "x"}.get(name[0], name[0]) + name[1:]


def _alignment(just: Any, names: tuple[str, str]) -> str:
    if isinstance(just, str):
        return just if just in names else "center"
    place = lift(just).data[0]
    return names[0] if place <= 0.25 else names[1] if place >= 0.75 else "center"


class Layer:
    def __init__(self, part: Part, chart: Chart, facets: dict[str, Any]) -> None:
        self.options = options = dict(part.options)
        family, _, name = part.name.partition("_")
        if family == "stat":
            self.stat, (geom, position) = name, STATS[name]
            self.geom = options.pop("geom", geom)
        else:
            self.geom = name or part.values[0]
            if self.geom == "auto":  # qplot() of one variable
                table = pd.DataFrame() if chart.data is None else chart.data
                self.geom = (
                    "bar" if is_discrete(evaluated(chart.mapping["x"], table)) else "histogram"
                )
            stat, position = GEOMS[self.geom]
            self.stat = options.pop("stat", stat)
        position = options.pop("position", position if name else "identity")
        self.position = position if isinstance(position, Part) else Part(f"position_{position}")
        options["pad"] = self.geom == "freqpoly"
        data, mapping = self._inputs(part, chart)
        self.later = {n: a for n, a in mapping.items() if getattr(a, "after_stat", False)}
        self.titles = {name: title_of(aesthetic) or name for name, aesthetic in mapping.items()}
        try:
            values = {n: evaluated(a, data) for n, a in mapping.items() if n not in self.later}
        except KeyError as error:
            raise DataError(f"the chart's data has no column {error}") from None
        lengths = [len(x) for x in values.values()]
        # Without rows, a layer is as long as its aesthetics.
        rows = len(data) or (max(lengths, default=0) if all(lengths) else 0)
        self.values = {name: fitted_to(x, rows, name) for name, x in values.items()}
        self.panels = {}
        for column, facet in facets.items():
            try:
                if len(x := evaluated(facet, data)) == rows:
                    self.panels[column] = as_classes(x)
            except KeyError:  # A layer without the column is repeated in every panel.
                continue
        #: What plotnine draws, and its axes, once it has built the chart.
        self.drawn, self.layout = pd.DataFrame(), None

    def _inputs(self, part: Part, chart: Chart) -> tuple[pd.DataFrame, dict[str, Any]]:
        options = self.options
        given = [*part.values, options.pop("mapping", None), options.pop("data", None)]
        if any(callable(x) or isinstance(x, np.ndarray) for x in given):
            raise Unsupported("a layer whose data is no data frame")
        own = next((x for x in given if isinstance(x, Mapping)), Mapping())
        data = next((x for x in given if is_frame(x)), chart.data)
        inherits = options.pop("inherit_aes", self.geom not in _RULES) and part.name != "annotate"
        fixed = [name for name in (*_PLACES, "label", "group") if name in options]
        if self.geom == "abline" and not own:
            fixed = ["slope", "intercept"]
            options |= {"slope": 1, "intercept": 0} | options
        if part.name == "annotate" or (fixed and self.geom in _RULES):
            data, own = None, Mapping()
            options.setdefault("show_legend", False)
        mapping = own | {n: a for n, a in chart.mapping.items() if inherits and n not in own}
        mapping = {n: a for n, a in mapping.items() if n not in options and a is not None}
        for name in fixed:
            mapping[name] = constant(options.pop(name))
        return pd.DataFrame() if data is None else data, mapping

    @property
    def lies_sideways(self) -> bool:
        """Tell whether ggplot2 would run this layer along y, which plotnine cannot."""
        if self.options.get("orientation") in ("x", "y"):
            return self.options["orientation"] == "y"
        x, y = self.values.get("x"), self.values.get("y")
        if self.stat in ("count", "bin", "density"):
            return x is None and y is not None
        if self.stat in ("boxplot", "ydensity") and y is None:
            return True
        if self.stat in ("boxplot", "ydensity") and x and y and x.is_number and y.is_number:
            groups = pd.DataFrame({"x": x.data, "y": y.data, "by": self._groups(self.values)})
            is_level = groups.groupby("by").nunique().max() <= 1
            return bool(is_level["y"] and not is_level["x"])
        is_upright = self.stat in ("boxplot", "ydensity", "summary") or self.geom in _BARS
        return is_upright and y is not None and is_discrete(y) and not (x and is_discrete(x))

    @property
    def is_as_in_r(self) -> bool:
        """R interpolates its loess, and adds points where areas are stacked."""
        is_loess = self.stat == "smooth" and self.options.get("method") not in ("lm", "glm")
        return not is_loess and (self.geom, self.stat) != ("area", "identity")

    def turn(self) -> None:
        if self.geom in ("abline", "line", "smooth", "area", "step") and not self.lies_sideways:
            raise Unsupported(f"geom_{self.geom}() in a chart that lies sideways")
        self.geom = turned(self.geom) if self.geom in _RULES else self.geom
        self.values = {turned(name): x for name, x in self.values.items()}
        self.later = {turned(name): x for name, x in self.later.items()}
        self.titles = {turned(name): x for name, x in self.titles.items()}

    def complete(self) -> None:
        """Add what the statistic maps by itself, and make the table."""
        for name, column in STATISTICS[self.stat][2].items() if self.stat != "identity" else ():
            if name not in self.later and name not in self.options:
                self.later[name] = after_stat(column)
                self.titles[name] = column
        if self.stat in ("boxplot", "ydensity") and "x" not in self.values:
            self.values["x"] = doubles(np.zeros(len(self.values["y"])))
        columns = {name: as_column(name, x) for name, x in self.values.items()}
        self.table = pd.DataFrame(columns | self.panels)
        self.table["group"] = self._groups(self.values)
        if self.geom in _RULES:
            self.table = self.table.drop_duplicates()
        if "linewidth" in self.table and self.geom not in _SPOTS:
            self.table["size"] = self.table.pop("linewidth")

    def _groups(self, values: dict[str, Vec]) -> Any:
        names = [name for name, x in values.items() if is_discrete(x) and name != "label"]
        codes = [as_classes(values[n]).codes for n in (["group"] if "group" in values else names)]
        return np.unique(codes, axis=1, return_inverse=True)[1].ravel() + 1 if codes else 1

    def _position(self) -> Any:
        name, options = self.position.name, dict(self.position.options)
        has_width = self.geom in (*_WIDE, "boxplot", "violin", "tile") or options.get("width")
        if name.startswith("position_dodge") and not has_width:
            name, options = "position_identity", {}
        if name == "position_jitter":
            given = {n: self.options[n] for n in ("width", "height") if n in self.options}
            options = given | options | {"random_state": np.random.RandomState(1)}
        stacks = {"position_stack": position_stack_as_in_r, "position_fill": position_fill_as_in_r}
        return stacks.get(name, getattr(p9, name))(**options)

    def _looks(self, geom: Any) -> dict[str, Any]:
        options = dict(self.options)
        if "linewidth" in options and self.geom not in _SPOTS:
            options["size"] = options["linewidth"]
        result = {name: options[name] for name in _PASSED if name in options}
        for name in options.keys() & _LOOKS:
            values = looks(name, options[name])
            result[name] = values[0] if len(values) == 1 else values
        if self.geom in ("text", "label"):
            if "size" not in self.table:
                result["size"] = np.multiply(result.get("size", 3.88), _POINTS_PER_MM)
            result["ha"] = _alignment(options.get("hjust", 0.5), ("left", "right"))
            result["va"] = _alignment(options.get("vjust", 0.5), ("bottom", "top"))
        if self.geom == "smooth" and "color" not in self.table:
            result.setdefault("color", "#3366FF")
        known = geom.aesthetics() | geom.DEFAULT_PARAMS.keys()
        return {name: value for name, value in result.items() if name in known}

    def plotnine(self) -> Any:
        def report(data: pd.DataFrame, layout: Any) -> None:
            self.drawn, self.layout = data, layout

        geom = getattr(p9, f"geom_{_PLOTNINES.get(self.geom, self.geom)}")
        x = self.values.get("x")
        discrete = x is not None and is_discrete(x)
        about = {"discrete": discrete, "has_width": self.geom in _WIDE}
        mapping: dict[str, Any] = {name: name for name in self.table if name in AESTHETICS}
        mapping |= {name: p9.after_stat(f"{name}_later") for name in self.later}
        return geom(
            p9.aes(**mapping),
            self.table,
            stat=stat_as_in_r(self.stat, self.options | about, self.later, report),
            position=self._position(),
            inherit_aes=False,
            show_legend=False if self.options.get("show_legend") is False else None,
            na_rm=True,
            **self._looks(geom),
        )
