"""Which of the files that code opens are no part of a project."""

import sys
from pathlib import Path

_SYSTEM = (
    *("/bin/", "/dev/", "/etc/", "/lib/", "/lib64/", "/proc/", "/run/", "/sbin/", "/sys/", "/usr/"),
    *("/var/db/", "/var/cache/", "/private/etc/", "/System/", "/Library/"),
)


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
