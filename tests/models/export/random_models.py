"""Seeded random models of each kind, with new rows. They are those of the other sweeps."""

import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import parity
from tests.models.export.hard_cases import with_gaps
from tests.models.forest.sweep import cases as forests
from tests.models.gbm.sweep import cases as boosting
from tests.models.linear import sweep as linear_models
from tests.models.tree.sweep import cases as deviance_trees
from tests.sweep import cases as trees
from tests.tuning.saved import recipe_sweep
from tests.tuning.sweep import training


def on_cuts(new, cuts, seed):
    """Add rows whose numbers lie on these cuts, or just beside them."""
    edge, rng = new.head(12).copy(), np.random.default_rng(seed)
    for name, own in cuts:
        if name in edge and edge[name].dtype == float:
            chosen = rng.choice(own, len(edge))
            near = np.nextafter(chosen, chosen + rng.integers(-1, 2, len(edge)))
            edge[name] = edge[name].mask(edge[name].notna(), near)
    return pd.concat([new, edge], ignore_index=True)


def tree(seed, r=None):
    case = trees.make_case(seed)
    model = parity.rpart(case.formula, case.data, **case.arguments)
    cuts = model.splits.query("ncat < 2")["index"].groupby(level=0)
    return model, on_cuts(case.new[list(case.predictors)], cuts, seed)


def deviance_tree(seed, r=None):
    case = deviance_trees.make_case(seed, rows=(30, 600))
    model = parity.tree(case.formula, case.data, **case.options)
    cuts = pd.Series(model.nodes.cuts, model.frame["var"].astype(str)).dropna().groupby(level=0)
    return model, on_cuts(case.new.drop(columns="y").head(40), cuts, seed)


def forest(seed, r=None):
    case = forests.make_case(seed, rows=(8, 600))
    model = parity.random_forest(*case.form(), **case.options)
    nodes = pd.concat(model.get_tree(k + 1, label_var=True) for k in range(model.ntree))
    cuts = nodes.groupby("split var", observed=True)["split point"]
    new = case.new.head(40).convert_dtypes(convert_floating=False, convert_integer=False)
    return model, on_cuts(with_gaps(new, seed, 0.02), cuts, seed)


def gbm(seed, r=None):
    case = boosting.make_case(seed, rows=(30, 600))
    model = parity.gbm(*case.form(), **case.options | {"verbose": False, "n_cores": None})
    inner = model.trees.column >= 0
    cuts = pd.Series(model.trees.cut[inner]).groupby(
        np.take(model.names, model.trees.column[inner])
    )
    return model, on_cuts(case.new, cuts, seed)


def train_gbm(seed, r=None):
    return train(seed, subject="train_gbm")


def linear(seed, r=None):
    """Every other one has one of the rarer families or links."""
    case = linear_models.make_case(seed // 2 + seed % 2 * linear_models.OTHER_FAMILIES)
    new = pd.concat([case.new, case.data.head(30)], ignore_index=True).astype({"l": "boolean"})
    return case.fit(case.formula), with_gaps(new, seed, 0.03)


def train(seed, r=None, subject="train"):
    case = training.make_case(subject, np.random.default_rng([seed, 28]))
    new = pd.concat([case["new"], case["d"].drop(columns="out").head(30)], ignore_index=True)
    return training.fit(case, seed=seed), new


def wrapped(seed, r):
    """A recipe in a workflow, or in caret."""
    recipe_sweep.load(r)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "m.rds")
        r.eval("case <- recipe_case(seed, file); NULL", seed=seed, file=file)
        return None if r.eval("case$apart") else (parity.load_model(file), r.eval("case$new"))


def bagging(seed, r):
    case = forests.make_case(seed, rows=(30, 300))
    # R's rpart tries every split of a factor's levels if there are over two classes.
    data = case.data.loc[:, (case.data.nunique() < 12) | (case.data.dtypes != "category")]
    data = data.astype(dict.fromkeys(data.select_dtypes(exclude=["number", "bool"]), "category"))
    new = data.drop(columns="y").head(40).convert_dtypes(False, False, False, True, False)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "m.rds")
        code = "set.seed(seed); saveRDS(ipred::bagging(y ~ ., d[!is.na(d$y), ], nbagg = k), file)"
        r.eval(code, seed=seed, d=data, k=2 + seed % 5, file=file)
        return parity.load_model(file), with_gaps(new, seed, 0.2)


KINDS = {
    kind.__name__: kind
    for kind in (tree, deviance_tree, forest, linear, gbm, train_gbm, train, wrapped, bagging)
}


def random_model(kind, seed, r=None):
    """Return a model and its new rows, or None if the case cannot be fitted."""
    with warnings.catch_warnings(action="ignore"):
        try:
            return KINDS[kind](seed, r)
        except (parity.DataError, parity.ControlError, parity.RError):
            return None
