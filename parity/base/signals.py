"""Being told to end, or losing the terminal, cleans up as Ctrl-C does."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_ENDING = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


def _leave(number: int, frame: object) -> None:
    # A closing terminal signals twice, and the second must not cut the cleaning short.
    for ending in _ENDING:
        signal.signal(ending, lambda number, frame: None)
    sys.exit(128 + number)


@contextmanager
def ending_cleanly() -> Iterator[None]:
    """Leave by an exception, so that drafts, scratch folders and child processes are removed."""
    before = {number: signal.getsignal(number) for number in _ENDING}
    for number, handler in before.items():
        if number == signal.SIGTERM or handler != signal.SIG_IGN:  # As nohup has it.
            signal.signal(number, _leave)
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
