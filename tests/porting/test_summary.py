"""The summary of a table has what R's has, and a wrong one is noticed."""

import pandas as pd
import pytest

from parity.porting import rlike
from parity.porting.values.matching import Matcher
from parity.porting.verify.comparing import printed  # noqa: F401
from parity.rlang.values.robject import NULL, RObject, integers, strings

TABLE = pd.DataFrame({"x": [1.0, 2, None, 4], "f": pd.Categorical(["<a>", "b", "b", "b"])})


def test_it_counts_levels_and_gaps_as_text_and_as_a_table():
    summary = rlike.summary(TABLE)
    assert all(part in str(summary) for part in ("Mean   : 2.333", "NA's   :     1", "b  : 3"))
    assert "&lt;a&gt;: 1" in summary._repr_html_()


@pytest.mark.parametrize(
    ("old", "new"), [("", ""), ("2.333", "2.343"), ("b:3", "b:4"), ("b:3", "c:3"), ("NA's:1", "")]
)
def test_another_figure_count_or_label_differs(old, new):
    cells = "Min.:1.000|1st Qu.:1.500|Median:2.000|Mean:2.333|3rd Qu.:3.000|Max.:4.000|NA's:1"
    cells = f"{cells}|<a>:1|b:3|||||".replace(old, new).split("|")
    names = RObject("list", [NULL, strings(["  x", "  f"])])
    theirs = strings([cell or None for cell in cells], dim=integers([7, 2]), dimnames=names)
    assert bool(Matcher()(rlike.summary(TABLE), theirs, "value")) == bool(old)
