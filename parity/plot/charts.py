"""What the charts of all models share: titles, names on an axis, and a ranking of variables."""

from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from parity.base.atomic_write import PathLike
from parity.plot.canvas import BLUE, Picture, finish
from parity.plot.fonts import text_style
from parity.plot.wording import printable, wrapped

#: More lines than this cannot be told apart by their colours.
MOST_LINES = 10
_NAME_WIDTH = 30


def titled(ax: Axes, main: str | None, file: PathLike | None) -> Picture:
    """Add the title, if there is one, and `finish`."""
    if main:
        ax.set_title("\n".join(wrapped(str(main), 60)), **text_style(str(main)))
    return finish(ax, file)


def label(axis: Any, text: Any) -> None:
    """Label an axis with the user's text."""
    axis.set_label_text("\n".join(wrapped(str(text), 50)), **text_style(str(text)))


def name_ticks(axis: Any, names: Sequence[Any]) -> None:
    """Put the user's names at 0, 1 and so on."""
    shown = _short(names)
    crowded = axis.axis_name == "x" and len(shown) * max(map(len, shown)) > 60
    axis.set_ticks(range(len(shown)), shown, rotation=90 if crowded else 0)
    _as_text(axis.get_ticklabels())


def count_ticks(axis: Any) -> None:
    axis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))


def name_lines(ax: Axes, lines: Sequence[Any], names: Iterable[Any], title: Any = "") -> None:
    """Add a legend of the user's names."""
    legend = ax.legend(lines, _short(names), title=_short([title])[0], frameon=False)
    _as_text([*legend.get_texts(), legend.get_title()])


def draw_ranking(ax: Axes, values: pd.Series) -> None:
    """Draw a dot for each variable, the first at the top, along an axis with the series' name."""
    ax.plot(values.to_numpy(), range(len(values)), "o", color=BLUE, clip_on=False)
    name_ticks(ax.yaxis, [*values.index])
    ax.set_ylim(len(values) - 0.4, -0.6)
    ax.set_xlim(left=min(0, ax.get_xlim()[0]) if (values < 0).any() else 0)
    ax.set_xlim(right=ax.get_xlim()[1] * 1.03)
    label(ax.xaxis, values.name)
    ax.grid(axis="y", linestyle=":")


def _short(names: Iterable[Any]) -> list[str]:
    texts = map(str, names)
    cut = (name if len(name) <= _NAME_WIDTH else f"{name[: _NAME_WIDTH - 1]}…" for name in texts)
    return [printable(name) for name in cut]


def _as_text(labels: Iterable[Any]) -> None:
    for each in labels:
        each.set(**text_style(each.get_text()))
