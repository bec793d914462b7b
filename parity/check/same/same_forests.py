"""Compare two forests bit for bit."""

from collections.abc import Iterator

import numpy as np

from parity.check.same.same_cells import Difference
from parity.check.same.same_trees import bits_differ, exact_differences
from parity.models.forest.model import Forest
from parity.models.forest.parts import level_counts


def compare_forest_parts(ours: Forest, theirs: Forest) -> list[Difference]:
    """Return the differences in all but the call, the row labels and what only one has kept.

    One stream serves the trees in turn, so nothing is compared after the first that differs.
    """
    if found := list(_settings(ours, theirs)) or first_different_tree(ours, theirs, ours.ntree):
        return found
    found += exact_differences(ours.measures, theirs.measures, ".importance(scale=False).values")
    found += exact_differences(ours.spreads, theirs.spreads, ".importance_sd.values")
    pairs = {
        ".errors": (ours.errors, theirs.errors),
        ".confusion.values": (ours.confused, theirs.confused),
        ".tie_state": (ours.tie_state, theirs.tie_state),
    }
    if ours.rows is not None and theirs.rows is not None:
        for name in ("y", "predicted", "times", "votes", "inbag"):
            pairs[f".rows.{name}"] = getattr(ours.rows, name), getattr(theirs.rows, name)
    for path, (a, b) in pairs.items():
        if a is not None and b is not None:
            found += exact_differences(a, b, path)
    return found


def _settings(ours: Forest, theirs: Forest) -> Iterator[Difference]:
    for name in ("type", "levels", "names", "ntree", "mtry"):
        if (a := getattr(ours, name)) != (b := getattr(theirs, name)):
            yield Difference(f".{name}", a, b)
    if ours.names == theirs.names:
        counts = level_counts(ours.variables), level_counts(theirs.variables)
        for at, (a, b) in enumerate(zip(ours.variables, theirs.variables, strict=True)):
            # R's file does not keep the levels of what it cuts by rank.
            if counts[0][at] != counts[1][at]:
                hint = "A factor is split into sets of levels, and text by its rank."
                yield Difference(f".variables[{at}]", a, b, hint)
            elif a.levels and b.levels and a.levels != b.levels:
                yield Difference(f".variables[{at}].levels", a.levels, b.levels)
    yield from exact_differences(ours.cutoff, theirs.cutoff, ".cutoff")


def first_different_tree(ours: Forest, theirs: Forest, count: int) -> list[Difference]:
    """Return where the first `count` trees first differ, or nothing."""
    for k in range(1, count + 1):
        a, b = ours.tree_nodes(k), theirs.tree_nodes(k)
        shared = min(len(a.column), len(b.column))
        parts = {"split var": "column", "split point": "cut", "prediction": "value"}
        gaps = [bits_differ(getattr(a, n)[:shared], getattr(b, n)[:shared]) for n in parts.values()]
        # Breadth first, trees of different sizes already differ among the nodes that both have.
        if (places := np.argwhere(np.transpose(gaps))).size:
            node, name = int(places[0, 0]) + 1, list(parts)[places[0, 1]]
            mine, other = (forest.get_tree(k)[name].tolist()[node - 1] for forest in (ours, theirs))
            hint = "Each tree draws where the one before stopped, so later ones were not compared."
            return [Difference(f".get_tree({k}).loc[{node}, {name!r}]", mine, other, hint)]
    return []
