"""Turn a laid-out tree into matplotlib's artists."""

from collections.abc import Callable, Collection
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import FancyBboxPatch
from matplotlib.text import Text

from parity.plot.canvas import GREY, INK, RED, new_picture
from parity.plot.colours import WHITE, ink_on
from parity.plot.fonts import text_style
from parity.plot.placement import BOX, LINE_PITCH, NOTE, Label, Scene

_MARGIN = 8.0
_BOLD = 2.4
_POINTS_PER_INCH = 72
#: In large axes, a small tree grows by no more than this.
_MOST_ENLARGED = 1.3


class _Scaler(Artist):
    """Keeps type and lines in proportion to the boxes, whatever size the axes end up with."""

    zorder = -1

    def __init__(self, ax: Axes) -> None:
        super().__init__()
        self.ax = ax
        self.sizes: list[tuple[Callable[[float], Any], float]] = []
        self.set_in_layout(False)

    def draw(self, renderer: Any) -> None:
        pixels = self.ax.transData.get_matrix()[0, 0]
        scale = abs(pixels) / renderer.points_to_pixels(1)
        for setter, size in self.sizes:
            setter(size * scale)


def paint(
    scene: Scene, ax: Axes | None, marked: Collection[Label], path: Collection[int], zoom: float
) -> Axes:
    """Draw the scene to fit `ax`, or at `zoom` times its natural size in a new picture.

    `path` has the positions of the nodes whose branches are red.
    """
    left, right, top, bottom = scene.bounds()
    width, height = right - left + 2 * _MARGIN, bottom - top + 2 * _MARGIN
    if ax is None:
        inches = zoom / _POINTS_PER_INCH
        picture = new_picture(width * inches, height * inches, "none")
        ax = picture.add_axes((0, 0, 1, 1))
    else:
        unit = _POINTS_PER_INCH / ax.figure.dpi / (_MOST_ENLARGED * zoom)
        width, height = max(width, ax.bbox.width * unit), max(height, ax.bbox.height * unit)
    ax.set_xlim((left + right - width) / 2, (left + right + width) / 2)
    ax.set_ylim((top + bottom + height) / 2, (top + bottom - height) / 2)
    ax.set_aspect("equal")
    ax.set_axis_off()

    scaler = _Scaler(ax)
    ax.add_artist(scaler)
    branches = LineCollection(scene.lines, colors=INK, linewidths=0.8, zorder=1)
    ax.add_collection(branches, autolim=False)
    scaler.sizes.append((branches.set_linewidth, 0.8))
    if taken := [scene.lines[position - 1] for position in path if position]:
        way = LineCollection(taken, colors=RED, linewidths=_BOLD, zorder=1.5, gid="marked-path")
        ax.add_collection(way, autolim=False)
        scaler.sizes.append((way.set_linewidth, _BOLD))
    for label in scene.labels:
        _draw_label(ax, scaler, label, label in marked)
    return ax


def _draw_label(ax: Axes, scaler: _Scaler, label: Label, marked: bool) -> None:
    style, fill = label.style, label.fill or WHITE
    edge = _BOLD if marked else 0.7 * style.outlined
    box = FancyBboxPatch(
        (label.x - label.width / 2, label.y - label.height / 2),
        label.width,
        label.height,
        f"round,pad=0,rounding_size={5 if style is BOX else 2}",
        facecolor=fill,
        edgecolor=RED if marked else INK,
        linewidth=edge,
        zorder=2.5 if edge else 2,
        gid=f"marked-{len(scaler.sizes)}" if marked else None,
        in_layout=False,
    )
    ax.add_artist(box)
    scaler.sizes.append((box.set_linewidth, edge))
    pitch = style.size * LINE_PITCH
    first_baseline = label.y - pitch * (len(label.lines) - 1) / 2 + 0.33 * style.size
    for row, line in enumerate(label.lines):
        text = Text(
            label.x,
            first_baseline + row * pitch,
            line,
            color=GREY if style is NOTE else ink_on(fill),
            fontsize=style.size,
            horizontalalignment="center",
            zorder=3,
            in_layout=False,
            **text_style(line, style.weight),
        )
        ax.add_artist(text)
        scaler.sizes.append((text.set_fontsize, style.size))
