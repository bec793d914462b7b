"""A whole project, with its R untouched: it ports, validates, and replays with no R."""

import contextlib
import itertools
from pathlib import Path

import pytest

from tests.project import mutations

pytestmark = pytest.mark.live_r
RESULTS = {"loans", "tree", "forest", "logit", "scores", "outcomes", "loss", "results/scores.csv"}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    with contextlib.chdir(folder := tmp_path_factory.mktemp("loans")):
        return folder, mutations.ported(folder), mutations.validated(record=Path("r_side"))


def assert_all_the_same(report):
    assert report.verdict == "same", (report.problems, report.unverified, report.comparisons[0])
    assert {check.name for check in report.comparisons} > RESULTS


def test_it_ports_whole_and_validates_and_replays(project, monkeypatch):
    folder, ported, report = project
    assert ported.counts["checked"] == ported.counts["statements"] > 30
    assert_all_the_same(report)

    monkeypatch.chdir(folder)
    monkeypatch.setenv("PARITY_HOME", str(folder / "no R here"))
    monkeypatch.setenv("PATH", "")
    assert_all_the_same(mutations.validated(replay=Path("r_side")))

    changes = [*itertools.islice(mutations.planted(Path("out/score.py").read_text("utf-8")), 6)]
    assert len({change.kind for change, _ in changes}) == 6
    found = {str(change): mutations.outcome(change, first) for change, first in changes}
    assert "named first" in found.values()
    assert {*found.values()} <= {"named first", "harmless"}, found
