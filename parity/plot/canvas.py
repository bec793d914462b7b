"""Figures that need neither pyplot nor a screen, and their files."""

import io
import os
import re
import sys
import threading
import warnings
from pathlib import Path
from typing import Any, cast
from xml.etree import ElementTree

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from parity.base.atomic_write import PathLike, write_whole
from parity.base.errors import ControlError, ParityWarning
from parity.plot.fonts import MISSING_GLYPH

DPI = 150
#: A larger PNG is drawn at a lower resolution.
MAX_PIXELS = 40_000_000
INK, BLUE, RED, GREY = "#1a1a1a", "#2166ac", "#c51b1b", "#595959"

# Without a date or random ids, the same picture is the same file.
_METADATA: dict[str, dict[str, Any]] = {
    "png": {},
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
}
_SETTINGS: Any = {"svg.fonttype": "none", "svg.hashsalt": "parity"}
# matplotlib takes those settings only from its global table.
_settings_lock = threading.Lock()


class Picture(Figure):
    """A matplotlib figure that pyplot does not track, and that a notebook shows all the same."""

    #: Whether it has been shown or saved since it was last plotted in.
    _seen = False
    #: Whether pyplot tracks the new ones after all.
    tracked = False

    def draw(self, renderer: Any) -> None:
        self._seen = True
        super().draw(renderer)

    def show_in_notebook(self) -> None:
        """Show it when the running cell ends, unless it has been shown or saved by then."""
        self._seen = False
        ipython = sys.modules.get("IPython")
        shell = ipython and ipython.get_ipython()
        if shell is None or ipython is None or not hasattr(shell, "kernel"):
            return

        def show() -> None:
            shell.events.unregister("post_execute", show)
            if not self._seen:
                ipython.display.display(self)

        shell.events.register("post_execute", show)

    def save(self, file: PathLike) -> None:
        """Write a .png, .svg or .pdf file, whole or not at all."""
        save_figure(self, file)

    def svg(self) -> str:
        """Return an ``<svg>`` element for a web page. Its text stays text."""
        return inline_svg(self)

    def _repr_png_(self) -> bytes:
        return render(self, "png", dpi=100)


def use_pyplot(on: bool = True) -> bool:
    """Make each picture from now on a figure of pyplot's, which ``plt.show()`` shows.

    A ported script starts so. Returns the setting that held before.
    """
    before, Picture.tracked = Picture.tracked, on
    return before


def tracked_figure(size: tuple[float, float], layout: Any, kind: type[Figure] = Figure) -> Figure:
    """Return a new figure of pyplot's, however many are open."""
    import matplotlib.pyplot as plt

    # Not by `rc_context`, which would undo what a notebook sets up with its first figure.
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        return plt.figure(None, size, layout=layout, FigureClass=kind)


def new_picture(width: float, height: float, layout: Any = "constrained") -> Picture:
    """Return an empty picture of this size in inches."""
    if Picture.tracked:
        return cast(Picture, tracked_figure((width, height), layout, Picture))
    picture = Picture(figsize=(width, height), layout=layout)
    FigureCanvasAgg(picture)
    return picture


def chart_axes(ax: Axes | None, file: PathLike | None) -> Axes:
    """Check a plot's `ax` and `file`, and return the axes to draw a chart in."""
    check_target(ax, file)
    return new_picture(6.4, 4.2).add_subplot() if ax is None else ax


def check_target(ax: Axes | None, file: PathLike | None) -> None:
    if ax is not None and not isinstance(ax, Axes):
        raise ControlError(f"ax must be one matplotlib Axes, not {type(ax).__name__}")
    if file is not None:
        picture_format(file)


def finish(ax: Axes, file: PathLike | None) -> Any:
    """Return the figure that holds `ax`, after saving it, or having a notebook show it."""
    figure = ax.get_figure(root=True)
    assert figure is not None
    if file is not None:
        save_figure(figure, file)
    elif isinstance(figure, Picture) and figure.canvas.manager is None:
        figure.show_in_notebook()
    return figure


def picture_format(file: PathLike) -> str:
    kind = Path(file).suffix.lower()[1:] if isinstance(file, str | os.PathLike) else ""
    if kind not in _METADATA:
        raise ControlError(f"a picture's name must end in .png, .svg or .pdf, not {str(file)!r}")
    return kind


def save_figure(figure: Figure, file: PathLike) -> None:
    """Write any figure, whole or not at all, in the format that the suffix names."""
    write_whole(file, render(figure, picture_format(file)))


def render(figure: Figure, kind: str, dpi: float = DPI) -> bytes:
    """Return the bytes of a "png", "svg" or "pdf" file."""
    dpi = min(dpi, (MAX_PIXELS / figure.get_size_inches().prod()) ** 0.5)
    content = io.BytesIO()
    with _settings_lock, rc_context(_SETTINGS), warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", MISSING_GLYPH)
        figure.savefig(content, format=kind, dpi=dpi, metadata=_METADATA[kind])
    missing: dict[str, None] = {}
    for warning in caught:
        if code := re.match(r"Glyph (\d+)", str(warning.message)):
            missing[chr(int(code[1]))] = None
        elif not re.match(MISSING_GLYPH, str(warning.message)):
            warnings.warn(warning.message, stacklevel=2)
    # An SVG holds the characters themselves, and its viewer finds the font.
    if missing and kind != "svg":
        warnings.warn(
            f"no font that matplotlib knows has {''.join(missing)[:20]!r}, so boxes stand in; "
            "install one, such as Noto Sans CJK, or save as .svg",
            ParityWarning,
            stacklevel=2,
        )
    return content.getvalue()


def inline_svg(figure: Figure) -> str:
    """Return any figure as an ``<svg>`` element, several of which can share a page.

    The outline of each marked node, and a marked path, is a group of the class ``marked``.
    """
    root = ElementTree.fromstring(render(figure, "svg"))
    for element in list(root.iter()):
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = {
            name.replace("{http://www.w3.org/1999/xlink}", ""): value
            for name, value in element.attrib.items()
        }
        # Nothing refers to a group's id, and every figure would repeat it.
        if element.tag == "g" and element.attrib.pop("id", "").startswith("marked-"):
            element.set("class", "marked")
    # A style sheet would apply to the whole page.
    for parent in list(root.iter()):
        parent[:] = [child for child in parent if child.tag not in ("metadata", "style")]
    root.attrib |= {"xmlns": "http://www.w3.org/2000/svg", "stroke-linejoin": "round"}
    return ElementTree.tostring(root, encoding="unicode")
