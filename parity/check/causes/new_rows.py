"""New rows that go different ways at a node where two trees divide the training rows alike."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from parity.check.causes.find_causes import Pair, weighty
from parity.check.causes.learner import Verdict
from parity.check.causes.node_rows import FittedNode, Meeting, meet
from parity.check.causes.plain_criteria import Mask, Rows
from parity.models.common.parts import Floats
from parity.models.rpart.predict import encode

#: Cuts this close, as a share of the column's size, are one cut rounded in two ways.
_ROUNDED = 1e-5


def strays(pair: Pair, newdata: pd.DataFrame) -> Iterator[tuple[Meeting, Rows, Verdict]]:
    """Yield each such node with its rows, once for every cause."""
    ends = [one.tree.locate(newdata) for one in pair]
    columns = [encode(one.tree, newdata) for one in pair]
    reaching: dict[int, tuple[Rows, list[np.ndarray]]] = {}
    for meeting in meet(pair[0].root, pair[1].root, weighty(pair)):
        if meeting.parts or meeting.first.is_leaf:
            continue
        rows = np.arange(len(newdata))
        if meeting.above:
            above, side = meeting.above
            rows, sides = reaching[above.first.node]
            rows = rows[(sides[0] == side) & (sides[1] == side)]
        first, second = (
            replace(node, rows=rows, ends=own[rows]).sides
            for node, own in zip(meeting.nodes, ends, strict=True)
        )
        reaching[meeting.first.node] = rows, [first, second * meeting.matching[0]]
        astray = rows[first != second * meeting.matching[0]]
        values = columns[0][meeting.first.var][astray]
        unclaimed = np.ones(len(astray), bool)
        for fits, verdict in _verdicts(pair, meeting, values) if len(astray) else ():
            if (unclaimed & fits).any():
                yield meeting, astray[unclaimed & fits], verdict
            unclaimed &= ~np.asarray(fits)


def _verdicts(
    pair: Pair, meeting: Meeting, values: Floats
) -> Iterator[tuple[Mask | bool, Verdict]]:
    """Yield the possible causes, each with the rows that show it. The first that fits counts."""
    one, other = (side.predictors[at.var] for side, at in zip(pair, meeting.nodes, strict=True))
    if one.column != other.column:
        fact = f"{one.name} and {other.name} divide the training rows alike here, but not these."
        yield True, Verdict(("tie",), fact)
    filled = any(one.column in side.changes and side.changes[one.column].filled for side in pair)
    gaps = "transformer" if filled else "missing-values"
    ways = "; ".join(f"{side.name} {side.ways[gaps]}" for side in pair)
    missing = values == 0 if one.levels else np.isnan(values)
    yield missing, Verdict((gaps,), f"These rows lack {one.name}. {ways}.")
    if one.levels or other.levels:
        fact = f"No training row here has these rows' level of {one.name}."
        yield True, Verdict(("categorical",), fact)
    cuts = [_cut(at) for at in meeting.nodes]
    size = np.nanmax(np.abs(one.values[meeting.rows]))
    if abs(cuts[0] - cuts[1]) <= _ROUNDED * size:
        for side, cut in zip(pair, cuts, strict=True):
            if not side.tree.from_sklearn:
                fact = (
                    f"{one.name} is {cut:.7g} in these rows, which is the cut itself. {side.name} "
                    "counts that as above the cut, and scikit-learn as below it."
                )
                yield np.abs(values - cut) <= 4 * np.spacing(abs(cut)), Verdict(("on-cut",), fact)
        fact = f"These rows are so near the cut in {one.name} that rounding decides their side."
        yield True, Verdict(("float32",), fact)
    fact = f"These rows lie between the two cuts, {cuts[0]:.7g} and {cuts[1]:.7g}"
    unshared = len(np.setxor1d(meeting.first.rows, meeting.second.rows))
    if unshared or np.isnan(one.values[meeting.rows]).any():
        yield True, Verdict((gaps,), f"{fact}, which rows with missing values set apart. {ways}.")
    yield True, Verdict(("unexplained",), f"{fact}.")


def _cut(node: FittedNode) -> float:
    return float(node.tree.split_rows.index[node.split])
