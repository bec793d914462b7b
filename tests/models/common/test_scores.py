"""Polynomial scores have the rounding of the processor that computed them."""

import numpy as np
import pandas as pd
import pytest

import parity
from parity.models.linear import design
from parity.porting.port import port
from parity.rlang.runtime.base.qr import QR

pytestmark = pytest.mark.blas

ROWS = np.arange(60)
TABLE = pd.DataFrame({"o": pd.Categorical(ROWS % 3, ordered=True), "y": ROWS % 3 + ROWS / 99})


@pytest.fixture
def other_processor(monkeypatch):
    """Round as no R does."""

    def use():
        rotate = QR.rotate_back
        monkeypatch.setattr(QR, "rotate_back", lambda qr, y: rotate(qr, y) + 1e-13)

    return use


@pytest.mark.live_r
def test_scores_are_rs_but_for_rounding(r):
    ours = np.concatenate([design.polynomial_scores(count).ravel("F") for count in range(2, 16)])
    np.testing.assert_allclose(ours, r.eval("unlist(lapply(2:15, contr.poly))"), rtol=0, atol=1e-11)


@pytest.mark.parametrize("method", ["rpart1SE", "lm"])
def test_a_saved_model_keeps_its_scores(method, other_processor, tmp_path):
    model = parity.train("y ~ o", TABLE, method=method, resampling="none", seed=1)
    model.save(tmp_path / "m.json")
    other_processor()
    assert (design.polynomial_scores(3) != model.design.effects[0].contrast.matrix).any()
    again = parity.load_model(tmp_path / "m.json")
    assert again.final_columns(TABLE).equals(model.final_columns(TABLE))
    assert again.predict(TABLE).equals(model.predict(TABLE))


@pytest.mark.live_r
def test_compare_names_the_scores(other_processor):
    other_processor()
    check = parity.compare("y ~ poly(x, 2)", TABLE.assign(x=ROWS**0.5), xval=0).r
    assert check.same is False and [fault.name for fault in check.faults] == ["rounded-scores"]


@pytest.mark.live_r
def test_port_names_the_scores(other_processor, tmp_path):
    other_processor()
    (tmp_path / "lab.R").write_text(
        "d <- data.frame(o = ordered(1:60 %% 3), x = sqrt(1:60), y = 1:60 %% 3 + 1:60 / 99)\n"
        'once <- caret::trainControl("none")\n'
        'tuned <- caret::train(y ~ o, d, "rpart1SE", trControl = once)\n'
        "fit <- rpart::rpart(y ~ poly(x, 2), d, xval = 0)\n"
        'curved <- caret::train(y ~ poly(x, 2), d, "rpart1SE", trControl = once)\n'
    )
    for step in port(tmp_path / "lab.R", tmp_path / "out", quick=True).steps[-3:]:
        assert step.status == "unchecked" and "rounded-scores" in step.note
