"""A script with arguments, an environment and other scripts. Its port does what Rscript does."""

import os
import subprocess
import sys
from datetime import date

import pytest

from parity.bridge.home import Home
from parity.check.validate.validation import validate
from parity.porting.answers import ANSWERS_FILE
from parity.porting.values import invocation

pytestmark = pytest.mark.live_r


@pytest.fixture
def project(tmp_path, monkeypatch):
    def write(**files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text, "utf-8")

    monkeypatch.chdir(tmp_path)
    write(**{"jan.csv": "x\n1\n2\n", "feb.csv": "x\n100\n200\n"})
    return write


def run(*command, **environment):
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
    return done.returncode, done.stdout.split(), done.stderr


def python(*arguments, **environment):
    return run(sys.executable, "out/lab.py", *arguments, **environment)


def assert_as_rscript(*arguments, **environment):
    theirs = run(Home.current().prefix / "bin" / "Rscript", "lab.R", *arguments, **environment)
    assert python(*arguments, **environment)[:2] == theirs[:2]


def assert_whole(lab):
    assert {*lab.statuses} <= {"checked", "setup"}, [(x.status, x.note) for x in lab.report.steps]
    assert not lab.differences()


def test_the_port_takes_its_own_arguments_and_environment(ported, project, tmp_path, monkeypatch):
    project(**{"a.yml": "factor: 2\nparts: [p, q]\n", "b.yml": "factor: 0.5\nparts: r\n"})
    monkeypatch.setenv("OFFSET", "10")
    lab = ported(
        """
        main <- function() {
          args <- commandArgs(trailingOnly = TRUE)
          if (!file.exists(args[1])) quit(status = 3)
          config <- yaml::read_yaml(args[2])
          total <- sum(read.csv(args[1])$x) * config$factor + as.numeric(Sys.getenv("OFFSET", "0"))
          cat(total, config$parts, is.na(args[3]), is.na(Sys.getenv("UNSET_HERE", NA)), "\\n")
          quit(save = "no")
        }
        if (sys.nframe() == 0 && !interactive()) main()
        """,
        arguments=["jan.csv", "a.yml"],
        quick=False,
    )
    assert_whole(lab)
    assert lab.report.invocation.environment == {"OFFSET": "10", "UNSET_HERE": None}
    project(**{"jan.csv": "x\n7\n"})  # The port's copy is for its test alone.
    assert python("jan.csv", "a.yml")[1][0] == "24"
    assert_as_rscript(tmp_path / "feb.csv", "b.yml", "more", OFFSET="1")
    assert_as_rscript("absent.csv")
    monkeypatch.setenv("OFFSET", "99")
    assert not lab.differences()


def test_paths_outside_the_project_are_copies_only_in_the_check(ported, project, tmp_path_factory):
    away = tmp_path_factory.mktemp("away")
    for name, text in {"a.csv": "x\n1\n2\n3\n", "b.csv": "x\n5\n6\n", "notes.txt": "n"}.items():
        (away / name).write_text(text)
    lab = ported(
        """
        args <- commandArgs(TRUE)
        files <- list.files(args[1], pattern = "csv$", full.names = TRUE)
        all <- do.call(rbind, lapply(files, read.csv))
        cat(length(dir(args[1])), sum(all$x), "\\n")
        if (!dir.exists(args[2])) dir.create(args[2])
        write.csv(all, file.path(args[2], "all.csv"), row.names = FALSE)
        """,
        arguments=[away, away / "results"],
        quick=False,
    )
    assert_whole(lab)
    assert not (away / "results").exists()
    assert python(away, away / "results")[:2] == (0, ["3", "17"])
    assert (away / "results" / "all.csv").is_file()
    (away / "a.csv").unlink()
    assert not lab.differences()


def test_a_stored_result_stops_the_port_when_what_it_asked_for_changes(ported, project):
    lab = ported(
        """
        size <- utf8ToInt(commandArgs(TRUE)[1])
        sum <- tools::toTitleCase(paste(readLines("jan.csv"), Sys.getenv("WORD"), collapse = ""))
        cat(size, nrow(cars))
        """,
        arguments=["a"],
    )
    assert lab.statuses == ["loaded", "loaded", "checked"]
    assert python("a")[:2] == (0, ["97", "50"])
    assert "from the arguments, which" in python("b")[2]
    assert "from WORD, which" in python("a", WORD="w")[2]
    project(**{"jan.csv": "x\n7\n"})
    assert "from 'jan.csv', which" in python("a")[2]


def test_no_secret_is_stored(ported, project, monkeypatch):
    for name in ("DB_PASSWORD", "SERVICE_KEY", "DB_URL", "UNASKED"):
        monkeypatch.setenv(name, "sql://me:hunter2@db" if name == "DB_URL" else "hunter2" * 3)
    code = 'all <- Sys.getenv(c("DB_PASSWORD", "SERVICE_KEY", "DB_URL"))\ncat(all)\n'
    code += "given <- commandArgs(TRUE)\n"
    lab = ported(code, notebook=True, arguments=["--password", "hunter2x"])
    assert_whole(lab)
    assert (lab.folder / ANSWERS_FILE) in lab.report.files
    assert not [path for path in lab.report.files if b"hunter2" in path.read_bytes()]
    assert_as_rscript()


def test_the_date_is_todays_but_in_the_test(ported, monkeypatch):
    lab = ported('age <- as.numeric(Sys.Date() - as.Date("2020-01-01"))\ncat(format(Sys.Date()))\n')
    assert_whole(lab)
    assert lab.report.invocation.date not in lab.python
    monkeypatch.setattr(invocation, "date", type("Later", (), {"today": lambda: date(2099, 1, 1)}))
    assert invocation.today() == "2099-01-01"
    assert not lab.differences()


def test_each_statement_has_its_own_file_and_line(ported, project):
    project(
        **{
            "R/a.R": '# Two.\ntwice <- function(x) 2 * x\n1\nsource("R/deep/c.R", local = TRUE)\n',
            "R/b.R": "\n\nbad <- log('a')\nif (sys.nframe() == 0) cat('alone')\n",
            "R/deep/c.R": "k <- twice(4)\n",
        }
    )
    lab = ported(
        """
        own <- sub("--file=", "", grep("^--file=", commandArgs(), value = TRUE))
        home <- dirname(normalizePath(own))
        invisible(lapply(list.files(file.path(home, "R"), "R$", full.names = TRUE), source))
        cat(twice(k))
        bad + 1
        """
    )
    found = {str(step.statement.place): str(step.status) for step in lab.report.steps}
    assert found == dict.fromkeys(found, "checked") | {
        **dict.fromkeys(["line 3", "R/a.R:4"], "setup"),
        **dict.fromkeys(["R/b.R:3", "line 5"], "failed"),
    }
    assert {"R/a.R:2", "R/deep/c.R:1", "R/b.R:4"} < found.keys()
    assert lab.report.steps[-1].note.endswith("since R/b.R:3 failed")
    assert "# ---- R/a.R ----" in lab.python and "# Two." in lab.python
    assert python()[:2] == (0, ["16"])


def test_a_script_that_the_arguments_choose_is_not_taken_for_another(ported, project):
    project(**{"one.R": "k <- 1\n", "two.R": "k <- 2\n"})
    ported('args <- commandArgs(TRUE)\nsource(paste0(args[1], ".R"))\ncat(k)\n', arguments=["one"])
    assert_as_rscript("one")
    assert "from args, which has changed" in python("two")[2]


def test_a_script_that_reads_its_loop_runs_in_that_loop(ported, project):
    project(**{"step.R": "total <- total + year\n"})
    lab = ported('total <- 0\nfor (year in 1:3) source("step.R")\ncat(total)\n')
    assert lab.statuses == ["checked", "loaded", "checked"]
    assert_as_rscript()


def test_a_project_with_no_arguments_validates_in_its_own_folder(ported, project, tmp_path):
    project(**{"R/a.R": 'd <- read.csv("jan.csv")\n'})
    code = 'files <- dir("R", full.names = TRUE)\nfor (f in files) source(f)\n'
    lab = ported(
        code + "set.seed(1)\nrows <- sample(nrow(d))\nd <- d[rows, , drop = FALSE]\n", project=True
    )
    report = validate(tmp_path / "lab.R", lab.lab, workdir=tmp_path)
    assert report.verdict == "same"
    assert {check.name for check in report.comparisons} == {"files", "d", "rows"}
