"""The rules, by subject. Importing a module puts its rules in `parity.porting.table.RULES`."""

from parity.porting.rules import (
    applying,
    charts,
    factors,
    files,
    frames,
    ggplot,
    indexing,
    models,
    operators,
    random,
    summaries,
    text,
    trees,
    vectors,
    verbs,
)

__all__ = [
    "applying",
    "charts",
    "factors",
    "files",
    "frames",
    "ggplot",
    "indexing",
    "models",
    "operators",
    "random",
    "summaries",
    "text",
    "trees",
    "vectors",
    "verbs",
]
