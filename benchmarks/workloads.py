"""The benchmark's tables. The response is Friedman's first function plus noise."""

import numpy as np
import pandas as pd

# Scattered, so that no shortcut profits from meeting the informative columns first.
INFORMATIVE = (13, 2, 7, 18, 9)


def _friedman(x, rng):
    a, b, c, d, e = (x[j] for j in INFORMATIVE)
    return (
        10 * np.sin(np.pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e + rng.normal(size=len(a))
    )


def continuous(n, p=20, seed=0):
    rng = np.random.default_rng(seed)
    x = [rng.random(n) for _ in range(p)]
    return pd.DataFrame({**{f"x{j}": x[j] for j in range(p)}, "y": _friedman(x, rng)}, copy=False)


def mixed(n, seed=0):
    """10 continuous columns, 6 of at most 100 values and 4 factors; 10% missing in five."""
    rng = np.random.default_rng(seed)
    x = [rng.random(n) for _ in range(20)]
    for j, values in {1: 2, 5: 10, 7: 100, 11: 25, 15: 50, 18: 100}.items():
        x[j] = np.floor(x[j] * values) / values
    y = _friedman(x, rng)
    columns = {f"x{j}": pd.Series(x[j], copy=False) for j in range(20)}
    for j, levels in {4: 3, 9: 12, 12: 5, 16: 8}.items():
        labels = [f"level{k}" for k in range(levels)]
        codes = rng.permutation(levels)[(x[j] * levels).astype(int)]
        columns[f"x{j}"] = pd.Series(pd.Categorical.from_codes(codes, labels))
    for j in (2, 6, 11, 12, 18):
        columns[f"x{j}"] = columns[f"x{j}"].mask(rng.random(n) < 0.1)
    return pd.DataFrame({**columns, "y": y}, copy=False)


def with_classes(table, k):
    return table.assign(
        y=pd.qcut(table["y"], k, [f"class{i}" for i in range(k)]).cat.as_unordered()
    )


def with_counts(table, seed=1):
    rng = np.random.default_rng(seed)
    return table.assign(y=rng.poisson(np.exp(table["y"] / 10)).astype(float))


def weights(n, seed=2):
    return np.random.default_rng(seed).uniform(0.5, 2, n)
