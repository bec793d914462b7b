"""Compare two models of boosted trees bit for bit."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from parity.check.same.platforms import loose_in_gbm, snapped
from parity.check.same.same_cells import Difference
from parity.check.same.same_trees import bits_differ, exact_differences
from parity.models.gbm.model import ERRORS, BoostedTrees
from parity.models.gbm.parts import level_counts

_LATER = "Each tree starts from the scores of those before it, so later ones were not compared."
_UNSET = "No tree had been split yet, so R chose this value by memory that it never set."


def compare_boosted_parts(ours: BoostedTrees, theirs: BoostedTrees) -> list[Difference]:
    """Return the differences in all but the call, the row labels and what only one has kept."""
    ours = _within_rounding(ours, theirs)
    if found := list(_settings(ours, theirs)) or _first_different_tree(ours, theirs):
        return found
    # A sort may leave 0 and -0 in either order.
    found += exact_differences(ours.deciles + 0.0, theirs.deciles + 0.0, ".deciles")
    for at, name in enumerate(ERRORS):
        if name not in (*ours.removed, *theirs.removed):
            path = f".{name.replace('.', '_')}.values"
            found += exact_differences(ours.errors[:, at], theirs.errors[:, at], path)
    found += exact_differences(ours.cv_errors, theirs.cv_errors, ".cv_error.values")
    for name in ("scores", "held_out"):
        a, b = getattr(ours, name), getattr(theirs, name)
        if a is not None and b is not None:
            found += exact_differences(a.values, b.values, f".{name}.values")
    return found


def _within_rounding(ours: BoostedTrees, theirs: BoostedTrees) -> BoostedTrees:
    def near(a: Any, b: Any, *names: str) -> Any:
        return a and b and replace(a, **{k: snapped(getattr(a, k), getattr(b, k)) for k in names})

    cuts, figures = loose_in_gbm(ours)
    if cuts:
        trees = near(ours.trees, theirs.trees, "cut")
        ours = replace(ours, trees=trees, deciles=snapped(ours.deciles.T, theirs.deciles.T).T)
    if not figures:
        return ours
    return replace(
        near(ours, theirs, "errors", "cv_errors"),
        init_f=float(snapped([ours.init_f], [theirs.init_f])[0]),
        trees=near(ours.trees, theirs.trees, "gain", "value"),
        scores=near(ours.scores, theirs.scores, "values"),
        held_out=near(ours.held_out, theirs.held_out, "values"),
    )


def _settings(ours: BoostedTrees, theirs: BoostedTrees) -> Iterator[Difference]:
    names = ["distribution", "names", "n_trees", "event"]
    # R's fit of two classes has no labels for them.
    for name in names + ["levels"] * (("0", "1") not in (ours.levels, theirs.levels)):
        if (a := getattr(ours, name)) != (b := getattr(theirs, name)):
            yield Difference(f".{name}", a, b)
    if ours.names == theirs.names:
        counts = level_counts(ours.variables), level_counts(theirs.variables)
        for at, (a, b) in enumerate(zip(ours.variables, theirs.variables, strict=True)):
            if counts[0][at] != counts[1][at] or a.levels != b.levels:
                yield Difference(f".variables[{at}]", a, b)
    yield from exact_differences(ours.init_f, theirs.init_f, ".init_f")


def _first_different_tree(ours: BoostedTrees, theirs: BoostedTrees) -> list[Difference]:
    a, b = ours.trees.nodes, theirs.trees.nodes
    firsts = []
    for name in a._fields[1:]:
        one, other = getattr(a, name), getattr(b, name)
        shared = min(len(one), len(other))
        for at in np.flatnonzero(bits_differ(one[:shared], other[:shared]))[:1].tolist():
            node = (
                np.searchsorted(ours.links.sides, at, side="right") - 1 if name == "sides" else at
            )
            firsts.append(node)
    if not firsts:
        return []
    # Depth first, trees of different sizes already differ among the nodes that both have.
    k = int(np.searchsorted(ours.links.starts, min(firsts), side="right"))
    node = int(min(firsts) - ours.links.starts[k - 1])
    mine, other = (model.pretty_tree(k).iloc[node] for model in (ours, theirs))
    unset = ours.distribution in ("laplace", "multinomial") and (b.sizes[:k] == 1).all()
    for column in ("SplitVar", "SplitCodePred", "ErrorReduction", "Weight", "Prediction"):
        if bits_differ(np.array(mine[column]), np.array(other[column])):
            path = f".pretty_tree({k}).loc[{node}, {column!r}]"
            hint = _UNSET if unset else _LATER
            return [Difference(path, float(mine[column]), float(other[column]), hint)]
    at = int(mine["SplitCodePred"])
    one, other = (model.c_splits[at].tolist() for model in (ours, theirs))
    return [Difference(f".c_splits[{at}]", one, other, _LATER)]
