import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st
from sklearn import metrics

import parity
from parity.tuning.confusion import table_statistics
from parity.tuning.roc import rocr_curve

SCORES = st.lists(st.sampled_from([-np.inf, -1, 0, 0.3, 0.1 + 0.2, 2, np.inf]), min_size=1)


@settings(max_examples=40)
@given(SCORES, SCORES)
def test_the_area_is_the_chance_that_a_case_outscores_a_control(controls, cases):
    truth, score = [0] * len(controls) + [1] * len(cases), controls + cases
    chance = np.mean([(high > low) + (high == low) / 2 for low in controls for high in cases])
    assert parity.roc(truth, score).auc == pytest.approx(chance, abs=1e-12)
    assert rocr_curve(score, truth)[1] == pytest.approx(chance, abs=1e-12)


@settings(max_examples=20)
@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2)), max_size=40))
def test_the_table_and_kappa_are_scikit_learns(pairs):
    predicted, truth = np.transpose([(0, 0), (1, 1), (2, 2), *pairs])
    ours = parity.confusion_matrix(predicted, truth)
    assert (ours.table.to_numpy() == metrics.confusion_matrix(truth, predicted).T).all()
    assert ours.overall["Kappa"] == pytest.approx(metrics.cohen_kappa_score(truth, predicted))


def test_a_bad_score_is_turned_round_only_on_request():
    truth, score = ["no", "no", "yes", "yes"], [0.9, 0.4, 0.6, 0.1]
    assert parity.roc(truth, score).auc == 0.25
    assert parity.roc(truth, score, direction="auto").auc == 0.75
    assert parity.roc(truth, score, levels=("yes", "no")).auc == 0.75


def test_classes_are_matched_by_label_whatever_their_type():
    predicted = pd.Categorical(["1", "1", "0"], ["1", "0"])
    scores = parity.confusion_matrix(predicted, [1, 0, 0], positive=1)
    assert scores.table.loc["1"].to_dict() == {"0": 1, "1": 1}
    assert scores.by_class["Sensitivity"] == 1
    assert parity.post_resample(predicted, [1.0, 0.0, 0.0])["Accuracy"] == 2 / 3


def test_a_class_that_the_truth_happens_to_lack_still_counts():
    assert parity.confusion_matrix(["a", "b"], ["a", "a"]).overall["Accuracy"] == 0.5
    assert parity.confusion_matrix(["a", "b"], ["a", "c"]).overall["Accuracy"] == 0.5


def test_a_table_prints_with_its_own_headings(r):
    code = 'caret::confusionMatrix(table(guess = c("a", "a", "b"), seen = c("a", "b", "b")))'
    theirs = r.eval(f'paste(capture.output({code}), collapse = "\\n")')
    table = pd.crosstab(pd.Series(list("aab"), name="guess"), pd.Series(list("abb"), name="seen"))
    assert str(table_statistics(table)) == theirs


def test_the_picture_shows_the_points(tmp_path):
    curve = parity.roc([0, 0, 1, 1], [1, 3, 2, 4])
    line = curve.plot(file=tmp_path / "roc.svg").axes[0].lines[1]
    assert line.get_xydata().tolist() == [[1, 1], [0.5, 1], [0.5, 0.5], [0, 0.5], [0, 0]]
    assert "area 0.750" in (tmp_path / "roc.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("score", "message"),
    [
        (lambda: parity.confusion_matrix([0.2, 0.9], [0, 1]), "fractions, not classes"),
        (lambda: parity.confusion_matrix([True, False], [0, 1]), "no class in common"),
        (lambda: parity.confusion_matrix(["a", "c"], pd.Categorical(["a", "b"])), "the class 'c'"),
        (lambda: parity.confusion_matrix(["a"], ["a"]), "at least 2 classes"),
        (lambda: parity.confusion_matrix(["a"], ["a", "b"]), "1 values, but truth 2"),
        (lambda: parity.confusion_matrix(["a", "b"], ["a", "b"], "B"), "Did you mean 'b'"),
        (lambda: parity.confusion_matrix(["a", "b"], ["a", "b"], mode="all"), "mode must be"),
        (lambda: parity.confusion_matrix([*"abc"], [*"abc"], prevalence=0.1), "a dict with"),
        (lambda: parity.post_resample(pd.Series([1, 2]), pd.Series([1, 2], [1, 0])), "indexes"),
        (lambda: parity.roc([*"abc"], [1, 2, 3]), "truth has 3; name two"),
        (lambda: parity.roc([*"aa"], [1, 2]), "needs 2 classes"),
        (lambda: parity.roc([*"ab"], [1, None]), "no row of the class 'b'"),
        (lambda: parity.roc([*"ab"], [*"ab"]), "score must be numbers"),
        (lambda: parity.roc([*"ab"], pd.DataFrame(np.eye(2))), "one column"),
        (lambda: parity.roc([*"ab"], [1, 2], levels="a"), "levels must be two"),
    ],
)
def test_bad_input_is_named(score, message):
    with pytest.raises(parity.ParityError, match=message):
        score()


@pytest.mark.live_r
@pytest.mark.parametrize("wrong", range(7))
def test_a_p_value_midway_between_two_printed_numbers_is_printed_as_in_r(r, wrong):
    truth = np.arange(6) % 2
    predicted = np.where(np.arange(6) < wrong, 1 - truth, truth)
    code = "capture.output(caret::confusionMatrix(factor(a), factor(b)))"
    theirs = [line for line in r.eval(code, a=predicted, b=truth) if "NIR" in line]
    assert theirs[0] in str(parity.confusion_matrix(predicted, truth))
