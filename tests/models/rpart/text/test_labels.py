import pytest

FIT = "fit <- rpart::rpart(Price ~ ., rpart::cu.summary, cp = 0.002, xval = 0); fit"


@pytest.mark.parametrize("minlength", [0, 1, 4])
def test_labels_match_r(r, minlength):
    tree = r.eval(FIT)
    theirs = r.eval("labels(fit, minlength = n)", n=minlength)
    assert tree.labels(minlength=minlength) == list(theirs)
    sides = tree.labels(minlength=minlength, collapse=False)
    theirs = r.eval("c(labels(fit, minlength = n, collapse = FALSE))", n=minlength)
    assert [*sides["left"], *sides["right"]] == list(theirs)
    assert sides.index.equals(tree.frame.index)


def test_paths_match_r(r):
    paths = r.eval(FIT).path([1, 9, 3])
    assert list(paths) == [1, 9, 3]
    theirs = r.eval("unname(unlist(rpart::path.rpart(fit, c(1, 9, 3), print.it = FALSE)))")
    assert [label for path in paths.values() for label in path] == list(theirs)
