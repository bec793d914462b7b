"""The checker finds a wrong setting, row or number in the plain forms of models too."""

import pandas as pd
import pytest

from parity.porting import rlike
from parity.porting.plain.facts import Facts
from parity.porting.plain.plan import restated
from parity.porting.values.matching import Matcher
from parity.porting.verify import comparing  # noqa: F401  It enters the comparisons.
from parity.rlang.values.robject import RObject, doubles, integers
from parity.rlang.values.to_r import to_r

ROWS = pd.DataFrame({"x": [1.0, 2.0, 3.0]})
CONTROL = {"method": "cv", "number": 3, "repeats": float("nan"), "p": 0.75, "classProbs": False}
SPLIT = RObject("list", [to_r({"in_id": integers([3, 1])})], {"class": to_r("port_digest")})
ACCURACY = restated(doubles([0.8], names=to_r("Accuracy")), Facts(kind="unnamed"))
BEST = restated(to_r(pd.DataFrame({"cp": [0.1]})), Facts(kind="best tune"))


@pytest.mark.parametrize(
    ("theirs", "right", "wrong"),
    [
        (to_r(rlike.rpart_control(minsplit=6)), {"minsplit": 6}, {"minsplit": 6, "cp": 0.1}),
        (to_r(CONTROL), {"resampling": "cv", "number": 3}, {"resampling": "cv"}),
        (SPLIT, (ROWS.iloc[[2, 0]], ROWS.iloc[[1]]), (ROWS.iloc[[0, 2]], ROWS.iloc[[1]])),
        (ACCURACY, 0.8, 0.81),
        (BEST, {"cp": 0.1}, {"mtry": 0.1}),
    ],
)
def test_only_the_right_value_passes(theirs, right, wrong):
    assert Matcher()(right, theirs, "x") == []
    assert Matcher()(wrong, theirs, "x") != []
