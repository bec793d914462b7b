"""Does a chart show R's data? The marks that it would draw are held against those that R would."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import to_hex, to_rgba

from parity.porting.rlike.charts.boxes import BOX
from parity.porting.rlike.charts.density import Density
from parity.porting.rlike.charts.device import DEVICES, Device, Settings
from parity.porting.rlike.charts.grammar import LEGENDS, SESSION, Chart, Mapping, Page, Picture
from parity.porting.rlike.charts.pages import plotnine_settings
from parity.porting.rlike.charts.trees import TreePicture
from parity.porting.values.forms import python_form
from parity.porting.values.matching import Matcher, close_text, compare_model, said
from parity.rlang.values.lifting import lift
from parity.rlang.values.robject import RObject

#: Places that differ by less than this share of the largest are the same: no eye could tell.
_TOLERANCE = 1e-6
#: R convolves by Fourier transform, which leaves noise of this size beside the peak's.
_NOISE = 1e-12
_PLACES = ("x", "y", "xmin", "xmax", "ymin", "ymax", "xend", "yend")
#: By geom, the columns that say where its marks are, if those are not x and y.
_COLUMNS = {
    "boxplot": ("x", *BOX), "hline": ("yintercept",), "vline": ("xintercept",),
    "abline": ("intercept", "slope"), "segment": ("x", "y", "xend", "yend"),
    "rect": ("xmin", "xmax", "ymin", "ymax"), "violin": ("x", "y", "violinwidth"),
    "smooth": ("x", "y", "ymin", "ymax"), "pointrange": ("x", "y", "ymin", "ymax"),
    **dict.fromkeys(("text", "label"), ("x", "y", "label")),
    **dict.fromkeys(
        ("bar", "col", "histogram", "errorbar", "linerange", "crossbar", "ribbon"),
        ("x", "ymin", "ymax"),
    ),
}  # fmt: skip
_JOINED = ("line", "path", "freqpoly", "polygon")


def _table(columns: dict[str, Any]) -> pd.DataFrame:
    """Return columns as floats or as text, in which a missing value is "NA"."""

    def cells(value: Any) -> Any:
        x = lift(value)
        if x.type not in ("character", "factor"):
            return x.to("double").data
        return np.array(["NA" if t is None else t.rstrip("\u200b") for t in x.texts()], object)

    return pd.DataFrame({name: cells(value) for name, value in columns.items()})


def _same_rows(ours: pd.DataFrame, theirs: pd.DataFrame, path: str) -> list[str]:
    """Compare two sets of marks, in whatever order they were drawn."""
    if len(ours) != len(theirs):
        return [said(f"the number of {path}", len(ours), len(theirs))]
    if not len(ours):
        return []
    both = pd.concat([ours.reindex(columns=theirs.columns), theirs], ignore_index=True)
    ranks = {}
    for name, column in both.items():
        cells = column.to_numpy()
        if cells.dtype.kind == "f":
            distinct, codes = np.unique(cells, return_inverse=True)
            slack = _TOLERANCE * np.abs(cells[np.isfinite(cells)]).max(initial=0)
            # Each side's own values may lie closer than the slack, and then they count as one.
            apart = ~(np.diff(distinct) <= slack)
        else:
            distinct, codes = np.unique(cells.astype(str), return_inverse=True)
            apart = np.array([not close_text(a, b) for a, b in pairwise(distinct)])
        ranks[name] = np.r_[0, np.cumsum(apart)][codes]
    keys, count = pd.DataFrame(ranks), len(ours)
    a, b = (side.sort_values(list(keys)) for side in (keys[:count], keys[count:]))
    unequal = np.argwhere(a.to_numpy() != b.to_numpy())
    if not len(unequal):
        return []
    row, at = unequal[0]
    values = (both.iloc[side.index[row], at] for side in (a, b))
    return [said(f"{both.columns[at]} of the {path}", *values)]


def _marks(data: pd.DataFrame, geom: str, position: str) -> pd.DataFrame:
    """Return what can be seen of a layer, in a form that does not depend on widths or on jitter."""
    places = [name for name in _COLUMNS.get(geom, ("x", "y")) if name in data]
    marks = data.reindex(columns=["PANEL", *places]).copy()
    if "jitter" in position:
        marks[["x", "y"]] = data[["x_given", "y_given"]]
    elif "dodge" in position and len(data):
        marks["x"] = data["x_given"]
        marks["order"] = data["x"].round(9).groupby([data["PANEL"], marks["x"]]).rank("dense")
    for name in LEGENDS:
        if f"{name}_given" in data and data[f"{name}_given"].notna().any():
            marks[name] = data[f"{name}_given"]
    seen = marks[places[:2]].notna().all(axis=1)
    if geom in ("bar", "col", "histogram") and len(data):
        seen &= np.isfinite(data[["xmin", "xmax", "ymin", "ymax"]]).all(axis=1)
        seen &= data["ymax"] > data["ymin"]
    if "label" in marks:
        seen &= ~marks["label"].isin(["", "NA"])
    if geom in _JOINED and len(data):
        marks["step"] = seen.groupby([data["PANEL"], data["group"]]).cumsum().astype(float)
    return marks[seen].drop_duplicates() if geom in ("hline", "vline", "abline") else marks[seen]


def _outliers(data: pd.DataFrame) -> pd.DataFrame:
    counts = [len(values) for values in data["outliers"]]
    return _table(
        {"x": np.repeat(data["x_given"], counts), "y": np.concatenate([*data["outliers"]])}
    )


def _layer(layer: Any, theirs: dict[str, Any], is_turned: bool, path: str) -> list[str]:
    from parity.porting.rlike.charts._plotnine.layers import turned

    names = {"xlower": "lower", "xmiddle": "middle", "xupper": "upper"}
    columns = {
        names.get(name) or (turned(name) if is_turned else name): value
        for name, value in theirs["columns"].items()
    }
    drawn = {name: layer.drawn[name] for name in layer.drawn if name != "outliers"}
    drawn["PANEL"] = np.asarray(drawn.get("PANEL", []), float)
    for name in drawn.keys() & {*_PLACES, "x_given", "y_given"}:
        if drawn[name].dtype == object:
            drawn[name] = drawn[name].astype(float)
    if layer.geom == "boxplot" and "outlier_shape" not in layer.options and len(layer.drawn):
        beyond = _table(theirs["outliers"])
        if found := _same_rows(_outliers(layer.drawn), beyond, f"outliers of {path}"):
            return found
    a, b = (_marks(_table(side), layer.geom, layer.position.name) for side in (drawn, columns))
    return _same_rows(a, b, f"marks of {path}") or _outside(layer.drawn, theirs, path)


def _outside(drawn: pd.DataFrame, theirs: dict[str, Any], path: str) -> list[str]:
    """Compare the colours of the values that are outside the limits of R's scales."""
    for name in ("fill", "color"):
        if theirs.get(name) is None or f"{name}_given" not in drawn:
            continue
        ours = _table({"value": drawn[f"{name}_given"]})["value"].to_numpy()
        for value, colour in _table(theirs[name]).drop_duplicates().itertuples(index=False):
            is_number = not isinstance(value, str)
            rows = np.isclose(ours, value, _TOLERANCE, 0) if is_number else ours == value
            shown = {to_hex(x).upper() if to_rgba(x)[3] else "none" for x in drawn[name][rows]}
            for other in shown - {colour}:
                return [said(f"the {name} of {value} in {path}", other, colour)]
    return []


def _views(panel: Any, theirs: Any, is_exact: bool, match: Matcher, path: str) -> list[str]:
    """Compare the ends of the axes that have limits. An open end moves with jitter or a loess."""
    for axis, view in (theirs or {}).items():
        ours, ends = np.array(getattr(panel, axis).range, float), lift(view["ends"]).data
        if not np.isfinite(ends).all():
            match.uncompared.append("an axis without an end")
        elif view["open"] and not is_exact:
            match.uncompared.append("the open end of an axis")
        elif not np.allclose(ours, ends, 0, _TOLERANCE * np.abs(ends).max()):
            return [said(f"the view along {axis} of {path}", ours.tolist(), ends.tolist())]
    return []


@compare_model.register
def _chart(ours: Chart, theirs: RObject, match: Matcher, path: str) -> list[str]:
    if "port_digest" not in theirs.classes:
        match.uncompared.append("a chart that R cannot draw yet")
        return []
    built, build = python_form(theirs.data[0]), ours.build()
    layers = lift(built["layers"]).items()
    if not any(layer.geom != "blank" for layer in build.layers):
        return [said(f"the layers of {path}", 0, len(layers))] if len(layers) > 1 else []
    if len(build.layers) != len(layers):
        return [said(f"the layers of {path}", len(build.layers), len(layers))]
    with plotnine_settings():
        build.compute()
        for at, (layer, data) in enumerate(zip(build.layers, layers, strict=True), 1):
            if not layer.is_as_in_r:
                match.uncompared.append(f"the marks of geom_{layer.geom}()")
            elif found := _layer(layer, data, build.is_turned, f"{path}, layer {at}"):
                return found
    layout = next((layer.layout for layer in build.layers if layer.layout is not None), None)
    for axis, own in zip("xy", "yx" if build.is_turned else "xy", strict=True) if layout else ():
        if classes := lift(built[axis]).texts():
            limits = list(getattr(layout.get_scales(1), own).final_limits)  # type: ignore[union-attr]
            a, b = (
                _table({"class": np.array(side, object)})["class"].tolist()
                for side in (limits, classes)
            )
            if a != b:
                return [said(f"the {axis} axis of {path}", a, b)]
    is_exact = all(x.is_as_in_r and "jitter" not in x.position.name for x in build.layers)
    return (
        _views(layout.panel_params[0], built.get("views"), is_exact, match, path) if layout else []
    )


@compare_model.register
def _density(ours: Density, theirs: RObject, match: Matcher, path: str) -> list[str]:
    parts = python_form(theirs)
    for name, value in ours.items():
        a, b = lift(value).data, lift(parts[name]).data
        if len(a) != len(b) or not np.allclose(a, b, match.rtol, _NOISE * np.abs(b).max()):
            return [said(f"{path}[{name!r}]", a[:4], b[:4])]
    return []


@compare_model.register
def _unseen(
    ours: Page | Mapping | Settings | TreePicture, theirs: RObject, match: Matcher, path: str
) -> list[str]:
    match.uncompared.append("a page of charts" if isinstance(ours, Page) else "a plot's settings")
    return []


def begins_plot(watched: dict[str, RObject]) -> bool:
    """Tell whether R began a plot of base graphics, to which later statements may add."""
    return "charts" in watched and python_form(dict(watched["charts"].items())["begun"])


class _Watcher:
    """Compares what a statement draws as an effect: base graphics, and pages of charts."""

    def __init__(self) -> None:
        self.start()

    def reset(self) -> None:
        """Forget an earlier lab."""
        DEVICES[:] = [Device()]
        SESSION.theme = SESSION.last = None

    def start(self) -> None:
        """Forget the statement before."""
        #: The kind and the columns of each set of marks.
        self.marks: list[tuple[str, dict[str, Any]]] = []
        self.charts: list[Picture] = []
        #: Whether it also drew something that has no marks, such as a tree.
        self.other = False

    def differences(self, theirs: RObject, match: Matcher) -> list[str]:
        parts = dict(theirs.items())
        charts, found = parts["charts"].data, []
        if len(charts) == len(self.charts):
            for at, pair in enumerate(zip(self.charts, charts, strict=True), 1):
                found += compare_model(*pair, match, f"chart {at}")
        else:
            match.uncompared.append("a page of charts")
        marks = [(kind, python_form(columns)) for kind, columns in parts["marks"].items()]
        if self.other or python_form(parts["other"]) or (marks and not self.marks):
            match.uncompared.append("a plot")
            return found
        for kind in dict.fromkeys(kind for kind, _ in (*marks, *self.marks)):
            a, b = (
                pd.concat([_table(x) for own, x in side if own == kind] or [pd.DataFrame()])
                for side in (self.marks, marks)
            )
            found += _same_rows(a, b, f"plot's {kind}")
        return found


WATCHER = _Watcher()
LISTENERS: dict[str, Callable[..., object]] = {
    "marks": lambda *marks: WATCHER.marks.append(marks),
    "charts": lambda charts: WATCHER.charts.extend(charts),
    "picture": lambda: setattr(WATCHER, "other", True),
}
