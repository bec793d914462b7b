"""Find the data sets and R scripts that ship with the package."""

from importlib.resources import files
from pathlib import Path
from typing import Literal


def shipped(folder: Literal["data", "r_scripts"], *parts: str) -> Path:
    """Return a path in a shipped folder: inside the package in a wheel, beside it in a checkout."""
    package = Path(str(files("parity")))
    root = package if (package / folder).is_dir() else package.parent
    return root.joinpath(folder, *parts)
