import pickle

import numpy as np
import pandas as pd
import pytest

import parity
from tests.sweep.cases import make_case

TRAIN = parity.load_dataset("titanic_train")


@pytest.mark.live_r
@pytest.mark.filterwarnings("ignore::parity.ParityWarning", "ignore::parity.RWarning")
def test_xpred_equals_r_straight_after_the_fit(r):
    """R is right then, unless there are costs. With maxsurrogate 0 it varies from run to run."""
    compared = 0
    for seed in range(60):
        case = make_case(seed, rows=(30, 300))
        options = {k: v for k, v in case.options.items() if k not in ("parms", "xval", "seed")}
        options |= {
            "cp": 0.01,
            "minbucket": 3,
            **{k: case.per_row[k] for k in case.per_row.keys() & {"weights"}},
        }
        options["maxsurrogate"] = options.get("maxsurrogate") or 1
        fit = parity.rpart(case.formula, case.data, **options)
        theirs = r.eval(
            """library(survival)
            fit <- do.call(rpart::rpart, c(list(as.formula(f), d, x = TRUE), a))
            set.seed(5); as.vector(rpart::xpred.rpart(fit, 4, return.all = TRUE))""",
            f=case.formula,
            d=case.data,
            a=options,
        )
        ours = np.asarray(fit.xpred(4, return_all=True, seed=5))
        np.testing.assert_array_equal(ours.ravel("F"), theirs, err_msg=f"seed {seed}")
        compared += fit.n_leaves > 1
    assert compared > 40


def test_xpred_reproduces_the_cp_table_with_costs():
    fit = parity.rpart("Fare ~ Pclass + Age + Parch", TRAIN, cost=[5, 1, 1], seed=3)
    errors = ((fit.xpred(seed=3).to_numpy() - fit.y[:, None]) ** 2).sum(axis=0)
    np.testing.assert_allclose(errors / fit.frame["dev"].iloc[0], fit.cptable["xerror"])


def test_any_thresholds_in_any_order():
    fit = parity.rpart("Survived ~ Age + Sex + Fare", TRAIN, cp=0)
    both = fit.xpred(cp=[0.001, 0.1], seed=1)
    assert both[0.1].equals(fit.xpred(cp=0.1, seed=1)[0.1])
    assert both[0.001].nunique() > both[0.1].nunique()


def test_a_stored_tree_needs_its_table():
    fit = parity.rpart("Survived ~ Age", TRAIN)
    stored = pickle.loads(pickle.dumps(fit))
    with pytest.raises(parity.DataError, match="data="):
        stored.xpred()
    with pytest.raises(parity.DataError, match="891 rows, but data has 10"):
        stored.xpred(data=TRAIN.head(10))
    assert stored.xpred(data=TRAIN, seed=1).equals(fit.xpred(seed=1))


def test_weights_that_r_did_not_keep_are_an_error(r):
    theirs = r.eval("rpart::rpart(Survived ~ Sex, d, weights = Pclass, xval = 0)", d=TRAIN)
    with pytest.raises(parity.DataError, match="weights that R did not keep"):
        theirs.xpred(data=TRAIN)


def test_a_result_that_cannot_fit_is_refused():
    table = pd.DataFrame({"x": np.arange(20_000) % 50, "y": np.arange(20_000) % 50})
    fit = parity.rpart("y ~ x", table, xval=0)
    with pytest.raises(parity.ControlError, match=r"14\.9 GiB.* as cp="):
        fit.xpred(cp=np.linspace(0, 1, 100_000))
