import pytest
from hypothesis import given, strategies as st

from parity.rlang.formula.terms import parse_term
from parity.rlang.text.names import ColumnNames, make_names, quote_name

NAMES = [
    *("a b", "1a", "_a", ".1", ".a", "if", "NA", "é", "a-b", "...", "a b", "a.b", "TRUE", "T", "½"),
    *("x²", "€", "e\u0301", "٣a", "कि", "中文", "a`b", "a\\b", "a\tb", "x", "x", "x.1", "%", "µg"),
]


@pytest.mark.parametrize("unique", [False, True])
def test_make_names_is_rs(r, unique):
    theirs = r.eval("make.names(x, unique = u)", x=[*NAMES, ""], u=unique)
    assert make_names([*NAMES, ""], unique) == list(theirs)


def test_quote_name_is_rs(r):
    theirs = r.eval("unname(sapply(x, function(s) deparse(as.name(s), backtick = TRUE)))", x=NAMES)
    assert list(map(quote_name, NAMES)) == list(theirs)


@pytest.mark.live_r
def test_generated_headers_are_mended_as_in_r(r):
    @given(st.lists(st.text("aX1._ é", max_size=3), min_size=2, max_size=12))
    def check(names):
        assert make_names(names, True) == list(r.eval("make.names(x, unique = TRUE)", x=names))

    check()


@given(st.text(min_size=1).filter(lambda name: "\0" not in name and name != "."))
def test_any_name_survives_quoting(name):
    assert parse_term(quote_name(name)).name == name


def test_own_name_wins_over_a_mended_one():
    names = ColumnNames(["a b", "a.b"])
    assert [names.find(name) for name in ("a b", "a.b", "a.b.1")] == [[0], [1], [0]]


def test_a_name_finds_the_column_that_r_mended():
    assert ColumnNames(["y", "a.b"]).find("a b") == [1]
