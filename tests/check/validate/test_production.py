"""R runs as Rscript runs it; and its side is recorded and replayed."""

import json
import shutil
from pathlib import Path
from zipfile import ZipFile

import pytest

from parity import ParityError
from parity.bridge.home import Home
from parity.check.report.page import text
from parity.check.validate.validation import validate
from tests.check.validate.projects import checks, outcomes, run

pytestmark = pytest.mark.live_r

SECRET, R_SECRET = "hunter2-of-the-bank", "only-r-knows-this"
R = """
for (f in list.files("R", full.names = TRUE)) source(f)
args <- commandArgs(trailingOnly = TRUE)
script <- sub("--file=", "", grep("--file=", commandArgs(), value = TRUE))
cutoff <- as.numeric(Sys.getenv("CUTOFF"))
password <- Sys.getenv("DB_PASSWORD"); token <- Sys.getenv("API_TOKEN")
tuned <- file.exists("tuning.csv")
set.seed(1); drawn <- sample(10, 3)
for (i in 1:2) warning("mind ", password, " and ", token)
quiet <- suppressWarnings(as.numeric("a"))
main <- function(file) {
  d <- read.csv(file)
  total <- twice(sum(d$x))
  write.csv(data.frame(total, stamp = 1), "out.csv", row.names = FALSE)
  cat("Total:", total / 7, "\\n")
  quit(status = 0)
}
if (sys.nframe() == 0 && !interactive()) main(args[1])
stop("not reached")
"""
PYTHON = """
import os, sys
args, script, tuned, drawn, rate = sys.argv[1:], "a.R", False, [3, 4, 5], 0.5
cutoff, password = float(os.environ["CUTOFF"]), os.environ["DB_PASSWORD"]
def main(file):
    total = 2 * sum(map(float, open(file).read().split()[1:]))
    never_closed = open("out.csv", "w"); never_closed.write(f"total,stamp\\n{total},2\\n")
    print("Total:", total / 7)
if __name__ == "__main__":
    sys.exit(main(args[0]))
"""
LOCK = {"R": {"Version": "3.6.3"}, "Packages": {"rpart": {"Version": "4.1-10"}}}
FILES = {
    "jan.csv": "x\n1\n2\n",
    "R/helpers.R": "twice <- function(x) 2 * x\nrate <- 0.5\nloadNamespace('rpart')\n",
    ".Rprofile": "source('renv/activate.R')\n",
    "renv/activate.R": "suppressWarnings(RNGkind(sample.kind = readLines('renv/library/kind')))\n",
    "renv/library/kind": "Rounding\n",
    ".Renviron": f"API_TOKEN={R_SECRET}\n",
    "renv.lock": json.dumps(LOCK),
}
OPTIONS = {"arguments": ["jan.csv", "--fast", "two words"], "ignore": ["out.csv$stamp=the time"]}
SAME = ["rate", "args", "script", "cutoff", "password", "tuned", "drawn", "main$total", "out.csv"]


def set_environment(monkeypatch):
    monkeypatch.setenv("CUTOFF", "0.3")
    monkeypatch.setenv("DB_PASSWORD", SECRET)


def record(folder, rscript):
    with pytest.MonkeyPatch.context() as patch:
        set_environment(patch)
        return run(folder, R, PYTHON, FILES, rscript=rscript, record=folder / "kept", **OPTIONS)


def check_run(report):
    assert outcomes(report) == dict.fromkeys(SAME, "same") and report.verdict == "same"
    assert checks(report)["rate"].places == ["R/helpers.R:2", "a.py:2"]
    assert checks(report)["main$total"].places == ["a.R:12", "a.py:5"]
    assert checks(report)["out.csv"].places == ["a.R:13", "a.py:6"]
    [warning] = report.warnings
    assert warning.name == "a.R:8"
    assert warning.reason == "mind <DB_PASSWORD> and <API_TOKEN> (2 times)"
    assert f"rpart: {report.r['rpart']} ran, and renv.lock has 4.1-10" in text(report)


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("production")
    return folder, record(folder, Home.current().rscript)


@pytest.fixture
def replay(recorded, tmp_path, monkeypatch):
    """Replays in a copy of the project, where there is no R."""
    shutil.copytree(recorded[0], tmp_path / "moved")
    monkeypatch.chdir(tmp_path / "moved")
    monkeypatch.setenv("PARITY_HOME", str(tmp_path / "nothing"))
    set_environment(monkeypatch)
    return lambda **more: validate(Path("a.R"), Path("a.py"), replay=Path("kept"), **OPTIONS | more)


def test_the_script_has_its_arguments_environment_and_profile(recorded):
    check_run(report := recorded[1])
    for words in ("ran, and renv.lock has 3.6.3", ".Rprofile: R read it", "--ignore: the time"):
        assert words in text(report)
    assert report.command.endswith("-- jan.csv --fast 'two words'")
    assert {"R/helpers.R", ".Rprofile", "renv.lock", "jan.csv"} <= {f.path for f in report.files}
    assert [(f.role, f.path) for f in report.outputs] == [("R", "out.csv"), ("Python", "out.csv")]


def test_no_secret_is_kept(recorded):
    folder, report = recorded
    with ZipFile(folder / "kept" / "a.R.zip") as archive:
        kept = b"".join(map(archive.read, archive.namelist())) + report.to_json().encode()
    assert b"Total: 0.857" in kept
    assert SECRET.encode() not in kept and R_SECRET.encode() not in kept


def test_a_replay_needs_no_r_and_finds_a_change(replay, monkeypatch):
    Path("jan.csv").write_bytes(b"x\r\n1\r\n2\r\n")
    monkeypatch.setenv("DB_PASSWORD", "another-password")
    report = replay()
    assert outcomes(report) == dict.fromkeys(SAME, "same") | {"password": "unverified"}
    assert (report.r_answers, report.verdict, len(report.warnings)) == ("replayed", "incomplete", 1)
    assert replay(ignore=["password", "stamp"]).verdict == "same"
    Path("a.py").write_text(PYTHON.lstrip().replace("2 * sum", "3 * sum"), "utf-8")
    different = [check.name for check in replay().comparisons if not check.same]
    assert different == ["main$total", "out.csv", "printed output"]


@pytest.mark.parametrize(
    "name", ["a.R", "R/helpers.R", "R/new.R", "jan.csv", ".Rprofile", ".Renviron", "tuning.csv"]
)
def test_a_changed_file_makes_the_recording_stale(replay, name):
    with open(name, "a", encoding="utf-8") as file:
        file.write("\n")
    with pytest.raises(ParityError, match=f"is stale: .*{name} has"):
        replay()


def test_so_do_other_arguments_and_settings(replay, monkeypatch):
    with pytest.raises(ParityError, match="other arguments"):
        replay(arguments=["feb.csv"])
    monkeypatch.setenv("CUTOFF", "0.4")
    with pytest.raises(ParityError, match="variable CUTOFF"):
        replay()


def test_a_recording_that_cannot_be_used_says_why(replay):
    file = Path("kept/a.R.zip")
    with ZipFile(file, "w") as archive:
        archive.writestr("recording.json", '{"format": "parity-validate-recording", "version": 2}')
    for words in ("needs a newer parity", "cannot be read"):
        with pytest.raises(ParityError, match=words):
            replay()
        file.write_bytes(b"PK")
    file.unlink()
    with pytest.raises(ParityError, match=r"is missing.*--record"):
        replay()


def test_a_script_in_a_subfolder_can_run_from_the_projects(tmp_path):
    r = "run <- function() {\n  n <- length(readLines('d.txt')) + getOption('more')\n}\nrun()"
    python = "def go():\n    n = len(open('d.txt').readlines())\ngo()"
    (tmp_path / "d.txt").write_text("a\nb\n")
    (tmp_path / ".Rprofile").write_text("options(more = 1)\n")
    report = run(tmp_path / "code", r, python, workdir=tmp_path)
    assert checks(report)["main$n"].places == ["code/a.R:2", "code/a.py:2"]
    assert "ours: 2   theirs: 3.0" in text(report)


def test_rscript_must_be_a_program(tmp_path):
    with pytest.raises(ParityError, match="--rscript must name"):
        run(tmp_path, "n <- 1", "n = 1", rscript=tmp_path)
