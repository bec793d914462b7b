"""Predictions: new rows are encoded as the forest's variables and sent down every tree."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from parity.base.errors import ControlError, DataError
from parity.engine import extended
from parity.engine.forest.descent import add_votes, descend, elect, new_descent
from parity.engine.forest.draws import settle
from parity.engine.forest.records import LEAF, Rows
from parity.models.common.arguments import choose
from parity.models.common.parts import Floats
from parity.models.common.problem import named_matrix
from parity.models.forest.design import check_finite
from parity.models.forest.model import Forest
from parity.models.forest.parts import level_counts
from parity.models.forest.settings import make_cutoff
from parity.rlang.formula.terms import parse_term
from parity.rlang.rng import Stream

_TYPES = ("response", "class", "prob", "vote", "all", "node")
#: So many rows go down all trees together, and stay in the processor's cache.
_BATCH = 4096


def predict(
    forest: Forest,
    newdata: Any,
    type: str | None,
    unseen: str,
    cutoff: Any,
    norm_votes: bool,
    ties: Stream | None,
) -> Any:
    kind = "response" if type is None else choose("type", type, _TYPES)
    if not forest.levels and (kind in ("class", "prob", "vote") or cutoff is not None):
        raise ControlError(
            f"{f'type {kind!r}' if cutoff is None else 'cutoff'} needs classes, but this is a "
            "regression forest; fit it to a text or categorical response, or to factor(y)"
        )
    limits = forest.cutoff if cutoff is None else make_cutoff(cutoff, forest.levels)
    if newdata is None:
        return _out_of_bag(forest, kind, cutoff, norm_votes)
    x, index = encode(forest, newdata, unseen)
    complete = ~np.isnan(x).any(axis=0)
    if not complete.all():
        x = np.ascontiguousarray(x[:, complete])

    def padded(values: Any) -> Floats:
        every = np.full((len(index), *values.shape[1:]), np.nan)
        every[complete] = values
        return every

    if kind in ("all", "node"):
        return _per_tree(forest, padded(_individual(forest, x, kind)), kind, index)
    if not forest.levels:
        return forest.as_response(padded(mean_predictions(forest, x)), index)
    votes = count_votes(forest, x)
    if kind in ("response", "class") or ties is not None:
        winners = elected(forest, votes, np.array(limits), ties)
        if kind in ("response", "class"):
            return forest.as_response(padded(winners + 1), index)
    shown = votes / forest.ntree if kind == "prob" or norm_votes else votes
    return pd.DataFrame(padded(shown), index, list(forest.levels))


def encode(forest: Forest, newdata: Any, unseen: str = "error") -> tuple[Floats, pd.Index]:
    """Return a row per variable, of numbers or codes and NaN where missing, and the index."""
    inputs, table = forest.inputs, forest.inputs.table(named_matrix(newdata, forest.names))
    x, unranked = np.empty((len(forest.variables), len(table))), set(forest.unranked)
    for at, (variable, text) in enumerate(zip(forest.variables, forest.terms, strict=True)):
        term = parse_term(text)
        if not variable.coded and (
            variable.name not in inputs.by_name or variable.name in unranked
        ):
            # R's file does not have this one's levels, and may not say what kind of column it was.
            vector = inputs.evaluate(term, table, unseen)
            if vector.coded and not vector.missing.all():
                raise unranked_error(variable.name)
            if vector.kind == "logical":
                variable = replace(variable, kind="logical")
        (values,) = inputs.encode([term], [variable], table, unseen)
        x[at] = np.where(values > 0, values, np.nan) if variable.coded else values
        check_finite(variable.name, x[at], table.index)
    return x, table.index


def unranked_error(name: str) -> DataError:
    return DataError(
        f"R fitted {name!r} as numbers. For text or ordered levels those are ranks, which its "
        f"file does not keep; give their order with forest.with_levels({{{name!r}: [...]}})"
    )


def _leaves(forest: Forest, x: Floats) -> Iterator[tuple[slice, int, Rows]]:
    """Yield some rows, a tree's position, and the leaves in which they end."""
    descent = new_descent(x, level_counts(forest.variables), _BATCH)
    for start in range(0, x.shape[1], _BATCH):
        count = min(_BATCH, x.shape[1] - start)
        descent.rows[:count] = np.arange(start, start + count)
        rows, leaves = slice(start, start + count), descent.leaves[:count]
        for at, tree in enumerate(forest.trees.each):
            descend(tree, count, LEAF, descent)
            yield rows, at, leaves


def mean_predictions(forest: Forest, x: Floats) -> Floats:
    totals = np.zeros(x.shape[1])
    for rows, at, leaves in _leaves(forest, x):
        totals[rows] += forest.trees.each[at].value.take(leaves)
    return totals / forest.ntree


def count_votes(forest: Forest, x: Floats) -> Rows:
    votes = np.zeros((x.shape[1], len(forest.levels)), np.uint32)
    for rows, at, leaves in _leaves(forest, x):
        add_votes(forest.trees.each[at].value, leaves, votes[rows])
    return votes


def _individual(forest: Forest, x: Floats, kind: str) -> Floats:
    values = np.empty((x.shape[1], forest.ntree))
    for rows, at, leaves in _leaves(forest, x):
        values[rows, at] = leaves + 1 if kind == "node" else forest.trees.each[at].value[leaves]
    return values


def _per_tree(forest: Forest, values: Floats, kind: str, index: pd.Index) -> pd.DataFrame:
    numbers = pd.RangeIndex(1, forest.ntree + 1, name="tree")
    if kind == "all" and forest.levels:
        columns = {
            at: forest.as_response(column, index).array for at, column in enumerate(values.T)
        }
        return pd.DataFrame(columns, index).set_axis(numbers, axis=1)
    table = pd.DataFrame(values, index, numbers)
    return table.astype("Int64") if kind == "node" else table


def elected(forest: Forest, votes: Rows, cutoff: Floats, ties: Stream | None) -> Any:
    if ties is not None:
        state = ties.get_state()
        words = state[1:]
    elif forest.tie_state is not None:
        words = np.array(forest.tie_state)
    else:
        # What R does with a forest that it has just loaded, before anything seeds its generator.
        return len(cutoff) - 1 - np.argmax((votes / forest.ntree / cutoff)[:, ::-1], axis=1)
    winners = np.empty(len(votes), np.int64)
    elect(votes, cutoff, np.empty(len(cutoff)), winners, words.view(np.uint32))
    if ties is not None:
        settle(words.view(np.uint32))
        ties.set_state(state)
    return winners


def _out_of_bag(forest: Forest, kind: str, cutoff: Any, norm_votes: bool) -> Any:
    if kind in ("all", "node") or cutoff is not None:
        raise ControlError(f"{f'type {kind!r}' if cutoff is None else 'cutoff'} needs newdata")
    if kind in ("response", "class"):
        return forest.predicted
    votes = forest.votes
    if kind == "vote" and not norm_votes:
        return votes
    return votes.div(extended.row_totals(votes.to_numpy()), axis=0)
