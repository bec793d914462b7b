"""A sign of life on the terminal while R works and pytest holds back all output."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

QUIET_SECONDS = 2.0
_SAVE_CURSOR, _RESTORE_CURSOR, _CLEAR_REST = "\x1b7", "\x1b8", "\x1b[K"
_NO_WRAP, _WRAP = "\x1b[?7l", "\x1b[?7h"


@contextmanager
def waiting(terminal: int | None, what: str) -> Iterator[None]:
    """Count the seconds of a long block after pytest's dots, on this file descriptor."""
    if terminal is None:
        yield
        return
    done, start = threading.Event(), time.monotonic()
    printable = "".join(letter for letter in what[:40] if letter.isprintable())

    def count() -> None:
        if done.wait(QUIET_SECONDS):
            return
        while True:
            text = f" [{time.monotonic() - start:.0f} s in R: {printable}]"
            line = f"{_SAVE_CURSOR}{_NO_WRAP}{text}{_CLEAR_REST}{_WRAP}{_RESTORE_CURSOR}"
            os.write(terminal, line.encode())
            if done.wait(1):
                break
        os.write(terminal, _CLEAR_REST.encode())

    counter = threading.Thread(target=count, daemon=True)
    counter.start()
    try:
        yield
    finally:
        done.set()
        counter.join()
