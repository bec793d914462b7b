import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb

import parity
from parity.plot.colours import colour
from parity.plot.palettes import box_fills

RED, GREEN, BLUE = range(3)


def strongest(fills):
    return [int(np.argmax(to_rgb(fill))) for fill in fills]


@pytest.fixture(scope="module")
def three():
    return parity.rpart("y ~ x", pd.DataFrame({"x": range(60), "y": np.repeat([*"abc"], 20)}))


@pytest.mark.live_r
def test_every_colour_of_r_is_known(r):
    names, codes = r.eval("list(colors(), tolower(rgb(t(col2rgb(colors())) / 255)))")
    assert [colour(name) for name in names] == list(codes)


@pytest.mark.parametrize(
    ("palette", "low", "high"),
    [
        ("GnRd", GREEN, RED),
        ("-GnRd", RED, GREEN),
        ("BluesReds", BLUE, RED),
        ("RdYlGn", RED, GREEN),
        (["pink", "green4"], RED, GREEN),
        (["blue", "gray80", "red"], BLUE, RED),
    ],
)
@pytest.mark.parametrize("leaves", [2, 5])
def test_a_palette_runs_from_low_values_to_high(titanic_trees, leaves, palette, low, high):
    fit = titanic_trees[leaves]
    values = fit.nodes.yval if leaves == 5 else fit.nodes.yval2[:, 4]
    fills = np.array(box_fills(fit, palette).nodes)
    assert strongest(fills[[values.argmin(), values.argmax()]]) == [low, high]


def test_one_hue_deepens_with_the_value_or_against_it(titanic_trees):
    fit = titanic_trees[5]
    for palette, sign in (("Greens", -1), ("-Gn", 1)):
        lightness = np.array([sum(to_rgb(fill)) for fill in box_fills(fit, palette).nodes])
        assert (sign * np.diff(lightness[np.argsort(fit.nodes.yval)]) > 0).all()


def test_a_list_gives_each_class_a_colour_or_a_palette(three):
    fills = box_fills(three, ["Reds", "green", "Bu"])
    assert strongest(fills.nodes) == (three.nodes.yval - 1).tolist()
    assert fills.nodes[0] != fills.nodes[1] == fills.classes[0]
    assert {fills.nodes[at] for at in np.flatnonzero(three.nodes.yval == 2)} == {"#00ff00"}


@pytest.mark.parametrize("palette", ["auto", "-auto", "GnRd", "RdYlGn", "viridis", "-viridis"])
def test_three_classes_get_three_colours(three, palette):
    assert len(set(box_fills(three, palette).classes)) == 3


def test_plain_colours(three):
    assert set(box_fills(three, "lightblue").nodes) == {"#add8e6"}
    assert set(box_fills(three, 0).nodes) == {"#ffffff"}
    assert strongest(box_fills(three, "auto", ["red", "blue"]).nodes) == [RED, BLUE, RED, BLUE, RED]
