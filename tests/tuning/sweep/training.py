"""Random calls of train, on small data."""

import io
import tempfile
import warnings
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import parity
from parity.models.linear.design import polynomial_scores
from tests.tuning.sweep.columns import pick, some
from tests.tuning.sweep.scores import RTOL, close, same_text

NAMES = ("train", "train_gbm")
METHODS = ("rpart",) * 8 + ("rpart2",) * 3 + ("rpart1SE", "lm", "lm", "glm", "glm", "rf", "rf")
STEPS = ("center", "scale", "zv", "nzv", "medianImpute")


def _table(rng, n, missing, ranks):
    def factor(*levels):
        return pd.Categorical.from_codes(rng.integers(len(levels), size=n), levels)

    d = pd.DataFrame(
        {
            "a": rng.normal(size=n),
            "b": rng.uniform(1, 9, n).round(1),
            "k": rng.poisson(2, n).astype(float),
            "f": factor("w", "U 1", "v"),
            "s": factor("p", "Q").astype(object),
            "l": rng.random(n) < 0.4,
            "o": factor(*"edcba"[:ranks]).as_ordered(),
            "rare": (np.arange(n) % 40 == 7) * 1.0,
            "same": 3.0,
        }
    )
    signal = d["a"] + (d["f"] == "v") + 0.2 * d["b"] * d["l"] + 0.3 * d["o"].cat.codes
    for name in ("a", "b", "f") if missing else ():
        d[name] = d[name].mask(rng.random(n) < 0.08)
    return d, (signal + rng.normal(size=n) * pick(rng, 0.3, 1, 2)).to_numpy()


def _resampling(rng, n, method):
    scheme = pick(rng, "boot", "cv", "cv", "repeatedcv", "LGOCV", "none", "LOOCV")
    if scheme == "LOOCV" and n > 45:
        scheme = "cv"
    options = {"resampling": scheme}
    if scheme not in ("none", "LOOCV"):
        options["number"] = pick(rng, 2, 3, 3, 4, 5, 6, 10 if method != "rf" else 3)
        rules = ("oneSE", "tolerance", "best")
        options |= {"selection_function": pick(rng, *rules)} if rng.random() < 0.4 else {}
    if scheme == "repeatedcv":
        options |= {"number": pick(rng, 2, 3, 4), "repeats": pick(rng, 1, 2, 3)}
    if scheme == "LGOCV":
        options |= some(rng, p=pick(rng, 0.6, 0.8, 0.667))
    return options


def _grid_of_gbm(rng, single):
    values = {
        "n.trees": [2, 5, 10, 25],
        "interaction.depth": [1, 2, 5],
        "shrinkage": [0.01, 0.1, 0.25],
        "n.minobsinnode": [1, 2, 3],
    }
    sizes = [1 if single else pick(rng, 1, 1, 2, 2, 3) for _ in values]
    chosen = [rng.permutation(own)[:size] for own, size in zip(values.values(), sizes, strict=True)]
    grid = pd.MultiIndex.from_product(chosen, names=values).to_frame(index=False)
    grid = grid.sample(min(len(grid), pick(rng, 3, 12, 12)), random_state=rng, ignore_index=True)
    return grid[rng.permutation(grid.columns)]


def _tuning(rng, method, single, n):
    if method == "gbm" and n >= 130 and rng.random() < 0.5:
        return some(rng, tune_length=1 if single else pick(rng, 1, 2))
    if method == "gbm":
        return {"tune_grid": _grid_of_gbm(rng, single)}
    size = 1 if single else pick(rng, 1, 2, 3, 4, 7)
    values = {
        "rpart": {"cp": [0, 1e-4, 0.001, 0.01, 0.02, 0.05, 0.1, 0.3]},
        "rpart2": {"maxdepth": [1, 2, 3, 4, 5, 7, 12]},
        "rf": {"mtry": [1, 2, 3]},
        "lm": {"intercept": [True, False]},
    }.get(method, {})
    if values and rng.random() < 0.4:
        return {"tune_grid": {k: rng.permutation(v)[:size].tolist() for k, v in values.items()}}
    return some(rng, tune_length=size)


def _arguments(rng, method, classes):
    if method == "rf":
        return {"ntree": pick(rng, 3, 8)} | some(rng, nodesize=4, importance=True)
    if method == "gbm":
        others = {0: ["laplace"], 2: ["adaboost"]}.get(classes, ["multinomial"])
        given = {"distribution": pick(rng, *others)} if rng.random() < 0.3 else {}
        return given | some(rng, bag_fraction=0.8) | {"verbose": rng.random() < 0.1}
    if not method.startswith("rpart") or rng.random() < 0.4:
        return {}
    parms = {"parms": {"split": "information"}} if classes else {}
    others = some(rng, usesurrogate=pick(rng, 0, 1, 2), maxsurrogate=pick(rng, 0, 1, 2, 5))
    return some(rng, minsplit=pick(rng, 4, 10), **parms) | (others if rng.random() < 0.4 else {})


def make_case(name, rng, methods=METHODS):
    methods = ("gbm",) if name == "train_gbm" else methods
    method, n = pick(rng, *methods), pick(rng, 40, 45, 60, 90, 130, 200)
    is_tree, by_formula = method.startswith("rpart"), rng.random() < 0.6
    missing, ranks = rng.random() < 0.35, pick(rng, 3, 3, 4, 5)
    takes_gaps = is_tree or method == "gbm"
    (d, y), (new, _) = (
        _table(rng, n, missing, ranks),
        _table(rng, 12, missing and takes_gaps, ranks),
    )
    classes = 0 if method == "lm" else pick(rng, 0, 2, 2, 2 if method == "glm" else 3)
    if classes:
        cuts = np.quantile(y, [pick(rng, 0.3, 0.5), 0.75][: classes - 1])
        y = pd.Categorical.from_codes(np.searchsorted(cuts, y), ["yes", "no", "Maybe"][:classes])
    if classes and is_tree and rng.random() < 0.1:
        # One row has the last class, so some resample lacks it.
        y[y.codes == classes - 1], y[5] = y.categories[0], y.categories[-1]
    if method != "rf" and not by_formula and rng.random() < 0.2:
        d.loc[3, "s"] = "once"
    optional = ["f", "s", "l", "o", *(["rare", "same"] if is_tree else [])]
    if method == "gbm" and not by_formula:
        optional = ["f", "o"]  # R refuses text and truth values.
    names = ["a", "b", "k", *(str(x) for x in rng.permutation(optional)[: rng.integers(6)])]
    d, new = d[names].assign(out=y), new[names]

    options = {"method": method} | _resampling(rng, n, method)
    options |= _tuning(rng, method, options["resampling"] == "none", n)
    options |= _arguments(rng, method, classes)
    if options.get("distribution") == "laplace" and rng.random() < 0.5:
        options["distribution"], d["out"] = "poisson", np.abs(y).round()
    if rng.random() < 0.4:
        steps = [str(step) for step in rng.permutation(STEPS)[: rng.integers(1, 6)]]
        ranged = [step for step in steps if step not in ("center", "scale")]
        options["pre_process"] = pick(rng, steps, steps, [*ranged, "range"])
    formula = None
    if by_formula:
        formula = pick(rng, "out ~ .", "out ~ .", "out ~ . - k", "out ~ log(b) + a * k")
        formula = "out ~ . + a:f" if "f" in names and rng.random() < 0.2 else formula
        if missing:
            options["na_action"] = pick(rng, "omit", "pass") if takes_gaps else "omit"
        if rng.random() < 0.1:
            options["subset"] = rng.random(n) < 0.9
    elif missing and method == "rf":
        d = d.dropna().reset_index(drop=True)
    if classes == 2 and rng.random() < 0.4:
        options |= {"class_probs": True, "summary_function": "twoClassSummary"}
        options |= some(rng, metric=pick(rng, "ROC", "ROC", "Sens", "Spec"))
    else:
        options |= some(rng, metric="Kappa" if classes else pick(rng, "MAE", "Rsquared"))
        options |= {"class_probs": True} if classes and rng.random() < 0.2 else {}
    if rng.random() < 0.15:
        options["weights"] = rng.uniform(1, 3, len(d)).round(pick(rng, 0, 3))
    elif classes and rng.random() < 0.2:
        options["sampling"] = pick(rng, "up", "down")
    if "number" in options and not missing and "subset" not in options and rng.random() < 0.15:
        options["index"] = {f"part{k}": rng.permutation(n)[: 2 * n // 3] for k in (3, 1, 2)}
        fits = 12 if method == "gbm" else 7
        options |= some(rng, seeds=[rng.integers(1, 99, size) for size in (fits, fits, fits, 1)])
    scores = polynomial_scores(ranks).ravel("F")
    return {"d": d, "new": new, "formula": formula, "options": options, "scores": scores}


def fit(case, **more):
    d, options = case["d"], case["options"] | more
    if case["formula"] is None:
        return parity.train(x=d.drop(columns="out"), y=d["out"], **options)
    return parity.train(case["formula"], d, **options)


def _same_table(ours, theirs, rtol):
    assert list(ours.columns) == list(theirs.columns) and len(ours) == len(theirs)
    for name, values in ours.items():
        if values.dtype.kind == "f":
            # A deviation, or a correlation near 0, is a difference of metrics that are near 1.
            close(values, theirs[name].array, rtol, atol=rtol)
        else:
            assert values.tolist() == theirs[name].tolist(), name


def _same_predictions(model, case, theirs, rtol):
    if theirs["raw"] is not None:
        ours = model.predict(case["new"])
        if model.levels:
            assert ours.tolist() == list(theirs["raw"])
        else:
            close(ours, theirs["raw"], rtol, atol=rtol)
    if theirs["prob"] is not None:
        _same_table(model.predict(case["new"], "prob"), theirs["prob"], rtol)


def compare(name, case, theirs):
    with warnings.catch_warnings(record=True) as caught, redirect_stdout(io.StringIO()) as printed:
        warnings.simplefilter("always")
        ours = fit(case)
    index = [(key, " ".join(map(str, rows + 1))) for key, rows in ours.index.items()]
    if case["options"]["resampling"] != "none":
        assert index == list(theirs["index"].items()), "the resamples differ"
    # A case is set aside for its inputs or for what R says, and never for what parity says.
    warned = any("converge" in str(w.message) or "0 or 1" in str(w.message) for w in caught)
    assert warned == theirs["separated"], "only one side warns of separated classes"
    if theirs["separated"]:
        return "a glm separates the classes"
    method = case["options"]["method"]
    if method == "rf" and case["formula"] is None and "s" in case["d"]:
        text = case["d"]["s"]
        fitted = (np.array(rows.split(), int) - 1 for rows in theirs["index"].values())
        held_out = (text.drop(text.index[rows]) for rows in fitted)
        if any(len(part) and set(part) != set(text) for part in held_out):
            return "R recodes held-out text for a forest"
    rtol = RTOL if method in ("lm", "glm") else 0
    _same_table(ours.results, theirs["results"], rtol)
    merits = theirs["results"].get(theirs["metric"], [])
    if method == "lm" and len(merits) == 2 and np.ptp(merits) < RTOL:
        return "rounding picks between equal linear models"
    assert ours.best_tune == theirs["best"].iloc[0].to_dict()
    assert (ours.resample is None) == (theirs["resample"] is None)
    if ours.resample is not None:
        _same_table(ours.resample, theirs["resample"], rtol)
    same_text(ours, theirs["text"])
    if method == "gbm":
        assert printed.getvalue().strip() == theirs["printed"].strip()
    if (tree := theirs["tree"]) is not None:
        # caret renames the rows, and R's fit does not keep its weights.
        own = ours.final_model.training
        training = replace(tree.training, index=own.index, weights=own.weights)
        parity.assert_same(ours.final_model, replace(tree, training=training))
    assert theirs["raw"] is not None and (theirs["prob"] is not None) == bool(ours.levels)
    if (worths := theirs["importance"]) is None:
        assert ours.final_model.n_leaves == 1, "R's varImp fails"
    else:
        assert list(ours.var_imp().importance.index) == list(worths.index)
        _same_table(ours.var_imp(scale=False).importance, worths, rtol)
        if np.ptp(worths.to_numpy()) > 0:
            same_text(ours.var_imp(), theirs["importance_text"])
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "r.rds").write_bytes(theirs["file"])
        ours.save(Path(folder, "ours.json"))
        loaded = [parity.load_model(Path(folder, file)) for file in ("r.rds", "ours.json")]
    if method == "gbm":
        for model in loaded:
            parity.assert_same(ours, model)
    for model in (ours, *loaded):
        same_text(model, theirs["text"])
        # A forest from R does not know the stream by which R broke its ties.
        tied = {"raw": None} if model is loaded[0] and model.levels and ours.method == "rf" else {}
        _same_predictions(model, case, theirs | tied, rtol)


def explain(name, case, r_error):
    try:
        ours = fit(case)
    except parity.ParityError:
        return "both fail"
    options = case["options"]
    if options["method"] == "gbm" and "differing number of rows" in r_error:
        assert "no longer finite" in " ".join(ours.failures.values())
        return "R stops at a resample whose scores are NaN"
    if "numbers of columns of arguments" in r_error and options["resampling"] == "LOOCV":
        assert options["method"] == "gbm" and options["class_probs"]
        return "R cannot pool the probabilities of fits that serve unequal numbers of candidates"
    lone = case["d"]["out"].dtype == "category" and case["d"]["out"].value_counts().min() == 1
    assert case["options"].get("class_probs"), f"only R fails: {r_error}"
    assert ours.failures if "new level" in r_error else lone, f"only R fails: {r_error}"
    return "R stops at a resample without probabilities"
