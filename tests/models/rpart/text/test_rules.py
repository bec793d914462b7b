import re

import numpy as np
import pandas as pd
from hypothesis import given, settings, strategies as st

import parity
from tests.models.rpart.saved_models import deep_view, saved


def meets(rule, data):
    """Read a rule as a person would."""
    chosen = pd.Series(True, data.index)
    for condition in [] if rule == "all rows" else rule.split(" & "):
        if found := re.fullmatch(r"(\w+) (?:= |in \{)([^}]*)\}?", condition):
            chosen &= data[found[1]].isin(found[2].split(", "))
        elif found := re.fullmatch(r"(\w+) is (TRUE|FALSE)", condition):
            chosen &= data[found[1]] == (found[2] == "TRUE")
        else:
            chosen &= data.eval(condition)
    return chosen


@settings(max_examples=10)
@given(st.integers(0, 1000))
def test_each_rule_picks_exactly_its_leafs_rows(seed):
    rng, n = np.random.default_rng(seed), 60
    data = pd.DataFrame(
        {
            "when": 1.6e9 + rng.integers(0, 30, n),
            "town": rng.choice(list("abcde"), n),
            "grade": pd.Categorical.from_codes(rng.integers(0, 5, n), list("vwxyz"), ordered=True),
            "new": rng.random(n) < 0.5,
            "y": rng.normal(size=n),
        }
    )
    tree = parity.rpart("y ~ .", data, cp=0, minsplit=6, xval=0)
    nodes = tree.frame.index[tree.where - 1]
    for node, (count, prediction, rule) in tree.rules().iterrows():
        assert meets(rule, data).tolist() == (nodes == node).tolist()
        assert (count, prediction) == tuple(tree.frame.loc[node, ["n", "yval"]])
        assert all(rule.count(name) <= 1 for name in data)


def test_levels_excluded_higher_up_are_not_listed():
    grades = pd.Categorical.from_codes(np.repeat(range(4), 10), list("abcd"), ordered=True)
    data = pd.DataFrame({"grade": grades, "y": np.repeat([0.0, 10, 10, 100], 10)})
    rules = parity.rpart("y ~ grade", data, cp=0, xval=0).rules()
    assert rules["rule"].to_dict() == {4: "grade = a", 5: "grade in {b, c}", 3: "grade = d"}


def test_a_class_tree_predicts_labels():
    tree = saved("class")
    leaves = tree.frame.query("var == '<leaf>'")
    assert tree.rules()["prediction"].tolist() == ["abc"[int(k) - 1] for k in leaves["yval"]]


def test_the_root_alone():
    assert saved("anova").snip(1).rules()["rule"].to_dict() == {1: "all rows"}


def test_a_scikit_learn_tree_keeps_its_comparisons():
    rules = deep_view().rules()["rule"]
    assert (rules[3], rules[5], rules[2**79]) == ("x > 78.5", "77.5 < x <= 78.5", "x <= 0.5")
