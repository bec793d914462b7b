"""The experiments behind the layout of R's tables. The recordings hold what R printed."""

import numpy as np
import pandas as pd
import pytest

from parity.models.linear.tables import Anova, p_value_texts, table_lines, zapped
from parity.rlang.values.robject import NA_REAL

#: Entries of each length from 1 to 9, in both notations, and none at all.
BESIDE_ZERO = [[], [1], [0.5], [0.25], [0.125], [0.1234], [0.01234], [0.001234], [0.0001234]]
BESIDE_ZERO += [[1e-5], [1.2e-5], [1.234e-5], [0.5, 0.0001234], [0.001, 0.5]]
#: Each side of the two places at which the form changes.
EDGES = [0.0001, 0.000099999, 2.0**-52, 2.22e-16]


@pytest.mark.parametrize("digits", [3, 4])
def test_probabilities(r, digits):
    columns = [[*others, 0.0] for others in BESIDE_ZERO]
    columns += [[edge, 0.123456, 1.2345e-7] for edge in EDGES]
    code = 'vapply(columns, function(p) paste(format.pval(p, digits), collapse = "|"), "")'
    theirs = r.eval(code, columns=[np.array(each, float) for each in columns], digits=digits)
    assert ["|".join(p_value_texts(each, digits)) for each in columns] == list(theirs)


def test_what_is_tiny_beside_the_largest(r):
    """The number of decimals changes where the largest value passes the root of 10."""
    largest = [0, 0.031, 0.032, 1, 3.16, 3.17, -31.7, 999, 31000, 32000, 5432109.8, np.inf]
    columns = [np.array([size, 0.0123456789 * bool(size), np.nan]) for size in largest]
    theirs = r.eval("unlist(lapply(columns, zapsmall, 5))", columns=columns)
    np.testing.assert_array_equal(np.concatenate([zapped(each, 5) for each in columns]), theirs)


def coefficients(estimates, chances=(0.2, 0.5), label="x"):
    errors = np.resize([123.456789, 23456.789], len(chances)) * np.abs(estimates[0])
    ratios = np.resize([1.23456789, -0.00456, 123.456789], len(chances))
    columns = {"Estimate": np.resize(estimates, len(chances)), "Std. Error": errors}
    columns |= {"t value": ratios, "Pr(>|t|)": chances}
    return pd.DataFrame(columns, [f"{label}{at}" for at in range(len(chances))])


COEFFICIENTS = {
    **{f"from {x}": coefficients([x, 98.7654321]) for x in (0.00987654, 0.987654, 9.87654, 0)},
    "large": coefficients([1235.46, 98765.432]),
    "stars": coefficients([1], [0.001, 0.0011, 0.01, 0.011, 0.05, 0.051, 0.1, 0.11]),
    "no legend": coefficients([1], [0.1, 0.5]),
    "legend": coefficients([1], [0.0999, 0.5]),
    "not a number": coefficients([1, np.nan], [0.01, np.nan]),
    **{f"margin {size}": coefficients([1], label="x" * size) for size in (40, 41, 42, 43)},
}


@pytest.mark.parametrize("name", COEFFICIENTS)
def test_coefficients(r, name):
    table = COEFFICIENTS[name]
    code = "capture.output(printCoefmat(matrix(cells, ncol = 4, dimnames = labels), digits = 4))"
    labels = [np.array(table.index), np.array(table.columns)]
    theirs = r.eval_object(code, cells=table.to_numpy().ravel("F"), labels=labels).data
    if name == "not a number":  # It reaches R as NA.
        theirs = [line.replace(" NA", "NaN") for line in theirs]
    assert table_lines(table, 4, "NA") == theirs


def test_an_analysis_of_variance(r):
    columns = {"Df": [1, 2, 30], "Sum Sq": [4321.98765, 0.0123456, 77.7777777]}
    columns |= {"F value": [12.3456789, 0.00123456, NA_REAL], "Pr(>F)": [0.00123456, 0.9, NA_REAL]}
    table = pd.DataFrame(columns, ["a", "b", "Residuals"], dtype=float)
    code = 'capture.output(structure(table, heading = "Title", class = c("anova", "data.frame")))'
    assert str(Anova("Title", table)).split("\n") == list(r.eval(code, table=table))
