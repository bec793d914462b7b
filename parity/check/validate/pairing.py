"""Which of Python's names stands for which of R's."""

import os
from collections.abc import Callable, Collection
from pathlib import Path, PurePosixPath
from typing import Any

from parity.check.validate.python_child import R_FILES
from parity.check.validate.results import bare

#: The files in which Python keeps what R would in its own format.
_SAVED = R_FILES | {".json", ".pkl", ".pickle", ".joblib"}


def tidy(name: str) -> str:
    """Return a path as the names of written files are spelled."""
    return Path(os.path.normpath(name)).as_posix()


def _spelled(name: Any) -> str:
    return str(name).replace(".", "_")


def _matched(
    theirs: Collection[Any], ours: Collection[Any], *ways: tuple[Callable[[Any], Any], ...]
) -> dict[Any, Any]:
    """Pair names whose forms are equal, in each of the `ways` in turn."""
    pairs: dict[Any, Any] = {}
    for their_form, our_form in ways:
        taken = set(pairs.values())
        free = {our_form(name): name for name in ours if name not in taken}
        for name in theirs:
            if name not in pairs and (form := their_form(name)) is not None and form in free:
                pairs[name] = free.pop(form)
    return {name: pairs[name] for name in theirs if name in pairs}


def namesakes(theirs: Collection[Any], ours: Collection[Any]) -> dict[Any, Any]:
    """Pair variables or fields. Where R has both a.b and a_b, the same spelling wins.

    Python may add an underscore to a name that it needs itself, such as ``lambda``. One script may
    have in its main function what the other has outside.
    """
    forms: list[Callable[[Any], str]] = [str, _spelled, lambda name: f"{_spelled(name)}_"]
    outside = [(lambda n, form=form: bare(form(n)), lambda n: bare(str(n))) for form in forms]
    return _matched(theirs, ours, *((form, str) for form in forms), *outside)


def same_files(theirs: Collection[str], ours: Collection[str]) -> dict[str, str]:
    """Pair files of one name, and then model.rds with model.rds.json or model.json."""

    def stem(suffixes: set[str]) -> Callable[[str], Any]:
        paths = map(PurePosixPath, (*theirs, *ours))
        return {str(p): p.with_suffix("") for p in paths if p.suffix.lower() in suffixes}.get

    return _matched(
        theirs, ours, (str, str), ("{}.json".format, str), (stem(R_FILES), stem(_SAVED))
    )
