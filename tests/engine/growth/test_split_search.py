"""The engine's splits against a slow, obvious search."""

from itertools import combinations, compress

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings, strategies as st

import parity


def loss(kind, y, w):
    if kind == "anova":
        return np.sum(w * (y - np.average(y, weights=w)) ** 2)
    if kind == "poisson":
        events = np.sum(w * y)
        return -2 * events * np.log(events / w.sum()) if events else 0.0
    shares = np.bincount(y.astype(int), w) / w.sum()
    shares = shares[shares > 0]
    return w.sum() * np.sum(shares * (1 - shares if kind == "gini" else -np.log(shares)))


def possible_gains(kind, column, y, w, minbucket):
    """Return the gain that the column must be given, or in one quirk of R the few that it may.

    With fractional weights, a class that has left one side can keep a weight just below 0 there,
    and the information of that cut is lost to its logarithm.
    """
    present = column.notna().to_numpy()
    x, y, w = column[present].to_numpy(), y[present], w[present]
    values = sorted(set(x))
    if column.dtype == "category":
        subsets = (s for size in range(1, len(values)) for s in combinations(values, size))
        sides = [np.isin(x, subset) for subset in subsets]
    else:
        sides = [x <= value for value in values[:-1]]
    allowed = [side for side in sides if minbucket <= side.sum() <= len(side) - minbucket]
    gains = [loss(kind, y, w) - loss(kind, y[s], w[s]) - loss(kind, y[~s], w[~s]) for s in allowed]
    quirky = kind == "information" and (w != w.round()).any()
    safe = [not quirky or set(y[side]) == set(y[~side]) for side in allowed]
    least = max(compress(gains, safe), default=0.0)
    return [least, *(gain for gain in gains if gain > least)]


@pytest.mark.filterwarnings("ignore:as in R, rows with missing values stay")
@settings(max_examples=80)
@given(
    st.sampled_from(["anova", "gini", "information", "poisson"]),
    st.integers(0, 10**6),
    st.sampled_from([12, 40, 250, 500]),
    st.booleans(),
    st.sampled_from([0, 2, 3]),
)
@example("information", 0, 12, True, 0)
def test_the_listed_splits_are_the_best_there_are(kind, seed, n, weighted, maxcompete):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({f"x{j}": rng.normal(size=n).round(j) for j in range(4)})
    table["f"] = pd.Categorical(rng.choice(list("abcde"), n))
    signal = table.iloc[:, :4].to_numpy() @ rng.random(4) + table["f"].cat.codes * rng.random()
    y = np.clip((signal + rng.normal(size=n)).to_numpy().round(), 0, 3)
    table = table.mask(rng.random(table.shape) < 0.1)
    w = rng.uniform(0.2, 3, n) if weighted else np.ones(n)
    is_class = kind in ("gini", "information")
    fit = parity.rpart(
        "y ~ .",
        table.assign(y=y),
        weights=w,
        method="class" if is_class else kind,
        parms={"split": kind} if is_class else None,
        minsplit=2,
        minbucket=1,
        cp=-1,
        maxdepth=1,
        maxcompete=maxcompete,
        maxsurrogate=0,
        xval=0,
    )
    possible = {name: possible_gains(kind, table[name], y, w, 1) for name in table}
    listed = fit.splits["improve"] * (fit.frame["dev"].iloc[0] if kind == "anova" else 1)
    gains = {
        name: min(choices, key=lambda gain: abs(gain - listed.get(name, 0)))
        for name, choices in possible.items()
    }
    best = [gain for gain in sorted(gains.values(), reverse=True) if gain > 1e-9]
    assert listed[listed > 1e-9].tolist() == pytest.approx(best[: maxcompete + 1])
    assert listed.tolist() == pytest.approx([gains[name] for name in listed.index], abs=1e-9)
