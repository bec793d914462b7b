"""Scripts that a lab sources, and files that R itself has saved."""

import pytest

import parity
from parity.base.errors import DataError
from parity.porting import rlike


@pytest.mark.live_r
def test_a_sourced_script_and_a_saved_workspace_are_translated(ported, tmp_path):
    (tmp_path / "helpers.R").write_text("double <- function(x) 2 * x\n99\nprint(7)\n", "utf-8")
    with parity.R() as r:
        r.eval("my.cars <- head(cars); k <- 3; save(my.cars, k, file = f)", f=tmp_path / "w.RData")
    lab = ported('source("R/helpers.R")\nload("w.RData")\ndouble(my.cars$dist) + k\n')
    assert lab.statuses == ["setup", *["checked"] * 5]
    assert "def double(x):" in lab.python
    assert 'k, my_cars = rlike.read_rdata("w.RData", "k", "my.cars")' in lab.python
    assert "print(99)" not in lab.python


def test_a_workspace_without_the_object_is_an_error(tmp_path):
    rlike.save_rdata(tmp_path / "w.RData", a=1)
    with pytest.raises(DataError, match="holds no object 'b'"):
        rlike.read_rdata(tmp_path / "w.RData", "b")


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ('a,b\n1,"x\n2,y', {}, "line 2 is never closed"),
        ("a\n1\nx", {"col_classes": "numeric"}, "should be numeric"),
    ],
)
def test_a_table_that_cannot_be_read_says_why(text, options, message):
    with pytest.raises(DataError, match=message):
        rlike.read_csv(text=text, **options)
