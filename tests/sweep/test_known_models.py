"""Well-known models, compared with R in every field, printed character and prediction."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

import parity
from tests.sweep.differential import load, run_case

pytestmark = pytest.mark.live_r

KYPHOSIS = "Kyphosis ~ Age + Number + Start"
STAGE_C = "age + eet + g2 + grade + gleason + ploidy"
RELIABILITY = "Reliability ~ Price + Country + Mileage + Type"
SOLDER = "skips ~ Opening + Solder + Mask + PadType + Panel"
CARS = "car90[!names(car90) %in% c('Rim', 'Tires', 'Model2')]"
FULLY_GROWN = {"cp": 0, "minsplit": 2, "minbucket": 1}


class Model(NamedTuple):
    formula: str
    data: pd.DataFrame
    new: pd.DataFrame
    arguments: dict


def check(r, table, formula, arguments):
    load(r)
    data = r.eval(table)
    outcome = run_case(r, Model(formula, data, data, {"seed": 1, **arguments}))
    assert outcome.differences == {}
    assert outcome.faults == ()


@pytest.mark.parametrize("controls", [{}, FULLY_GROWN], ids=["defaults", "fully grown"])
@pytest.mark.parametrize(
    ("table", "formula"),
    [
        ("kyphosis", KYPHOSIS),
        ("iris", "Species ~ ."),
        ("cu.summary", "Price ~ ."),
        ("cu.summary", RELIABILITY),
        ("car90", "Price ~ ."),
        ("airquality", "Ozone ~ ."),
        ("MASS::Boston", "medv ~ ."),
    ],
)
def test_classic_data(r, table, formula, controls):
    check(r, table, formula, controls)


@pytest.mark.parametrize(
    ("table", "formula", "arguments"),
    [
        ("car.test.frame", "Mileage ~ Weight", {}),
        ("cu.summary", "Price ~ Mileage + Type + Country", {}),
        ("kyphosis", KYPHOSIS, {"parms": {"prior": [0.65, 0.35], "split": "information"}}),
        ("kyphosis", KYPHOSIS, {"cp": 0.05}),
        ("iris", "Species ~ .", {"subset": np.random.default_rng(0).permutation(150)[:75] + 1}),
        ("solder.balance", SOLDER, {"method": "anova"}),
        ("stagec", "Surv(pgtime, pgstat) ~ .", {}),
        ("transform(freeny, y = as.vector(y))", "y ~ .", {}),
    ],
)
def test_the_models_of_the_help_pages(r, table, formula, arguments):
    check(r, table, formula, arguments)


@pytest.mark.parametrize(
    ("table", "formula", "arguments"),
    [
        (
            "stagec",
            f"factor(pgstat, levels = 0:1, labels = c('No', 'Prog')) ~ {STAGE_C}",
            {"method": "class"},
        ),
        ("cu.summary", RELIABILITY, {"parms": {"split": "gini"}}),
        ("cu.summary", RELIABILITY, {"parms": {"split": "information"}}),
        ("cu.summary", RELIABILITY, {"parms": {"split": "information"}, "maxdepth": 2}),
        ("kyphosis", KYPHOSIS, {"parms": {"prior": [0.65, 0.35]}}),
        ("kyphosis", KYPHOSIS, {"parms": {"loss": [[0, 4], [3, 0]]}}),
        (CARS, "Price/1000 ~ .", {}),
        ("stagec", f"pgstat ~ {STAGE_C}", {}),
        ("stagec", f"pgstat ~ {STAGE_C}", {"cp": 0.025}),
        ("solder.balance", SOLDER, {"method": "poisson", "cp": 0.05, "maxcompete": 2}),
        ("stagec", f"Surv(pgtime, pgstat) ~ {STAGE_C}", {}),
    ],
)
def test_the_models_of_the_vignette(r, table, formula, arguments):
    check(r, table, formula, arguments)


def test_the_digits_of_the_vignette(r):
    """Seven noisy lights and seventeen random ones. R takes them as one matrix, we as columns."""
    rng = np.random.default_rng(1)
    segments = [0x77, 0x12, 0x5D, 0x5B, 0x3A, 0x6B, 0x6F, 0x52, 0x7F, 0x7A]
    digit = np.arange(200) % 10
    lit = (np.array(segments)[digit, None] >> np.arange(7)) & 1
    x = np.hstack((lit ^ (rng.random((200, 7)) < 0.1), rng.random((200, 17)) < 0.5)).astype(float)
    table = pd.DataFrame(x, columns=[f"x{j}" for j in range(1, 25)]).assign(y=digit)
    ours = parity.rpart("y ~ .", table, method="class", minbucket=2, cp=0, seed=1)
    r.eval(
        "set.seed(1); fit <- rpart::rpart(y ~ x, method = 'class', minbucket = 2, cp = 0)",
        x=x,
        y=digit,
    )
    np.testing.assert_array_equal(ours.cptable, r.eval("unname(fit$cptable)"))
    np.testing.assert_array_equal(ours.splits, r.eval("unname(fit$splits)"))
    assert str(ours).split("\n") == list(r.eval("capture.output(fit)"))
