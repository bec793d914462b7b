"""Put a chart's parts together as one plotnine object."""

from contextlib import suppress
from typing import Any

import pandas as pd
import plotnine as p9

from parity.porting.rlike.charts._plotnine.columns import MISSING, as_classes, label, title_of
from parity.porting.rlike.charts._plotnine.layers import Layer, turned
from parity.porting.rlike.charts._plotnine.scales import axis_scale, class_scale, number_scale
from parity.porting.rlike.charts._plotnine.stat import stat_as_in_r
from parity.porting.rlike.charts._plotnine.views import (
    coord_as_in_r,
    coord_fixed_as_in_r,
    coord_flip_as_in_r,
)
from parity.porting.rlike.charts.colours import colours_of
from parity.porting.rlike.charts.grammar import LEGENDS, SESSION, Chart, Part
from parity.rlang.values.lifting import lift
from parity.rlang.values.vectors import Unsupported, joined


def _family(part: Any) -> str:
    return part.name.partition("_")[0] if isinstance(part, Part) else "plotnine"


def _element(part: Any) -> Any:
    if isinstance(part, str):  # The legend's place. R shows none at a place that it does not know.
        return part if part in ("left", "right", "top", "bottom") else "none"
    if not isinstance(part, Part):
        return tuple(lift(part).data)
    options = dict(part.options)
    for name in options.keys() & {"color", "fill"}:
        options[name] = colours_of(options[name])[0]
    if "hjust" in options:
        options["ha"] = ("left", "center", "right")[min(max(round(2 * options.pop("hjust")), 0), 2)]
    face = options.pop("face", "")
    options |= {"weight": "bold"} if "bold" in face else {}
    options |= {"style": "italic"} if "italic" in face else {}
    return getattr(p9, part.name)(**options)


class _Computed(Exception):
    """Ends a drawing as soon as its data is known."""


def _stop(data: pd.DataFrame, layout: Any) -> None:
    raise _Computed


class Build:
    """`plot` is plotnine's. If the chart `is_turned`, its x is ggplot2's y."""

    def __init__(self, chart: Chart) -> None:
        parts = (chart + SESSION.theme).parts[len(chart.parts) :] + chart.parts
        facet = next((part for part in parts[::-1] if _family(part) == "facet"), Part("none"))
        sides = {
            side: {f"{side}{at}": x for at, x in enumerate(facet.options.get(side, ()))}
            for side in ("facets", "rows", "cols")
        }
        facets = {column: x for side in sides.values() for column, x in side.items()}
        drawn = [part for part in parts if _family(part) in ("geom", "stat", "annotate")]
        self.layers = [Layer(part, chart, facets) for part in drawn or [Part("geom_blank")]]
        self.is_turned = any(layer.lies_sideways for layer in self.layers)
        self._titles: dict[str, str] = {}
        for layer in self.layers:
            if self.is_turned:
                layer.turn()
            layer.complete()
            self._titles = layer.titles | self._titles
        self._levels = {name: self._shared_levels(name) for name in ("x", "y", *LEGENDS, *facets)}
        self.plot = p9.ggplot(pd.DataFrame())
        for layer in self.layers:
            self.plot += layer.plotnine()
        self._scales: dict[str, tuple[str, dict[str, Any]]] = {}
        self._flipped, self._view = self.is_turned, dict[str, Any]()
        self._ratio: float | None = None
        for part in parts:
            self._add(part)
        self._add_scales()
        if facets:
            self._add_facets(facet, sides)
        if self._flipped:
            self.plot += coord_flip_as_in_r(**self._view)
        elif self._ratio is not None:
            self.plot += coord_fixed_as_in_r(**self._view, ratio=self._ratio)
        elif self._view:
            self.plot += coord_as_in_r(**self._view)
        named = ("x", "y", "title", "subtitle", "caption", *LEGENDS)
        self.plot += p9.labs(
            **{"x": "", "y": ""} | {n: t for n, t in self._titles.items() if n in named}
        )

    def compute(self) -> None:
        """Fill each layer's `drawn`, without the work of drawing it. The axes get no margins."""
        last = p9.geom_blank(stat=stat_as_in_r("identity", {}, {}, _stop), data=pd.DataFrame())
        with suppress(_Computed):
            self.plot += last
            self.plot.coordinates.expand = False  # type: ignore[attr-defined]
            self.plot.draw()

    def _own(self, name: str) -> str:
        return turned(name) if self.is_turned else name

    def _shared_levels(self, name: str) -> list[str] | None:
        """Give an aesthetic the same classes in every layer, and return them."""
        having = [layer for layer in self.layers if name in layer.table]
        classes = [layer for layer in having if layer.table[name].dtype == "category"]
        if not classes:
            return None
        levels = [level for layer in classes for level in layer.table[name].cat.categories]
        given = [layer.values.get(name) for layer in classes]
        if len(given) > 1 and all(x is not None and x.type != "factor" for x in given):
            levels = list(as_classes(joined([x.to("character") for x in given if x])).categories)
        levels = sorted(dict.fromkeys(levels), key=lambda level: level == MISSING)
        for layer in classes:
            layer.table[name] = layer.table[name].cat.set_categories(levels)
        return levels

    def _add(self, part: Any) -> None:
        family = _family(part)
        if family == "plotnine":
            self.plot += part
        elif family == "labs":
            self._titles |= {self._own(name): label(x) for name, x in part.options.items()}
        elif family in ("xlim", "ylim"):
            limits = joined([lift(value) for value in part.values])
            self._scales[self._own(family[0])] = "lim", {"limits": limits}
        elif family == "scale":
            _, name, kind = f"{part.name}_".split("_", 2)
            self._scales[self._own(name)] = kind.strip("_"), part.options
            if "name" in part.options:
                self._titles[self._own(name)] = label(part.options["name"])
        elif family == "coord":
            self._flipped = self.is_turned != (part.name == "coord_flip")
            self._ratio = part.options.get("ratio", 1) if part.name == "coord_fixed" else None
            self._view = {
                self._own(name): lift(x).to("double").data
                for name, x in part.options.items()
                if name != "ratio" and x is not None
            }
        elif family == "expand":
            self.plot += p9.expand_limits(
                **{self._own(name): list(lift(x).data) for name, x in part.options.items()}
            )
        elif family == "guides":
            self.plot += p9.guides(**dict.fromkeys(part.options, False))  # type: ignore[arg-type]
        elif part.name == "theme":
            self.plot += p9.theme(**{name: _element(x) for name, x in part.options.items()})
        elif family == "theme":
            self.plot += getattr(p9, part.name)(*part.values, **part.options)

    def _add_scales(self) -> None:
        for name in ("x", "y", *LEGENDS):
            kind, options = self._scales.get(name, ("", {}))
            levels = self._levels[name]
            if name in "xy":
                self.plot += axis_scale(name, kind, options, bool(levels)) if kind else None
            elif levels is not None:
                self.plot += class_scale(name, kind, options, levels)
            elif any(name in layer.table for layer in self.layers) or "gradient" in kind:
                self.plot += number_scale(name, kind, options)

    def _add_facets(self, facet: Part, sides: dict[str, dict[str, Any]]) -> None:
        options = {name: x for name, x in facet.options.items() if name not in sides}
        titles = {column: title_of(x) for side in sides.values() for column, x in side.items()}
        if lacking := [title for column, title in titles.items() if self._levels[column] is None]:
            raise Unsupported(f"panels by {lacking[0]}, which no layer has")
        if options.pop("labeller", None) == "label_both":
            named = {
                c: lambda level, title=title: f"{title}: {level}" for c, title in titles.items()
            }
            options["labeller"] = p9.labeller(**named)  # type: ignore[arg-type]
        if self.is_turned and options.get("scales") in ("free_x", "free_y"):
            options["scales"] = f"free_{turned(options['scales'][-1])}"
        options |= {name: int(options[name]) for name in ("nrow", "ncol") if options.get(name)}
        chosen = {side: list(columns) for side, columns in sides.items() if columns}
        self.plot += getattr(p9, facet.name)(**chosen, **options)
