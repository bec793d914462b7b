import numpy as np
import pytest

from parity.rlang.text.padding import matrix_lines, named_vector_lines, pad, vector_lines

NAMES = ["a", "身長", "e\u0301x", "back\\slash", "two\nlines", *(f"name{k}" * 2 for k in range(9))]


def test_pad(r):
    assert pad(NAMES) == list(r.eval("format(x)", x=np.array(NAMES)))


def test_vectors_wrap(r):
    theirs = r.eval("capture.output(print(x, quote = FALSE))", x=np.array(NAMES))
    assert vector_lines(NAMES) == list(theirs)
    theirs = r.eval("capture.output(setNames(seq_along(x), x))", x=np.array(NAMES))
    assert named_vector_lines(NAMES, [str(k + 1) for k in range(len(NAMES))]) == list(theirs)


@pytest.mark.parametrize("last", [36, 37, 38])
def test_a_matrix_wraps_at_the_same_column(r, last):
    headings = ["a" * 39, "b" * last]
    code = "capture.output(matrix(1:4, 2, dimnames = list(1:2, h)))"
    theirs = r.eval(code, h=np.array(headings))
    assert matrix_lines(headings, [["1", "2"], ["3", "4"]]) == list(theirs)
