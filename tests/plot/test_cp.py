import numpy as np
import pytest

import parity


def test_points_bars_and_line_are_the_cp_tables(titanic_trees):
    fit = titanic_trees[17]
    table, ax = fit.cptable, parity.plotcp(fit).axes[0]
    points, _, (bars,) = ax.containers[0]
    assert points.get_ydata().tolist() == table["xerror"].tolist()
    lengths = [top[1] - bottom[1] for bottom, top in bars.get_segments()]
    np.testing.assert_allclose(lengths, 2 * table["xstd"])
    line, ring = ax.lines[1:]
    assert line.get_ydata()[0] == table.loc[table["xerror"].idxmin(), ["xerror", "xstd"]].sum()
    assert table.loc[ring.get_xdata()[0], "nsplit"] + 1 == fit.prune("1se").n_leaves


def test_each_label_prunes_to_the_size_above_it(titanic_trees):
    fit = titanic_trees[17]
    ax = parity.plotcp(fit).axes[0]
    cps, sizes = ([tick.get_text() for tick in a.get_xticklabels()] for a in (ax, *ax.child_axes))
    assert [str(fit.prune(float(cp)).n_leaves) for cp in cps] == sizes


@pytest.mark.parametrize("leaves", [1, 47])
def test_labels_do_not_overlap(titanic_trees, leaves):
    figure = parity.plotcp(titanic_trees[leaves], main="$x$", upper="splits")
    figure.draw_without_rendering()
    boxes = [tick.get_window_extent() for tick in figure.axes[0].get_xticklabels()]
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)
    assert ">$x$<" in figure.svg()


def test_it_needs_cross_validation(tree_named):
    with pytest.raises(parity.ControlError, match="needs cross-validation"):
        parity.plotcp(tree_named("x"))
