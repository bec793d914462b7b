"""Names, comments and texts of a lab cannot become code."""

import ast
import unicodedata

import pytest
from hypothesis import given, strategies as st

from parity.porting.output.writer import commented, module_name
from parity.porting.translate.code import literal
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


@given(st.floats(allow_nan=False, allow_infinity=False) | st.text())
def test_literals_are_exact(value):
    assert ast.literal_eval(ast.unparse(literal(value).tree)) == value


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
