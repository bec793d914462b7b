"""Small fits whose answers from R are recorded, so that every platform is held to them.

Only these two distributions owe nothing to the C library's exp and log.
"""

import numpy as np
import pytest

import parity

TITANIC = parity.load_dataset("titanic_train").head(60)[["Fare", "Age", "Pclass", "Embarked"]]
TITANIC = TITANIC.astype({"Embarked": "category"})
CASES = {
    "gaps and levels": ("Fare ~ .", {"distribution": "gaussian", "interaction_depth": 3}),
    "medians": ("Fare ~ Age + Embarked", {"distribution": "laplace", "weights": "Pclass"}),
    "folds": ("Fare ~ Age + offset(Pclass)", {"cv_folds": 3, "n_cores": 1, "train_fraction": 0.9}),
    "monotone": ("Fare ~ Age + Pclass", {"var_monotone": {"Age": -1}, "interaction_depth": 2}),
}


@pytest.mark.parametrize("name", CASES)
def test_the_model_and_its_text_are_rs(r, name):
    formula, options = CASES[name]
    options = options | {"n_trees": 4, "n_minobsinnode": 3, "seed": 7}
    ours = parity.gbm(formula, TITANIC, **options)
    theirs = r.fit("gbm", formula, TITANIC, **options)
    parity.assert_same(ours, theirs)
    assert str(ours) == str(theirs) and ours.fit.equals(theirs.fit)


@pytest.mark.parametrize(
    "call",
    [
        'gbm(Fare ~ . + sqrt(Age), "gaussian", d, n.trees = 3, interaction.depth = 2)',
        'gbm.fit(d[-1], d$Fare, distribution = "laplace", n.trees = 3, verbose = FALSE)',
        'gbm(I(1 * (Fare > 20)) ~ ., "bernoulli", d, n.trees = 3, keep.data = FALSE)',
    ],
)
def test_a_model_saved_by_r_predicts_and_prints_as_in_r(r, call, tmp_path):
    said = r.eval(
        f"""suppressMessages(library(gbm)); set.seed(1); fit <- {call}
        list(file = memCompress(serialize(fit, NULL), "xz"),
             link = predict(fit, d[-1], n.trees = 3), text = capture.output(fit))""",
        d=TITANIC,
    )
    (tmp_path / "fit.rds").write_bytes(said["file"])
    parity.load_model(tmp_path / "fit.rds").save(tmp_path / "fit.json")
    for name in ("fit.rds", "fit.json"):
        model = parity.load_model(tmp_path / name)
        assert np.array_equal(model.predict(TITANIC[TITANIC.columns[::-1]]), said["link"])
        assert str(model).split("\n")[-3:] == list(said["text"])[-3:]
