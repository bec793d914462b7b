"""`random_forest`: fit a forest as R's randomForest does."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from parity.base.errors import ControlError, DataError
from parity.engine import extended
from parity.engine.forest.whole_forest import ClassGrower, Grower, MeanGrower, Plan
from parity.models.common.arguments import count, flag, refuse_unknown, stream_for
from parity.models.common.problem import problem_of
from parity.models.forest import settings
from parity.models.forest.design import Design, prepare
from parity.models.forest.model import Forest
from parity.models.forest.parts import OutOfBag, Trees, level_counts
from parity.models.forest.r_call import R_NAMES, call_text, r_call
from parity.rlang.rng import Stream

#: The most cells in the table of votes, which has a row per row and a column per class.
MAX_VOTES = 250_000_000

PerLevel = ArrayLike | Mapping[Any, float]


def random_forest(
    formula: Any = None,
    data: Any = None,
    *,
    x: Any = None,
    y: Any = None,
    ntree: int | None = None,
    mtry: float | None = None,
    weights: ArrayLike | str | None = None,
    replace: bool = True,
    classwt: PerLevel | None = None,
    cutoff: PerLevel | None = None,
    strata: ArrayLike | str | None = None,
    sampsize: PerLevel | None = None,
    nodesize: int | None = None,
    maxnodes: int | None = None,
    importance: bool = False,
    n_perm: int | None = None,
    norm_votes: bool = True,
    keep_inbag: bool = False,
    subset: ArrayLike | str | None = None,
    na_action: str | None = None,
    seed: int | Stream | None = None,
    progress: bool = True,
    **unknown: Any,
) -> Forest:
    """Fit the forest that R's `randomForest` fits. An argument left at None has R's default.

    Parameters
    ----------
    formula, data
        An R formula and a table. A text or categorical response means classification, and
        numbers, 0/1 included, mean regression. As in R, a categorical predictor is split into
        sets of levels, but a text one by its rank in the alphabet.
    x, y
        In their place: a table or matrix of predictors, and the response.
    ntree : int, default 500
        The number of trees.
    mtry : int
        How many of the p predictors to try at a node: by default √p, or p/3 for regression.
    weights : array, column name or R expression
        Each row's chance to be drawn, in proportion.
    replace : bool
        Whether a row can be drawn again for the same tree.
    classwt : sequence or dict
        The classes' prior probabilities, in proportion.
    cutoff : sequence or dict
        The class wins whose share of the votes is largest in relation to its cutoff.
    strata : array, column name or R expression
        The groups that several sizes in `sampsize` refer to; by default the classes.
    sampsize : int, sequence or dict
        The rows to draw for a tree: by default all, or 63.2% without replacement.
    nodesize : int
        A node of at most this many rows is not split: by default 1, or 5 for regression.
    maxnodes : int
        The most leaves in a tree.
    importance : bool
        Also measure how the error grows when a predictor is permuted. This draws random
        numbers, so the trees differ from those without it.
    n_perm : int, default 1
        For regression, the number of those permutations.
    norm_votes : bool
        Whether `Forest.votes` are shares or counts.
    keep_inbag : bool
        Keep how often each row was drawn for each tree.
    subset : mask, R expression or R's row numbers
        The rows to use.
    na_action : {"fail", "omit", "roughfix"}
        Refuse missing values, leave their rows out, or fill in the median or commonest level.
    seed : int or Stream
        Draw as after R's ``set.seed(seed)``, or from this stream, leaving the shared one alone.
    progress : bool
        Whether a long fit shows its progress on a terminal.

    Examples
    --------
    >>> import parity
    >>> forest = parity.random_forest("medv ~ .", parity.load_dataset("boston"), seed=1)
    >>> print(f"{forest.mse.iloc[-1]:.6f}")
    9.814389
    """
    given = locals()
    arguments = {name: given[name] for name in R_NAMES}
    refuse_unknown(random_forest, unknown)
    stream = seed if isinstance(seed, Stream) else stream_for(seed)
    trees = count("ntree", ntree, 500, 1, settings.MAX_TREES)
    permutations = count("n_perm", n_perm, 1, 1)
    for name in ("replace", "importance", "norm_votes", "keep_inbag"):
        flag(name, arguments[name])

    design = prepare(problem_of(formula, data, x, y), subset, na_action)
    sampler = settings.make_sampler(design, bool(replace), sampsize, strata, weights)
    limits = settings.make_limits(design, int(sampler.sizes.sum()), mtry, nodesize, maxnodes)
    levels = level_counts(design.variables)
    plan = Plan(design.x, levels, sampler, limits, trees, permutations * importance, keep_inbag)
    call = call_text(r_call(formula, arguments))

    state = stream.get_state()
    grow = _classification if design.y.coded else _regression
    grower, own = grow(design, plan, arguments, state[1:].view(np.uint32), progress)
    stream.set_state(state)  # As in R, a fit that fails leaves the stream where it was.
    return Forest(
        call=call,
        response=design.problem.name,
        variables=design.variables,
        terms=tuple(term.text for term in design.problem.predictors),
        inputs=design.inputs,
        levels=design.y.levels,
        mtry=limits.mtry,
        **own,
        **_importances(grower),
    )


def _classification(
    design: Design, plan: Plan, arguments: Mapping[str, Any], state: Any, progress: bool
) -> tuple[Grower, dict[str, Any]]:
    y, classes = design.y.values, len(design.y.levels)
    if max(len(y), classes) * classes > MAX_VOTES:
        raise DataError(
            f"{design.problem.name!r} has {classes:,} classes, too many to count votes for "
            f"in {len(y):,} rows"
        )
    class_weights = settings.make_class_weights(arguments["classwt"], design)
    cutoff = settings.make_cutoff(arguments["cutoff"], design.y.levels)
    grower = ClassGrower(plan, (y - 1).astype(np.uint32), class_weights, cutoff, state)
    grower.run(progress)

    votes, winners = grower.ballot.votes.astype(np.float64), grower.ballot.predicted
    times = grower.ballot.votes.sum(axis=1, dtype=np.int32)
    if arguments["norm_votes"]:
        with np.errstate(invalid="ignore"):
            votes /= times[:, None]
    confusion = np.zeros((classes, classes), np.int32)
    np.add.at(confusion, (y[times > 0] - 1, winners[times > 0]), 1)
    predicted = np.where(times > 0, winners + 1.0, np.nan)
    return grower, {
        "trees": _trees(grower, None),
        "cutoff": cutoff,
        "errors": grower.errors,
        "confused": confusion,
        "rows": OutOfBag(design.index, y.astype(np.float64), predicted, times, votes, grower.inbag),
        "tie_state": state.view(np.int32),
    }


def _regression(
    design: Design, plan: Plan, arguments: Mapping[str, Any], state: Any, progress: bool
) -> tuple[Grower, dict[str, Any]]:
    n = len(design.index)
    with np.errstate(all="ignore"):
        centre = extended.mean(design.y.values, refine=not design.problem.whole)
        z = design.y.values - centre
        if not np.isfinite(np.square(2 * n * np.abs(z).max())):
            raise DataError(f"{design.problem.name!r} is so large that its sums overflow")
    grower = MeanGrower(plan, z, state)
    grower.run(progress)
    times = grower.oob_times.astype(np.int32)
    if plan.permutations and not times.any():
        raise ControlError("importance=True needs rows that are out of bag; lower sampsize")
    predicted = np.where(times > 0, grower.predicted + centre, np.nan)
    with np.errstate(all="ignore"):
        explained = 1 - grower.errors / (np.float64(extended.covariance(z, z)) * (n - 1) / n)
    return grower, {
        "trees": _trees(grower, centre),
        "errors": np.column_stack([grower.errors, explained]),
        "rows": OutOfBag(design.index, z + centre, predicted, times, None, grower.inbag),
    }


def _trees(grower: Grower, centre: float | None) -> Trees:
    sizes = np.array([len(column) for column, *_ in grower.trees], np.int32)
    column, cut, value, rows = map(np.concatenate, zip(*grower.trees, strict=True))
    grower.trees.clear()
    if centre is not None:
        value += centre
    return Trees(sizes, column, cut, value, rows.view(np.int32) if centre is None else None)


def _importances(grower: Grower) -> dict[str, Any]:
    trees = grower.plan.trees
    purity = grower.growth.gains[:, None] / trees
    if not grower.plan.permutations:
        return {"measures": purity}
    mean = grower.effects / trees
    # Where all trees agree the variance can round to just below 0, and R's root is NaN.
    variance = np.maximum(grower.squared_effects / trees - mean * mean, 0)
    return {"measures": np.hstack([mean, purity]), "spreads": np.sqrt(variance / trees)}
