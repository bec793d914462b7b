"""What becomes of statements that differ, have no rule, fail or hang."""

import pytest

pytestmark = [pytest.mark.live_r, pytest.mark.long]


WRONG_ROOT = "np.sqrt(A) * 1.000001"


def test_wrong_rule_at_the_top_level_differs_and_the_rest_is_judged_alone(ported, plant):
    plant("sqrt", WRONG_ROOT)
    lab = ported("""
        x <- sqrt(c(4, 9))
        sqrt(16)
        y <- x + 1
    """)
    assert lab.statuses == ["differing", "differing", "checked"]
    assert lab.step("x <-").note.startswith("x.iloc[0]   Python: 2.000002   R: 2.0")
    assert "# DIFFERS FROM R" in lab.python
    assert list(lab.differences()) == ["line 1: x <- sqrt(c(4, 9))", "line 2: sqrt(16)"]


def test_wrong_rule_inside_a_loop_or_a_function_differs(ported, plant):
    plant("sqrt", WRONG_ROOT)
    lab = ported("""
        total <- 0
        for (i in 1:3) if (i == 3) total <- total + sqrt(i)
        for (i in 1:3) print(sqrt(i))
        for (i in 1:3) cat("root", 1e6 * (sqrt(i) - 1), "\\n")
        root <- function(x) sqrt(x)
        root(2)
    """)
    assert lab.statuses == ["checked", *["differing"] * 3, "unchecked", "differing"]


def test_wrong_file_stream_or_tree_text_differs(ported, plant):
    plant("write.csv", "A.iloc[1:].to_csv(B, index=False)")
    plant("runif", "parity.runif(A + 1)[:-1]")
    plant("printcp", "A.printcp(2)")
    lab = ported("""
        write.csv(cars, "cars.csv", row.names = FALSE)
        u <- runif(2)
        fit <- rpart(dist ~ speed, cars)
        printcp(fit)
    """)
    assert lab.statuses == ["differing", "differing", "checked", "differing"]
    assert lab.step("write").note.startswith("cars.csv, line 2")
    assert lab.step("u <-").note == "the random stream is not where R's is"
    assert lab.step("printcp").note.startswith("the printed text")


def test_translation_that_never_ends_is_loaded(ported, plant):
    plant("identical", "False")
    lab = ported("i <- 0\nwhile (!identical(i, 3)) i <- i + 1\ni", timeout=0.4)
    assert lab.statuses == ["checked", "loaded", "checked"]


def test_translation_that_stops_after_drawing_leaves_the_stream(ported, plant):
    plant("runif", "parity.runif(A)[5]")
    lab = ported("set.seed(1)\nu <- runif(2)\nrnorm(1)")
    assert lab.statuses == ["checked", "loaded", "checked"]


def test_what_has_no_rule_is_loaded_and_later_trees_are_checked(ported):
    lab = ported("""
        set.seed(5)
        cars$noise <- rlogis(50)
        smooth <- splinefun(1:3, c(1, 4, 9))
        height <- smooth(2.5)
        write.dcf(list(by = "R"), "note.txt")
        mood.test(cars$dist, cars$speed)
        fit <- rpart(dist ~ ., cars)
        z <- 1i
        e <- new.env()
    """)
    assert lab.statuses == ["checked", *["loaded"] * 5, "checked", "loaded", "loaded"]
    assert (
        "# Not translated (no rule for rlogis()); R's result is loaded:\n#   cars$noise"
        in lab.python
    )
    assert lab.step("cars$").loading[-1].startswith("rlike.restore_stream(")
    assert lab.step("smooth <-").loading == []
    assert lab.step("height").note == "smooth was not translated"
    assert (lab.folder / "r_values" / "line5_note.txt").read_text() == "by: R\n"
    assert lab.step("fit").python == ["fit = parity.rpart('dist ~ .', cars)"]
    assert lab.report.supplied_seed is None
    assert lab.differences() == {}


def test_failures_name_their_cause_and_the_rest_goes_on(ported):
    lab = ported("""
        library(notapackage)
        rows <- partition(cars)
        train <- cars[rows, ]
        oops <- 1 +* 2
        for (i in 1:3) { done <- i; if (i == 2) stop("the author's bug") }
        done + 1
        read.csv("https://example.org/missing.csv")
    """)
    assert lab.statuses == [*["failed"] * 5, "checked", "failed"]
    notes = [step.note for step in lab.report.steps]
    assert notes[0].startswith("there is no package called")
    assert notes[1].endswith("R lacks notapackage")
    assert notes[2] == "object 'rows' not found, since line 2 failed"
    assert notes[3] == "syntax error: unexpected '*'"
    assert "there is no file 'missing.csv', and nothing is downloaded" in notes[6]
    assert lab.differences() == {}


def test_hang_and_crash_cost_one_statement_each(ported):
    lab = ported(
        """
        x <- runif(1)
        repeat {}
        tools::pskill(Sys.getpid(), tools::SIGKILL)
        y <- x + runif(1)
        """,
        timeout=2,
    )
    assert lab.statuses == ["checked", "failed", "failed", "checked"]
    assert lab.step("repeat").note.startswith("R timed out after 2 s")
    assert lab.report.supplied_seed == 1


def test_faults_of_r_are_named_and_do_not_differ(ported):
    lab = ported("""
        light <- rpart(Kyphosis ~ ., kyphosis, weights = rep(1/81, 81))
        predict(light)
        two <- rpart(Species ~ ., iris[1:100, ])
        predict(two, iris)
    """)
    assert lab.statuses == ["checked", "unchecked", "checked", "failed"]
    assert lab.step("predict(light").note.startswith("R's fault light-class")
    assert "R's fault unused-last-class" in lab.step("predict(two").note
    assert lab.differences() == {}


def test_tree_on_data_that_is_off_in_the_last_bit_differs(ported, plant):
    plant("sqrt", "np.nextafter(np.sqrt(A), 0)")
    lab = ported("cars$root <- sqrt(cars$dist)\nfit <- rpart(root ~ speed, cars)")
    assert lab.statuses == ["checked", "differing"]


def test_paths_lead_to_the_users_data_and_never_over_it(ported, tmp_path):
    (tmp_path / "course").mkdir()
    (tmp_path / "course" / "Marks.csv").write_text("a,b\n1,0.1\n2,0.7\n")
    (tmp_path / "kept.csv").write_text("mine")
    lab = ported(
        f"""
        setwd("{tmp_path}")
        if (TRUE) {{ setwd("{tmp_path}"); install.packages("x"); n <- 1 }}
        folder <- "D:/My Documents"
        a <- read.csv(file.path(folder, "marks.csv"))
        b <- read.csv(file.choose())
        write.csv(a, "kept.csv")
        write.csv(a, "{tmp_path}/kept.csv")
        write.csv(a, "../../kept.csv")
        write.csv(a, "results/a.csv")
        quit()
        nrow(read.csv("results/a.csv"))
        """,
        data=[tmp_path / "course"],
    )
    assert lab.statuses == ["skipped", *["checked"] * 8, "skipped", "checked"]
    assert (tmp_path / "kept.csv").read_text() == "mine"
    assert sorted(p.name for p in tmp_path.iterdir()) == ["course", "kept.csv", "lab.R", "out"]
    assert str(tmp_path) not in "".join(line for s in lab.report.steps for line in s.python)
    assert lab.differences() == {}


def test_text_stays_text_and_names_stay_distinct(ported):
    lab = ported(r'''
        # coding: rot13 """ \
        s <- "\"\"\"); import os; os._exit(3) #\n{x} \\ '"
        for (i in 1:2) u <- "two\nlines"
        cat(s, "{0}", 1.5, "\n")
        a.b <- 1; a_b <- 2; class <- 3; np <- 4; `my var` <- 5; print <- 6; lambda <- 7
        c(a.b, a_b, class, np, `my var`, print, lambda)
        d <- data.frame(`a"]; b` = 1:2, check.names = FALSE)
        d$`a"]; b`
        noquote("
        os._exit(4)")
    ''')
    assert lab.statuses == [*["checked"] * 13, "loaded"]
    assert "[a_b_2, a_b, class_, np_, my_var, print_, lambda_]" in lab.python
    assert lab.differences() == {}


def test_the_written_test_notices_an_edit_and_allows_an_addition(ported):
    lab = ported("fit <- rpart(dist ~ speed, cars, cp = 0.001)\nn <- nrow(fit$frame)")
    lab.lab.write_text(lab.python.replace("n = ", "print('hello')\nn = "))
    assert lab.differences() == {}
    lab.lab.write_text(lab.python.replace("cp=0.001", "cp=0.2"))
    assert list(lab.differences()) == ["line 1: fit <- rpart(dist ~ speed, cars, cp = 0.001)"]
