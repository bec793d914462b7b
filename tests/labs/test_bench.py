from pathlib import Path

import pytest

from parity.labs.bench import Lab


def lab_with(from_r):
    return Lab("boston", Path(), None, _from_r=from_r)


@pytest.mark.parametrize(
    ("value", "expected", "theirs", "ok"),
    [
        (0.4714, "0.471", 0.4714, True),
        (0.4716, "0.471", 0.4716, False),
        (0.4714, "0.471", 0.4713, False),  # Both round to the figure, but R disagrees.
        (12.6, "13", 12.6, False),
        (float("nan"), "0.5", float("nan"), False),
        ([2, 15], "2, 15", [2, 15], True),
        ([2, 15, 1], "2, 15", [2, 15, 1], False),
        ([2], "2, 15", [2], False),
        ("soft", "soft", "hard", False),
    ],
)
def test_a_figure_must_match_every_digit_and_r(value, expected, theirs, ok):
    lab = lab_with({"it": theirs})
    lab.figure("It", value, published=expected, r="it")
    assert lab.passed is ok


@pytest.mark.parametrize(("ours", "theirs", "ok"), [(1, 2, True), (3, 2, False), (1, 3, False)])
def test_a_band_holds_both_languages(ours, theirs, ok):
    lab = lab_with({"it": theirs})
    lab.band("It", ours, published="1.5", within=(1, 2), r="it")
    assert lab.passed is ok


@pytest.mark.parametrize(
    ("from_r", "ok"), [({"it": [1, 2]}, True), ({"it": [1, 3]}, False), (None, None)]
)
def test_sameness_is_claimed_only_after_r_ran(from_r, ok):
    lab = lab_with(from_r)
    lab.same("It", [1, 2], "2 numbers", r="it")
    assert lab.figures[0].ok is ok
