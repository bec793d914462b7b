import gzip
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

import parity
from parity import ModelFileError, ParityWarning
from parity.models.common.files import from_rds
from parity.models.common.load import model_in
from parity.models.rpart.files.r_fit_reader import tree_from_r
from parity.models.rpart.files.r_fit_writer import tree_to_r
from parity.rlang.serial.r_bytes import from_bytes, to_bytes, workspace_bytes
from parity.rlang.syntax.deparse import deparse
from parity.rlang.syntax.language import from_language
from parity.rlang.values.robject import (
    NA_INTEGER,
    NULL,
    RObject,
    call,
    doubles,
    integers,
    named_list,
    strings,
    symbol,
)
from tests.models.rpart.saved_models import AWKWARD_FITS, FILES, METHODS, bits, rows, saved, use

STREAMS = {method: gzip.decompress((FILES / f"{method}.rds").read_bytes()) for method in METHODS}
FITS = {method: from_bytes(stream) for method, stream in STREAMS.items()}


@pytest.fixture
def from_r(r, tmp_path):
    def load(code):
        file = tmp_path / "theirs.rds"
        r.eval(
            f"library(rpart); library(survival); fit <- {{{code}}}; saveRDS(fit, f)", f=str(file)
        )
        return parity.load_tree(file)

    return load


@pytest.fixture
def to_r(r, tmp_path):
    def send(tree):
        tree.save(tmp_path / "ours.rds", keep_rows=True)
        r.eval("library(rpart); ours <- readRDS(f); NULL", f=str(tmp_path / "ours.rds"))

    return send


@pytest.mark.parametrize("method", METHODS)
def test_a_fit_from_r_predicts_as_it_did_there(method):
    theirs = (FILES / f"{method}.predicted").read_text().split()
    assert saved(method).predict(rows(), type="vector").tolist() == list(map(float.fromhex, theirs))


def tree_from_rds(content, name=None):
    return model_in(from_rds(content), name, parity.Tree)


def test_what_a_fit_says_of_its_data():
    tree = saved("anova")
    assert tree.formula == "value ~ size + colour + grade + new"
    assert [v.kind for v in tree.variables] == ["numeric", "factor", "ordered", "logical"]
    assert tree.training.index.tolist() == [k for k in range(1, 61) if k != 7]
    assert (tree.training.dropped.tolist(), tree.control.xval, tree.cost) == ([7], 3, None)


def test_choosing_among_several_fits():
    workspace = workspace_bytes({"n": doubles([1]), "first": FITS["anova"], "second": FITS["exp"]})
    assert tree_from_rds(workspace, "second").method == "exp"
    assert tree_from_rds(to_bytes(named_list({"n": NULL, "fit": FITS["class"]}))).method == "class"
    with pytest.raises(ModelFileError, match=r"several models.*'first', 'second'"):
        tree_from_rds(workspace)
    with pytest.raises(ModelFileError, match="Did you mean 'second'"):
        tree_from_rds(workspace, "secnd")
    with pytest.raises(ModelFileError, match="an R lm, which is no tree"):
        tree_from_rds(to_bytes(RObject("list", [], {"class": strings("lm")})))


@pytest.mark.live_r
@pytest.mark.parametrize(
    "code",
    [
        "rpart(pgstat ~ ., d, method = 'class', y = FALSE)",
        "rpart(g2 ~ . - age + offset(age), d, weights = age, model = TRUE)",
        "rpart(g2 ~ age + eet, d, x = TRUE, xval = rep(1:2, 73), cost = c(1, 2))",
        "prune(rpart(Surv(pgtime, pgstat) ~ ., d), 0.03)",
        "prune(rpart(ploidy ~ ., d), 2)",
        "snip.rpart(rpart(cbind(pgtime, pgstat) ~ ., d, parms = list(method = 'sqrt')), 3)",
        "rpart(log(g2) ~ (age > 60) + factor(grade) + cut(pgtime, c(0, 2, 20)), d, cp = 0)",
        "rpart(rank(g2) ~ as.character(ploidy) + I(age/3 > 20.333333333333332), d, cp = 0)",
        "do.call(rpart, list(g2 ~ ., d, weights = d$age))",
        "old <- rpart(g2 ~ ., d); old$frame$var <- factor(old$frame$var); old",
    ],
)
def test_fits_go_from_r_and_back(r, from_r, to_r, code):
    tree = from_r(f"d <- stagec; {code}")
    theirs = r.eval("unname(predict(fit, d, type = 'vector'))")
    assert tree.predict(r.eval("d"), type="vector").tolist() == list(theirs)
    assert str(tree).split("\n") == list(r.eval("capture.output(fit)"))
    to_r(tree)
    assert r.eval("identical(predict(ours, d), predict(fit, d))")


@pytest.mark.live_r
def test_weights_costs_and_folds_are_read_where_r_keeps_them(r, from_r):
    tree = from_r("rpart(mpg ~ wt + hp, mtcars, cyl, x = TRUE, xval = rep(1:4, 8), cost = c(1, 2))")
    assert tree.training.weights.tolist() == list(r.eval("mtcars$cyl"))
    assert (tree.cost.tolist(), tree.control.xval) == ([1, 2], 4)
    assert tree.training.index[0] == "Mazda RX4"
    assert from_r("rpart(mpg ~ wt, mtcars, x = TRUE)").training.weights is None


@pytest.mark.live_r
def test_a_response_among_the_predictors_is_dropped(from_r):
    tree = from_r("suppressWarnings(rpart(mpg ~ mpg + wt, mtcars))")
    assert tree.formula == "mpg ~ wt"


@pytest.mark.live_r
def test_terms_that_we_cannot_compute_become_columns(r, from_r, to_r):
    with pytest.warns(ParityWarning, match=r"cannot compute 'outer\(hp, 1:2\)1', .*'cumsum\(wt\)'"):
        tree = from_r("rpart(mpg ~ outer(hp, 1:2) + cumsum(wt), mtcars)")
    assert str(tree).split("\n") == list(r.eval("capture.output(fit)"))
    with pytest.raises(parity.ParityError, match=r"outer\(hp, 1:2\)1"):
        tree.predict(r.eval("mtcars"))
    columns = r.eval("as.data.frame(model.matrix(fit$terms, mtcars))")
    assert tree.predict(columns).tolist() == list(r.eval("unname(predict(fit))"))
    to_r(tree)
    assert r.eval("identical(predict(ours, columns), predict(fit))", columns=columns)


@pytest.mark.live_r
def test_a_user_written_method_is_refused(from_r):
    code = """rpart(mpg ~ wt, mtcars, method = list(
        init = function(y, offset, parms, wt) list(y = y, numy = 1, numresp = 1, summary = paste),
        eval = function(y, wt, parms) list(label = mean(y), deviance = 0),
        split = function(y, wt, x, ...) list(goodness = x[-1] * 0, direction = x[-1] * 0)))"""
    with pytest.raises(ModelFileError, match="user-written methods cannot be read"):
        from_r(code)


@pytest.mark.live_r
def test_awkward_fits_behave_the_same_after_a_trip_through_python(r, tmp_path):
    file = tmp_path / "fits.rds"
    r.source(AWKWARD_FITS)
    r.eval("cases <- awkward_cases(201:260); saveRDS(lapply(cases, `[[`, 'fit'), f)", f=str(file))
    fits = [tree_to_r(tree_from_r(fit)) for fit in from_bytes(file.read_bytes()).data]
    file.write_bytes(to_bytes(RObject("list", fits)))
    same = r.eval(
        """uses <- function(fit, case) suppressWarnings(list(
            unname(predict(fit, case$data, type = "vector")), unname(residuals(fit)),
            prune(fit, 0.05)$cptable,
            # We add columns for unused last classes, and they show in the text.
            if (length(attr(fit, "ylevels")) %in% c(0, fit$numresp - 2)) texts(fit, case)))
        mapply(function(case, ours) identical(uses(case$fit, case), uses(ours, case)),
               cases, readRDS(f))""",
        f=str(file),
    )
    assert list(same) == [True] * 60


@pytest.mark.live_r
@pytest.mark.parametrize(
    ("response", "method"),
    [("g2", "anova"), ("ploidy", "class"), ("pgstat", "poisson"), ("Surv(pgtime, pgstat)", "exp")],
)
def test_r_uses_a_tree_grown_here(r, to_r, response, method):
    data = r.eval("d <- rpart::stagec; d$`a b` <- d$eet == 2; d$o <- ordered(d$grade); d")
    formula = f"{response} ~ log(age) + `a b` + o + factor(gleason > 6) + (pgtime > 5L) + gleason"
    tree = parity.rpart(formula, data, method=method, cp=0.005, seed=1)
    to_r(tree)
    theirs = r.eval("c(unname(predict(ours, d, type = 'matrix')))")
    assert tree.predict(data, type="matrix").to_numpy().ravel("F").tolist() == list(theirs)
    assert tree.residuals().tolist() == list(r.eval("as.vector(residuals(ours))"))
    pruned = tree.prune(0.02)
    assert str(pruned).split("\n") == list(r.eval("capture.output(prune(ours, 0.02))"))
    for ours, code in [(tree.summary(), "summary(ours)"), (tree.cp_text(), "printcp(ours)")]:
        theirs = r.eval(f"paste(capture.output({code}), collapse = '\n')")
        assert ours[ours.index("\nn=" if "cp" in code else "  n=") :] in theirs
    drawn = r.eval(
        """pdf(NULL); set.seed(1); before <- .Random.seed
        plot(ours); text(ours, use.n = TRUE)
        boxes <- rpart.plot::rpart.plot(ours, roundint = FALSE); dev.off()
        stopifnot(identical(before, .Random.seed)); length(boxes$labs)"""
    )
    assert drawn == len(tree.frame)


@pytest.mark.live_r
def test_r_predicts_an_unused_last_class(r, to_r):
    data = r.eval("iris[1:100, ]")
    tree = parity.rpart("Species ~ .", data, xval=0)
    to_r(tree)
    theirs = r.eval("c(predict(ours, iris[1:100, ]))")
    assert tree.predict(data).to_numpy().ravel("F").tolist() == list(theirs)
    assert bits(tree_from_r(tree_to_r(tree)).nodes) == bits(tree.nodes)


@pytest.mark.live_r
def test_r_loads_a_workspace(r, tmp_path):
    saved("class").save(tmp_path / "fit.RData")
    shown = r.eval("library(rpart); load(f); capture.output(fit)", f=str(tmp_path / "fit.RData"))
    assert list(shown) == str(saved("class")).split("\n")


def functions_called(value):
    inner = {name for _, part in value.items() for name in functions_called(part)}
    return (
        inner | {deparse(from_language(value.data[0][1])).strip("`")}
        if value.type == "language"
        else inner
    )


@pytest.mark.parametrize(
    "text",
    [
        "system('ls')",
        "rpart(formula = y ~ system('ls'), data = system('ls'))",
        "rpart(data = list(a = list(system('ls'))), subset = {system('ls')})",
        "rpart(data = list(1); system('ls'), weights = `system`('ls'), cost = (system)('ls'))",
        "rpart(na.action = system, na = system, system)",
        "rpart(data = " + "list(" * 2000,
    ],
)
def test_a_call_from_a_file_never_becomes_code(text):
    written = tree_to_r(replace(saved("anova"), call=text)).get("call")
    assert functions_called(written) <= {"rpart", "~", "+", "list"}
    assert "= system" not in deparse(from_language(written))


def test_a_harmless_call_is_kept():
    text = "rpart(formula = y ~ ., data = d, subset = x > 1, parms = list(prior = c(0.5, 0.5)))"
    assert deparse(from_language(tree_to_r(replace(saved("anova"), call=text)).get("call"))) == text


def test_names_stay_names():
    name = "system('ls')"
    data = pd.DataFrame({name: np.arange(30.0), "y": np.arange(30.0)})
    terms = tree_to_r(parity.rpart("y ~ .", data, xval=0)).get("terms")
    assert functions_called(terms) | functions_called(terms.attr("predvars")) == {"~", "list"}


def load_and_use(content):
    try:
        tree = tree_from_rds(content)
    except ModelFileError:
        return
    use(tree)


@pytest.mark.filterwarnings("ignore::parity.ParityWarning")
@settings(max_examples=200)
@given(st.sampled_from(METHODS), st.randoms(use_true_random=True))
def test_any_changed_bytes_give_a_usable_tree_or_an_error(method, random):
    content = bytearray(STREAMS[method])
    for _ in range(random.randint(1, 3)):
        content[random.randrange(len(content))] = random.choice(
            [0, 1, 2, 127, 255, random.randrange(256)]
        )
    load_and_use(bytes(content))


def variants(value):
    """Yield functions that each return the value with one part, at any depth, replaced."""
    yield lambda new: new
    for key, attribute in value.attributes.items():
        for inner in variants(attribute):
            yield lambda new, key=key, inner=inner: value.with_attributes({key: inner(new)})
    for at, (name, element) in enumerate(value.items()):
        for inner in variants(element):

            def with_element(new, at=at, name=name, inner=inner):
                part = inner(new) if value.type == "list" else (name, inner(new))
                return replace(value, data=[*value.data[:at], part, *value.data[at + 1 :]])

            yield with_element


VARIANTS = [variant for fit in FITS.values() for variant in variants(fit)]
STRANGERS = [NULL, symbol(""), symbol("x"), call("f"), named_list({"a": NULL}), strings([None])]
STRANGERS += [strings([]), strings(["1", "x"]), doubles([]), doubles([np.nan]), doubles([[1, 2]])]
STRANGERS += [integers([NA_INTEGER, -3]), integers([1]), RObject("environment", "global")]


@pytest.mark.filterwarnings("ignore::parity.ParityWarning")
@settings(max_examples=300)
@given(st.sampled_from(VARIANTS), st.sampled_from(STRANGERS))
def test_any_replaced_part_gives_a_usable_tree_or_an_error(variant, stranger):
    load_and_use(to_bytes(variant(stranger)))
