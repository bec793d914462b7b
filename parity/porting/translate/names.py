"""Python names for R's names, no two alike."""

import builtins
import keyword
import re
import unicodedata
from collections.abc import Iterable

#: What the written Python may use, and the line that provides each.
IMPORTS = {
    "os": "import os",
    "sys": "import sys",
    "time": "import time",
    "Path": "from pathlib import Path",
    "plt": "import matplotlib.pyplot as plt",
    "np": "import numpy as np",
    "pd": "import pandas as pd",
    "parity": "import parity",
    "rlike": "from parity.porting import rlike",
    "gg": "from parity.porting.rlike.charts import gg",
}
_RESERVED = {*IMPORTS, *keyword.kwlist, *dir(builtins), "__file__", "HERE", "__builtins__"}


def _mended(name: str) -> str:
    # Python takes names that differ only by this normal form for one name.
    text = unicodedata.normalize("NFKC", name)
    text = "".join(c if f"_{c}".isidentifier() else "_" for c in text)
    text = re.sub(r"^__+", "_", text)
    return text if text.isidentifier() else f"x{text}"


class Names:
    """Gives each R name one Python name. A name that is good Python as it is keeps itself."""

    def __init__(self, known: Iterable[str] = ()) -> None:
        self._known = known = set(known)
        self._python = {n: n for n in known if _mended(n) == n and n not in _RESERVED}
        self._taken = set(self._python)

    def __contains__(self, name: str) -> bool:
        """Tell whether the lab has this name anywhere."""
        return name in self._known

    def __getitem__(self, name: str) -> str:
        if name not in self._python:
            self._python[name] = self._fresh(_mended(name))
        return self._python[name]

    def spare(self, *wishes: str) -> str:
        """Return a name that is none of the lab's, the same one for the same wishes."""
        key = "\0".join(("", *wishes))
        if key not in self._python:
            free = (wish for wish in wishes if wish not in self._taken)
            self._python[key] = self._fresh(next(free, wishes[0]))
        return self._python[key]

    def r_name(self, python: str) -> str:
        """Return the name that stands for a Python name in R's syntax."""
        return next(name for name, given in self._python.items() if given == python)

    def _fresh(self, stem: str) -> str:
        stem += "_" * (stem in _RESERVED)
        name, number = stem, 1
        while name in self._taken:
            number += 1
            name = f"{stem.rstrip('_')}_{number}"
        self._taken.add(name)
        return name
