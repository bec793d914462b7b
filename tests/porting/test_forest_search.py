"""The experiments behind `tune_rf`. The recordings hold what R printed."""

import numpy as np
import pandas as pd
import pytest

import parity
from parity.porting import rlike

AT = np.arange(60)
X = pd.DataFrame({f"x{step}": (AT**2 * step + AT // step) % 17 for step in range(2, 16)})
NUMBERS = X["x2"] * 3.0 + AT % 5
CLASSES = pd.Series(pd.Categorical(np.where(NUMBERS > 24, "high", "low")))
NAMES = {"mtry_start": "mtryStart", "step_factor": "stepFactor"}
SEARCH = """set.seed(4)
said <- capture.output(found <- do.call(randomForest::tuneRF, c(list(x, y), options)))
list(said = said, names = rownames(found), errors = unname(found[, 2]))"""


def search(r, y, options):
    named = {NAMES.get(name, name): value for name, value in options.items()}
    return r.eval(SEARCH, x=X, y=y, options=named | {"ntreeTry": 9, "plot": False})


def check(r, capsys, y, options):
    theirs = search(r, y, options)
    parity.set_seed(4)
    ours = rlike.tune_rf(X, y, ntree_try=9, plot=False, **options)
    assert capsys.readouterr().out.splitlines() == list(theirs["said"])
    assert ours["OOBError"].to_dict() == dict(zip(theirs["names"], theirs["errors"], strict=True))


@pytest.mark.parametrize("y", [NUMBERS, CLASSES], ids=["numbers", "classes"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"trace": False},
        {"mtry_start": 5, "step_factor": 1.5, "improve": 0},
        {"mtry_start": 5, "step_factor": 9, "improve": 0},
    ],
    ids=["defaults", "without trace", "fractions", "to both ends"],
)
def test_the_search(r, capsys, y, options):
    check(r, capsys, y, options)


def test_an_improvement_of_exactly_the_share_asked_for(r, capsys):
    """The search goes on, but still measures from the error before."""
    first, second, *_ = search(r, NUMBERS, {"mtry_start": 1})["errors"]
    check(r, capsys, NUMBERS, {"mtry_start": 1, "improve": 1 - second / first})
