"""What the functions that fit models take alike."""

import inspect
from functools import partial

import pytest

import parity

TRAIN = parity.load_dataset("titanic_train").head(80)
FORMULA, COMPLETE = "Fare ~ Age + Pclass", TRAIN.dropna(subset="Age")
FITS = {
    "rpart": partial(parity.rpart, seed=1),
    "forest": partial(parity.random_forest, ntree=3, seed=1),
    "lm": parity.lm,
    "glm": parity.glm,
    "train": partial(parity.train, method="lm", number=2, seed=1),
}


@pytest.mark.parametrize("prefix", ["", "na."])
@pytest.mark.parametrize("name", FITS)
def test_both_spellings_of_na_action(name, prefix):
    fit = partial(FITS[name], FORMULA)
    omitted = fit(TRAIN, na_action=f"{prefix}omit")
    assert omitted.predict(COMPLETE).equals(fit(COMPLETE).predict(COMPLETE))
    assert omitted.classes is None and len(parity.var_imp(omitted)) == 2
    with pytest.raises(parity.DataError, match="na_action='omit'"):
        fit(TRAIN, na_action=f"{prefix}fail")
    with pytest.raises(parity.ControlError, match="na_action must be one of"):
        fit(TRAIN, na_action=f"{prefix}drop")


@pytest.mark.live_r
def test_a_tree_omits_the_rows_that_r_does(tmp_path):
    options = {"na_action": "omit", "weights": "Age", "subset": "Pclass > 1", "seed": 1}
    result = parity.compare("Fare ~ SibSp + Pclass - Embarked", TRAIN, **options)
    assert result.r.same and result.fit.deleted == TRAIN.query("Pclass > 1")["Age"].isna().sum()
    result.fit.save(tmp_path / "m.json")
    assert parity.load_tree(tmp_path / "m.json").with_rows(TRAIN).where.equals(result.fit.where)


@pytest.mark.parametrize(
    ("function", "theirs", "ours"),
    [
        (parity.random_forest, "n_estimators", "ntree"),
        (parity.random_forest, "min_samples_leaf", "nodesize"),
        (parity.rpart, "min_samples_leaf", "minbucket"),
        (parity.rpart, "random_state", "seed"),
        (parity.lm, "sample_weight", "weights"),
        (parity.glm, "max_iter", "maxit"),
        (parity.train, "n_estimators", "ntree"),
        (parity.train, "param_grid", "tune_grid"),
        (parity.compare_forests, "random_state", "seed"),
        (parity.initial_split, "random_state", "seed"),
        (parity.sample_split, "train_size", "split_ratio"),
        (parity.vfold_cv, "n_splits", "v"),
    ],
)
def test_a_name_of_scikit_learns_gets_ours(function, theirs, ours):
    with pytest.raises(parity.ControlError, match=f"'{theirs}'. Did you mean '{ours}'"):
        function(FORMULA, TRAIN, **{theirs: 1})


def test_every_public_signature_can_be_read():
    for name in parity.__all__:
        if not name.endswith(("Error", "Warning")):
            text = str(inspect.signature(getattr(parity, name)))
            assert "_Supports" not in text and "numpy._" not in text and len(text) < 1000, name
