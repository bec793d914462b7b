"""Extensions of plotnine: the statistic of every layer, and ggplot2's stacking."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from plotnine import position_stack
from plotnine.stats.stat import stat

from parity.porting.rlike.charts._plotnine.columns import as_column
from parity.porting.rlike.charts._plotnine.statistics import STATISTICS
from parity.porting.rlike.charts.grammar import LEGENDS, Computed
from parity.rlang.values.lifting import lift


def _step(x: Any) -> float:
    """Return the smallest distance between two places."""
    return float(np.diff(np.unique(x)).min()) if np.ptp(x) else 1.0


class stat_as_in_r(stat):
    """Computes R's statistic and the aesthetics that follow it, and reports what is drawn."""

    DEFAULT_PARAMS: ClassVar[dict[str, Any]] = {"na_rm": True}  # type: ignore[misc]

    def __init__(
        self,
        kind: str,
        options: dict[str, Any],
        later: dict[str, Computed],
        report: Callable[[pd.DataFrame, Any], None],
    ) -> None:
        super().__init__()
        self.kind, self.options, self.later, self.report = kind, options, later, report
        self.layout = None

    def compute_layer(self, data: pd.DataFrame, layout: Any) -> pd.DataFrame:
        self.layout = layout
        if self.kind != "identity":
            used = list(STATISTICS[self.kind][1])
            data = data[np.isfinite(data[used].to_numpy(float)).all(axis=1)]
        options = self.options | {"step": 1.0}
        if "x" in data and not options["discrete"]:
            places = data[["x", "PANEL"]][data["x"].notna()].groupby("PANEL", observed=True)["x"]
            options["step"] = min((_step(x.to_numpy(float)) for _, x in places), default=1.0)
        if self.kind != "identity":
            panels = data.groupby("PANEL", observed=True)
            parts = [self._panel(rows, layout.get_scales(at), options) for at, rows in panels]
            panel_type = data["PANEL"].dtype
            data = pd.concat(parts or [pd.DataFrame()], ignore_index=True)
            if not len(data):
                return data
            data["PANEL"] = data["PANEL"].astype(panel_type)
        data = data.reset_index(drop=True)
        if options["has_width"] and "width" not in data:
            data["width"] = options.get("width", 0.9 * options["step"])
        for name, aesthetic in self.later.items():
            values = lift(aesthetic.function(data)).bare().recycled(len(data))
            data[f"{name}_later"] = as_column(name, values)
        for name in (*LEGENDS, "x", "y"):
            if (source := f"{name}_later" if name in self.later else name) in data:
                data[f"{name}_given"] = data[source]
        return data

    def _panel(self, data: pd.DataFrame, scales: Any, options: dict[str, Any]) -> pd.DataFrame:
        function, used, _ = STATISTICS[self.kind]
        limits = (1, len(scales.x.final_limits)) if options["discrete"] else scales.x.final_limits
        others, parts = data.columns.difference([*used, "weight"]), []
        varying: set[str] = set()
        for _, rows in data.groupby("group"):
            with np.errstate(all="ignore"):
                part = pd.DataFrame(function(rows, limits, options)).reset_index(drop=True)
            carried = rows[others.difference(part.columns)]
            varying |= {name for name in carried if carried[name].nunique(dropna=False) > 1}
            parts.append(part.join(carried.iloc[[0] * len(part)].reset_index(drop=True)))
        result = pd.concat([part for part in parts if len(part)] or parts, ignore_index=True)
        if self.kind == "ydensity" and len(result):
            result["violinwidth"] = result["density"] / result["density"].max()
        # As in R, an aesthetic that varies within a group has no value for the whole of it.
        return result.drop(columns=list(varying))

    def finish_layer(self, data: pd.DataFrame) -> pd.DataFrame:
        self.report(data, self.layout)
        return data


class position_stack_as_in_r(position_stack):
    """ggplot2 stacks heights as they are drawn. On a log scale, plotnine adds up the values."""

    @classmethod
    def compute_panel(cls, data: pd.DataFrame, scales: Any, params: Any) -> pd.DataFrame:
        return super().compute_panel(data, SimpleNamespace(y=None), params)


class position_fill_as_in_r(position_stack_as_in_r):
    fill = True
