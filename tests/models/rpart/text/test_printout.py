import pandas as pd
import pytest

from parity import ControlError, ParityError, rpart
from parity.models.rpart.files.r_fit_reader import tree_from_r
from parity.rlang.serial.r_bytes import from_bytes
from tests.models.rpart.saved_models import AWKWARD_FITS, FILES, METHODS, deep_view, saved


@pytest.mark.parametrize("method", METHODS)
def test_print_printcp_and_summary_are_rs(method, capsys):
    tree = saved(method)
    print(tree)
    tree.printcp()
    print(tree.summary())
    assert capsys.readouterr().out == (FILES / f"{method}.txt").read_text("utf-8")


@pytest.mark.live_r
def test_awkward_fits_print_as_in_r(r, tmp_path):
    file = tmp_path / "cases.rds"
    r.source(AWKWARD_FITS)
    r.eval("saveRDS(awkward_cases(1:120), file, compress = FALSE)", file=str(file))
    cases = from_bytes(file.read_bytes()).data
    assert len(cases) == 120
    for case in cases:
        tree, cp = tree_from_r(case.get("fit")), case.get("cp").data[0]
        seed, digits, minlength, spaces = (
            int(case.get(key).data[0]) for key in ("seed", "digits", "minlength", "spaces")
        )
        ours = {
            "print": tree.text(digits=digits, minlength=minlength, spaces=spaces),
            "printcp": tree.cp_text(digits),
            "summary": tree.summary(cp, digits),
            "labels": "\n".join(tree.labels(digits, minlength)),
        }
        for name, theirs in case.get("texts").items():
            assert ours[name] == theirs.data[0], (seed, name)


@pytest.mark.parametrize("y", ["rep(1, 30)", "c(Inf, 1:29)"])
def test_a_tree_of_nan(r, y):
    tree = r.eval(f"fit <- rpart::rpart(y ~ x, list(y = {y}, x = 1:30), xval = 0); fit")
    theirs = r.eval("capture.output(print(fit), rpart::printcp(fit))")
    assert f"{tree}\n{tree.cp_text()}".split("\n") == list(theirs)
    # R's summary stops with an error here.
    assert "Node number 1: 30 observations\n  mean=" in tree.summary()


def test_nsmall(r):
    tree = r.eval("fit <- rpart::rpart(Species ~ ., iris, xval = 0); fit")
    theirs = r.eval("capture.output(print(fit, digits = 2, nsmall = 5))")
    assert tree.text(digits=2, nsmall=5).split("\n") == list(theirs)


def test_a_scikit_learn_tree_prints_and_says_what_it_lacks():
    tree = deep_view()
    lines = [line.split() for line in str(tree).split("\n")[5:]]
    assert [int(line[0][:-1]) for line in lines] == list(tree.numbers)
    assert max(tree.numbers) > 2**64
    assert (lines[1][1], lines[-1][1:3]) == ("x<=78.5", ["x>", "78.5"])
    for text in (tree.cp_text, tree.summary):
        with pytest.raises(ParityError, match="a scikit-learn tree has no cp table"):
            text()


@pytest.mark.parametrize(
    ("method", "argument", "value"),
    [
        ("text", "digits", 0),
        ("text", "spaces", -1),
        ("text", "nsmall", 21),
        ("text", "minlength", "4"),
        ("cp_text", "digits", 2.5),
        ("summary", "digits", 23),
        ("summary", "cp", "min"),
    ],
)
def test_bad_arguments(method, argument, value):
    with pytest.raises(ControlError, match=f"{argument} must be"):
        getattr(saved("class"), method)(**{argument: value})


@pytest.mark.parametrize("node", [2**23 - 1, 2**24 - 1, 2**24 - 3, 2**31 - 148, 2**31 - 149])
def test_the_deepest_nodes_are_indented_as_in_r(r, node):
    # Each split peels off one row, and its sign decides the turn.
    turns = bin(node)[3:]
    y = [(-1) ** int(turn) * 5.0 ** (len(turns) - i) for i, turn in enumerate(turns)] + [0]
    table = pd.DataFrame({"x": range(len(y)), "y": y})
    fit = rpart("y ~ x", table, cp=-1, minsplit=2, xval=0)
    r.eval("print(rpart::rpart(y ~ x, d, cp = -1, minsplit = 2, xval = 0))", d=table)
    assert node in fit.numbers
    assert f"{fit}\n" == r.output
