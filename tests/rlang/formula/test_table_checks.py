import numpy as np
import pandas as pd
import pytest

import parity

pytestmark = pytest.mark.filterwarnings("error::parity.ParityWarning")


@pytest.mark.parametrize("response", ["label", "factor(label)"])
def test_a_blank_response_is_not_silently_a_class(tmp_path, response):
    label = ["yes"] * 30 + ["no"] * 30 + [None] * 30
    pd.DataFrame({"x": range(90), "label": label}).to_csv(tmp_path / "t.csv", index=False)

    def classes(**options):
        table = parity.read_table(tmp_path / "t.csv", **options)
        return list(parity.rpart(f"{response} ~ x", table).predict(table))

    with pytest.raises(parity.DataError, match=r"'label' is blank in 30 of 90 .*--na ''"):
        classes()
    assert classes(na="") == ["no", "yes"]
    assert classes(text="label") == ["", "no", "yes"]


def test_names_under_a_dot_are_pointed_out():
    table = pd.DataFrame({"full name": [f"n{at}" for at in range(40)], "x": np.arange(40.0)})
    table["y"] = table["x"] // 10
    with pytest.warns(parity.ParityWarning, match=r"'full name'.* 'y ~ \. - `full name`'"):
        parity.rpart("y ~ .", table)
    assert "full name" not in str(parity.rpart("y ~ . - `full name`", table))
    assert "full name" in str(parity.rpart("y ~ `full name`", table))


@pytest.mark.parametrize("model", ["random_forest", "glm", "cutpoints"])
def test_other_models_refuse_a_blank_response(tmp_path, model):
    (tmp_path / "t.csv").write_bytes(b"x,y\n1,yes\n2,\n3,yes\n")
    with pytest.raises(parity.DataError, match="'y' is blank in 1 of 3"):
        getattr(parity, model)("y ~ x", parity.read_table(tmp_path / "t.csv"))


def test_a_linear_model_points_out_names():
    table = pd.DataFrame({"id": [f"n{at % 38}" for at in range(40)], "x": range(40), "y": 1.5})
    with pytest.warns(parity.ParityWarning, match="'y ~ . - id'"):
        parity.lm("y ~ .", table)
    assert list(parity.lm("y ~ . - id", table).coefficients.index) == ["(Intercept)", "x"]


def test_a_dot_leaves_out_an_index_that_pandas_read_back():
    table = pd.DataFrame({"Unnamed: 0": range(40), "x": np.arange(40) % 2, "y": range(40)})
    assert parity.rpart("y ~ .", table).formula == "y ~ x"
    assert "Unnamed: 0" in str(parity.rpart("y ~ . + `Unnamed: 0`", table))
