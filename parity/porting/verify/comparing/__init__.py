"""How models, charts and their printed text are held against R's.

Importing this enters each class's comparison in `compare_model`.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from parity.porting.rlike.events import LISTENERS
from parity.porting.verify.comparing import chance, charts, deviance_trees, models, trees  # noqa: F401

#: Each compares an effect that is neither a value nor text, with R's watcher of the same name.
WATCHERS = {"charts": charts.WATCHER}


@contextmanager
def listening() -> Iterator[None]:
    """Keep what a lab draws meanwhile, and where it meets with chance."""
    LISTENERS.update(chance.LISTENERS | charts.LISTENERS | deviance_trees.LISTENERS)
    try:
        yield
    finally:
        LISTENERS.clear()
