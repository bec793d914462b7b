"""A whole project, with its R untouched: it ports, validates, and replays with no R."""

import itertools
import shutil
from pathlib import Path

import pytest

from parity.check.validate.validation import validate
from parity.porting.port import port
from tests.project import mutations

pytestmark = pytest.mark.live_r
RESULTS = {"loans", "tree", "forest", "logit", "scores", "outcomes", "loss", "results/scores.csv"}


def assert_all_the_same(report):
    assert report.verdict == "same", (report.problems, report.unverified, report.comparisons[0])
    assert {check.name for check in report.comparisons} > RESULTS


def test_it_ports_whole_and_validates_and_replays(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    counts = mutations.ported(tmp_path).counts
    assert counts["checked"] == counts["statements"] > 30
    assert_all_the_same(mutations.validated(record=Path("r_side")))

    monkeypatch.setenv("PARITY_HOME", str(tmp_path / "no R here"))
    monkeypatch.setenv("PATH", "")
    assert_all_the_same(mutations.validated(replay=Path("r_side")))

    changes = [*itertools.islice(mutations.planted(Path("out/score.py").read_text("utf-8")), 6)]
    assert len({change.kind for change, _ in changes}) == 6
    found = {str(change): mutations.outcome(change, first) for change, first in changes}
    assert "named first" in found.values()
    assert {*found.values()} <= {"named first", "harmless"}, found


@pytest.mark.long
def test_all_that_a_project_usually_keeps_is_compared(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(Path(__file__).with_name("habits.R"), tmp_path)
    shutil.copy(mutations.PROJECT / "data" / "loans.csv", tmp_path)
    counts = port("habits.R", "out", arguments=["loans.csv"], quick=True).counts
    assert counts["translated"] == counts["statements"]
    report = validate(Path("habits.R"), Path("out/habits.py"), arguments=["loans.csv"])
    assert report.verdict == "same", (report.problems, report.unverified, report.comparisons[0])
    checks = {check.name.partition(" = ")[0]: check for check in report.comparisons}
    assert {"idx", "ctrl$number", "rc", "cls", "output/rf.rds", "output/tuned.rds"} < checks.keys()
    assert checks["run_date"].python_line < checks["models$rf"].python_line
