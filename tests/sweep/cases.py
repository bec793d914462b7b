"""Seeded, deliberately awkward fits."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

# pandas 3's own type of text, and objects in pandas 2.
TEXT = pd.Series(["a"]).dtype
METHODS = ("anova", "class", "poisson", "exp")
LABELS = [*"abcdefg", "Alpha", "beta", "Gamma ray", "d-1", "10", "9", "été", "Zed", "a b"]
NAMES = ["x", "Age", "fare", "Sepal.Length", "v_1", "B", "z2", "w.t", "Q", "income", "k", "my var"]


@dataclass(frozen=True)
class Case:
    seed: int
    response: str
    offset: str
    predictors: tuple
    data: pd.DataFrame
    new: pd.DataFrame
    #: Arguments of rpart, with those that have a value per row or per predictor kept apart.
    options: dict
    per_row: dict
    cost: dict

    @property
    def formula(self):
        names = (f"`{name}`" if " " in name else name for name in self.predictors)
        return f"{self.response} ~ {' + '.join(names)}{self.offset}"

    @property
    def arguments(self):
        cost = {"cost": [self.cost[name] for name in self.predictors]} if self.cost else {}
        return self.options | self.per_row | cost

    def with_rows(self, rows):
        per_row = {name: values[rows] for name, values in self.per_row.items()}
        data, new = self.data.iloc[rows].reset_index(drop=True), self.new.copy()
        # Text has only the levels of the retained rows, so new rows must keep to those.
        retained = data[data["y"].notna() & per_row.get("subset", True)]
        for name in [name for name in new if new[name].dtype == TEXT]:
            new[name] = new[name].where(new[name].isin(retained[name]))
        return replace(self, data=data, new=new, per_row=per_row)

    def without(self, predictor):
        return replace(self, predictors=tuple(p for p in self.predictors if p != predictor))

    def __str__(self):
        unused = [name for name in self.data if name in NAMES and name not in self.predictors]
        table = self.data.drop(columns=unused).assign(**self.per_row)
        levels = {
            name: (list(column.cat.categories), column.cat.ordered)
            for name, column in table.select_dtypes("category").items()
        }
        others = {k: v for k, v in self.arguments.items() if k not in self.per_row}
        return f"seed {self.seed}: {self.formula}, {others}\nlevels: {levels}\n{table.to_csv()}"


def make_case(seed, methods=METHODS, rows=(5, 5000), columns=(1, 9)):
    rng = np.random.default_rng(seed)
    method = methods[seed % len(methods)]
    # Mostly small, where the odd paths are, with a tail up to the limit.
    n = round(rows[0] * (rows[1] / rows[0]) ** rng.random() ** 1.3)
    fresh = 40
    names = [str(name) for name in rng.permutation(NAMES)[: rng.integers(*columns)]]
    table, signal = {}, np.zeros(n + fresh)
    for name in names:
        if table and rng.random() < 0.12:
            table[name] = table[rng.choice(list(table))].copy()
            continue
        table[name], effect = _column(rng, n + fresh, n)
        signal += effect * rng.choice([0, 0.5, 1, 2])
    table = pd.DataFrame(table)

    missing = rng.choice([0, 0, 0.05, 0.2, 0.4])
    for name in names:
        rate = missing * rng.choice([0, 0.5, 1, 1])
        gaps = np.concatenate((rng.random(n) < rate, rng.random(fresh) < 0.3))
        gaps[0] = False
        table[name] = table[name].mask(gaps)
    data, new = table.iloc[:n].copy(), table.iloc[n:].reset_index(drop=True)

    options = {"seed": int(rng.integers(1, 10**6)), **_controls(rng)}
    response, offset = _response(rng, method, data, signal[:n], options)
    if offset:
        new["o"] = 0.0  # R asks for the offset at prediction, though it does not use it.
    per_row = _per_row(rng, n)
    if "xval" in per_row:
        options.pop("xval", None)
    cost = {}
    if rng.random() < 0.15:
        cost = {name: float(rng.choice([0.5, 1, 1, 2, 3.7])) for name in names}

    case = Case(seed, response, offset, tuple(names), data, new, options, per_row, cost)
    return case.with_rows(np.arange(n))


def _column(rng, n, n_train):
    kind = rng.choice(
        ["smooth", "rounded", "few", "logical", "factor", "ordered", "text", "odd"],
        p=[0.2, 0.15, 0.2, 0.05, 0.2, 0.08, 0.07, 0.05],
    )
    if kind in ("factor", "ordered", "text"):
        count = int(rng.integers(2, 9))
        levels = [str(label) for label in rng.permutation(LABELS)[:count]]
        share = rng.dirichlet(np.full(count, rng.choice([0.3, 3.0])))
        if count > 2 and rng.random() < 0.3:
            share[rng.integers(count)] = 0
        codes = rng.choice(count, n, p=share / share.sum())
        column = pd.Series(pd.Categorical.from_codes(codes, levels, ordered=kind == "ordered"))
        return column.astype(TEXT) if kind == "text" else column, rng.normal(size=count)[codes]
    z = rng.normal(size=n)
    effect = [z, np.abs(z), (z > 0.3) * 1.0][rng.integers(3)]
    if kind == "logical":
        return pd.Series(z > 0.3, dtype="boolean"), effect
    x = z * 10.0 ** rng.integers(-3, 6) + rng.choice([0, 0, 100])
    if kind == "rounded":
        x = np.round(z * 10, rng.integers(0, 2))
    elif kind == "few":
        x = np.round(z * rng.choice([0.5, 1, 2])) + rng.choice([0, 3])
    elif kind == "odd":
        x = [
            np.full(n, 2.5),
            np.sort(z),
            np.where(rng.random(n) < 0.1, np.sign(z) * np.inf, z),
            np.round(z, 1) + 0.1 * rng.integers(0, 3, n),  # Adjacent doubles, such as 0.1 + 0.2.
            np.arange(n_train, n_train - n, -1.0),
        ][rng.integers(5)]
    return pd.Series(x), effect


def _response(rng, method, data, signal, options):
    n = len(data)
    noisy = signal + rng.normal(size=n) * rng.choice([0.1, 1, 1])
    risk = np.exp(np.clip(signal - signal.mean(), -4, 4) / 2)
    response, parms = "y", {}
    if method == "anova":
        data["y"] = [noisy, np.round(noisy), 1.0 * (noisy > np.median(noisy)), noisy * 1e4 + 1e7][
            rng.choice(4, p=[0.5, 0.25, 0.15, 0.1])
        ]
    elif method == "class":
        k = int(rng.choice([2, 2, 2, 3, 3, 4, 5, 6]))
        codes = np.searchsorted(np.quantile(noisy, np.sort(rng.uniform(0.1, 0.9, k - 1))), noisy)
        codes = rng.permutation(k)[codes]
        codes[0] = k - 1
        data["y"] = pd.Categorical.from_codes(codes, [f"c{i}" * (1 + i % 3) for i in range(k)])
        if rng.random() < 0.15:
            data["y"] = codes * 1.0
            options["method"], k = "class", 0  # Which classes remain is not known here.
        elif rng.random() < 0.02:
            data["y"], k = data["y"].cat.add_categories("unseen"), 0
        parms = _class_parms(rng, k)
    else:
        data["t"] = rng.exponential(1 / risk if method == "exp" else np.ones(n)) + 0.01
        if rng.random() < 0.4:
            data["t"] = np.ceil(data["t"] * 4)
        if method == "exp":
            data["y"] = 1.0 * (rng.random(n) < rng.choice([0.3, 0.8, 1]))
            response = "Surv(t, y)"
        else:
            data["y"] = 1.0 * rng.poisson(risk * data["t"] * rng.choice([0.2, 1, 5]))
            response, options["method"] = rng.choice(["cbind(t, y)", "y"]), "poisson"
        data.loc[0, "y"] = 1.0
        if rng.random() < 0.3:
            parms["shrink"] = float(rng.choice([0, 0.5, 2]))
        if rng.random() < 0.25:
            parms["method"] = str(rng.choice(["sqrt", "deviance"]))
    if parms:
        options["parms"] = parms
    if rng.random() < 0.15:
        data["y"] = data["y"].mask((rng.random(n) < 0.1) & (np.arange(n) > 0))
    if method != "class" and rng.random() < 0.1:
        data["o"] = np.round(rng.normal(size=n), 2)
        return str(response), " + offset(o)"
    return str(response), ""


def _class_parms(rng, k):
    parms = {"split": "information"} if rng.random() < 0.4 else {}
    if k and rng.random() < 0.25:
        # Sixty-fourths sum to exactly 1, as R demands.
        parms["prior"] = (rng.multinomial(64, rng.dirichlet(np.full(k, 0.8))) / 64).tolist()
    if k and rng.random() < 0.25:
        loss = rng.choice([0.5, 1, 1, 2, 3.3], (k, k))
        parms["loss"] = (loss * (1 - np.eye(k))).tolist()
    return parms


def _controls(rng):
    choices = {
        "cp": (0.8, [0, 0, 0.001, 0.005, 0.02, 0.1, -1, -0.01]),
        "minsplit": (0.7, [1, 2, 2, 3, 4, 5, 10, 15, 30]),
        "minbucket": (0.3, [1, 1, 2, 3, 10]),
        "maxcompete": (0.3, [0, 1, 2, 10]),
        "maxsurrogate": (0.3, [0, 1, 2, 3, 10]),
        "usesurrogate": (0.3, [0, 1, 2]),
        "surrogatestyle": (0.3, [0, 1]),
        "maxdepth": (0.3, [1, 2, 3, 5, 8, 30]),
        "xval": (0.5, [0, 1, 2, 3, 5, 7]),
    }
    return {
        name: values[rng.integers(len(values))]
        for name, (chance, values) in choices.items()
        if rng.random() < chance
    }


def _per_row(rng, n):
    per_row = {}
    if rng.random() < 0.4:
        weights = [
            rng.integers(1, 5, n) * 1.0,
            rng.uniform(0.2, 3, n),
            np.exp(rng.normal(size=n) * 2),
            np.round(rng.uniform(1, 2, n), 1),
        ][rng.integers(4)]
        if rng.random() < 0.4:
            weights[1:][rng.random(n - 1) < 0.2] = 0
        per_row["weights"] = weights
    if rng.random() < 0.06:
        per_row["subset"] = (rng.random(n) < 0.8) | (np.arange(n) == 0)
    elif rng.random() < 0.12:
        per_row["xval"] = rng.permutation(np.arange(n) % rng.integers(2, 5)) + (rng.random() < 0.97)
    return per_row
