"""An argument is used, refused by name, or named as left out."""

import matplotlib.pyplot as plt
import pandas as pd
import pytest
from hypothesis import given, strategies as st

from parity import DataError, ParityWarning
from parity.porting import rlike


@given(st.integers(1, 9), st.integers(0, 9))
def test_pythons_int_is_a_double_at_any_size(digit, zeros):
    number = digit * 10**zeros
    assert rlike.multiply(pd.Series([2**31 - 1]), number) == float((2**31 - 1) * number)
    assert rlike.paste(number) == rlike.paste(float(number))
    assert rlike.typeof(rlike.ifelse([True, False], number, 0)) == "double"


def test_fill_and_encoding_are_used(tmp_path):
    (tmp_path / "t.txt").write_bytes("a b\né 1\nz\n".encode("latin1"))
    assert rlike.read_table(tmp_path / "t.txt", True, encoding="latin1")["a"].tolist() == ["é", "z"]
    with pytest.raises(DataError, match="use fill=True"):
        rlike.read_table(tmp_path / "t.txt", True, encoding="latin1", fill=False)


def test_each_column_of_a_kable_has_its_digits():
    table = pd.DataFrame({"a": [1.2345], "b": [1.2345]})
    assert rlike.kable(table, digits=[1, 3]).split()[-2:] == ["1.2", "1.234"]


def test_a_picture_names_what_its_kind_of_data_leaves_out():
    with pytest.warns(ParityWarning, match="left out of this picture: lwd=$"):
        rlike.plot(rlike.factor(["a", "b"]), col="red", lwd=3)
    plt.close("all")


@pytest.mark.live_r
def test_a_port_refuses_or_names_each_option(ported):
    lab = ported("""
        print(head(cars), row.names = FALSE)
        str(cars, vec.len = 1)
        fit <- rpart::rpart(dist ~ speed, cars)
        plot(fit); text(fit, cex = 0.5)
        a <- dplyr::left_join(cars, cars, "speed", relationship = "many-to-many")
        b <- dplyr::left_join(cars, unique(cars[1]), "speed", relationship = "many-to-one")
        options(na.action = "na.exclude")
    """)
    for name in ("row.names", "vec.len", "cex", "na.action"):
        assert f"Left out: {name}=" in lab.python
    assert lab.step("a <-").status == "checked"
    assert "relationship=" in lab.step("b <-").note
