"""Random columns, awkward in the ways that matter to a splitter."""

import pandas as pd

LABELS = ["no", "Yes", "b", "A", "c10", "c9", "Zed", "maybe"]
KINDS = ("factor", "unused", "text", "logical", "binary", "counts", "rounded", "continuous")


def pick(rng, *choices):
    return choices[rng.integers(len(choices))]


def some(rng, **options):
    """Leave about half of the options at their defaults."""
    return {name: value for name, value in options.items() if rng.random() < 0.6}


def classes(rng, n, k):
    """Return a factor of `k` unequal classes, not in text order."""
    names = [str(label) for label in rng.permutation(LABELS)[:k]]
    return pd.Categorical.from_codes(rng.choice(k, n, p=rng.dirichlet([1.5] * k)), names)


def column(rng, n, kinds=KINDS, missing=0.2):
    kind, k = pick(rng, *kinds), rng.integers(1, 7)
    scale = pick(rng, 1, 1, 1e-4, 1e5)
    values = pd.Series(
        {
            "factor": lambda: classes(rng, n, k).remove_unused_categories(),
            "unused": lambda: classes(rng, n, k).add_categories("absent"),
            "text": lambda: classes(rng, n, k).astype(object),
            "logical": lambda: pd.array(rng.random(n) < 0.3, "boolean"),
            "binary": lambda: (rng.random(n) < rng.random()).astype(float),
            "counts": lambda: rng.poisson(pick(rng, 1, 4, 9), n).astype(float) * pick(rng, 1, 5),
            "rounded": lambda: rng.normal(size=n).round(1) * scale,
            "continuous": lambda: rng.normal(pick(rng, 0, 1000), size=n) * scale,
        }[kind]()
    )
    if rng.random() < missing:
        values[1:] = values[1:].mask(rng.random(n - 1) < 0.15)
    return values
