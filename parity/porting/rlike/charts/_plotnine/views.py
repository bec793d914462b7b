"""Coordinates that show what ggplot2's do. An end may be open, and their order is no matter."""

from dataclasses import replace
from typing import Any

import numpy as np
import plotnine as p9


def _widened(scale: Any, ends: Any, expands: bool) -> tuple[float, float]:
    low, high = sorted(ends)
    below, less, above, more = scale.default_expansion(expand=expands)
    return low - below * (high - low) - less, high + above * (high - low) + more


def _view(scale: Any, whole: Any, limits: Any, expands: bool) -> Any:
    """Return a part of the `whole` view. An open end is the data's, the first being the lower."""
    is_open = np.isnan(limits)
    if not isinstance(scale, p9.scale_x_discrete | p9.scale_y_discrete):
        given = scale.transform(limits) if scale.domain_is_numerical else limits
        ends = np.where(is_open, scale.final_limits, given)
        return scale.view(range=_widened(scale, ends, expands))
    ends = np.where(is_open, (1, len(scale.final_limits)), limits)
    low, high = np.where(is_open, whole.range, _widened(scale, ends, expands))
    ticks = {at: x for at, x in zip(whole.breaks, whole.labels, strict=False) if low <= at <= high}
    return replace(whole, range=(low, high), breaks=[*ticks], labels=[*ticks.values()])


class coord_as_in_r(p9.coord_cartesian):
    def __init__(self, xlim: Any = None, ylim: Any = None, **options: Any) -> None:
        super().__init__(**options)
        self.ends = {"x": xlim, "y": ylim}

    def setup_panel_params(self, scale_x: Any, scale_y: Any) -> Any:
        panel = super().setup_panel_params(scale_x, scale_y)
        for axis, scale in (("x", scale_x), ("y", scale_y)):
            if self.ends[axis] is not None:
                setattr(
                    panel, axis, _view(scale, getattr(panel, axis), self.ends[axis], self.expand)
                )
        return panel


class coord_flip_as_in_r(p9.coord_flip, coord_as_in_r):
    pass


class coord_fixed_as_in_r(coord_as_in_r, p9.coord_fixed):
    pass
