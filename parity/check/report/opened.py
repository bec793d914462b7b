"""Which files Python code opens."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

_WRITING = os.O_WRONLY | os.O_RDWR
_SYSTEM = (
    *("/bin/", "/dev/", "/etc/", "/lib/", "/lib64/", "/proc/", "/run/", "/sbin/", "/sys/", "/usr/"),
    *("/var/db/", "/var/cache/", "/private/etc/", "/System/", "/Library/"),
)
_CHANGES = {"os.remove": 1, "os.rmdir": 1, "os.truncate": 1, "shutil.rmtree": 1, "os.rename": 2}


def watch_files(touched: Callable[[Path, bool], None]) -> None:
    """From now on, call `touched` with each file and whether it is about to be changed."""

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            paths, changing = arguments[:1], bool(arguments[2] & _WRITING)
        elif event in _CHANGES:
            paths, changing = arguments[: _CHANGES[event]], True
        else:
            return
        for path in paths:
            # The working directory itself may just have been removed.
            with suppress(FileNotFoundError):
                if not isinstance(path, int):
                    touched(Path(os.path.abspath(os.fsdecode(path))), changing)

    sys.addaudithook(audit)


def is_library(path: Path) -> bool:
    """Say whether a file is part of an installed package, or a cache of Python's."""
    return not {"site-packages", "dist-packages", "__pycache__"}.isdisjoint(path.parts)


def is_outsiders(path: Path) -> bool:
    """Say whether a file from outside a project is the system's, or a package's own."""
    installations = (sys.prefix, sys.base_prefix, Path(__file__).parents[2])
    return (
        is_library(path)
        or any(part.startswith(".") for part in path.parts)
        or str(path).startswith(_SYSTEM)
        or any(path.is_relative_to(folder) for folder in installations)
    )
