"""Names, comments and texts of a lab cannot become code."""

import ast
import unicodedata

import pytest
from hypothesis import given, strategies as st

from parity.porting.output.writer import commented, module_name
from parity.porting.translate.code import Code, f_string, literal, shifted
from parity.porting.translate.names import IMPORTS, Names

AWKWARD = st.sampled_from(
    ["a.b", "a_b", "a_b_2", "class", "class_", "np", "print", "\ufb01", "fi", "1"]
)


@given(st.lists(AWKWARD | st.text(min_size=1, max_size=4), unique=True))
def test_names_are_python_and_distinct(r_names):
    names = Names(r_names)
    python = [names[name] for name in r_names] + [names.spare("a_b", "fi")]
    assert len({unicodedata.normalize("NFKC", name) for name in python}) == len(python)
    for name in python:
        assert ast.parse(f"{name} = 1").body[0].targets[0].id == name
        assert name not in {*IMPORTS, "print", "len"}


@given(st.text())
def test_any_text_is_only_a_comment(text):
    assert ast.parse("\n".join(commented(text))).body == []


@given(st.text(), st.text())
def test_any_text_survives_an_f_string(before, after):
    python, _ = f_string([before, (Code("d['x']", eval), ""), after])
    assert eval(python, {"d": {"x": 5}}) == f"{before}5{after}"


@given(st.floats(allow_nan=False, allow_infinity=False) | st.text())
def test_literals_are_exact(value):
    assert ast.literal_eval(literal(value)) == value


@given(st.sampled_from(["i", "3", "i + 1", "i - 2", "2 * i", "5 - i"]), st.integers(-2, 2))
def test_shifted_adds(text, step):
    assert eval(shifted(text, step), {"i": 7}) == eval(text, {"i": 7}) + step


@pytest.mark.parametrize(
    ("stem", "name"),
    [
        ("lab 1", "lab 1"),
        ("random", "random_lab"),
        ("pandas", "pandas_lab"),
        ("test_a", "lab_test_a"),
    ],
)
def test_the_lab_hides_no_module(stem, name):
    assert module_name(stem) == name
