"""The values that R left for a lab."""

import re
import shutil
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from parity.base.atomic_write import PathLike, replacing
from parity.porting.values.forms import python_form
from parity.porting.values.stored import read_value
from parity.rlang.rng import set_state
from parity.rlang.runtime.arguments import text

__all__ = ["in_port", "load", "restore_file", "restore_stream"]


def load(path: PathLike) -> Any:
    """Return a value that ``parity port`` stored: one that R computed, or one of R's data sets.

    Raises
    ------
    DataError
        If R computed it from a file that has changed since.
    """
    return python_form(read_value(path))


def restore_stream(path: PathLike) -> None:
    """Put the random stream where R's was after a statement that was not translated."""
    set_state(read_value(path).data)


def restore_file(path: PathLike, target: PathLike) -> None:
    """Write the file that R wrote in a statement that was not translated."""
    kept = Path(path).with_name(read_value(path).data[0])
    Path(target).parent.mkdir(parents=True, exist_ok=True)
    with replacing(target) as draft:
        shutil.copyfile(kept, draft)


def in_port(path: Any, *folders: str) -> str:
    """Return where a file is in the port, for a path that may lead to its author's machine."""
    given = text(path, "a path").replace("\\", "/")
    stays_inside = not re.search(r"^[/~]|:|(^|/)\.\.(/|$)", given)
    name = (unquote(re.sub(r"[?#].*", "", given)) if "://" in given else given).rpartition("/")[2]
    if stays_inside:
        return given
    places = [name, *(f"{folder}/{name}" for folder in folders)]
    return next((place for place in places if Path(place).is_file()), name)
