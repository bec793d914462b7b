"""Functions of Metrics, pscl and mice, which the tests' R lacks.

R works out each from its definition on the package's help page.
"""

import ast

import matplotlib.pyplot as plt
import numpy as np
import pytest

import parity
import parity.porting.rules
from parity.porting import rlike
from parity.porting.translate.code import Untranslatable
from parity.porting.translate.names import Names
from parity.porting.translate.translator import Translator
from parity.rlang.syntax.parser import parse_expression
from parity.rlang.values.lifting import lift
from parity.rlang.values.vectors import Unsupported


@pytest.fixture(scope="module")
def table():
    d = parity.load_dataset("titanic_train")[["Age", "Survived", "Fare", "Parch"]][:60]
    return d.assign(Fare=d["Fare"].mask(d.index % 7 == 5))


def translated(code, *packages):
    t = Translator(Names("ab"), {"a", "b"})
    t.packages = list(packages)
    return ast.unparse(t.expression(parse_expression(code)).tree), t.notes.draws


def test_the_rules():
    assert translated("accuracy(a, b)", "Metrics", "yardstick") == ("rlike.accuracy(a, b)", False)
    assert translated("pR2(a)") == ("rlike.pseudo_r2(a)", False)
    assert translated("md.pattern(a, rotate.names = TRUE)") == ("rlike.md_pattern(a)", True)
    assert translated("md.pattern(a, plot = F)") == ("rlike.md_pattern(a, plot=False)", False)
    with pytest.raises(Untranslatable, match="accuracy"):
        translated("accuracy(a, b)", "yardstick", "Metrics")


def test_accuracy(r, table):
    theirs = r.eval("mean(factor(d$Survived) == d$Parch)", d=table)
    parity.assert_same(rlike.accuracy(rlike.factor(table["Survived"]), table["Parch"]), theirs)
    assert np.isnan(rlike.accuracy(table["Survived"], table["Age"] // 30))


@pytest.mark.parametrize(("response", "family"), [("Survived", "binomial"), ("Parch", "gaussian")])
def test_pseudo_r2_is_against_the_intercept_on_the_same_rows(r, table, response, family):
    code = f"""
        full <- glm({response} ~ Age, {family}, d)
        a <- c(logLik(full)); b <- c(logLik(update(full, . ~ 1, data = full$model)))
        ml <- function(top) 1 - exp(b - top)^(2 / nobs(full))
        c(llh = a, llhNull = b, G2 = 2 * (a - b), McFadden = 1 - a / b, r2ML = ml(a),
          r2CU = ml(a) / ml(0))
    """
    ours = rlike.pseudo_r2(parity.glm(f"{response} ~ Age", table, family))
    parity.assert_same(ours, r.eval(code, d=table))


def test_pseudo_r2_refuses_weights(table):
    with pytest.raises(Unsupported, match="weights"):
        rlike.pseudo_r2(parity.lm("Age ~ Fare", table, weights="Parch"))


def test_md_pattern_counts_and_draws_each_pattern(r, table):
    code = """
        seen <- 1 * !is.na(d[order(colSums(is.na(d)))])
        counts <- rev(table(apply(seen, 1, paste, collapse = "")))
        cells <- t(sapply(strsplit(names(counts), ""), as.numeric))
        cells <- rbind(cbind(cells, rowSums(!cells)), c(colSums(!seen), sum(!seen)))
        list(cells = c(cells), rows = c(unname(counts), ""), columns = c(colnames(seen), ""))
    """
    theirs, ours = r.eval(code, d=table), lift(rlike.md_pattern(table))
    assert ours.data.tolist() == list(theirs["cells"])
    assert ours.dimnames == (list(theirs["rows"]), list(theirs["columns"]))
    assert plt.gca().images[0].get_array().shape == (4, 4)
    plt.close("all")
    with pytest.raises(Unsupported, match="without missing"):
        rlike.md_pattern(table.dropna())
