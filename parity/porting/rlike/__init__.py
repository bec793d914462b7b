"""R's functions for a ported lab, right for any input. It needs no R.

These are the names in the ``__all__`` of each module here, and of each module in the sub-packages
of `parity.rlang.runtime`. A name such as ``sum_`` loses its underscore, unless it is a keyword.
"""

import keyword as _keyword
from importlib import import_module as _import_module
from pkgutil import walk_packages as _walk_packages
from typing import Any as _Any


def _exports() -> dict[str, _Any]:
    found: dict[str, _Any] = {}
    for package in ("parity.rlang.runtime", __name__):
        for about in _walk_packages(_import_module(package).__path__, f"{package}."):
            if "._" in about.name:  # These need an extra.
                continue
            module = _import_module(about.name)
            for name in getattr(module, "__all__", ()):
                short = name.removesuffix("_")
                public = name if _keyword.iskeyword(short) else short
                if found.setdefault(public, getattr(module, name)) is not getattr(module, name):
                    raise ImportError(f"rlike.{public} is defined twice, also in {about.name}")
    return found


_EXPORTS = _exports()
globals().update(_EXPORTS)
__all__ = [*_EXPORTS]


def __getattr__(name: str) -> _Any:
    raise AttributeError(f"rlike has no {name!r}; a lab from a newer parity needs that version")
