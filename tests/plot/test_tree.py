import subprocess
import sys
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st
from matplotlib.colors import to_hex, to_rgb
from sklearn.tree import DecisionTreeClassifier

import parity
from parity.plot.canvas import RED, new_picture
from parity.plot.palettes import box_fills
from parity.plot.placement import BOX, Layout
from parity.plot.wording import Wording
from parity.scikit.view import view


def texts(figure):
    return [text.get_text() for text in figure.axes[0].texts]


def overlapping(boxes, slack):
    """Return the pairs of (left, bottom, right, top) rows that share more than `slack`."""
    low = np.maximum(boxes[:, None, :2], boxes[None, :, :2])
    high = np.minimum(boxes[:, None, 2:], boxes[None, :, 2:])
    return np.argwhere(np.triu((high - low > slack).all(axis=2), 1)).tolist()


def assert_readable(figure):
    """Measure what matplotlib drew: no two labels meet, each fits its box, and none is cut off."""
    figure.draw_without_rendering()
    ax = figure.axes[0]
    lines = np.array([text.get_window_extent().extents for text in ax.texts])
    boxes = np.array([box.get_window_extent().extents for box in ax.patches])
    assert overlapping(lines, 0) == []
    assert overlapping(boxes, 1e-6) == []
    inside = (boxes[None, :, :2] <= lines[:, None, :2]) & (lines[:, None, 2:] <= boxes[None, :, 2:])
    assert inside.all(axis=2).any(axis=1).all()
    for frame in (ax.bbox, figure.bbox):
        assert (boxes[:, :2] >= frame.min).all() and (boxes[:, 2:] <= frame.max).all()


@pytest.fixture(scope="module")
def long_levels():
    random = np.random.default_rng(1)
    names = [f"Département de la région administrative numéro {k}" for k in range(12)]
    codes, x = random.integers(0, 12, 600), random.random(600)
    y = np.array(["WIDE MMMM WWWW class name", "i", "a third one"])[(codes + (x > 0.5)) % 3]
    table = pd.DataFrame(
        {"a rather long name for a column": np.array(names)[codes], "x": x, "y": y}
    )
    return parity.rpart("y ~ .", table, xval=0)


@pytest.mark.parametrize("leaves", [1, 5, 17, 47])
@pytest.mark.parametrize("draw", [parity.rpart_plot, parity.prp])
def test_no_label_overlaps_or_is_clipped(titanic_trees, leaves, draw):
    assert_readable(draw(titanic_trees[leaves], main="A title\nof two lines"))


@pytest.mark.parametrize("type", range(6))
@pytest.mark.parametrize("fallen", [True, False])
def test_long_levels_are_readable_in_every_type(long_levels, type, fallen):
    assert_readable(
        parity.rpart_plot(long_levels, type, nn=True, fallen_leaves=fallen, under=fallen)
    )


def test_the_measurement_notices_an_overlap(titanic_trees):
    figure = parity.rpart_plot(titanic_trees[5])
    first, *_, last = figure.axes[0].texts
    last.set_position(first.get_position())
    with pytest.raises(AssertionError):
        assert_readable(figure)


def test_text_follows_the_size_of_given_axes(titanic_trees):
    figure = new_picture(14, 10)
    ax = figure.add_subplot()
    assert parity.rpart_plot(titanic_trees[17], ax=ax) is figure
    assert_readable(figure)
    before = ax.texts[0].get_fontsize()
    figure.set_size_inches(7, 5)
    assert_readable(figure)
    assert ax.texts[0].get_fontsize() == pytest.approx(before / 2, rel=0.05)


@settings(max_examples=40)
@given(st.integers(0, 10**6), st.integers(0, 5), *[st.booleans()] * 3, st.integers(0, 2))
def test_any_layout_keeps_labels_apart_and_branches_off_them(seed, type, fallen, nn, under, yesno):
    random = np.random.default_rng(seed)
    n = int(random.integers(2, 40))
    levels = ["w" * int(k) for k in random.integers(1, 50, 5)]
    table = pd.DataFrame({"x": random.random(n), "f": random.choice(levels, n)})
    table["y"] = random.normal(size=n) ** 5
    fit = parity.rpart("y ~ .", table, minsplit=2, cp=0, xval=0)
    fills = ["#ffffff"] * len(fit.nodes)
    scene = Layout(Wording(fit, 101, 2), fills, type, fallen, nn, under, yesno).scene()
    boxes = np.array(
        [
            (a.x - a.width / 2, a.y - a.height / 2, a.x + a.width / 2, a.y + a.height / 2)
            for a in scene.labels
        ]
    )
    assert overlapping(boxes, 1e-6) == []
    owners = np.array([-1 if label.node is None else label.node for label in scene.labels])
    for child, line in enumerate(scene.lines, 1):
        assert (line[-1][0] < line[0][0]) == (fit.numbers[child] % 2 == 0)
        points = np.concatenate([np.linspace(a, b, 30) for a, b in pairwise(line)])[:, None]
        crossed = ((boxes[:, :2] + 0.01 < points) & (points < boxes[:, 2:] - 0.01)).all(2).any(0)
        assert set(owners[crossed]) <= {-1, child, fit.parent[child]}
    leaves = [a for a in scene.labels if a.style is BOX and fit.is_leaf[a.node]]
    assert len(leaves) == fit.n_leaves
    if fallen:
        assert len({leaf.y for leaf in leaves}) == 1


@pytest.mark.parametrize(
    ("type", "expected"),
    [
        (0, ["Sex = male", "yes", "no", "0", "1"]),
        (1, ["Sex = male", "yes", "no", "0", "0", "1"]),
        (2, ["0", "Sex = male", "yes", "no", "0", "1"]),
        (3, ["Sex = male", "0", "female", "1"]),
        (4, ["0", "Sex = male", "0", "female", "1"]),
        (5, ["Sex", "male", "0", "female", "1"]),
    ],
)
def test_each_type_has_its_labels(titanic_trees, type, expected):
    assert texts(parity.prp(titanic_trees[2], type)) == expected


def test_under_and_yesno(titanic_trees):
    figure = parity.prp(titanic_trees[2], extra=106, under=True, yesno=0)
    assert texts(figure) == ["Sex = male", "0", "0.19  65%", "1", "0.74  35%"]
    assert texts(parity.prp(titanic_trees[5], yesno=2)).count("yes") == 4


def test_cex_and_tweak_scale_the_text_and_its_room(titanic_trees):
    figure = parity.rpart_plot(titanic_trees[5], cex=0.8, tweak=2)
    assert_readable(figure)
    assert figure.axes[0].texts[0].get_fontsize() == pytest.approx(16)


@pytest.mark.parametrize("type", range(6))
def test_a_path_leads_from_the_root_to_its_node(titanic_trees, type):
    fit = titanic_trees[5]
    position = int(np.argmax(fit.depth))
    ax = parity.rpart_plot(fit, type, path=fit.numbers[position]).axes[0]
    every, red = ([line.tolist() for line in lines.get_segments()] for lines in ax.collections)
    assert len(red) == fit.depth[position]
    assert red[0] == every[position - 1]
    assert [line[0][0] for line in red[:-1]] == [line[-1][0] for line in red[1:]]
    outlined = [box for box in ax.patches if to_hex(box.get_edgecolor()) == RED]
    assert len(outlined) == (1 if type == 3 else len(red) + 1)


def test_an_estimator_is_drawn_as_its_tree():
    boston = parity.load_dataset("boston")
    model = parity.RpartRegressor(prune="1se").fit(boston[["rm", "lstat"]], boston["medv"])
    for draw in (parity.rpart_plot, parity.prp, parity.plotcp):
        assert draw(model).svg() == draw(model.tree_).svg()
    assert parity.export_graphviz(model) == parity.export_graphviz(model.tree_)


def test_node_numbers_are_rs(titanic_trees):
    fit = titanic_trees[5]
    numbered, plain = (set(texts(parity.prp(fit, nn=nn))) for nn in (True, False))
    assert numbered - plain == set(map(str, fit.frame.index)) - plain


def test_colour_deepens_with_the_value_and_hue_follows_the_class(titanic_trees):
    fit = titanic_trees[5]
    fills = box_fills(fit, "auto").nodes
    lightness = [sum(to_rgb(fills[at])) for at in np.argsort(fit.nodes.yval)]
    assert lightness == sorted(lightness, reverse=True) and lightness[0] > lightness[-1]
    died, lived = map(to_rgb, box_fills(titanic_trees[2], "auto").nodes[1:])
    assert np.argmax(died) == 2 and np.argmax(lived) == 1


@pytest.mark.parametrize("type", range(5))
def test_marked_nodes_are_outlined(titanic_trees, type):
    figure = parity.rpart_plot(titanic_trees[2], type, mark=[1, 3])
    red = [box for box in figure.axes[0].patches if to_hex(box.get_edgecolor()) == RED]
    assert len(red) == (3 if type == 3 else 2)  # Type 3 shows the root as its two branches.
    assert figure.svg().count('class="marked"') == len(red)


@pytest.mark.parametrize("response", ["cbind(age, survived)", "Surv(age, survived)"])
def test_rate_trees_show_events_and_rows(response):
    people = parity.load_dataset("titanic3").dropna(subset="age")
    figure = parity.rpart_plot(parity.rpart(f"{response} ~ sex + pclass", people, xval=0))
    assert texts(figure)[1:3] == [f"{people['survived'].sum()} / {len(people)}", "100%"]
    assert_readable(figure)


def test_a_scikit_learn_tree_keeps_its_own_comparison():
    table = pd.DataFrame({"x": [1.0, 2, 3, 4, np.nan, np.nan], "y": list("aabbcc")})
    model = DecisionTreeClassifier(random_state=0).fit(table[["x"]], table["y"])
    figure = parity.rpart_plot(view(model, table))
    assert "x <= 2.5" in texts(figure) and "x is known" in texts(figure)
    assert_readable(figure)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"type": 6}, "type must be a whole number from 0 to 5"),
        ({"yesno": 3}, "yesno must be"),
        ({"tweak": 0}, "tweak must be"),
        ({"cex": "big"}, "cex must be"),
        ({"box_palette": []}, "box_palette must be"),
        ({"box_palette": ["pink", "gren"]}, "no colour 'gren'"),
        ({"path": 99}, "no node 99"),
        ({"path": [1, 2]}, "the one node"),
        ({"fit": parity.RpartRegressor()}, "a fitted RpartClassifier"),
        ({"extra": 4}, "method anova, extra must be 'auto' or one of 0, 1,"),
        ({"digits": 1.5}, "digits must be"),
        ({"box_palette": "Bleus"}, "Did you mean 'Blues'"),
        ({"mark": [99]}, "no node 99"),
        ({"ax": "left"}, "ax must be one matplotlib Axes"),
        ({"file": "tree.gif"}, "must end in .png, .svg or .pdf"),
        ({"fit": "tree"}, "only a parity Tree"),
    ],
)
def test_bad_arguments_are_named(titanic_trees, arguments, message):
    with pytest.raises(parity.ControlError, match=message):
        parity.rpart_plot(**{"fit": titanic_trees[5]} | arguments)


def test_a_tree_past_the_limit_is_refused_but_exports():
    table = pd.DataFrame({"x": np.arange(1001.0), "y": np.arange(1001.0)})
    fit = parity.rpart("y ~ x", table, minsplit=2, cp=0, xval=0)
    with pytest.raises(parity.ControlError, match=r"1,001 leaves.*at most 1,000"):
        parity.rpart_plot(fit)
    assert parity.export_graphviz(fit).count("->") == 2000


def test_saving_needs_no_pyplot(titanic_trees, tmp_path):
    titanic_trees[5].save(tmp_path / "fit.json")
    code = (
        "import parity, sys; fit = parity.load_tree('fit.json');"
        "parity.rpart_plot(fit, file='a.png'); parity.plotcp(fit, file='b.png');"
        "assert 'matplotlib.pyplot' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    assert sorted(file.name for file in tmp_path.glob("*.png")) == ["a.png", "b.png"]
