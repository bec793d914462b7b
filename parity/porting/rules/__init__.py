"""The rules. Importing this package enters those of every module below it in the table."""

from importlib import import_module
from pkgutil import walk_packages

import parity.porting.translate.assignment  # noqa: F401

for _module in walk_packages(__path__, f"{__name__}."):
    import_module(_module.name)
