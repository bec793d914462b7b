"""R's graphics device: pages, the panels of ``par(mfrow=)``, and files. pyplot holds the pages."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from parity.base.errors import ParityWarning
from parity.porting.rlike.events import tell
from parity.rlang.runtime.arguments import number, text, words
from parity.rlang.values.lifting import lift
from parity.rlang.values.vectors import RValue, Unsupported

PAGE = (7.0, 5.0)
_PIXELS_PER_INCH, _PICTURE_DPI = 72, 130
_PER_INCH = {"in": 1.0, "cm": 2.54, "mm": 25.4}
_ONE_PANEL = np.ones((1, 1), int)


@dataclass
class Device:
    #: None for the screen.
    file: str | None = None
    size: tuple[float, float] | None = None
    dpi: float = 100
    #: Which panel, from 1, has each cell of the page.
    grid: Any = field(default_factory=_ONE_PANEL.copy)
    #: The number of panels that the last page has.
    used: int = 0
    #: Whether the next plot goes over the last, as after ``par(new = TRUE)``.
    overlay: bool = False
    pages: list[Any] = field(default_factory=list)
    axes: Any = None


@dataclass(frozen=True)
class Settings:
    """What `par` returns, and takes to bring back that division of the page."""

    grid: Any


#: The screen, and then the open files.
DEVICES = [Device()]


def note(kind: str, **columns: Any) -> None:
    tell("marks", kind, columns)


def leave_out(options: Iterable[str]) -> None:
    """Say which options a picture lacks, where that depends on the kind of its data."""
    if names := ", ".join(f"{name}=" for name in options if name != "xname"):
        warnings.warn(f"left out of this picture: {names}", ParityWarning, stacklevel=3)


def plain(value: Any) -> str:
    """Return text for matplotlib, which takes what is between two dollar signs for mathematics."""
    return "\n".join(words(value)).replace("$", r"\$")


def new_page(size: tuple[float, float] = PAGE) -> Any:
    from matplotlib.figure import Figure

    from parity.plot.canvas import tracked_figure

    device = DEVICES[-1]
    if device.file is None:
        device.pages = [tracked_figure(size, "constrained")]
    else:
        device.pages.append(Figure(device.size or size, layout="constrained"))
    device.used, device.axes = 0, None
    return device.pages[-1]


def _is_gone(device: Device) -> bool:
    """A notebook closes each page at the end of its cell."""
    import matplotlib.pyplot as plt

    return device.file is None and not plt.fignum_exists(device.pages[-1].number)


def next_panel(size: tuple[float, float] = PAGE) -> Any:
    """Return the axes for a new plot. `size` is for a page that it has to itself."""
    device = DEVICES[-1]
    if device.overlay and device.axes is not None:
        below, device.overlay = device.axes, False
        device.axes = below.figure.add_subplot(below.get_subplotspec(), facecolor="none")
        return device.axes
    rows, columns = device.grid.shape
    if not 0 < device.used < device.grid.max() or _is_gone(device):
        new_page(size if device.grid.size == 1 else (max(7, 4 * columns), max(4.5, 3.2 * rows)))
    device.used += 1
    page = device.pages[-1]
    # The first panel may have been divided further.
    first = page.axes[0].get_subplotspec().get_topmost_subplotspec() if page.axes else None
    cells = page.add_gridspec(rows, columns) if first is None else first.get_gridspec()
    down, across = np.nonzero(device.grid == device.used)
    device.axes = page.add_subplot(
        cells[down.min() : down.max() + 1, across.min() : across.max() + 1]
    )
    return device.axes


def new_axes(size: tuple[float, float] = PAGE) -> Any:
    """No function of R's: matplotlib's axes for the next plot, where `par` or a file wants it."""
    tell("picture")
    return next_panel(size)


def last_panel() -> Any:
    """Return the axes to add to. They are new if the plot before was not translated."""
    return DEVICES[-1].axes or next_panel()


def current_axes() -> Any:
    """Like `last_panel`, for an addition that is not made of marks."""
    tell("picture")
    return last_panel()


def par(
    settings: Any = None, *, mfrow: RValue = None, mfcol: RValue = None, new: RValue = None
) -> RValue:
    """graphics' `par`: divide the page into panels, and return what brings back the division
    before.
    """
    device = DEVICES[-1]
    before = Settings(device.grid)
    if isinstance(settings, Settings):
        layout(settings.grid)
    elif settings is not None:
        raise Unsupported("par() that reads a setting")
    if (shape := mfcol if mfrow is None else mfrow) is not None:
        rows, columns = lift(shape).numbers().astype(int)
        numbers = np.arange(1, rows * columns + 1)
        device.grid = numbers.reshape((rows, columns), order="F" if mfrow is None else "C")
        device.used = 0
    device.overlay = bool(new)
    return before


def skip_plot() -> None:
    """No function of R's: it stands for an untranslated plot, so that nothing meant for that joins
    the last.
    """
    DEVICES[-1].axes = None


def show_picture(path: str) -> None:
    """No function of R's: show the page that R drew for statements that were not translated."""
    from matplotlib.image import imread

    image = imread(path)
    height, width = (size / _PICTURE_DPI for size in image.shape[:2])
    page = new_page((width, height + 0.25))
    page.set(layout_engine="none", dpi=_PICTURE_DPI)
    ax = page.add_axes((0, 1 - height / (height + 0.25), 1, height / (height + 0.25)))
    ax.imshow(image)
    ax.set_axis_off()
    page.text(0.99, 0.01, "Drawn by R", ha="right", size=8, color="grey")


def replace_picture(path: str) -> None:
    """No function of R's: `show_picture`, in the place of the part that Python has drawn of it."""
    import matplotlib.pyplot as plt

    for page in DEVICES[-1].pages[-1:] if DEVICES[-1].file is None else ():
        plt.close(page)
    show_picture(path)


def layout(mat: RValue) -> None:
    """graphics' `layout`: divide the page by a matrix that has the number of each cell's panel."""
    DEVICES[-1].grid, DEVICES[-1].used = lift(mat).grid().astype(int), 0


def inches(width: Any, height: Any, units: str, dpi: float) -> tuple[float, float]:
    per_inch = _PER_INCH.get(units, dpi)
    return number(width, "width") / per_inch, number(height, "height") / per_inch


def png(
    filename: RValue = "Rplot%03d.png",
    width: RValue = 480,
    height: RValue = 480,
    units: str = "px",
    *,
    res: RValue = _PIXELS_PER_INCH,
) -> None:
    """grDevices' `png`, `jpeg`, `tiff` and `bmp`: draw into a file until `dev_off`.

    Its suffix decides the format.
    """
    dpi = number(res, "res")
    DEVICES.append(Device(text(filename), inches(width, height, units, dpi), dpi))


def pdf(file: RValue = "Rplots.pdf", width: RValue = 7, height: RValue = 7) -> None:
    """grDevices' `pdf`, `svg` and `postscript`: `png`, with the sizes in inches."""
    png(file, width, height, "in")


def dev_copy(opened: None = None) -> None:
    """grDevices' `dev.copy` and `dev.print`: give the file that has just been opened the
    last page.
    """
    DEVICES[-1].pages = DEVICES[-2].pages[-1:]


def dev_off() -> None:
    """grDevices' `dev.off` and `graphics.off`: write the open file or else start the
    screen afresh.
    """
    device = DEVICES.pop()
    if not DEVICES:
        DEVICES.append(Device())
    if device.file is None or not device.pages:
        return
    suffix = Path(device.file).suffix.lower()[1:]
    if suffix not in device.pages[0].canvas.get_supported_filetypes():
        raise Unsupported(f"a picture in a .{suffix} file")
    Path(device.file).parent.mkdir(parents=True, exist_ok=True)
    if suffix == "pdf":
        from matplotlib.backends.backend_pdf import PdfPages

        with PdfPages(device.file) as document:
            for page in device.pages:
                document.savefig(page)
        return
    for count, page in enumerate(device.pages, 1):
        page.savefig(device.file % count if "%" in device.file else device.file, dpi=device.dpi)
