"""What a script asks of the world around it. In a port's test it gets R's answers."""

import os
import re
import sys
from pathlib import Path
from urllib.parse import unquote

from parity.porting.values.invocation import CHECKED, today
from parity.rlang.runtime.arguments import text, words
from parity.rlang.runtime.base.dates import as_date
from parity.rlang.runtime.base.regex import compiled
from parity.rlang.runtime.base.sorting import sort
from parity.rlang.values.lifting import lift
from parity.rlang.values.vectors import RValue, logicals, strings


def command_args(*, trailing_only: bool = False) -> RValue:
    """R's `commandArgs`: the script's arguments, after those that ``Rscript`` puts before them."""
    script, *given = sys.argv
    own = ["R", "--no-echo", "--no-restore", f"--file={script}", *["--args"] * bool(given)]
    return strings(given if trailing_only else own + given).python()


def sys_getenv(x: RValue, unset: RValue = "") -> RValue:
    """R's `Sys.getenv`: the values of variables of the environment, with names if several."""
    names, absent = words(x), None if lift(unset).missing[0] else words(unset)[0]
    found = strings([os.environ.get(name, absent) for name in names])
    return (found.with_names(names) if len(names) > 1 else found).python()


def sys_date() -> RValue:
    """R's `Sys.Date`: today."""
    return as_date(today())


def getwd() -> str:
    """R's `getwd`: the working folder."""
    return "." if CHECKED.get() else Path.cwd().as_posix()


def normalize_path(path: RValue) -> RValue:
    """R's `normalizePath`: each path from the root, with its links followed."""
    paths = words(path)
    return strings(
        paths if CHECKED.get() else [Path(x).expanduser().resolve().as_posix() for x in paths]
    ).python()


def in_port(path: RValue, *folders: str) -> str:
    """No function of R's: where a file is in the port, for a path that may lead to its author's
    machine.
    """
    given = text(path, "a path").replace("\\", "/")
    stays_inside = not re.search(r"^[/~]|:|(^|/)\.\.(/|$)", given)
    name = (unquote(re.sub(r"[?#].*", "", given)) if "://" in given else given).rpartition("/")[2]
    if stays_inside:
        return given
    places = [name, *(f"{folder}/{name}" for folder in folders)]
    return next((place for place in places if Path(place).is_file()), name)


def located(path: RValue) -> str:
    """No function of R's: the path itself. Only a port's test sends it to the port's own copy."""
    given = text(path, "a path")
    if checked := CHECKED.get():
        return checked.places.get(given) or in_port(given)
    return os.path.expanduser(given)


def file_exists(*paths: RValue) -> RValue:
    """R's `file.exists`: whether each path has a file or a folder."""
    return logicals([os.path.exists(located(x)) for part in paths for x in words(part)]).python()


def dir_exists(paths: RValue) -> RValue:
    """R's `dir.exists`: whether each path has a folder."""
    return logicals([os.path.isdir(located(x)) for x in words(paths)]).python()


def list_files(
    path: RValue = ".",
    pattern: RValue = None,
    *,
    full_names: bool = False,
    recursive: bool = False,
    ignore_case: bool = False,
) -> RValue:
    """R's `list.files` and `dir`: the sorted names in each folder, but for hidden ones.

    With `recursive`, those of the files at any depth.
    """
    regex = compiled("" if pattern is None else text(pattern), ignore_case, False, False)
    found = []
    for given in words(path):
        folder = Path(located(given))
        for entry in folder.glob("**/*" if recursive else "*"):
            name = entry.relative_to(folder).as_posix()
            is_left_out = "/." in f"/{name}" or (recursive and entry.is_dir())
            if regex.search(entry.name) and not is_left_out:
                found.append(f"{given}/{name}" if full_names else name)
    return sort(strings(found).python())
