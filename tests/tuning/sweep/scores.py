"""Random cases of confusion matrices, scores and ROC curves."""

import numpy as np
import pandas as pd

import parity
from parity.tuning.roc import rocr_curve
from tests.tuning.sweep.columns import classes, pick, some

NAMES = ("confusion_matrix", "post_resample", "roc", "rocr")
#: Metrics must agree this well. Beta and chi-squared tails are scipy's, not R's.
RTOL = 1e-12


def make_case(name, rng):
    n = int(np.exp(rng.uniform(np.log(4), np.log(3000 if name == "confusion_matrix" else 200))))
    if name in ("roc", "rocr"):
        y = classes(rng, n, 2)
        y[:2] = y.categories
        score = (rng.normal(size=n) + y.codes * rng.normal()).round(pick(rng, 0, 1, 15))
        if name == "roc" and rng.random() < 0.3:
            score[2:][rng.random(n - 2) < 0.1] = np.nan
        y = pick(rng, y, y.astype(object), y.codes * 8.0 + 2, y.codes == 1, y.as_ordered())
        options = {"direction": pick(rng, "auto", "<", ">")}
        return {"d": pd.DataFrame({"y": y, "score": score}), "options": options}
    if name == "post_resample" and rng.random() < 0.6:
        y = rng.normal(size=n).round(pick(rng, 0, 15))
        predicted = pd.Series(y * pick(rng, 0, 1) + rng.normal(size=n) * pick(rng, 0, 1, 1))
    else:
        y = classes(rng, n, pick(rng, 2, 2, 2, 3, 4, 8))
        predicted = pd.Series(y).mask(rng.random(n) < pick(rng, 0, 0.1, 0.5, 1), rng.permutation(y))
        if rng.random() < 0.1:
            predicted[:] = y[0]
    if rng.random() < 0.2:
        predicted[1:] = predicted[1:].mask(rng.random(n - 1) < 0.1)
    options = {}
    if name == "confusion_matrix":
        levels = list(y.categories)
        predicted = predicted.cat.reorder_categories(pick(rng, levels, levels[::-1]))
        mode = pick(rng, "sens_spec", "prec_recall", "everything")
        options = some(rng, positive=pick(rng, *levels), mode=mode)
        if rng.random() < 0.2:
            shares = dict(zip(levels, rng.dirichlet([2] * len(levels)).tolist(), strict=True))
            options["prevalence"] = shares if len(levels) > 2 else 0.3
    return {"d": pd.DataFrame({"y": y, "predicted": predicted}), "options": options}


def close(ours, theirs, rtol=RTOL, atol=0.0):
    """Compare numbers, of which NA and NaN are both missing."""
    theirs = pd.Series(np.atleast_1d(theirs)).to_numpy(float, na_value=np.nan)
    np.testing.assert_allclose(np.atleast_1d(np.asarray(ours, float)), theirs, rtol, atol)


def same_text(ours, theirs):
    assert str(ours) == theirs, f"ours:\n{ours}\ntheirs:\n{theirs}".replace("\n", "|\n")


def compare(name, case, theirs):
    d, options = case["d"], case["options"]
    if name == "confusion_matrix":
        ours = parity.confusion_matrix(d["predicted"], d["y"], **options)
        same_text(ours, theirs["text"])
        close(ours.overall, theirs["overall"], atol=1e-200)
        close(ours.by_class.to_numpy().ravel("F"), theirs["by_class"], 0)
    elif name == "post_resample":
        ours = parity.post_resample(d["predicted"], d["y"])
        assert list(ours.index) == list(theirs.index)
        close(ours, theirs, 0)
    elif name == "roc":
        ours = parity.roc(d["y"], d["score"], **options)
        same_text(ours, theirs["text"])
        assert (ours.auc, ours.direction) == (theirs["auc"], theirs["direction"])
        for key, values in ours.points.items():
            close(values, theirs[key], 0)
    else:
        points, area = rocr_curve(d["score"], d["y"])
        assert area == theirs["auc"]
        for key in ("cutoffs", "tn", "tpr", "fpr"):
            close(points[key], theirs[key], 0)
