"""How many differences from scikit-learn get a cause, over seeded random cases.

Usage: python benchmarks/causes.py [CASES] [FIRST_SEED]

Half of the cases use the closest scikit-learn settings, as `parity.compare` does. The others set
an rpart tree beside a scikit-learn model with settings, an encoder and often imputers and scalers
of its own. The run fails if fewer than 99% of the partings have a cause, or if any is given a
cause that its case rules out.
"""

import sys
import warnings
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    MinMaxScaler,
    OneHotEncoder,
    OrdinalEncoder,
    RobustScaler,
    StandardScaler,
)
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import parity
from parity.check.causes.find_causes import CAUSES
from parity.check.compare.results import TreeComparison

TARGET = 0.99
KINDS = ("real", "real", "whole", "logical", "factor", "factor", "ordered", "fine")


@dataclass
class Tally:
    cases: int = 0
    differing: int = 0
    partings: int = 0
    causes: Counter[str] = field(default_factory=Counter)
    #: The seeds of the cases with an unexplained parting, and of those with an impossible cause.
    unexplained: list[int] = field(default_factory=list)
    impossible: list[int] = field(default_factory=list)

    @property
    def explained(self) -> float:
        return 1 - self.causes["unexplained"] / max(self.partings, 1)


def column(rng: np.random.Generator, kind: str, rows: int) -> tuple[pd.Series, np.ndarray]:
    """Return a predictor and its effect on the response."""
    if kind in ("factor", "ordered"):
        levels = list("abcdefgh")[: rng.integers(2, 9)]
        codes = rng.integers(len(levels), size=rows)
        values = pd.Categorical.from_codes(codes, levels, ordered=kind == "ordered")
        return pd.Series(values), rng.normal(size=len(levels))[codes]
    draw = rng.normal(size=rows)
    values = {
        "real": draw.astype(np.float32).astype(float),
        "whole": np.round(draw * 2),
        "logical": (draw > 0) * 1.0,
        "fine": 1e7 + draw,  # float32 keeps only the whole part.
    }[kind]
    return pd.Series(values), np.sin(draw * rng.uniform(0.5, 2) + rng.uniform(0, 3))


def make_table(rng: np.random.Generator, classes: int) -> tuple[pd.DataFrame, list[str]]:
    rows, kinds = int(np.exp(rng.uniform(3, 6.5))), list(rng.choice(KINDS, rng.integers(1, 7)))
    table, signal, gaps = {}, rng.normal(size=rows) * rng.uniform(0.1, 1), rng.random() < 0.5
    for position, kind in enumerate(kinds):
        values, effect = column(rng, kind, rows)
        signal += effect * rng.uniform(0, 2)
        share = rng.uniform(0, 0.4) * (gaps and rng.random() < 0.6)
        table[f"x{position}"] = values.mask(rng.random(rows) < share)
    if classes:
        edges = np.quantile(signal, np.sort(rng.uniform(0.15, 0.85, classes - 1)))
        signal = np.array(list("pqrs"))[np.searchsorted(edges, signal)]
    elif rng.random() < 0.3:
        signal = np.round(signal)
    return pd.DataFrame(table | {"y": signal}), kinds


def make_arguments(rng: np.random.Generator, data: pd.DataFrame, classes: int) -> dict[str, Any]:
    minsplit = int(rng.choice([2, 5, 10, 20, 40]))
    arguments: dict[str, Any] = {
        "cp": rng.choice([-1, 0, 0.001, 0.01, 0.01, 0.05]),
        "minsplit": minsplit,
        "minbucket": int(rng.integers(1, minsplit // 2 + 1)),
        "maxdepth": int(rng.choice([2, 4, 30, 30])),
        "xval": 0,
    }
    if rng.random() < 0.3:
        whole = rng.random() < 0.5
        weights = rng.integers(0, 4, len(data)) if whole else rng.uniform(0.1, 3, len(data))
        arguments["weights"] = weights
    if rng.random() < 0.2:
        arguments |= {"usesurrogate": rng.integers(3), "maxsurrogate": rng.integers(4)}
    if rng.random() < 0.1:
        arguments["cost"] = rng.uniform(0.5, 3, data.shape[1] - 1)
    if classes:
        k = data["y"].nunique()
        parms = arguments["parms"] = {"split": rng.choice(["gini", "information"])}
        if rng.random() < 0.2:
            parms["prior"] = (1 + rng.multinomial(16 - k, np.ones(k) / k)) / 16
        if rng.random() < 0.2:
            parms["loss"] = rng.integers(1, 4, (k, k)) * (1 - np.eye(k))
    return arguments


def own_model(rng: np.random.Generator, fit: parity.Tree, data: pd.DataFrame) -> Any:
    """Return an unfitted model whose settings are, each by chance, not the closest ones."""
    criteria = ["gini", "entropy"] if fit.ylevels else ["squared_error", "absolute_error"]
    changes: dict[str, Any] = {
        "criterion": rng.choice(criteria),
        "min_samples_split": int(rng.integers(2, 30)),
        "min_samples_leaf": int(rng.integers(1, 10)),
        "max_depth": int(rng.integers(1, 8)),
        "ccp_alpha": rng.choice([0, 0.002, 0.02]),
        "max_leaf_nodes": int(rng.integers(2, 12)),
        "min_impurity_decrease": rng.uniform(0, 0.02),
        "min_weight_fraction_leaf": rng.uniform(0, 0.1),
    } | ({"class_weight": "balanced"} if fit.ylevels else {})
    settings = dict(parity.sklearn_params(fit), random_state=int(rng.integers(1000)))
    settings |= {name: value for name, value in changes.items() if rng.random() < 0.15}
    tree = (DecisionTreeClassifier if fit.ylevels else DecisionTreeRegressor)(**settings)
    encoder = [OrdinalEncoder(), OneHotEncoder(sparse_output=False)][rng.integers(2)]
    factors, numbers = list(data.select_dtypes("category")), []
    if rng.random() < 0.4:
        strategy = str(rng.choice(["mean", "median", "constant"]))
        numbers.append(SimpleImputer(strategy=strategy, add_indicator=bool(rng.random() < 0.3)))
        filler = SimpleImputer(strategy=str(rng.choice(["most_frequent", "constant"])))
        encoder = make_pipeline(filler, encoder)
    if rng.random() < 0.4:
        numbers.append([StandardScaler(), MinMaxScaler(), RobustScaler()][rng.integers(3)])
    rest = make_pipeline(*numbers) if numbers else "passthrough"
    return make_pipeline(make_column_transformer((encoder, factors), remainder=rest), tree)


def _criterion_can_differ(arguments: dict[str, Any]) -> bool:
    """Costs and losses lack a counterpart, and fractional weights upset rpart's entropy."""
    parms, fractional = arguments.get("parms", {}), np.any(arguments.get("weights", 1) % 1)
    upset = parms.get("split") == "information" and bool(fractional)
    return "cost" in arguments or "loss" in parms or upset


def run_case(seed: int) -> tuple[TreeComparison, set[str]]:
    """Return a case's comparison, and the causes that its data and settings rule out."""
    rng = np.random.default_rng(seed)
    classes = int(rng.choice([0, 0, 0, 2, 2, 3, 4]))
    data, kinds = make_table(rng, classes)
    arguments = make_arguments(rng, data, classes)
    absent = {
        "categorical": not {"factor", "ordered"} & set(kinds),
        "missing-values": not data.isna().any(axis=None),
        "float32": "fine" not in kinds,
        "transformer": not seed % 2 or not ("fine" in kinds or data.isna().any(axis=None)),
    }
    with warnings.catch_warnings(action="ignore", category=parity.ParityWarning):
        if seed % 2:
            fit = parity.rpart("y ~ .", data, **arguments)
            model, weights = own_model(rng, fit, data), arguments.get("weights")
            model.fit(
                data.drop(columns="y"),
                data["y"],
                **{f"{model.steps[1][0]}__sample_weight": weights},
            )
            result = parity.compare_trees(fit, model, data)
        else:
            result = parity.compare("y ~ .", data, r=False, **arguments).sklearn
            absent["pruning"] = arguments["cp"] < 0
            absent["criterion"] = not _criterion_can_differ(arguments)
            absent["categorical"] = "factor" not in kinds
    return result, {cause for cause, ruled_out in absent.items() if ruled_out}


def run(seeds: range) -> Tally:
    tally = Tally()
    for seed in seeds:
        result, ruled_out = run_case(seed)
        tally.cases += 1
        tally.differing += not result.same
        tally.partings += len(result.partings)
        tally.causes.update(cause for parting in result.partings for cause in parting.causes)
        if "unexplained" in result.causes:
            tally.unexplained.append(seed)
        if result.causes & ruled_out:
            tally.impossible.append(seed)
    return tally


def main(cases: int = 1000, first: int = 0) -> int:
    tally = run(range(first, first + cases))
    print(f"{tally.cases:,} cases, {tally.differing:,} differ, at {tally.partings:,} partings")
    for cause in CAUSES:
        print(f"  {cause:<16}{tally.causes[cause]:>6,}")
    print(f"partings with a cause: {tally.explained:.2%} (target {TARGET:.0%})")
    print(f"seeds with an unexplained parting: {tally.unexplained or 'none'}")
    print(f"seeds with an impossible cause: {tally.impossible or 'none'}")
    return int(tally.explained < TARGET or bool(tally.impossible))


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
