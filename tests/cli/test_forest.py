import json
from pathlib import Path

import pandas as pd
import pytest

import parity

FORMULA = "factor(Survived) ~ Pclass + Sex + Age"
TRAIN = parity.load_dataset("titanic_train")


def test_every_option_reaches_the_forest_and_predict_uses_it(cli, without_r):
    options = {"ntree": 5, "mtry": 2, "nodesize": 3, "maxnodes": 20, "seed": 1, "strata": "Sex"}
    options |= {"na_action": "omit", "weights": "Pclass", "subset": "Fare > 7"}
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    flags += ["--sampsize=90,80", "--classwt=1,2", "--cutoff=0.4,0.6", "--no-replace"]
    flags += ["--importance", "--save=f.json", "--keep-rows", "--plot=f.svg"]
    options |= {"sampsize": [90, 80], "classwt": [1, 2], "cutoff": [0.4, 0.6], "replace": False}
    expected = parity.random_forest(FORMULA, TRAIN, importance=True, **options)
    status, out, _ = cli("fit", FORMULA, "titanic_train", "--forest", *flags)
    assert status == 0 and out.startswith(f"{expected}\n\nvariable")
    assert "MeanDecreaseGini" in Path("f.svg").read_text(encoding="utf-8")
    assert parity.load_model("f.json").votes.equals(expected.votes)
    assert cli("predict", "f.json", "titanic_train", "--type=prob", "-o", "p.csv").status == 0
    parity.assert_same(
        pd.read_csv("p.csv", skip_blank_lines=False).to_numpy(),
        expected.predict(TRAIN, "prob").to_numpy(),
    )


@pytest.mark.parametrize(
    ("command", "flags", "message"),
    [
        ("fit", ["--ntree=5"], "--ntree needs --forest"),
        ("fit", ["--forest", "--cp=0"], "--cp does not go with --forest"),
        ("fit", ["--forest", "--method=class"], "write factor(y)"),
        ("fit", ["--forest", "--save=f.rds"], ".json"),
        ("compare", ["--forest", "--html=f.html"], "--html does not go with --forest"),
    ],
)
def test_options_of_the_other_model_are_refused(cli, command, flags, message):
    status, _, err = cli(command, "medv ~ .", "boston", *flags)
    assert status == 2 and message in err


def test_compare_without_r_is_no_success(cli, without_r):
    arguments = "compare", "medv ~ rm", "boston", "--forest", "--ntree=2", "--json"
    status, out, err = cli(*arguments)
    assert status == 2 and "--with randomForest" in err and json.loads(out)["r"]["same"] is None
    assert cli(*arguments, "--no-r").status == 0
