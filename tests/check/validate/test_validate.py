"""``parity validate`` as a user meets it: two scripts in a folder."""

import hashlib
import json
from pathlib import Path

import pytest

from parity.cli.main import main

pytestmark = pytest.mark.live_r

DATA = "id,g,x\n1,a,1.25\n2,b,4321.75\n3,b,7\n4,c,\n"
R_SCRIPT = """
d <- read.csv("data.csv")
x.mean <- mean(d$x, na.rm = TRUE)
helper <- function() 1
write.csv(transform(d, x = x / 3, big = x > 5 & !is.na(x)), "out.csv")
"""
PYTHON_SCRIPT = """
import pandas as pd
d = pd.read_csv("data.csv")
x_mean = d["x"].mean()
out = d.assign(x=d["x"] / 3, big=d["x"] > 5)
out.to_csv("out.csv", index=False)
"""


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture
def validate(tmp_path, monkeypatch, capsys):
    """Write the scripts, run the command, and see that it has left the folder as it was."""
    monkeypatch.chdir(tmp_path)
    Path("data.csv").write_text(DATA, "utf-8")

    def run(*options, r=R_SCRIPT, python=PYTHON_SCRIPT, folder=Path()):
        folder.mkdir(exist_ok=True)
        Path("a.R").write_text(r, "utf-8")
        (folder / "a.py").write_text(python, "utf-8")
        before = contents()
        with pytest.raises(SystemExit) as end:
            main(["validate", "a.R", str(folder / "a.py"), *options])
        assert {k: v for k, v in contents().items() if k.suffix != ".html"} == before
        return end.value.code, "".join(capsys.readouterr())

    return run


def test_a_right_port_passes_and_the_report_holds_no_data(validate):
    status, printed = validate("--json", "--report", "report.html", "--atol", "x=1e-9")
    report = json.loads(printed)
    assert (status, report["verdict"], report["r_answers"]) == (0, "same", "live")
    checks = {check["name"]: check for check in report["comparisons"]}
    assert list(checks) == ["d", "x.mean = x_mean", "out.csv"]
    assert (checks["out.csv"]["size"], checks["out.csv"]["values"]) == ("4 x 4", 16)
    assert 0 < checks["out.csv"]["largest_relative_gap"] < 1e-14  # R writes 15 digits.
    assert checks["d"]["tolerances"] == {"x": {"rtol": 1.5e-8, "atol": 1e-9}}
    assert report["not_compared"] == [{"name": "out", "reason": "only in Python"}]
    assert {file["path"]: file["sha256"] for file in report["files"]} == {
        name: hashlib.sha256(Path(name).read_bytes()).hexdigest()
        for name in ("a.R", "a.py", "data.csv")
    }
    assert "R" in report["r"] and "pandas" in report["python"]
    page = Path("report.html").read_text("utf-8")
    assert "The same: 3 comparisons passed" in page and "4321.75" not in page + printed


@pytest.mark.parametrize(
    ("old", "new", "name", "words"),
    [
        (".mean()", ".mean() * 1.000001", "x.mean = x_mean", "theirs: 1443.33"),
        ("out.to_csv", "out.drop(2).to_csv", "out.csv", "Ours lacks row 3 of theirs"),
        ("out.to_csv", "out[::-1].to_csv", "out.csv", "--key id settles it"),
        ("out.to_csv", "# ", "out.csv", "R wrote out.csv, and Python did not"),
    ],
    ids=["wrong number", "dropped row", "reordered file", "missing output"],
)
def test_a_planted_fault_is_caught_and_named(validate, old, new, name, words):
    Path("out.csv").write_text("left by an earlier run", "utf-8")
    status, printed = validate(python=PYTHON_SCRIPT.replace(old, new))
    assert (status, printed.count("DIFFERENT")) == (1, 1)
    assert f"DIFFERENT  {name}" in printed and words in printed


def test_a_changed_input_is_caught_even_if_no_result_shows_it(validate):
    Path("port").mkdir()
    Path("port/data.csv").write_text(DATA.replace("4,c", "4,z"), "utf-8")
    scripts = {"r": "n <- length(readLines('data.csv'))", "python": "n = len([*open('data.csv')])"}
    status, printed = validate(folder=Path("port"), **scripts)
    assert status == 1
    assert "DIFFERENT  input data.csv" in printed and "ours: 'z'   theirs: 'c'" in printed


def test_options_pair_leave_out_and_reorder(validate):
    r = R_SCRIPT + "for (i in 1:3) test <- t.test(d$id)\nquit()\nstop('not reached')"
    python = PYTHON_SCRIPT.replace('out.to_csv("out', 'out[::-1].to_csv("other')
    python += "for i in range(3): test = {'estimate': 2.5, 'extra': 1}\nraise SystemExit"
    pairs = ["out.csv=other.csv", "sd(d$x, na.rm = TRUE)=d['x'].std(ddof=1)"]
    options = ["--key", "id", "--ignore", "i", *(f"--pair={pair}" for pair in pairs)]
    status, printed = validate(*options, r=r, python=python)
    assert status == 0, printed
    for words in ("same       test$estimate", "test$extra: only in Python", "i: left out with"):
        assert words in printed
    assert "The same: 5 comparisons" in printed


@pytest.mark.parametrize(
    ("r", "python", "options", "words"),
    [
        ("a <- 1", "b = 1", [], "nothing in common"),
        ("a <- sum; n <- 1", "a = n = 1", [], "a: in R it is a function"),
        ("a <- n <- 1", "a, n = object(), 1", [], "1 could not be made"),
        ("a <- 1; main <- function() 2\nif (interactive()) main()", "a = 1", [], "called in R"),
        ("a <- 1", "a = 1\ndef main(): pass", [], "main: it was never called in Python"),
        ("a <- 1", "a = 1", ["--ignore", "b"], "--ignore b fits no variable"),
        ("options(error = expression(0))\nstop('on')\na <- 1", "a = 1", [], "a.R: line 2: on"),
        ("a <- 1\nstop('no data')", "a = 1", [], "a.R: line 2: no data"),
        ("a <- 1\nquit(status = 3)", "a = 1", [], "a.R: line 2: it quit with status 3"),
        ("a <- 1", "a = 1\n{}['k']", [], "a.py: line 2: KeyError: 'k'"),
        ("a <- 1", "a = 1\nraise SystemExit('bad')", [], "status 1. Its last output: bad"),
        ("a <- 1", "a = 1", ["--pair", "b=a"], "object 'b' not found"),
        ("a <- 1", "a = 1", ["--key", "ID"], "no table has the key column 'ID'"),
        ("repeat Sys.sleep(1)", "a = 1", ["--timeout", "1"], "a.R: R timed out after 1 s"),
        ("a <- 1", "import time; time.sleep(999)", ["--timeout", "4"], "a.py: Python timed out"),
    ],
    ids=lambda part: part[-20:] if isinstance(part, str) else "",
)
def test_a_run_that_shows_nothing_is_never_a_pass(validate, r, python, options, words):
    status, printed = validate(*options, r=r, python=python)
    assert status == 2 and "Incomplete" in printed and words in printed


def test_a_script_cannot_reach_the_users_files_by_accident(validate, tmp_path):
    r = f"setwd('{tmp_path}'); cat('x', file = 'data.csv'); cat('y', file = '../up.txt')"
    python = f"import os; os.chdir('{tmp_path}')\n"
    python += "print('x', file=open('data.csv', 'w')); print('y', file=open('../up.txt', 'w'))"
    assert validate(r=r, python=python)[0] == 0
    assert not (tmp_path.parent / "up.txt").exists()
    for scripts in (
        {"r": f"write.csv(1, '{tmp_path}/data.csv')"},
        {"r": "a <- 1", "python": f"import os; os.remove('{tmp_path}/data.csv')"},
    ):
        status, printed = validate(**scripts)
        assert status == 2 and f"may not write '{tmp_path}/data.csv'" in printed


def test_root_brings_the_data_along(validate):
    scripts = {
        "r": "a <- names(read.csv('data.csv'))[1]",
        "python": "a = [*open('../data.csv')][0][:2]",
    }
    status, printed = validate(folder=Path("port"), **scripts)
    assert status == 2 and "--root names a larger one" in printed
    assert validate("--root", ".", folder=Path("port"), **scripts)[0] == 0


def test_a_report_does_not_replace_the_data(validate):
    assert validate("--report", "data.csv")[0] == 2
