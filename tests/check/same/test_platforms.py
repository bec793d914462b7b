from dataclasses import replace

import numpy as np
import pytest

import parity
from parity.check.same import differences, platforms

TRAIN = parity.load_dataset("titanic_train")
CLASS = {"method": "class"}
INFORMATION = CLASS | {"parms": {"split": "information"}}


@pytest.fixture
def elsewhere():
    platforms.replaying_from("sparc-sun-solaris2.10")
    yield
    platforms.replaying_from(None)


def moved(fit, field, by=2e-16):
    part = "nodes" if hasattr(fit.nodes, field) else "split_rows"
    record = getattr(fit, part)
    values = getattr(record, field)
    return replace(fit, **{part: replace(record, **{field: np.nextafter(values, 9e9) * (1 + by)})})


@pytest.mark.parametrize(
    ("formula", "arguments", "loose"),
    [
        ("Survived ~ Age + Fare", {}, []),
        ("Survived ~ Age + Fare", CLASS, []),
        ("Survived ~ Age + Fare", INFORMATION, ["improve"]),
        ("Survived ~ Age + log(Fare + 1)", {}, ["index"]),
        ("SibSp ~ Age + Fare", {"method": "poisson"}, ["improve", "dev"]),
        ("log(Fare + 1) ~ Age + Pclass", {}, ["improve", "dev", "yval"]),
    ],
)
def test_only_what_passed_through_the_c_library_may_differ(formula, arguments, loose, elsewhere):
    fit = parity.rpart(formula, TRAIN, seed=1, **arguments)
    fields = ["improve", "index", "dev", "yval", "wt", "adj"]
    assert [field for field in fields if not differences(moved(fit, field), fit)] == loose
    assert all(differences(moved(fit, field, 1e-11), fit) for field in loose)
    platforms.replaying_from(None)
    assert all(differences(moved(fit, field), fit) for field in fields)
