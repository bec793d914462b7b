"""A slice of the deviance trees' sweep, and tables large enough for threads and the radix sort."""

from dataclasses import replace

import numpy as np
import pytest

import parity
from benchmarks import workloads
from parity.engine import jit
from parity.engine.row_order import RADIX_SORT_ROWS
from parity.engine.tree import grower
from tests.models.tree.sweep.cases import make_case
from tests.models.tree.sweep.differential import load, run_case

pytestmark = pytest.mark.live_r


def test_random_cases_equal_r(r, monkeypatch):
    monkeypatch.setattr(jit, "TIER", "draft")
    load(r)
    cases = [make_case(seed, rows=(20, 300)) for seed in range(24)]
    outcomes = {str(case): run_case(r, case) for case in cases}
    assert {case: one.differences for case, one in outcomes.items() if one.differences} == {}
    assert sum(not (one.faults or one.refused) for one in outcomes.values()) >= 18


@pytest.mark.parametrize("classes", [0, 3])
def test_a_large_table_with_ties_and_gaps_equals_r(r, classes, monkeypatch):
    monkeypatch.setattr(grower, "THREADED_WORK", 2000)
    table = workloads.mixed(RADIX_SORT_ROWS + 2)[["x13", "x7", "x9", "x18", "y"]]
    table = table.assign(copy=-table["x7"])  # Only the rounding of sums tells it from x7.
    table = workloads.with_classes(table, classes) if classes else table
    options = {"mindev": 0.001, "na_action": "pass"}
    ours = parity.tree("y ~ .", table, n_jobs=2, **options)
    parity.assert_same(ours, r.fit("tree", "y ~ .", table, **options))


@pytest.mark.parametrize(
    "seed",
    [2611, 2968, 2974],
    ids=["an offset of -0", "an empty side", "a fold's deviance is undefined"],
)
def test_a_rare_case_equals_r(r, seed, monkeypatch):
    monkeypatch.setattr(jit, "TIER", "draft")
    load(r)
    assert run_case(r, make_case(seed)).differences == []


def test_one_wrong_bit_is_found(r, monkeypatch):
    def off_by_one_bit(*args, **kwargs):
        fit = grow(*args, **kwargs)
        return replace(fit, nodes=replace(fit.nodes, dev=np.nextafter(fit.nodes.dev, np.inf)))

    grow = parity.tree
    monkeypatch.setattr(parity, "tree", off_by_one_bit)
    load(r)
    assert "'dev'" in str(run_case(r, make_case(3, rows=(60, 60))).differences[0])
