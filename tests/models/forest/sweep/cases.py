"""Seeded random forests to fit: awkward tables, and every argument."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

KINDS = ("continuous", "rounded", "few", "constant", "logical", "text", "ordered", "copy")
KINDS += ("factor", "factor", "many levels", "continuous", "adjacent")


@dataclass(frozen=True)
class Case:
    seed: int
    #: None for the form with x and y.
    formula: str | None
    data: pd.DataFrame
    new: pd.DataFrame
    options: dict

    def form(self):
        if self.formula is None:
            return self.data.drop(columns="y"), self.data["y"]
        return self.formula, self.data

    def __str__(self):
        options = {k: "..." if np.size(v) > 9 else v for k, v in self.options.items()}
        return f"seed {self.seed}: {self.formula}, {self.data.shape}, {options}"


def make_column(rng, kind, n, earlier):
    if kind == "copy" and earlier:
        return earlier[rng.integers(len(earlier))].copy()
    if kind in ("factor", "many levels", "ordered", "text"):
        count = rng.integers(11, 54) if kind == "many levels" else rng.integers(1, 11)
        labels = [f"{'aBcD'[k % 4]}{k}" for k in rng.permutation(count)]
        codes = rng.choice(count, n, p=rng.dirichlet(np.full(count, rng.choice([0.3, 5]))))
        column = pd.Series(pd.Categorical.from_codes(codes, labels, kind == "ordered"))
        return column.astype(object) if kind == "text" else column
    values = {
        "rounded": lambda: rng.normal(0, 3, n).round(rng.integers(0, 2)),
        "few": lambda: rng.integers(-1, rng.integers(1, 5), n),
        "constant": lambda: np.full(n, 2.5),
        "logical": lambda: rng.random(n) < rng.random(),
        "adjacent": lambda: 1 + rng.integers(0, 6, n) * 2.0**-52,
    }.get(kind, lambda: rng.normal(rng.choice([-5, 0, 5]), 1, n))
    return pd.Series(values())


def numbers_of(column):
    numeric = column.dtype.kind in "fib"
    values = column.to_numpy(float) if numeric else pd.factorize(column)[0] % 3.0
    return (values - values.mean()) / (values.std() + 1e-3)


def make_response(rng, columns, classifying):
    n = len(columns[0])
    signal = sum(rng.normal() * numbers_of(column) for column in columns[:3])
    signal = signal + rng.normal(0, rng.choice([0.1, 1, 3]), n)
    if not classifying:
        kind = rng.integers(5)
        whole = signal.round().astype(int)
        return [signal, signal * 1e3 + 1e6, signal.round(1), whole, (signal > 0) * 0.1][kind]
    classes = min(rng.choice([2, 2, 2, 3, 4, 7]), n // 2)
    bounds = np.sort(rng.choice(np.arange(1, n), classes - 1, replace=False))
    codes = np.searchsorted(bounds, signal.argsort().argsort(), side="right")
    return pd.Categorical.from_codes(codes, [f"c{k}" for k in rng.permutation(classes)])


def make_case(seed, rows=(8, 2500)):
    rng = np.random.default_rng([seed, 15])

    def sometimes(chance):
        return rng.random() < chance

    n = round(rows[0] * (rows[1] / rows[0]) ** rng.random() ** 1.5)
    classifying, p = seed % 2 == 0, int(rng.integers(1, 10))
    # R never returns if no column can be split, so the first always can.
    columns = [pd.Series(rng.permutation(n) // rng.choice([1, 1, 3]) * 0.37 - 2)]
    for _ in range(p - 1):
        columns.append(make_column(rng, rng.choice(KINDS), n, columns))
    columns = [columns[at] for at in rng.permutation(p)]
    names = [f"x{at}" for at in range(p)]
    data = pd.DataFrame(dict(zip(names, columns, strict=True)))
    # The new rows hold every value, because R codes text afresh.
    new = pd.DataFrame({x: data[x].iloc[rng.permutation(n)].reset_index(drop=True) for x in names})
    data["y"] = make_response(rng, columns, classifying)

    options = {"seed": seed, "ntree": int(rng.choice([1, 2, 4, 7, 12, 30 if n < 300 else 3]))}
    choices = {
        "mtry": (0.5, int(rng.integers(1, p + 1))),
        "replace": (0.25, False),
        "nodesize": (0.4, int(rng.choice([1, 2, 3, 10, 40]))),
        "maxnodes": (0.15, int(rng.integers(2, 5 + n // 8))),
        "importance": (0.4, True),
        "keep_inbag": (0.5, True),
        "norm_votes": (0.2 * classifying, False),
        "n_perm": (0.3 * (not classifying), int(rng.integers(1, 4))),
        "sampsize": (0.25, int(rng.integers(max(n // 2, 5), n + 1))),
        "weights": (0.2, rng.choice([0.1, 1, 2.7], n) if sometimes(0.5) else rng.random(n) + 0.01),
    }
    options |= {name: value for name, (chance, value) in choices.items() if sometimes(chance)}
    if classifying:
        options |= _class_options(rng, data["y"], sometimes)

    formula = None if sometimes(0.25) else _formula(rng, names, data)
    if formula and not {"weights", "strata", "sampsize"} & set(options) and n > 20:
        _thin(rng, data, new, options)
    return Case(seed, formula, data, new, options)


def _class_options(rng, y, sometimes):
    classes, options = list(y.cat.categories), {}

    def per_level(values, levels):
        named = {levels[at]: values[at].item() for at in rng.permutation(len(levels))}
        return named if sometimes(0.5) else values.tolist()

    if sometimes(0.25):
        options["classwt"] = per_level(rng.choice([0.1, 1, 3, 7.7], len(classes)), classes)
    if sometimes(0.2):
        options["cutoff"] = per_level(rng.integers(1, 4, len(classes)) / 32, classes)
    if sometimes(0.2):
        groups = y
        if sometimes(0.5):
            groups = pd.Series(pd.Categorical(rng.permutation(np.arange(len(y)) % 3).astype(str)))
            options["strata"] = groups
        counts = groups.value_counts(sort=False)
        options["sampsize"] = per_level(rng.integers((counts + 1) // 2, counts + 1), counts.index)
    return options


def _formula(rng, names, data):
    kind = rng.integers(6)
    shuffled = list(rng.permutation(names))
    if kind == 0 and len(names) > 2:
        return f"y ~ {shuffled[0]}:{shuffled[1]} + {' + '.join(shuffled[2:])}"
    if kind == 1 and len(names) > 1:
        return f"y ~ {' + '.join(shuffled[:-1])} * {shuffled[-1]}"
    if kind == 2 and data[names[0]].dtype == float:
        return f"y ~ . + I({names[0]}^2)"
    return f"y ~ {' + '.join(shuffled)}" if kind == 3 else "y ~ ."


def _thin(rng, data, new, options):
    """Blank some cells or choose some rows, but keep every class and every text."""
    texts = [
        name for name in data if data[name].dtype.kind in "bO" and data[name].dtype != "category"
    ]
    spare = data["y"].duplicated() if data["y"].dtype == "category" else data.index > 5
    for name in texts:
        spare &= data[name].duplicated()
    kind = rng.integers(6)
    if kind == 0:
        options["subset"] = np.asarray(~(spare & (rng.random(len(data)) < 0.3)))
    elif kind < 3 and not (kind == 2 and texts):
        options["na_action"] = ("omit", "roughfix")[kind - 1]
        for name in data.columns.difference(texts):
            data[name] = data[name].mask(spare & (rng.random(len(data)) < 0.05))
        if not texts:
            new["x0"] = new["x0"].mask(new.index == 3)
