"""What a port makes of statements that fail in R, or that have no translation."""

import pandas as pd
import pytest

from parity import ParityError
from parity.porting import rlike


@pytest.mark.live_r
def test_each_failure_gets_its_own_cause(ported):
    lab = ported("""
        library(notapackage)
        data.table(a = 1:2)
        head(Boston)
        lm(dsit ~ speed, cars)
        early + 1
        early <- 1
        pets <- read.csv(text = c("kind,n", "cat,1", "dog,2"))
        kind <- pets$kind
        log(kind)
        first <- relevel(kind, "dog")
        levels(first)
    """)
    notes = [step.note for step in lab.report.steps]
    assert notes[1].endswith("; the package data.table has that name")
    assert notes[2].endswith("; the package MASS has that name")
    assert notes[3:5] == ["object 'dsit' not found", "object 'early' not found"]
    assert [at for at, note in enumerate(notes) if "--as-of 3.6" in note] == [9]
    assert lab.statuses[8:] == ["failed"] * 3


@pytest.mark.live_r
def test_what_python_lacks_is_loaded_and_the_rest_is_checked(ported, plant):
    plant("rev", "len(A, A)")
    lab = ported("""
        suppressWarnings(RNGkind(sample.kind = "Rounding"))
        picked <- sample(100, 5)
        found <- require("rpart")
        old <- options(digits = 3)
        format(pi)
        options(old)
        format(pi)
        plot(cars)
        key <- legend("top", legend = "a")
        full <- rpart(mpg ~ wt + hp, mtcars, minsplit = 5, cp = "0.001")
        small <- prune(full, cp = "0.05")
        predict(small, mtcars[1:3, ])
        small$cptable
        length(full)
        rev(1:2)
    """)
    assert {s.statement.first_line: s.note for s in lab.report.steps if s.note} == {
        **dict.fromkeys((3, 4, 9), "no rule for the value that it keeps"),
        11: "no rule for prune() with a quoted cp, which R compares as text",
        13: "no rule for a cp table that a quoted cp has turned into text",
        14: "no rule for this kind of value in the place of data",
        15: "no rule for these values",
    }
    assert lab.report.counts["loaded"] == lab.report.counts["checked"] == 7
    assert lab.report.supplied_seed == 1
    assert '\nrlike.legend("top", legend="a")\nkey = rlike.load(' in lab.python


@pytest.mark.live_r
def test_a_sampler_that_is_chosen_before_the_seed_needs_no_other(ported):
    lab = ported('RNGkind(sample.kind = "Rounding")\nset.seed(2)\nsample(10)')
    assert (lab.statuses, lab.report.supplied_seed) == (["checked"] * 3, None)
    assert not any(step.fell_back for step in lab.report.steps)


@pytest.mark.parametrize(
    "arguments", [{"y": pd.DataFrame(), "seed": 1}, {"data": pd.DataFrame()}, {}]
)
def test_train_sends_a_students_own_call_to_paritys(arguments):
    with pytest.raises(ParityError, match=r"use parity\.train"):
        rlike.train("y ~ .", method="rpart", **arguments)
