"""Notices and progress on standard error, shown only when that is a terminal."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_QUIET_SECONDS = 1.0
_BAR_WIDTH = 30
_CLEAR_LINE = "\r\x1b[K"
_line = threading.Lock()


class Text(str):
    """Text that a notebook or a prompt shows as it is, and not as a quoted string."""

    def __repr__(self) -> str:
        return str(self)


def _write(text: str) -> None:
    if sys.stderr is not None and sys.stderr.isatty():
        sys.stderr.write(text)
        sys.stderr.flush()


def notice(text: str) -> None:
    """Tell a person at a terminal why they are waiting."""
    _write(f"{_CLEAR_LINE}{text}\n")


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    """Yield a function that shows the fraction done.

    A job of under a second shows nothing, and nor does one that runs inside another.
    """
    start = time.monotonic()
    shown, outermost = False, _line.acquire(blocking=False)

    def show(fraction: float) -> None:
        nonlocal shown
        elapsed = time.monotonic() - start
        if outermost and elapsed >= _QUIET_SECONDS:
            shown = True
            bar = "#" * int(fraction * _BAR_WIDTH)
            _write(f"{_CLEAR_LINE}{title} [{bar:-<{_BAR_WIDTH}}] {fraction:4.0%} {elapsed:.0f} s")

    try:
        yield show
    finally:
        if shown:
            _write(_CLEAR_LINE)
        if outermost:
            _line.release()
