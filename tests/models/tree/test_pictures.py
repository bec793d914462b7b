import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

import parity
from parity.plot.canvas import new_picture
from tests.plot.test_tree import assert_readable

BOSTON = parity.load_dataset("boston")
PLANE = parity.tree("medv ~ lstat + rm", BOSTON, mindev=0.1)
TITANIC = parity.tree("factor(Survived) ~ Embarked + Sex", parity.load_dataset("titanic_train"))


def texts(figure):
    return [text.get_text() for text in figure.axes[0].texts]


@settings(max_examples=8)
@given(st.integers(0, 10**6), st.sampled_from(["proportional", "uniform"]), st.booleans())
def test_no_labels_overlap(seed, type, all):
    random = np.random.default_rng(seed)
    levels = ["w" * int(k) for k in random.integers(1, 40, 4)]
    table = pd.DataFrame({"x": random.random(30), "f": random.choice(levels, 30)})
    tree = parity.tree("y ~ .", table.assign(y=random.normal(size=30) ** 3), minsize=6, mindev=0)
    assert_readable(tree.plot(type, all=all))


def test_a_branch_is_as_long_as_its_split_lowers_the_deviance():
    def drops(type):
        lines = PLANE.plot(type).axes[0].collections[0].get_segments()
        return [line[-1, 1] - line[0, 1] for line in lines[:2]]

    dev = PLANE.frame["dev"]
    first, second = drops("proportional")
    assert first / second == pytest.approx((dev[1] - dev[2] - dev[3]) / (dev[2] - dev[4] - dev[5]))
    assert len(set(drops("uniform"))) == 1


def test_the_labels_are_rs():
    small = TITANIC.prune(best=2)
    assert texts(small.plot()) == ["Sex: female", "1", "0"]
    assert texts(small.plot(pretty=None, label=1, digits=2)) == ["Sex:a", "0.74", "0.19"]
    assert texts(small.plot(splits=False, all=True, label="n")) == ["891", "314", "577"]
    assert texts(small.snip(1).plot(label=None)) == ["0"]
    assert '1 -> 2 [label="Sex = female"]' in parity.export_graphviz(small)
    assert "rm < 6.941" in texts(parity.rpart_plot(PLANE))


def test_a_sequence_is_drawn_as_steps_below_its_k():
    ax = (sequence := PLANE.prune()).plot("decreasing").axes[0]
    assert ax.lines[0].get_xydata().tolist() == sorted(np.c_[sequence.size, sequence.dev].tolist())
    assert [k.get_text() for k in ax.child_axes[0].get_xticklabels()] == ["19000", "7300", "-Inf"]
    assert ax.xaxis_inverted() and ax.get_ylabel() == "deviance"


def test_each_cell_shows_the_prediction_at_its_centre():
    ax = PLANE.partition().axes[0]
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("rm", "lstat")
    centres = pd.DataFrame([text.get_position() for text in ax.texts], columns=["rm", "lstat"])
    assert texts(ax.figure) == [f"{value:.3g}" for value in PLANE.predict(centres)]
    assert np.ptp(ax.get_xlim()) == pytest.approx(1.05 * np.ptp(BOSTON["rm"]))


def test_a_partition_lies_over_what_is_drawn():
    ax = new_picture(4, 4).add_subplot(xlim=(0, 20), ylim=(6, 0), xlabel="mine")
    ax.plot([1], [1])
    PLANE.without_rows().partition("n", ordvars=["lstat", "rm"], ax=ax)
    assert (ax.get_xlim(), ax.get_ylim(), ax.get_xlabel()) == ((0, 20), (6, 0), "mine")
    assert [line.tolist() for line in ax.collections[0].get_segments()] == [[[14.4, 0], [14.4, 6]]]
    assert texts(ax.figure) == ["255", "175"] and not ax.patches


def test_one_variable_gives_steps():
    tree = parity.tree("factor(medv > 25) ~ rm", BOSTON).prune(best=2)
    ax = tree.without_rows().partition(True, data=BOSTON[["rm"]]).axes[0]
    assert ax.lines[0].get_ydata().tolist() == tree.nodes.yprob[1:, 1].repeat(2).tolist()


@pytest.mark.parametrize(
    ("tree", "options", "words"),
    [
        (TITANIC, {}, "one or two numeric variables, and this one splits on Sex"),
        (PLANE, {"ordvars": ["rm"]}, "must be rm and lstat"),
        (PLANE, {"label": "x"}, "one of yval, n, dev"),
        (PLANE.without_rows(), {}, "data="),
    ],
)
def test_a_partition_that_cannot_be_drawn_says_why(tree, options, words):
    with pytest.raises(parity.ControlError, match=words):
        tree.partition(**options)
