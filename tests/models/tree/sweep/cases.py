"""Seeded random deviance trees to fit: awkward tables, every argument, and things to ask."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tests.models.forest.sweep.cases import make_column, make_response

KINDS = ("continuous", "rounded", "few", "constant", "logical", "text", "ordered", "copy")
KINDS += ("factor", "factor", "continuous", "copy", "rounded")


@dataclass(frozen=True)
class Case:
    seed: int
    formula: str
    data: pd.DataFrame
    #: With the response, which is never missing.
    new: pd.DataFrame
    options: dict
    #: The arguments of printing, pruning and cross-validation.
    asked: dict

    def __str__(self):
        options = {k: "..." if np.size(v) > 9 else v for k, v in self.options.items()}
        return f"seed {self.seed}: {self.formula}, {self.data.shape}, {options}"


def make_case(seed, rows=(8, 1200)):
    rng = np.random.default_rng([seed, 30])

    def sometimes(chance):
        return rng.random() < chance

    n = round(rows[0] * (rows[1] / rows[0]) ** rng.beta(2, 2))
    classifying, p = seed % 2 == 0, int(rng.integers(1, 8))
    columns = []
    for at in range(p):
        columns.append(make_column(rng, rng.choice(KINDS) if at else "rounded", n, columns))
    columns = [columns[at] for at in rng.permutation(p)]
    y = pd.Series(make_response(rng, columns, classifying))
    data = pd.DataFrame({f"x{at}": _odd(rng, column) for at, column in enumerate(columns)})
    if sometimes(0.1) and (not classifying or len(y.cat.categories) == 2):
        count = rng.integers(11, 33)
        data["many"] = pd.Categorical.from_codes(rng.integers(0, count, n), range(count))
    names = list(data.columns)
    data["y"] = _odd_response(rng, y, spare="many" not in data)
    new = data.apply(lambda column: column.sample(n, random_state=rng).reset_index(drop=True))
    new = _with_gaps(rng, new.astype(data.dtypes), names, rng.choice([0, 0.1])).head(150)

    options = _controls(rng, sometimes)
    if sometimes(0.35):
        data = _with_gaps(rng, data, [x for x in names if sometimes(0.6)], rng.choice([0.02, 0.1]))
        options["na_action"] = rng.choice(["pass", "pass", "pass", "omit", "exclude", None])
        if sometimes(0.1 if classifying else 0.05) and not (
            classifying and "pass" in options.values()
        ):
            data = _with_gaps(rng, data, ["y"], 0.03)
    for name in names:  # R knows no level of text that the gaps have taken away.
        if not pd.api.types.is_numeric_dtype(data[name]) and data[name].dtype != "category":
            new[name] = new[name].where(new[name].isin(data[name]))
    if sometimes(0.25):
        pools = [0.1, 1, 2.7], [1, 2, 3], rng.random(n) + 0.5, [2], [0, *[1] * 9, *[2] * 9]
        options["weights"] = rng.choice(pools[rng.integers(5)], n).astype(float)
    if sometimes(0.2):
        drawn = rng.choice(n, n - n // 4, replace=sometimes(0.2)) + 1
        options["subset"] = drawn if sometimes(0.7) else rng.random(n) < 0.8
    options |= {"n_jobs": int(rng.integers(1, 3))}
    asked = _asked(rng, data["y"], len(new), sometimes)
    return Case(seed, _formula(rng, names, data), data, new, options, asked)


def _odd(rng, column):
    """Now and then give numbers a size at which six digits show them badly, or infinite values."""
    if column.dtype != float or rng.random() > 0.2:
        return column
    ends = column.mask(column.index == 1, np.inf).mask(column.index == 2, -np.inf)
    return [column * 1e6, column * 1e-5, column + 1e5, ends][rng.integers(4)]


def _odd_response(rng, y, spare):
    kind = rng.integers(12)
    if y.dtype != "category":
        return y > y.median() if kind == 0 else y * 1e-3 if kind == 1 else y
    if kind == 0 and spare:
        return y.cat.add_categories("unused")
    return y.cat.as_ordered() if kind == 1 else y.astype(object) if kind == 2 else y


def _with_gaps(rng, table, names, share):
    table = table.astype({x: "boolean" for x in names if table[x].dtype == bool})
    return table.assign(**{x: table[x].mask(rng.random(len(table)) < share) for x in names})


def _controls(rng, sometimes):
    mincut = rng.choice([0, 1, 1, 2, 3, 2.5, 8]).item()
    choices = {
        "mincut": (0.4, mincut),
        "minsize": (0.4, 2 * mincut + rng.choice([0, 0, 1, 2.5, 6]).item()),
        "mindev": (0.5, rng.choice([0, 0.001, 0.003, 0.03, -1]).item()),
        "split": (0.15, "gini"),
        "nobs": (0.05, 5000),
    }
    return {name: value for name, (chance, value) in choices.items() if sometimes(chance)}


def _asked(rng, y, rows, sometimes):
    classes = 0 if y.dtype.kind in "fib" else len(y.astype("category").cat.categories)
    method = "misclass" if classes and sometimes(0.5) else "deviance"
    asked = {"method": method, "best": int(rng.integers(2, 9)), "folds": int(rng.integers(3, 11))}
    asked |= {"pretty": [None, 1, 2, 3][rng.integers(4)], "eps": rng.choice([1e-3, 0.05]).item()}
    asked |= {"nwts": rng.choice([0.3, 1, 2], rows), "places": rng.random(3)}
    if method == "misclass" and sometimes(0.3):
        asked["loss"] = rng.choice([0.3, 1, 4], (classes, classes)) * (1 - np.eye(classes))
    return asked


def _formula(rng, names, data):
    kind, shuffled = rng.integers(10), list(rng.permutation(names))
    numbers = [x for x in shuffled if data[x].dtype == float and np.isfinite(data[x]).all()]
    if kind == 0 and len(names) > 1:
        return f"y ~ . - {shuffled[0]}"
    if kind == 1 and numbers:
        return f"y ~ I({numbers[0]}^2) + ."
    if kind == 2 and numbers and data["y"].dtype == float:
        return f"y ~ offset({numbers[0]}) + ."
    if kind == 3 and len(numbers) > 1:
        return f"y ~ cbind({numbers[0]}, {numbers[1]}) + {' + '.join(shuffled)}"
    return f"y ~ {' + '.join(shuffled)}" if kind < 6 else "y ~ ."
