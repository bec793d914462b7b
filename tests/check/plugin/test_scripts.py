"""The `r_script` fixture: one run of an R script for a module's tests."""

import json

import pytest

from parity.bridge.home import Home

pytest_plugins = ["pytester"]

TESTS = """
import pytest
from parity import assert_same

@pytest.fixture(scope="module")
def theirs(r_script):
    return r_script("score.R", "3")

def test_variable(theirs):
    assert_same(6, theirs["total"])

def test_file(r_script):
    assert_same([3, 6], r_script("score.R", "3").file("out.csv")["x"])
"""
SCRIPT = """
n <- as.numeric(commandArgs(TRUE)); total <- 2 * n
write.csv(data.frame(x = c(n, total)), "out.csv")
"""


@pytest.mark.live_r
def test_a_module_shares_one_run_which_replays_until_the_script_changes(request, monkeypatch):
    import parity.check.plugin.recorder
    import parity.check.plugin.scripts
    import parity.check.report.page  # noqa: F401  They stay imported for the runs in this process.

    monkeypatch.setenv("PARITY_HOME", str(Home.current().root.parent))
    project = request.getfixturevalue("pytester")
    project.makepyfile(test_score=TESTS)
    project.makefile(".R", score=SCRIPT)

    def run(*options):
        return project.runpytest("-p", "no:cacheprovider", "-p", "no:hypothesispytest", *options)

    recording = run("--r=record")
    recording.assert_outcomes(passed=2)
    assert "R answers: 1 live, 0 replayed, 1 recorded" in recording.outlines
    monkeypatch.setenv("PARITY_HOME", str(project.path / "nothing"))
    run("-k", "file", "--r-report=report.json").assert_outcomes(passed=1)
    report = json.loads((project.path / "report.json").read_bytes())
    assert report["r_answers"] == "replayed" and "R" in report["r"]
    assert "score.R" in [file["path"] for file in report["files"]]
    project.makefile(".R", score=SCRIPT.replace("2 *", "3 *"))
    stale = run()
    stale.assert_outcomes(failed=1, errors=1)
    stale.stdout.fnmatch_lines(["*is stale: score.R has changed.", "*--r=record test_score.py"])
