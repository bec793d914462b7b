"""Compare two deviance trees bit for bit."""

from collections.abc import Iterator
from functools import partial

from parity.check.same.same_cells import Difference
from parity.check.same.same_trees import exact_differences
from parity.models.tree.model import DevianceTree


def compare_deviance_trees(ours: DevianceTree, theirs: DevianceTree) -> list[Difference]:
    """Return the differences in all but the call, the row labels and what only one has kept."""
    if found := list(_settings(ours, theirs)) or list(_forks(ours, theirs)):
        return found
    a, b = ours.nodes, theirs.nodes

    def cell(column: str, at: tuple[int, ...]) -> str:
        name = f"{column}.{ours.levels[at[1]]}" if len(at) > 1 else column
        return f".frame.loc[{a.numbers[at[0]]}, {name!r}]"

    for name in ("n", "dev", "yval", "yprob"):
        found += exact_differences(
            getattr(a, name), getattr(b, name), ".frame", partial(cell, name)
        )
    for name in ("where", "y", "weights"):
        mine, other = (getattr(tree.training, name, None) for tree in (ours, theirs))
        if mine is not None and other is not None:
            found += exact_differences(mine, other, f".rows.{name}")
    return found


def _settings(ours: DevianceTree, theirs: DevianceTree) -> Iterator[Difference]:
    for name in ("levels", "names", "removed"):
        if (a := getattr(ours, name)) != (b := getattr(theirs, name)):
            yield Difference(f".{name}", a, b)
    if ours.names == theirs.names:
        for at, (a, b) in enumerate(zip(ours.variables, theirs.variables, strict=True)):
            if a.levels != b.levels:
                yield Difference(f".variables[{at}].levels", a.levels, b.levels)


def _forks(ours: DevianceTree, theirs: DevianceTree) -> Iterator[Difference]:
    """Yield the highest nodes at which the trees split differently, in preorder."""
    a, b, names, here = ours.nodes, theirs.nodes, [*ours.names, "<leaf>"], 0
    while here < len(a):
        there = b.positions[node := a.numbers[here]]
        parts = {
            "var": (names[a.column[here]], names[b.column[there]]),
            "splits.cutleft": (a.cutleft[here], b.cutleft[there]),
            "splits.cutright": (a.cutright[here], b.cutright[there]),
        }
        name = next((name for name, (mine, other) in parts.items() if mine != other), None)
        if name is not None:
            hint = f"The trees part at node {node}. The nodes below it are not compared."
            yield Difference(f".frame.loc[{node}, {name!r}]", *parts[name], hint)
        here = here + 1 if name is None else a.after[here]
