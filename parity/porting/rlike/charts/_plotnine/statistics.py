"""ggplot2's statistics, since plotnine's choose other bins and bandwidths.

Each takes one group's rows, the limits of the x axis and the layer's options, and gives columns.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from parity.porting.rlike.charts.boxes import BOX, whiskers
from parity.porting.rlike.charts.density import density
from parity.porting.rlike.charts.histograms import bin_of
from parity.rlang.runtime.arguments import number
from parity.rlang.values.lifting import lift
from parity.rlang.values.vectors import Unsupported

Columns = dict[str, Any]
Options = dict[str, Any]
_FUZZ = 1e-8
#: From this many rows, ggplot2 smooths with a spline in place of loess.
_MOST_FOR_LOESS = 1000


def _weights(rows: pd.DataFrame) -> Any:
    return np.nan_to_num(rows["weight"].to_numpy(float)) if "weight" in rows else np.ones(len(rows))


def _count(rows: pd.DataFrame, limits: Any, options: Options) -> Columns:
    x, places = np.unique(rows["x"].to_numpy(float), return_inverse=True)
    count = np.bincount(places, _weights(rows))
    return {"x": x, "count": count, "prop": count / np.abs(count).sum()}


def _sum(rows: pd.DataFrame, limits: Any, options: Options) -> Columns:
    spots, n = np.unique(rows[["x", "y"]].to_numpy(float), axis=0, return_counts=True)
    return {"x": spots[:, 0], "y": spots[:, 1], "n": n * 1.0, "prop": n / n.sum()}


def _breaks(low: float, high: float, options: Options) -> Any:
    if options.get("breaks") is not None:
        return np.sort(lift(options["breaks"]).numbers())
    width, center, boundary = (options.get(name) for name in ("binwidth", "center", "boundary"))
    if width is None:
        bins = int(options.get("bins") or 30)
        if low == high:
            width = 0.1
        elif bins == 1:
            width, boundary = high - low, low
        else:
            width = (high - low) / (bins - 1)
            if center is None and boundary is None:
                boundary = low - width / 2
            elif boundary is not None and boundary % width in (low % width, high % width):
                width = (high - low) / bins
    width = number(width, "binwidth")
    if boundary is None:
        boundary = width / 2 if center is None else center - width / 2
    origin = boundary + np.floor((low - boundary) / width) * width
    count = int((high + (1 - _FUZZ) * width - origin) / width + 1e-10)
    return origin + width * np.arange(max(count, 1) + 1)


def _bin(rows: pd.DataFrame, limits: Any, options: Options) -> Columns:
    edges = _breaks(limits[0], limits[1], options)
    bins = bin_of(rows["x"].to_numpy(float), edges, options.get("closed") != "left", _FUZZ)
    count = np.bincount(bins[bins >= 0], _weights(rows)[bins >= 0], len(edges) - 1).astype(float)
    x, width = (edges[1:] + edges[:-1]) / 2, np.diff(edges)
    if options.get("pad"):
        x = np.r_[x[0] - width[0], x, x[-1] + width[-1]]
        count, width = np.pad(count, 1), np.pad(width, 1, "edge")
    share = count / width / np.abs(count).sum()
    relative = {"ncount": count / np.abs(count).max(), "ndensity": share / np.abs(share).max()}
    return {"x": x, "count": count, "width": width, "density": share, **relative}


def _estimate(values: Any, ends: Any, options: Options) -> tuple[Any, Columns]:
    chosen = {name: options[name] for name in ("bw", "adjust", "kernel", "n") if name in options}
    curve = density(values, **chosen, **dict(zip(("from_", "to"), ends, strict=False)))
    y, n = curve["y"], len(values)
    scaled = y / y.max()
    return curve["x"], {"density": y, "scaled": scaled, "ndensity": scaled, "count": y * n, "n": n}


def _density(rows: pd.DataFrame, limits: Any, options: Options) -> Columns:
    x = rows["x"].to_numpy(float)
    if len(x) < 2:
        return {}
    at, columns = _estimate(x, (x.min(), x.max()) if options.get("trim") else limits, options)
    return {"x": at, **columns}


def _across(rows: pd.DataFrame, usual: float) -> Columns:
    low, high = rows["x"].min(), rows["x"].max()
    return {"x": (low + high) / 2, "width": 0.9 * (high - low) or usual}


def _ydensity(rows: pd.DataFrame, limits: Any, options: Options) -> Columns:
    y = rows["y"].to_numpy(float)
    if len(y) < 2:
        return {}
    at, columns = _estimate(y, (y.min(), y.max()) if options.get("trim", True) else (), options)
    return {"y": at, **columns, **_across(rows, options.get("width", 0.9 * options["step"]))}


def _boxplot(rows: pd.DataFrame, limits: Any, options: Options) -> Columns:
    y = rows["y"].to_numpy(float)
    five, outliers = whiskers(y, np.quantile(y, (0.25, 0.5, 0.75)), options.get("coef", 1.5))
    five[[0, 4]] = five.min(), five.max()
    notch = 1.58 * (five[3] - five[1]) / len(y) ** 0.5
    return {
        **dict(zip(BOX, five, strict=True)),
        **_across(rows, options.get("width", 0.75 * options["step"])),
        "outliers": [outliers],
        "notchlower": five[2] - notch,
        "notchupper": five[2] + notch,
        "relvarwidth": len(y) ** 0.5,
    }


def _summary(rows: pd.DataFrame, limits: Any, options: Options) -> Columns:
    groups = rows["y"].astype(float).groupby(rows["x"].astype(float))
    functions = {"y": "fun", "ymin": "fun_min", "ymax": "fun_max"}
    mean = groups.mean()
    if not options.keys() & functions.values():
        return {
            "x": mean.index,
            "y": mean,
            "ymin": mean - groups.sem(),
            "ymax": mean + groups.sem(),
        }
    return {"x": mean.index} | {
        column: [lift(options[name](y)).data[0] for _, y in groups] if name in options else np.nan
        for column, name in functions.items()
    }


def _ecdf(rows: pd.DataFrame, limits: Any, options: Options) -> Columns:
    x, counts = np.unique(rows["x"].to_numpy(float), return_counts=True)
    return {"x": np.r_[-np.inf, x, np.inf], "ecdf": np.r_[0, np.cumsum(counts) / len(rows), 1]}


def _local_weights(x: Any, at: Any, span: float) -> Any:
    """Return the matrix that takes y to its local quadratic fit, with tricube weights."""
    rows = []
    for spot in at:
        distance = np.abs(x - spot)
        reach = np.sort(distance)[min(int(span * len(x)), len(x)) - 1] * max(span, 1) ** 0.5 or 1
        root = np.clip(1 - (distance / reach) ** 3, 0, None) ** 1.5
        rows.append(np.linalg.pinv(np.vander((x - spot) / reach, 3) * root[:, None])[-1] * root)
    return np.array(rows)


def _smooth(rows: pd.DataFrame, limits: Any, options: Options) -> Columns:
    from scipy.stats import t as student

    x, y = rows["x"].to_numpy(float), rows["y"].to_numpy(float)
    if not np.ptp(x):
        return {}
    first, last = limits if options.get("fullrange") else (x.min(), x.max())
    at = np.linspace(first, last, 80)
    method, level = options.get("method", "auto"), options.get("level", 0.95)
    known, new = np.vander(x, 2), np.vander(at, 2)
    if method == "glm":
        import statsmodels.api as sm

        family = sm.families.Binomial() if options.get("family") == "binomial" else None
        fitted = sm.GLM(y, known, family).fit().get_prediction(new)
        fit, (low, high) = fitted.predicted_mean, fitted.conf_int(alpha=1 - level).T
    else:
        if method == "lm":
            inverse = np.linalg.pinv(known)
            weights, residuals, freedom = new @ inverse, y - known @ (inverse @ y), len(x) - 2
        elif method == "auto" and len(x) >= _MOST_FOR_LOESS:
            raise Unsupported("geom_smooth() with a spline")
        else:
            span = options.get("span", 0.75)
            weights, rest = _local_weights(x, at, span), np.eye(len(x)) - _local_weights(x, x, span)
            residuals, freedom = rest @ y, (rest**2).sum()
        error = np.sqrt((residuals**2).sum() / np.float64(freedom) * (weights**2).sum(axis=1))
        fit, margin = weights @ y, error * student.ppf((1 + level) / 2, freedom)
        low, high = fit - margin, fit + margin
    return {"x": at, "y": fit} | ({"ymin": low, "ymax": high} if options.get("se", True) else {})


#: By name: the function, the aesthetics that it uses up, and what it maps by itself.
STATISTICS: dict[str, tuple[Callable[..., Columns], tuple[str, ...], dict[str, str]]] = {
    "count": (_count, ("x",), {"y": "count"}),
    "bin": (_bin, ("x",), {"y": "count"}),
    "density": (_density, ("x",), {"y": "density"}),
    "ecdf": (_ecdf, ("x",), {"y": "ecdf"}),
    "sum": (_sum, ("x", "y"), {"size": "n"}),
    "ydensity": (_ydensity, ("x", "y"), {}),
    "boxplot": (_boxplot, ("x", "y"), {}),
    "summary": (_summary, ("x", "y"), {}),
    "smooth": (_smooth, ("x", "y"), {}),
}
