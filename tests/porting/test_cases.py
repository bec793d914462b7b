"""A port stays right when its data or its code is changed, or stops and says why."""

import runpy
import shutil
from pathlib import Path

import numpy as np
import pytest

import parity
from parity.porting import rlike
from parity.porting.answers import Answers
from parity.porting.port import port
from parity.porting.verify.checks import working_in

pytestmark = [pytest.mark.live_r, pytest.mark.long]

CASES = Path(__file__).with_name("cases")
WITHOUT_DATA = [
    "binding", "growing_vector", "matrix_term", "named_c", "shared_frame", "shared_values",
    "stale_split", "unpredicted_class", "unused_branch", "uncompared_output",
]  # fmt: skip


def joined(*names):
    return "rm(list = ls())\n".join((CASES / f"{name}.R").read_text("utf-8") for name in names)


def run(lab):
    with working_in(lab.parent):
        return runpy.run_path(str(lab))


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    (folder / "lab.R").write_text(joined(*WITHOUT_DATA), "utf-8")
    return port(folder / "lab.R", folder / "out", quick=True)


def test_small_labs_are_checked_but_for_a_matrix_in_a_formula(small):
    others = [s for s in small.steps if s.status not in ("checked", "setup")]
    assert [s.statement.text for s in others if "sample.split" not in s.statement.text] == [
        "fit <- rpart(y ~ M)",
        "p <- predict(fit, other)",
    ]
    assert {step.status for step in others} == {"loaded"}
    assert "matrix" in others[0].note


def test_changed_code_gives_what_r_would(small, tmp_path, r):
    folder = shutil.copytree(small.files[0].parent, tmp_path / "copy")
    python = small.files[0].read_text("utf-8")
    assert python.count("cp=0.01") == 1
    (folder / "lab.py").write_text(python.replace("cp=0.01", "cp=0.45"), "utf-8")
    names = run(folder / "lab.py")
    r.eval("library(rpart); NULL")
    r.eval(
        joined("unpredicted_class", "unused_branch")
        .replace("rm(list = ls())", "")
        .replace("0.01", "0.45")
    )
    assert rlike.sum(rlike.diag(names["cm"])) == r.eval("sum(diag(cm))")
    assert names["cm"].shape == (3, 3)
    for size in (2, 3, 9):
        theirs = r.eval("score(seq_len(n), 'other')", n=size)
        assert names["score"](np.arange(size), "other") == theirs


@pytest.fixture(scope="module")
def on_clean_data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("everyday")
    (folder / "lab.R").write_text(joined("everyday", "frozen_column"), "utf-8")
    return port(folder / "lab.R", folder / "out", data=[CASES / "clean"], any_data=True)


def test_everyday_lab_is_checked_on_disturbed_data(on_clean_data):
    assert on_clean_data.counts["checked"] == on_clean_data.counts["statements"]
    assert [trial.tables for trial in on_clean_data.trials] == [["trees.csv"]] * 3
    assert all(trial.compared > 30 for trial in on_clean_data.trials)
    assert [(model["name"], model["stored"]) for model in on_clean_data.models] == [
        ("fit", []),
        ("reg", []),
        ("line", []),
        ("fit", []),
    ]


@pytest.mark.parametrize("data", ["gaps", "levels"])
def test_the_same_python_gives_rs_values_on_other_data(on_clean_data, data, tmp_path):
    theirs = port(
        on_clean_data.files[0].parents[1] / "lab.R",
        tmp_path,
        data=[CASES / data],
        quick=True,
        any_data=True,
    )
    assert theirs.counts["checked"] == theirs.counts["statements"]
    shutil.copyfile(on_clean_data.files[0], theirs.files[0])
    assert not any(Answers(theirs.files[0]).check().values())


def test_a_stored_column_is_all_that_is_stored_and_knows_its_file(ported):
    lab = ported(
        """
        d <- read.csv("trees.csv")
        free <- rpart(kind ~ height, d)
        d$smooth <- runmed(d$height, 3)
        fit <- rpart(kind ~ height + smooth, d)
        curve <- loess(height ~ age, d)
        """,
        quick=False,
        data=[CASES / "clean"],
    )
    assert lab.statuses == ["checked", "checked", "loaded", "checked", "loaded"]
    assert lab.step("d$smooth").loading == [
        "rlike.expect_unchanged('r_values/line3_used.json', d=d)",
        "d = rlike.assign(d, smooth=rlike.load('r_values/line3_d_smooth.json'))",
    ]
    assert [(m["name"], m["stored"]) for m in lab.report.models] == [
        ("free", []),
        ("fit", [3]),
        ("curve", [3, 5]),
    ]
    table = (lab.folder / "trees.csv").read_bytes()
    (lab.folder / "trees.csv").write_bytes(table.replace(b"\n", b"\r\n"))
    assert run(lab.lab)["fit"].n_leaves > 1
    shutil.copyfile(CASES / "gaps" / "trees.csv", lab.folder / "trees.csv")
    with pytest.raises(parity.DataError, match=r"line 3 of the R lab.*'trees\.csv'"):
        run(lab.lab)


def test_what_follows_from_a_failure_is_marked(ported):
    lab = ported(joined("stale_split").replace("caTools", "notapackage") + "nrow(kyphosis)\n")
    assert [step["follows_failed"] for step in lab.report.as_json()["details"]] == [
        [],
        [],
        [],
        [],
        [4],
        [4],
        [],
    ]
    assert lab.python.count("results follow from the failure at line 4.") == 1


def test_port_catches_a_rule_that_fits_only_the_labs_values(ported, plant):
    plant("mean", "A.mean()")  # Skips what is missing.
    plant("levels", "sorted(set(A.dropna()))")  # Sorts capitals first.
    plant("nrow", "150")
    plant("nlevels", "A.nunique()")  # Forgets a level without rows.
    lab = ported(
        """
        d <- read.csv("trees.csv", stringsAsFactors = TRUE)
        mean(d$height)
        levels(d$soil)
        nrow(iris)
        nlevels(iris$Species)
        sum(d$height)
        """,
        quick=False,
        any_data=True,
        data=[CASES / "clean"],
    )
    assert lab.statuses == ["checked", *["differing"] * 4, "checked"]
    causes = [step.note.split(":")[0] for step in lab.report.steps[1:5]]
    assert [cause.split()[1] for cause in causes] == ["missing", "fewer", "fewer", "a"]
    assert "# DIFFERS FROM R (with missing cells" in lab.python


def test_port_catches_a_missing_copy(ported, plant):
    plant("zero", "A", "A['x'] = 0.0")
    plant("hidden_zero", "A.__setitem__('x', 0.0) or A")
    lab = ported("""
        attach(list(zero = function(t) { t$x <- 0; t }))
        attach(list(hidden_zero = zero))
        d <- data.frame(x = c(1, 2))
        keep <- list(first = d)
        d <- zero(d)
        e <- data.frame(x = c(1, 2))
        f <- hidden_zero(e)
    """)
    assert lab.statuses[2:] == ["checked", "checked", "differing", "differing", "checked"]
    assert lab.step("d <- zero").note.startswith("keep is changed through another name")
    assert lab.step("e <-").note.startswith("e is changed through another name")


def test_only_the_finished_script_earns_checked(ported, plant, monkeypatch):
    monkeypatch.setattr(np, "only_in_this_process", 4.0, raising=False)
    plant("abs", "getattr(np, 'only_in_this_process', 5.0)")
    plant("sqrt", "np.only_in_this_process")
    lab = ported("a <- abs(-4)\nb <- 1\nc <- sqrt(16)\nd <- 2")
    assert lab.statuses == ["differing", "checked", "differing", "unchecked"]
    assert lab.step("a <-").note.startswith("in the finished script")


def test_words_and_missing_values_are_compared_inside_loops(ported, plant):
    plant("toupper", "A")
    plant("abs", "0")
    lab = ported("""
        for (i in 1:2) cat(toupper("high"), i, "\\n")
        for (i in 1:2) { message("row ", i); print(abs(NA)) }
        for (i in 1:2) message(toupper("row"), i)
        for (i in 1:300) print(if (i == 300) abs(i) else i)
        for (i in 1:2) { print(i); str(i) }
    """)
    assert lab.statuses == [*["differing"] * 4, "unchecked"]


def test_a_long_loop_fills_its_own_copy_in_place(ported):
    lab = ported("""
        w <- numeric(3000); before <- w
        for (i in 2:3000) w[i] <- w[i - 1] + 1
        parts <- list(0); first <- parts
        for (i in 1:3000) parts[[length(parts) + 1]] <- parts[[i]] + i
        c(sum(before), length(first))
    """)
    assert lab.statuses == ["checked"] * 7
    assert "before = w.copy()\n" in lab.python and "rlike.own(parts)\n" in lab.python
    assert "value=rlike.add(rlike.item(parts, i), i),\n        in_place=True" in lab.python
    assert lab.python.count("in_place=True") == 2


def test_a_value_that_was_reached_by_its_name_as_text_knows_its_file(ported):
    lab = ported(
        'd <- read.csv("trees.csv")\nn <- runmed(eval(as.name("d"))$age, 3)', data=[CASES / "clean"]
    )
    shutil.copyfile(CASES / "gaps" / "trees.csv", lab.folder / "trees.csv")
    with pytest.raises(parity.DataError, match="line 2 of the R lab"):
        run(lab.lab)


def test_disturbed_data_blame_no_statement_for_rs_own_ways(ported):
    lab = ported(
        """
        name <- data(iris)
        cm <- table(iris$Species[1:150], rep(1, nrow(iris)))
        cm
        """,
        quick=False,
        any_data=True,
    )
    assert lab.statuses == ["checked"] * 3  # Where the second fails, `cm` is R's own function.
    assert any(trial.failed_in_r for trial in lab.report.trials)
