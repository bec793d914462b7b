"""Predictions: new rows are encoded as the model's variables and sent down the trees."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from parity.base.errors import ControlError, DataError, ParityWarning
from parity.engine import extended
from parity.engine.gbm.descent import Links, add_trees
from parity.engine.gbm.losses import exponentiate
from parity.engine.gbm.records import Nodes
from parity.engine.threads import ThreadPool
from parity.models.common.arguments import choose, thread_count
from parity.models.common.parts import Floats
from parity.models.common.problem import named_matrix
from parity.models.gbm.design import from_zero
from parity.models.gbm.parts import BINARY, IDENTITY
from parity.rlang.formula.terms import parse_term

if TYPE_CHECKING:
    from parity.models.gbm.model import BoostedTrees

#: So many rows go down all trees together, and stay in the processor's cache.
BATCH = 1024
#: The most numbers in one answer.
MAX_CELLS = 1_000_000_000


def predict(
    model: BoostedTrees, newdata: Any, type: str | None, n_trees: Any, unseen: str, n_jobs: Any
) -> Any:
    kind = choose("type", type or "link", ("link", "response", "class", "prob"))
    if kind in ("class", "prob") and not model.levels:
        raise ControlError(
            f"type {kind!r} needs classes, but this model's distribution is {model.distribution}"
        )
    several = np.ndim(n_trees) > 0
    asked = np.ravel(n_trees).tolist() if several else [n_trees]
    counts = [model.iterations(each, model.default_n_trees) for each in asked]
    if not counts:
        raise ControlError("n_trees is empty")
    x, index = model.kept_data() if newdata is None else encode(model, newdata, unseen)
    if model.has_offset:
        warnings.warn(
            "as in R, predictions leave the offset out; add it to those of type 'link'",
            ParityWarning,
            stacklevel=3,
        )
    trees, classes = model.trees.nodes, model.trees_per_iteration
    scores = staged_scores(
        model.init_f, trees, model.links, x, classes, counts, thread_count(n_jobs)
    )
    if several and classes == 1 and kind in ("link", "response"):  # Thousands of columns, at once.
        values = scores[:, 0] if kind == "link" else responses(model.distribution, scores[:, 0])
        return pd.DataFrame(values.T, index, pd.Index(counts, name="n_trees"))
    answers = [_answer(model, each, kind, index) for each in scores]
    return pd.concat(answers, axis=1, keys=counts, names=["n_trees"]) if several else answers[0]


def encode(model: BoostedTrees, newdata: Any, unseen: str = "error") -> tuple[Floats, pd.Index]:
    """Return a row per variable, of numbers or codes from 0 or NaN, and the index."""
    table = model.inputs.table(named_matrix(newdata, model.names))
    x, terms = np.empty((len(model.variables), len(table))), list(map(parse_term, model.terms))
    for at, values in enumerate(model.inputs.encode(terms, model.variables, table, unseen)):
        x[at] = from_zero(values) if model.variables[at].coded else values
    return x, table.index


def staged_scores(
    first: float,
    trees: Nodes,
    links: Links,
    x: Floats,
    classes: int,
    counts: Sequence[int],
    threads: int,
) -> Floats:
    """Return the scores after each number of iterations, by classes and by rows."""
    rows = x.shape[1]
    if len(counts) * classes * rows > MAX_CELLS:
        raise DataError(f"that is more than {MAX_CELLS:,} predictions; ask for fewer at a time")
    out = np.empty((len(counts), classes, rows))

    def fill(start: int) -> None:
        own, done = np.ascontiguousarray(x[:, start : start + BATCH]), 0
        f, place = np.full((classes, own.shape[1]), first), np.empty(own.shape[1], np.uint8)
        for at in sorted(range(len(counts)), key=counts.__getitem__):
            add_trees(trees, links, done * classes, counts[at] * classes, own, place, f)
            out[at, :, start : start + BATCH], done = f, counts[at]

    ThreadPool(threads, thrifty=True).each(fill, range(0, rows, BATCH))
    return out


def responses(distribution: str, scores: Floats) -> Floats:
    """Return the means or probabilities of scores that have a row per class."""
    if distribution in IDENTITY:
        return scores
    powers = scores * {"bernoulli": -1.0, "adaboost": -2.0}.get(distribution, 1.0)
    if distribution == "multinomial":  # Past these R's powers overflow or vanish, and give NaN.
        most = scores.max(axis=0)
        powers -= np.where(np.abs(most) > 700, most, 0)
    exponentiate(powers.reshape(-1))
    if distribution in BINARY:
        return 1 / (1 + powers)
    return powers if distribution == "poisson" else powers / extended.row_totals(powers.T)


def _answer(model: BoostedTrees, scores: Floats, kind: str, index: pd.Index) -> Any:
    values = scores if kind == "link" else responses(model.distribution, scores)
    if kind in ("link", "response"):
        return model.by_class(values.T, index)
    codes = values.argmax(axis=0)
    if model.distribution in BINARY:
        codes = np.where(values[0] >= 0.5, model.event, 1 - model.event)
        values = np.vstack([1 - values, values] if model.event else [values, 1 - values])
    if kind == "class":
        return model.class_series(codes, index, model.response)
    return pd.DataFrame(values.T, index, list(model.levels))
