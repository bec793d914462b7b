"""``--tree`` and ``--gbm``."""

import json
from pathlib import Path

import pandas as pd
import pytest

import parity

TRAIN = parity.load_dataset("titanic_train")
CLASSES = "factor(Survived) ~ Pclass + Sex + Age"


def flags(options):
    return [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]


def test_every_option_reaches_the_tree(cli, without_r):
    options = {"mincut": 9, "minsize": 30, "mindev": 0.004, "weights": "Pclass", "n_jobs": 1}
    options |= {"subset": "Fare > 7", "na_action": "pass", "split": "deviance"}
    expected = parity.tree(CLASSES, TRAIN, **options)
    files = "--save=t.json", "--keep-rows", "--plot=t.svg"
    status, out, _ = cli("fit", CLASSES, "titanic_train", "--tree", *flags(options), *files)
    assert status == 0 and out == f"{expected}\n{expected.summary()}\n"
    assert "Sex: female" in Path("t.svg").read_text(encoding="utf-8")
    parity.assert_same(parity.load_model("t.json"), expected)


def test_a_tree_is_pruned_to_a_size_or_to_the_smallest_with_the_least_cost(cli):
    whole = parity.tree(CLASSES, TRAIN, mindev=0.003)
    folds = whole.cv("misclass", seed=1)
    best = folds.size[folds.dev == folds.dev.min()]
    assert len(best) > 1
    fit = "fit", CLASSES, "titanic_train", "--tree", "--mindev=0.003", "--save=t.json"
    assert cli(*fit, "--prune=min", "--method=misclass", "--seed=1").status == 0
    assert parity.load_model("t.json").n_leaves == best[-1]
    assert cli(*fit, "--prune=3").status == 0
    parity.assert_same(parity.load_model("t.json"), whole.prune(best=3))


def test_every_option_reaches_the_boosting(cli, without_r):
    options = {"distribution": "adaboost", "n_trees": 7, "interaction_depth": 2, "seed": 1}
    options |= {"n_minobsinnode": 4, "shrinkage": 0.3, "bag_fraction": 0.7, "train_fraction": 0.8}
    options |= {"cv_folds": 2, "weights": "Pclass", "n_jobs": 1}
    formula = "Survived ~ Fare + Sex + Age"
    expected = parity.gbm(formula, TRAIN, var_monotone=[1, 0, -1], **options)
    files = "--var-monotone=1,0,-1", "--save=g.json", "--plot=g.svg"
    status, out, _ = cli("fit", formula, "titanic_train", "--gbm", *flags(options), *files)
    assert status == 0 and out == f"{expected}\n\n{expected.summary()}\n"
    assert "Fare" in Path("g.svg").read_text(encoding="utf-8")
    parity.assert_same(parity.load_model("g.json"), expected)


@pytest.mark.parametrize("fit", [parity.gbm, lambda *given: parity.glm(*given, "binomial")])
def test_rounding_gives_classes_and_not_rounded_log_odds(cli, fit):
    (model := fit("Survived ~ Sex + Pclass", TRAIN)).save("m.json")
    assert cli("predict", "m.json", "titanic_train", "--round", "-o", "p.csv").status == 0
    assert pd.read_csv("p.csv")["Survived"].tolist() == model.predict(TRAIN, "class").tolist()


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (["--mincut=5"], "--mincut needs --tree"),
        (["--n-trees=5", "--forest"], "--n-trees needs --gbm"),
        (["--tree", "--gbm"], "--tree and --gbm are different models"),
        (["--tree", "--seed=1"], "--seed does not go with --tree"),
        (["--tree", "--prune=1se"], "min or a number of leaves"),
        (["--tree", "--prune=0"], "min or a number of leaves"),
        (["--gbm", "--prune=min"], "--prune does not go with --gbm"),
        (["--gbm", "--var-monotone=up"], "--var-monotone needs numbers"),
    ],
)
def test_an_option_that_does_not_fit_is_refused(cli, given, message):
    status, _, err = cli("fit", "medv ~ .", "boston", *given)
    assert status == 2 and message in err


@pytest.mark.parametrize("package", ["tree", "gbm"])
def test_compare_without_r_is_no_success_and_prints_only_json(cli, without_r, package):
    status, out, err = cli("compare", "medv ~ rm", "boston", f"--{package}", "--json")
    assert status == 2 and f"--with {package}" in err and json.loads(out)["r"]["same"] is None
