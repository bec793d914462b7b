"""The one list of the ways in which Python code opens and changes files."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
#: For each event, the places of the paths that it changes, and of its folder's descriptor if any.
_CHANGES: dict[str, tuple[tuple[int, ...], int | None]] = {
    "os.chmod": ((0,), 2),
    "os.link": ((0, 1), 3),
    "os.mkdir": ((0,), 2),
    "os.remove": ((0,), 1),
    "os.rename": ((0, 1), 3),
    "os.rmdir": ((0,), 1),
    "os.symlink": ((1,), 2),
    "os.truncate": ((0,), None),
    "shutil.rmtree": ((0,), 1),
}


def watch_files(touched: Callable[[Path, bool], None]) -> None:
    """From now on, call `touched` with each file and whether it is about to be changed."""

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            paths, changing = [arguments[0]], bool(arguments[2] & _WRITING)
        elif event in _CHANGES:
            places, folder = _CHANGES[event]
            paths, changing = [arguments[at] for at in places], True
            if folder is not None and arguments[folder] not in (None, -1):
                return  # Part of a walk, whose start has been seen.
        else:
            return
        for path in paths:
            # The working directory itself may just have been removed.
            with suppress(FileNotFoundError):
                if not (isinstance(path, int) or (event == "os.mkdir" and os.path.isdir(path))):
                    touched(Path(os.path.abspath(os.fsdecode(path))), changing)

    sys.addaudithook(audit)
