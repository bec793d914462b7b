"""Import what a lab will use, in time that would be spent waiting for R."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pkgutil import resolve_name

import parity
from parity.base.lazy import homes
from parity.porting import rlike

_NEEDED = {
    "plot|prp|hist": ("matplotlib.pyplot", "matplotlib.backends.backend_agg"),
    r"\b(gg|q)plot\(": ("parity.porting.rlike.charts._plotnine.build", "plotnine.composition"),
    r"\brpart\(": ("parity.models.rpart.files.r_fit_reader", "parity.check.same.same_trees"),
}


def libraries_for(code: str) -> list[str]:
    """Guess from R code. A module that is missed, or is not needed, costs only time."""
    called = {name.replace(".", "_") for name in re.findall(r"([\w.]+)\(", code)}
    ours = (homes(package.__file__).items() for package in (parity, rlike))
    return [
        *(name for sign, names in _NEEDED.items() if re.search(sign, code) for name in names),
        *(home for functions in ours for name, home in functions if name in called),
    ]


def preload(names: Iterable[str]) -> None:
    for name in names:
        with suppress(ImportError):  # The statement that needs it will say so.
            resolve_name(name)
