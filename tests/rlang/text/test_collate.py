import subprocess
import sys

import pytest
from hypothesis import given, strategies as st
from pyuca.collator import Collator_10_0_0

from parity.rlang.text.collate import r_sorted, sort_key

ASCII = [chr(code) for code in range(1, 128)]
WORDS = [
    *("", " ", "a b", "ab", "a-b", "a_b", "a.b", "A b", "Ab", "aB", "AB", "a", "B", "10", "9"),
    *("1.5", "-1", "<5", ">=5", "(0,5]", "[0,5)", "é", "e", "E", "É", "f", "ß", "ss", "st", "æ"),
    *("ae", "af", "ø", "o", "p", "ł", "l", "m", "Ω", "я", "中", "あ", "한", "€", "$", "£", "😀"),
    *("Zürich", "Zurich", "zurich", "côte", "coté", "cote", "côté", "\u2019", "'", "\u2013", "≤"),
]


@pytest.mark.parametrize("texts", [ASCII, WORDS, WORDS[::-1]], ids=["ascii", "words", "reversed"])
def test_order_is_that_of_r_levels(r, texts):
    assert r_sorted(texts) == list(r.eval("levels(factor(x))", x=texts))


@pytest.mark.live_r
def test_generated_text_sorts_as_in_r(r):
    @given(st.lists(st.text(ASCII[8:] + list("éÉèñçÅøßæłžЖωü€"), max_size=4), min_size=2))
    def check(texts):
        assert r_sorted(dict.fromkeys(texts)) == [*r.eval("as.list(levels(factor(x)))", x=texts)]

    check()


def test_ascii_key_is_the_unicode_key():
    collator = Collator_10_0_0()

    @given(st.text(st.characters(max_codepoint=127)))
    def check(text):
        assert tuple(map(ord, sort_key(text))) == collator.sort_key(text)

    check()
    assert tuple(map(ord, sort_key("".join(ASCII)))) == collator.sort_key("".join(ASCII))


def test_ascii_does_not_load_the_table():
    code = "import sys, parity.rlang.text.collate as c; c.r_sorted('bA');"
    code += "print('pyuca' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
