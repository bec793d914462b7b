"""The tolerance excuses rounding noise, and nothing else."""

import numpy as np
import pandas as pd
import pytest

from parity import assert_same
from parity.check.same import differences, examine
from parity.check.same.rules import make_rules
from parity.check.same.same_cells import Tolerance, cells_of, unequal


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ([12345678902.0, 12345678901.0, np.nan], [12345678901.0, 12345678902.0, np.nan]),
        (4111111111111111.0, 4111111111111112.0),
        ([123456789012.0, 1 / 3], [123456789013.0, 1 / 3]),
        (250000000.10, 250000003.10),
        (250000000.0, 250000000.01),
        ([250000000.10, 1 / 3], [250000003.10, 1 / 3]),
        (np.nextafter(250000000.10, 0), 250000003.10),
        (1234567890123.45, 1234567890123.46),
        ([1234567.123456, 2.5], [1234567.123457, 2.5]),
    ],
)
def test_round_numbers_are_exact(ours, theirs):
    assert differences(ours, theirs) and differences(ours, theirs, rtol=1e-6)
    assert_same(ours, theirs, atol=3.5)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (0.1 + 0.2, 0.3),
        (sum([0.1] * 30), 3.0),
        (2.0**53 + 2, 2.0**53),
        (1e22, np.nextafter(1e22, 0)),
        ([4e15 + 1, 0.5], [4e15, 0.5]),
        (1.0000000001, 1.0),
        (1 + 1e-12 + 2j, 1 + 2j),
    ],
)
def test_noise_passes(ours, theirs):
    assert_same(ours, theirs)


@pytest.mark.parametrize("noise", [2e-16, 1e-13, 1e-9])
def test_noise_passes_at_every_size_and_through_rs_15_digits(noise):
    random = np.random.default_rng(1)
    theirs = 10 ** random.uniform(-20, 20, 20_000)
    ours = theirs * (1 + noise * random.normal(size=len(theirs)))
    assert_same(ours, theirs)
    assert_same(ours, np.array([float(f"{value:.15g}") for value in theirs]))


def test_a_ports_sum_of_16_digits_may_be_whole_by_chance():
    assert not unequal(cells_of(4e15 + 1), cells_of(4e15), Tolerance(1.5e-8)).any()
    assert unequal(cells_of(4e14 + 1), cells_of(4e14), Tolerance(1.5e-8)).all()


def test_a_wide_tolerance_applies_to_decimals_and_not_to_whole_numbers():
    assert_same(1.25, 1.26, rtol=0.01)
    assert differences(1000.0, 1001.0, rtol=0.01)


def outcome(ours, theirs, keys=None):
    return examine(ours, theirs, make_rules({}, {}, "exact", keys))


def test_a_table_has_counts_by_column_and_the_key_of_each_row():
    theirs = pd.DataFrame({"id": [f"L{n}" for n in range(20)], "a": np.arange(20) / 7, "b": 1 / 3})
    ours = theirs.assign(a=theirs["a"] * 3, b=[*[1 / 3] * 19, 0.9])
    found = outcome(ours, theirs)
    assert found.rules.tally.columns == {"a": 19, "b": 1}
    assert "By column: a 19, b 1." in found.message and found.found[0].key == "id = L1"
    assert outcome(ours[::-1], theirs, "id").found[0].key == "id = L19"


def test_what_is_close_but_not_equal_is_known():
    theirs = pd.DataFrame({"a": [0.3], "b": [0.3]})
    assert list(outcome(theirs.assign(b=0.1 + 0.2), theirs).rules.tally.close) == ["['b']"]


def test_a_hint_accounts_for_the_whole_gap():
    ages = outcome([48.0, 21.0, 30.0, 33.0], [47.0, 20.0, 29.0, 33.0]).message
    assert "ddof" not in ages and "halves" not in ages
    theirs = pd.DataFrame({"rank": [1, 2], "x": [0.123, 0.456]})
    assert "1 less" in outcome(theirs.assign(rank=[0, 1]), theirs).message
    assert "1 less" not in outcome(theirs.assign(rank=[0, 1], x=[7.7, 9.1]), theirs).message
