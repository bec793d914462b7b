"""Each rewrite equals the exact form, on random tables that have the facts that it needs."""

import re
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings

from parity.porting.plain.table import REWRITES
from tests.porting.plain import harness

CASES = {
    title: re.sub(r"\br\.", "rlike.", code)
    for file in sorted(Path(__file__).parent.glob("*.txt"))
    for title, code in re.findall(r"(?ms)^## (.*?)\n(.*?)\n(?=\n|\Z)", file.read_text("utf-8"))
}


@pytest.mark.parametrize("title", CASES)
def test_a_case_is_plain_unless_that_would_be_wrong(title):
    plain = harness.plain_text(CASES[title]).partition("\n")[2]
    assert ("rlike." in plain) == title.endswith(("stay", "stays")), plain
    assert harness.check(CASES[title], harness.table(0))


@pytest.mark.parametrize("title", CASES)
@settings(max_examples=8)
@given(data=harness.TABLES)
def test_the_plain_form_gives_the_same_or_refuses_the_table(title, data):
    harness.check(CASES[title], data)


@pytest.mark.parametrize("title", CASES)
@settings(max_examples=3)
@given(data=harness.TABLES.map(harness.spoiled))
def test_with_any_data_nothing_is_assumed(title, data):
    assert "expect_plain" not in harness.plain_text(CASES[title], any_data=True)
    harness.check(CASES[title], data, any_data=True)
    harness.check(CASES[title], data)


def test_every_rewrite_has_a_case(monkeypatch):
    unused = set()

    def noting(rewrite):
        def attempt(match, **arguments):
            result = rewrite.function(match, **arguments)
            unused.discard(rewrite.function.__name__)
            return result

        attempt.__wrapped__ = rewrite.function
        unused.update([rewrite.function.__name__] * rewrite.changes)
        return replace(rewrite, function=attempt)

    for name, rewrites in REWRITES.items():
        monkeypatch.setitem(REWRITES, name, [*map(noting, rewrites)])
    for code in CASES.values():
        harness.planned.__wrapped__(code)
    assert not unused
