"""Seeded random calls of gbm: awkward tables, and every argument."""

import numpy as np
import pandas as pd

from parity.models.gbm.parts import BINARY, DISTRIBUTIONS
from tests.models.forest.sweep.cases import KINDS, Case, make_column, numbers_of

#: R refuses truth values, and takes infinite numbers.
_KINDS = (*(kind for kind in KINDS if kind != "logical"), "infinite", "continuous", "rounded")


def _column(rng, n, earlier):
    kind = rng.choice(_KINDS)
    column = make_column(rng, kind, n, earlier)
    if kind == "infinite" and rng.random() < 0.4:
        column = column.mask(rng.random(n) < 0.2, rng.choice([-np.inf, np.inf], n))
    return column


def _with_gaps(rng, column):
    if rng.random() < 0.7:
        return column
    return column.mask(
        (rng.random(len(column)) < rng.choice([0.03, 0.2, 0.5])) & (column.index > 0)
    )


def _response(rng, columns, distribution):
    n = len(columns[0])
    known = (x.clip(-9, 9) if x.dtype == float else x for x in columns[:3])
    signal = sum(rng.normal() * numbers_of(x) for x in known) + rng.normal(
        0, rng.choice([0.1, 1, 3]), n
    )
    if distribution == "poisson":
        return rng.poisson(np.exp(signal.clip(-4, 3) + rng.choice([-2, 0, 1])))
    if distribution in BINARY:
        return (signal > np.quantile(signal, rng.uniform(0.15, 0.85))).astype(int)
    if distribution == "multinomial":
        classes = rng.choice([2, 3, 3, 4, 6])
        codes = signal.argsort().argsort() * classes // n
        labels = [f"c{k}" for k in rng.permutation(classes + 1)]
        return codes * 3 - 2 if rng.random() < 0.2 else pd.Categorical.from_codes(codes, labels)
    forms = signal, signal * 1e3 + 1e6, signal.round(1), signal.round(), signal * 1e-9
    return forms[rng.integers(len(forms))]


def make_case(seed, rows=(30, 2500)):
    rng = np.random.default_rng([seed, 30])

    def sometimes(chance):
        return rng.random() < chance

    n = round(rows[0] * (rows[1] / rows[0]) ** rng.random() ** 2)
    distribution = DISTRIBUTIONS[seed % len(DISTRIBUTIONS)]
    columns = [pd.Series(rng.permutation(n) // rng.choice([1, 1, 3]) * 0.37 - 2)]
    # R's multinomial fails on a single predictor.
    for _ in range(rng.integers(distribution == "multinomial", 7)):
        columns.append(_column(rng, n, columns))
    y = _response(rng, columns, distribution)
    columns = [_with_gaps(rng, columns[at]) for at in rng.permutation(len(columns))]
    names = [f"x{at}" if sometimes(0.95) else f"x {at}" for at in range(len(columns))]
    data = pd.DataFrame(dict(zip(names, columns, strict=True)))
    new = pd.DataFrame(
        {x: _with_gaps(rng, data[x].sample(25, random_state=rng, ignore_index=True)) for x in names}
    )
    data["y"] = y

    folds, bare = sometimes(0.35), sometimes(0.15)
    weights = rng.choice([0.1, 1, 2.7], n) if sometimes(0.5) else rng.random(n) + 0.01
    options = {
        "seed": seed,
        "n_trees": int(rng.choice([1 + folds, 3, 6, 12, 41 if n < 300 else 4])),
        "n_minobsinnode": int(rng.choice([0, 1, 1, 2, 3, 10 if n > 150 else 2, n // 25])),
    }
    choices = {
        "distribution": (0.8 if distribution in ("gaussian", "bernoulli") else 1, distribution),
        "interaction_depth": (0.85, int(rng.choice([1, 2, 3, 4, 6, 12, 49]))),
        "shrinkage": (0.7, float(rng.choice([0.001, 0.05, 0.3, 0.5, 1]))),
        "bag_fraction": (0.5, float(rng.choice([0.45, 0.63, 0.9, 1]))),
        "train_fraction": (0.3, float(rng.choice([0.7, 0.85, 0.99]))),
        "var_monotone": (0.2, rng.integers(-1, 2, len(names)).tolist()),
        "weights": (0.35, weights * (rng.random(n) > 0.15) if sometimes(0.15) else weights),
        "keep_data": (0.1, False),
        "verbose": (0.3, sometimes(0.7)),
    }
    options |= {name: value for name, (chance, value) in choices.items() if sometimes(chance)}
    offset = rng.normal(0, 0.5, n).round(rng.choice([0, 9])) * (not sometimes(0.1))
    has_offset = sometimes(0.25)
    if bare:
        options |= {"distribution": distribution} | ({"offset": offset} if has_offset else {})
        return Case(seed, None, data, new, options)

    terms = [f"`{name}`" for name in rng.permutation(names)]
    if folds:
        # More cores cost R a second to start their processes.
        options |= {"cv_folds": int(rng.integers(2, 6)), "n_cores": 1 + sometimes(0.06)}
        if distribution in ("bernoulli", "multinomial") and sometimes(0.4):
            options["class_stratify_cv"] = sometimes(0.5)
    elif "var_monotone" not in options and sometimes(0.3):
        first, last = terms[0], terms[-1]
        numeric = data[first.strip("`")].dtype == float
        terms += [f"I({first}^2)"] if numeric else [f"{first}:{last}"] * (first != last)
    if has_offset:
        data["e"], new["e"] = offset, 1.0
        terms.append("offset(e)")
    right = "." if len(terms) == len(names) and sometimes(0.5) else " + ".join(terms)
    return Case(seed, f"y ~ {right}", data, new, options)
