"""Scales: R's axes, and R's colours for classes and for numbers."""

from typing import Any

import numpy as np
import plotnine as p9
from mizani.palettes import hue_pal

from parity.base.errors import DataError
from parity.porting.rlike.charts._plotnine.columns import MISSING, looks
from parity.porting.rlike.charts.colours import NONE, brewer_pal, colours_of, cycled, gray_colors
from parity.rlang.runtime.arguments import words
from parity.rlang.values.lifting import lift
from parity.rlang.values.vectors import Unsupported

Options = dict[str, Any]
_GREY = "#7F7F7F"
#: By scale, the colour of what is missing or outside the limits, where that is not grey.
_BLANKS = {"brewer": NONE, "viridis_d": NONE, "grey": "#FF0000"}
_SHAPES = ("o", "^", "s", "+", "X", "*")
_LINES = ("solid", "dashed", "dotted", "dashdot")


def _ticks(options: Options, discrete: bool) -> Options:
    """Return the breaks, labels and limits as plotnine takes them."""
    result: Options = {}
    for name in options.keys() & {"breaks", "labels", "limits"}:
        value = options[name]
        if callable(value):
            result[name] = lambda ticks, f=value: words(f(np.asarray(ticks)))
        elif value is None:
            result |= {} if name == "limits" else {name: False}
        elif name == "labels":
            names = lift(value).names
            result[name] = dict(zip(names, words(value), strict=True)) if names else words(value)
        elif discrete:
            result[name] = words(value)
        else:
            result[name] = [None if np.isnan(x) else float(x) for x in lift(value).data]
    labels, breaks = result.get("labels"), result.get("breaks")
    if isinstance(labels, list) and isinstance(breaks, list):
        result["labels"] = dict(zip(breaks, labels, strict=False)) if discrete else labels
    elif isinstance(labels, list):
        # R is content with too few or too many labels for classes.
        result["labels"] = lambda ticks: [*labels, *["NA"] * len(ticks)][: len(ticks)]
    return result | ({"guide": None} if options.get("guide", 1) in ("none", False) else {})


def axis_scale(axis: str, kind: str, options: Options, discrete: bool) -> Any:
    if kind == "lim":
        limits = lift(options["limits"])
        is_reversed = not discrete and limits.data[0] > limits.data[1]
        kind = "discrete" if discrete else "reverse" if is_reversed else "continuous"
    if kind == "discrete" and not discrete:
        if "limits" in options:
            raise Unsupported("limits that are classes on an axis of numbers")
        return None
    chosen = _ticks(options, kind == "discrete")
    chosen.pop("guide", None)
    if "trans" in options:
        chosen["trans"] = options["trans"]
    ends = chosen.get("limits", ())
    if None in ends and (kind not in ("continuous", "discrete") or "trans" in options):
        # plotnine would transform the data's end twice.
        chosen["limits"] = lambda data: tuple(
            own if end is None else end for end, own in zip(ends, data, strict=True)
        )
    if "expand" in options:
        chosen["expand"] = tuple(lift(options["expand"]).data)
    return getattr(p9, f"scale_{axis}_{kind}")(**chosen)


def _palette(name: str, kind: str, options: Options, count: int) -> list[Any]:
    if name in ("shape", "linetype"):
        return cycled(_SHAPES if name == "shape" else _LINES, count)
    if name in ("size", "alpha"):
        return list(np.linspace(2, 6, count) if name == "size" else np.linspace(0.1, 1, count))
    if kind == "brewer":
        palette = options.get("palette")
        found = words(brewer_pal(count, palette if isinstance(palette, str) else "Blues"))
        return [*found[:count], *["#FFFFFF"] * count][:count][:: options.get("direction", 1)]
    if kind == "grey":
        return words(gray_colors(count, options.get("start", 0.2), options.get("end", 0.8)))
    if kind == "viridis_d":
        from matplotlib import colormaps, colors

        return [colors.to_hex(c) for c in colormaps["viridis"](np.linspace(0, 1, count))]
    return list(hue_pal(h=15, c=100, l=65)(count)) if count else []


def _blank(kind: str, options: Options) -> str:
    return colours_of(options["na_value"])[0] if "na_value" in options else _BLANKS.get(kind, _GREY)


def class_scale(name: str, kind: str, options: Options, levels: list[str]) -> Any:
    chosen = _ticks(options, discrete=True)
    present = [level for level in chosen.get("limits", levels) if level != MISSING]
    if kind == "identity":
        values, chosen["guide"] = looks(name, present), None
    elif kind == "manual":
        values, names = looks(name, options["values"]), lift(options["values"]).names
        keys = names or chosen.get("breaks") or present
        if not names and len(values) < len(keys):
            raise DataError(f"the {name} scale has {len(values)} values for {len(keys)} classes")
        present = keys
    else:
        values = _palette(name, kind, options, len(present))
    unseen = {"shape": "None", "linetype": "None", "size": 0, "alpha": 0}
    blank = unseen.get(name, _blank(kind, options))
    table = dict.fromkeys(levels, blank) | dict(zip(present, values, strict=False))
    return getattr(p9, f"scale_{name}_manual")(values=table, na_value=blank, **chosen)


def _colour_scale(name: str, blank: str, /, *values: Any, **options: Any) -> Any:
    """plotnine's own gives what is missing or outside its limits a colour of the gradient."""

    class scale_as_in_r(getattr(p9, name)):  # type: ignore[misc]
        def map(self, x: Any, limits: Any = None) -> Any:
            low, high = self.final_limits if limits is None else limits
            inside = (np.asarray(x, float) >= low) & (np.asarray(x, float) <= high)
            colours = super().map(np.where(inside, x, low), limits)
            return np.where(inside, np.array(colours, object), blank)

    return scale_as_in_r(*values, **options)


def number_scale(name: str, kind: str, options: Options) -> Any:
    # R allows a scale for classes here only if the statistic has dropped the numbers.
    chosen = _ticks({} if kind in ("manual", "brewer", "discrete", "hue") else options, False)
    if name in ("size", "alpha"):
        chosen |= {"range": tuple(lift(options["range"]).data)} if "range" in options else {}
        return getattr(p9, f"scale_{name}_continuous")(**chosen)
    if name not in ("color", "fill") or kind == "identity":
        raise Unsupported(f"this scale for {name} of numbers")
    blank = _blank("", options)
    if kind == "viridis_c":
        return _colour_scale(f"scale_{name}_cmap", blank, **chosen)
    if kind in ("gradientn", "distiller"):
        colours = options.get("colors")
        if kind == "distiller":
            colours = words(brewer_pal(7, options.get("palette", "Blues")))[::-1]
        return _colour_scale(f"scale_{name}_gradientn", blank, colours_of(colours), **chosen)
    ends = {"low": "#132B43", "high": "#56B1F7"}
    if kind == "gradient2":
        ends = {"low": "#832424", "mid": "white", "high": "#3A3A98"}
        chosen["midpoint"] = options.get("midpoint", 0)
    chosen |= {end: colours_of(options.get(end, usual))[0][:7] for end, usual in ends.items()}
    return _colour_scale(f"scale_{name}_gradient{'2' if 'mid' in ends else ''}", blank, **chosen)
