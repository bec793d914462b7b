"""Each leaf's conditions, merged per variable."""

from dataclasses import dataclass, replace

import pandas as pd

from parity.models.common.parts import Variable
from parity.models.rpart.model import Tree
from parity.models.rpart.text.labels import side_is_lower, side_levels
from parity.rlang.text.number_format import format_g

#: Enough that a cut between two values of a timestamp or a large amount still separates them.
_DIGITS = 15


@dataclass(frozen=True)
class _Range:
    """The values of one variable that the splits so far let through."""

    levels: frozenset[int] | None = None
    low: float | None = None
    high: float | None = None


def rules(tree: Tree) -> pd.DataFrame:
    """Return a row per leaf, indexed by node: `n`, `prediction` and `rule`.

    A rule follows the primary splits. Rows that lack a value, or have a level that a split never
    saw, are routed by surrogates, so they can reach a leaf without meeting its rule.

    Examples
    --------
    >>> import parity
    >>> fit = parity.rpart("medv ~ rm", parity.load_dataset("boston"), cp=0.05, xval=0)
    >>> fit.rules()["rule"].tolist()
    ['rm < 6.5455', '6.5455 <= rm < 6.941', '6.941 <= rm < 7.437', 'rm >= 7.437']
    """
    nodes = tree.nodes
    reaching: dict[int, dict[int, _Range]] = {0: {}}
    texts = []
    for position, row in enumerate(tree.first_split[:-1].tolist()):
        ranges = reaching.pop(position)
        if nodes.left[position] < 0:
            parts = (_text(tree, tree.variables[var], values) for var, values in ranges.items())
            texts.append(" & ".join(parts) or "all rows")
            continue
        var = int(tree.split_rows.var[row])
        for child, left in ((nodes.left[position], True), (nodes.right[position], False)):
            reaching[child] = ranges | {var: _narrowed(tree, ranges.get(var, _Range()), row, left)}

    leaves = tree.is_leaf
    values = nodes.yval[leaves]
    prediction = tree.class_series(values.astype(int) - 1, None).array if tree.ylevels else values
    numbers = [number for number, leaf in zip(tree.numbers, leaves, strict=True) if leaf]
    columns = {"n": nodes.n[leaves].astype("int64"), "prediction": prediction, "rule": texts}
    return pd.DataFrame(columns, pd.Index(numbers, name="node"))


def _narrowed(tree: Tree, values: _Range, row: int, left: bool) -> _Range:
    if tree.variables[tree.split_rows.var[row]].levels:
        sent = frozenset(side_levels(tree, row, left))
        return _Range(sent if values.levels is None else sent & values.levels)
    cut = float(tree.split_rows.index[row])
    if side_is_lower(tree, row, left):
        return replace(values, high=cut if values.high is None else min(cut, values.high))
    return replace(values, low=cut if values.low is None else max(cut, values.low))


def _text(tree: Tree, variable: Variable, values: _Range) -> str:
    name, low, high = variable.name, values.low, values.high
    if values.levels is not None:
        levels = [variable.levels[code] for code in sorted(values.levels)]
        return f"{name} = {levels[0]}" if len(levels) == 1 else f"{name} in {{{', '.join(levels)}}}"
    if variable.kind == "logical" and {low, high} == {0.5, None}:
        return f"{name} is {'FALSE' if low is None else 'TRUE'}"
    below, above, between = ("<=", ">", "<") if tree.from_sklearn else ("<", ">=", "<=")
    if high is None:
        return f"{name} {above} {format_g(low or 0.0, _DIGITS)}"
    start = "" if low is None else f"{format_g(low, _DIGITS)} {between} "
    return f"{start}{name} {below} {format_g(high, _DIGITS)}"
