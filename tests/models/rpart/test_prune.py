import pytest

import parity

TRAIN = parity.load_dataset("titanic_train")
FORMULA = "Survived ~ Sex + Age + Embarked + ordered(Pclass)"
FIT = f"set.seed(1); fit <- rpart::rpart({FORMULA}, d, cp = 0.002)"


@pytest.fixture(scope="module")
def fit():
    return parity.rpart(FORMULA, TRAIN, cp=0.002, seed=1)


@pytest.mark.parametrize(
    ("cp", "in_r"),
    [
        (0.02, "0.02"),
        (0, "0"),
        (1, "1"),
        ("min", "t[which.min(t[, 4]), 1]"),
        ("1se", "t[which(t[, 4] <= sum(t[which.min(t[, 4]), 4:5]))[1], 1]"),
    ],
)
def test_prune_equals_r(r, fit, cp, in_r):
    theirs = r.eval(f"{FIT}; t <- fit$cptable; rpart::prune(fit, {in_r})", d=TRAIN)
    parity.assert_same(fit.prune(cp), theirs)


@pytest.mark.parametrize("nodes", [[2], [3, 6], [4, 7], [1]])
def test_snip_equals_r(r, fit, nodes):
    theirs = r.eval(f"{FIT}; rpart::snip.rpart(fit, nodes)", d=TRAIN, nodes=nodes)
    parity.assert_same(fit.snip(nodes), theirs)


def test_bad_requests_are_named(fit):
    with pytest.raises(parity.ControlError, match="no node 1000"):
        fit.snip([1000])
    with pytest.raises(parity.ControlError, match="not 'best'"):
        fit.prune("best")
    with pytest.raises(parity.ControlError, match="needs cross-validation"):
        parity.rpart(FORMULA, TRAIN, xval=0).prune("min")
