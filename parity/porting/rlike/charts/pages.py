"""ggplot2's charts on R's device."""

import io
import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from parity.porting.rlike.charts.device import DEVICES, PAGE, leave_out, new_page, plain
from parity.porting.rlike.charts.generic import plot
from parity.porting.rlike.charts.grammar import SESSION, Chart, Page, Picture

_DPI = 130


@contextmanager
def plotnine_settings() -> Iterator[None]:
    """Keep text as it is, and plotnine silent about the rows that it cannot place."""
    from matplotlib import rc_context

    with rc_context({"text.parse_math": False}), warnings.catch_warnings(action="ignore"):
        yield


def _shape(page: Page) -> tuple[int, int]:
    count = len(page.pictures)
    if page.rows or page.columns:
        rows = page.rows or math.ceil(count / page.columns)
        return rows, page.columns or math.ceil(count / rows)
    columns = count if count <= 3 else math.ceil(math.sqrt(count))
    return math.ceil(count / columns), columns


def _place(
    picture: Picture, figure: Any, left: float, top: float, wide: float, high: float
) -> None:
    """Draw in a part of a page. plotnine needs a figure to itself, so its picture is copied."""
    from matplotlib.image import imread

    if isinstance(picture, Chart):
        width, height = figure.get_size_inches() * (wide, high)
        content = io.BytesIO()
        with plotnine_settings():
            picture.plotnine().save(
                content, "png", width=width, height=height, dpi=_DPI, verbose=False
            )
        content.seek(0)
        ax = figure.add_axes((left, top - high, wide, high))
        ax.imshow(imread(content))
        ax.set_axis_off()
        return
    assert isinstance(picture, Page)
    if picture.title is not None:
        figure.text(left + wide / 2, top - 0.03, plain(picture.title), ha="center", va="center")
        top, high = top - 0.06, high - 0.06
    rows, columns = _shape(picture)
    wide, high = wide / columns, high / rows
    for at, part in enumerate(picture.pictures):
        row, column = divmod(at, rows)[::-1] if picture.by_column else divmod(at, columns)
        _place(part, figure, left + column * wide, top - row * high, wide, high)


@plot.register
def _plot(picture: Picture, **options: Any) -> None:
    leave_out(options)
    show(picture)


def show(picture: Picture) -> None:
    rows, columns = _shape(picture) if isinstance(picture, Page) else (1, 1)
    page = new_page((max(PAGE[0], 5 * columns), max(PAGE[1], 3.5 * rows)))
    page.set_layout_engine("none")
    if DEVICES[-1].file is None:
        page.set_dpi(_DPI)
    _place(picture, page, 0, 1, 1, 1)
    SESSION.last = picture
