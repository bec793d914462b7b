"""Find where two fitted trees part, and put each place into words and numbers."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from parity.check.causes.find_causes import Pair, differs, explain, weighty
from parity.check.causes.learner import Learner, Verdict
from parity.check.causes.new_rows import strays
from parity.check.causes.node_rows import FittedNode, Meeting, meet
from parity.check.causes.plain_criteria import Rows
from parity.models.rpart.model import Tree
from parity.scikit.view import mirrored

_LEVELS_SHOWN = 8


@dataclass(frozen=True)
class Choice:
    """What one tree does at a parting."""

    #: The node's number in that tree, as R numbers nodes.
    node: int
    #: The condition for going left; None at a leaf.
    split: str | None
    #: The rows that go left and right.
    sizes: tuple[int, int] | None
    #: The fall in total impurity, by that tree's own rules.
    gain: float | None
    #: What the node predicts, or would as a leaf.
    prediction: str | float


@dataclass(frozen=True, eq=False)
class Parting:
    """A topmost node where two trees differ."""

    #: The conditions that lead to it in the first tree.
    path: tuple[str, ...]
    #: How many rows reach it.
    rows: int
    #: The index labels of the rows that the trees treat differently here.
    affected: pd.Index = field(repr=False)
    choices: tuple[Choice, Choice]
    #: Usually one name. With several, they are all needed.
    causes: tuple[str, ...]
    evidence: str
    remedy: str


@dataclass(frozen=True)
class Predictions:
    """How two trees' predictions differ."""

    rows: int
    #: The rows whose number or class differs by more than rounding.
    differing: int
    #: The mean and the largest absolute gap over all rows: between numbers, or between the class
    #: probabilities that are furthest apart.
    mean_gap: float
    max_gap: float
    classes: bool


@dataclass(frozen=True)
class Findings:
    """The outcome of walking two trees."""

    #: The trees, a view of scikit-learn's with its sides turned to match the other's.
    trees: tuple[Tree, ...]
    #: Those that affect most rows come first.
    partings: tuple[Parting, ...]
    #: How many nodes divide the training rows alike, but by different columns.
    twins: int
    #: Where new rows go different ways though the training rows do not.
    new_partings: tuple[Parting, ...]


def find_partings(pair: Pair, index: pd.Index, newdata: pd.DataFrame | None) -> Findings:
    """Walk both trees, and explain each topmost difference. `index` labels the table's rows."""
    views = [side for side in (0, 1) if pair[side].tree.from_sklearn]
    swapped = [np.zeros(len(one.tree.nodes), bool) for one in pair]
    differing, twins = [], 0
    for meeting in meet(pair[0].root, pair[1].root, weighty(pair)):
        first, second = meeting.nodes
        if views and not (first.is_leaf or second.is_leaf):
            swapped[views[-1]][meeting.nodes[views[-1]].node] = meeting.matching[0] < 0
        if differs(pair, meeting):
            differing.append(meeting)
        elif not first.is_leaf:
            twins += pair[0].predictors[first.var].column != pair[1].predictors[second.var].column
    shown = [
        mirrored(one.tree, turns) if turns.any() else (one.tree, np.arange(len(turns)))
        for one, turns in zip(pair, swapped, strict=True)
    ]

    def choice(side: int, fitted: FittedNode, gain: float | None) -> Choice:
        tree, position = shown[side]
        number, left = tree.numbers[position[fitted.node]], 1 if swapped[side][fitted.node] else -1
        if fitted.is_leaf:
            return Choice(number, None, None, None, fitted.value)
        sizes = int((fitted.sides == left).sum()), int((fitted.sides == -left).sum())
        return Choice(number, condition(pair[side], fitted, left), sizes, gain, fitted.value)

    def parting(meeting: Meeting, affected: pd.Index, verdict: Verdict) -> Parting:
        first, second = map(choice, (0, 1), meeting.nodes, verdict.gains)
        return Parting(
            path=_path(pair[0], meeting),
            rows=len(meeting.rows),
            affected=affected,
            choices=(first, second),
            causes=verdict.causes,
            evidence=verdict.evidence,
            remedy=verdict.remedy or " ".join(_remedy(pair, one) for one in verdict.causes),
        )

    partings, new = [], []
    for meeting in differing:
        both_split = not (meeting.first.is_leaf or meeting.second.is_leaf)
        rows = meeting.rows[meeting.matching[1]] if both_split else meeting.rows
        partings.append(parting(meeting, index[rows], explain(pair, meeting)))
    if newdata is not None:
        new = [parting(at, newdata.index[rows], why) for at, rows, why in strays(pair, newdata)]
    for found in (partings, new):
        found.sort(key=lambda parting: -len(parting.affected))
    return Findings(tuple(tree for tree, _ in shown), tuple(partings), twins, tuple(new))


def _path(first: Learner, meeting: Meeting) -> tuple[str, ...]:
    path = []
    while meeting.above:
        meeting, side = meeting.above
        path.append(condition(first, meeting.first, side))
    return tuple(reversed(path))


def condition(learner: Learner, fitted: FittedNode, side: int) -> str:
    """Return the condition for going to one side, naming only what occurs at this node."""
    predictor, splits = learner.predictors[fitted.var], fitted.tree.split_rows
    name, values = predictor.name, predictor.values[fitted.rows]
    known, here = ~np.isnan(values), fitted.sides == side
    one_side = learner.surrogates is None
    if one_side and not (known & here).any():
        return f"{name} is missing"
    if one_side and not (known & ~here).any():
        return f"{name} is not missing"
    if predictor.levels:
        codes = np.unique(values[known & here]).astype(np.intp)
        text = _among(name, [predictor.levels[code - 1] for code in codes[:_LEVELS_SHOWN]], codes)
    else:
        lower = (splits.ncat[fitted.split] < 0) == (side < 0)
        signs = (">", "<=") if fitted.tree.from_sklearn else (">=", "<")
        # A cut that was found again behind a scaler has float32's rounding in its last digits.
        least = 5 if fitted.tree.from_sklearn and not fitted.tree.float32 else 7
        cut = _cut(float(splits.index[fitted.split]), values[known], least)
        text = f"{name} {signs[int(lower)]} {cut}"
    if one_side and not known.all():
        return f"{text} {'or' if (here & ~known).any() else 'and not'} missing"
    return text


def _among(name: str, shown: list[str], codes: Rows) -> str:
    shown = [level or '""' for level in shown]
    if len(codes) == 1:
        return f"{name} = {shown[0]}"
    more = [f"and {len(codes) - len(shown)} more"] if len(codes) > len(shown) else []
    return f"{name} in {{{', '.join(shown + more)}}}"


def _cut(cut: float, values: np.ndarray, least: int) -> str:
    """Show a cut with enough digits that no value changes sides."""
    for digits in range(least, 18):
        shown = f"{float(f'{cut:.{digits}g}'):.{max(digits, 7)}g}"
        if np.array_equal(np.sign(values - float(shown)), np.sign(values - cut)):
            break
    return shown


def _remedy(pair: Pair, cause: str) -> str:
    if cause in ("stopping", "criterion"):
        first, second = (f"{one.name} {one.ways[cause]}" for one in pair)
        return (
            f"Give both the same {'limits' if cause == 'stopping' else cause}: {first}; {second}."
        )
    if cause == "pruning":
        off = {"cp": "cp=-1", "ccp_alpha": "ccp_alpha=0"}
        settings = " and ".join(dict.fromkeys(off[one.pruning.name] for one in pair))
        return f"Prune neither ({settings}), or move one threshold past the branch's worth."
    return {
        "categorical": "Give both the same numeric columns: dummies, or the codes of an order.",
        "missing-values": "Fill in the missing values, or drop those rows, before fitting both.",
        "tie": "Neither is wrong. Between columns, reorder them or change random_state; within "
        "one, rounding decides. Larger leaves tie less often.",
        "float32": "Shift or rescale the column, or use its ranks, so that float32 keeps its "
        "values apart.",
        "transformer": "Apply the imputers and scalers to the table, and fit both on the result.",
        "on-cut": "Neither is wrong. Move such values a little, or keep to one tree.",
        "unexplained": "Check that both were fitted on this table and not changed afterwards.",
    }[cause]
