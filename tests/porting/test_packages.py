import sys

import pytest

from parity import ParityError
from parity.cli.main import main
from parity.porting import packages
from parity.porting.packages import lacking_packages

pytestmark = pytest.mark.live_r


def test_every_way_to_load_is_found_and_nothing_is_run(tmp_path):
    (tmp_path / "more.R").write_text('library(no9); source("more.R")')
    (tmp_path / "a.R").write_text(f"""
        file.create("{tmp_path}/ran")
        suppressMessages(library(no1)); library(MASS); library(rattle); library(Rpart)
        if (!require("no2", quietly = TRUE)) nodev::install_github("someone/no2")
        oops +* 1
        f <- function(d) no3::g(d[, 1])  # library(comment)
        wanted <- c("no4", "rpart")
        for (p in wanted) library(p, character.only = TRUE)
        lapply(c("no5"), require, character.only = TRUE)
        data(Zoo, package = "no6")
        pacman::p_load(no7, no8)
        library("a; rm -r b")
        source("more.R")
        train(y ~ ., d, method = "C5.0")
    """)
    absent, remarks = lacking_packages(tmp_path / "a.R")
    assert sorted(absent) == ["C50", *(f"no{n}" for n in range(1, 10)), "pacman"]
    assert remarks == [
        "The lab asks for the package Rpart, which R spells rpart.",
        "R lacks rattle; a stand-in that draws nothing lets the lab go on.",
    ]
    assert not (tmp_path / "ran").exists()


def test_a_document_needs_only_the_packages_of_chunks_that_run(tmp_path):
    chunks = "library(prose)\n```{r}\nlibrary(no1)\n```\n```{r, eval=F}\nlibrary(no2)\n```\n"
    (tmp_path / "a.Rmd").write_text(chunks)
    assert lacking_packages(tmp_path / "a.Rmd") == (["no1"], [])
    assert [path.name for path in tmp_path.iterdir()] == ["a.Rmd"]


@pytest.mark.parametrize(
    ("options", "typed", "installed", "said"),
    [
        ([], None, [], "To install them: parity r install --with no1 --with no2 --with no3\n"),
        ([], False, [], "To install them: parity r install --with no1"),
        ([], True, ["no1", "no3"], "Going on without no2: conda-forge has no no2"),
        (["--install"], None, ["no1", "no3"], "Going on without no2"),
    ],
)
def test_packages_are_installed_only_with_consent(
    tmp_path, monkeypatch, capsys, options, typed, installed, said
):
    done = []

    def install(names, say):
        done.extend(name for name in names if name != "no2")
        raise packages.installer.UnavailableError(["no2"])

    def port(*arguments, **named):
        raise ParityError("now the lab would run")

    monkeypatch.setattr(packages.installer, "install", install)
    monkeypatch.setattr(packages, "lacking_packages", lambda *_: (["no1", "no2", "no3"], []))
    monkeypatch.setattr("parity.porting.port.port", port)
    monkeypatch.setattr("typer.confirm", lambda *_, **__: typed)
    for stream in (sys.stdin, sys.stderr):
        monkeypatch.setattr(stream, "isatty", lambda: typed is not None)
    with pytest.raises(SystemExit):
        main(["port", "a.R", "-o", str(tmp_path / "out"), *options])
    assert done == installed
    assert said in capsys.readouterr().err.partition("now the lab would run")[0]


def test_a_lab_goes_on_without_rattle(ported):
    lab = ported("""
        library(rattle)
        if (!require(RGtk2)) stop("missing")
        fit <- rpart(dist ~ speed, cars)
        fancyRpartPlot(fit, sub = "")
        rattle::fancyRpartPlot(misspelt)
    """)
    assert [status == "failed" for status in lab.statuses] == [False] * 4 + [True]
    assert "parity.rpart_plot(fit" in lab.python
