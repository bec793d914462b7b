"""A slice of gbm's sweep, a table large enough for threads, and the figures of a textbook."""

import warnings
from dataclasses import replace

import numpy as np
import pytest

import parity
from benchmarks import workloads
from parity.engine import jit
from parity.engine.gbm.iterations import CELLS_PER_THREAD
from tests.models.gbm.sweep import differential
from tests.models.gbm.sweep.cases import make_case
from tests.models.gbm.sweep.differential import load, run_case

pytestmark = pytest.mark.live_r


def test_a_search_on_threads_equals_r(r):
    table = workloads.mixed(3 * CELLS_PER_THREAD // 20)
    table["x0"] = table["x13"]  # The tie between them spans two threads.
    options = {"distribution": "gaussian", "n_trees": 2, "interaction_depth": 9, "seed": 1}
    options |= {"bag_fraction": 1, "weights": workloads.weights(len(table))}
    theirs = r.fit("gbm", "y ~ .", table, **options)
    for threads in (1, 2, 3):
        parity.assert_same(parity.gbm("y ~ .", table, n_jobs=threads, **options), theirs)


@pytest.mark.parametrize(
    ("formula", "options", "faults"),
    [
        ("Fare ~ Age + Sex", {"cv_folds": 2}, []),
        ("Fare ~ Age + log(Age)", {"cv_folds": 2}, ["folds-fail"]),
        ("Fare ~ Age", {"cv_folds": 2, "n_trees": 1}, ["folds-fail"]),
        ("Embarked ~ Age", {}, ["multinomial-terms"]),
        ("Embarked ~ Age * Fare", {}, ["multinomial-terms"]),
    ],
)
def test_compare_names_what_only_parity_can_fit(r, formula, options, faults):
    data = parity.load_dataset("titanic_train").head(60)
    options = {"n_trees": 2, "n_minobsinnode": 2, "n_cores": 1} | options
    with warnings.catch_warnings(action="ignore"):
        check = parity.compare(formula, data, model="gbm", r=r, seed=1, **options).r
    assert [fault.name for fault in check.faults] == faults
    assert check.skipped == "R gives no model" if faults else check.same


def test_the_figures_of_islr_come_out(r):
    """The expected figures were measured in R."""
    boston = r.eval("ISLR2::Boston")
    parity.set_seed(1)
    rows = parity.sample(506, 253) - 1
    learn, test = boston.iloc[rows], boston.drop(boston.index[rows])
    options = {"distribution": "gaussian", "n_trees": 5000, "interaction_depth": 4}

    def error(model):
        return r.call("mean", ((model.predict(test) - test["medv"]) ** 2).to_numpy())

    parity.set_seed(1)
    boost = parity.gbm("medv ~ .", learn, **options)
    assert (boost.init_f, boost.train_error[5000]) == (21.786561264822133, 1.5412118449008042e-05)
    assert boost.summary().table["rel.inf"].round(8).to_dict() == {
        "rm": 44.48249588, "lstat": 32.70281223, "crim": 4.85109954, "dis": 4.48693083,
        "nox": 3.75222394, "age": 3.19769210, "ptratio": 2.81354826, "tax": 1.54417603,
        "indus": 1.03384666, "rad": 0.87625748, "zn": 0.16220479, "chas": 0.09671228,
    }  # fmt: skip
    curve = boost.partial_dependence("rm").round(5)
    assert (curve.iloc[0], curve.iloc[-1]) == (20.10367, 37.74654)
    assert error(boost) == 18.390567134584288
    assert error(parity.gbm("medv ~ .", learn, shrinkage=0.2, **options)) == 16.547781175419125
    assert parity.runif(1)[0] == 0.3959164684638381


def test_random_cases_equal_r_and_one_wrong_bit_is_found(r, monkeypatch):
    """It is one test, and the last, since R must start again after `load`."""
    load(r)
    outcomes = {}
    for seed in range(24):
        monkeypatch.setattr(jit, "TIER", "draft" if seed < 3 else "optimised")
        case = make_case(seed, rows=(30, 800))
        outcomes[str(case)] = run_case(r, case)
    assert {case: one.differences for case, one in outcomes.items() if one.differences} == {}
    assert sum(not (one.faults or one.refused) for one in outcomes.values()) >= 20

    def off_by_one_bit(*args, **kwargs):
        fit = boost(*args, **kwargs)
        return replace(fit, trees=replace(fit.trees, gain=np.nextafter(fit.trees.gain, np.inf)))

    boost = parity.gbm
    monkeypatch.setattr(differential.parity, "gbm", off_by_one_bit)
    assert "ErrorReduction" in str(run_case(r, make_case(0, rows=(90, 90))).differences)
