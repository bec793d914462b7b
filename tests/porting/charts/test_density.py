"""The experiments behind `density`. The recordings hold R's answers."""

import numpy as np
import pytest

from parity.porting import rlike

SAMPLES = {
    "long tails": [1, 4, 5, 5.5, 6, 7, 40],
    "short tails": [0, 0, 1, 9, 10, 10],
    "equal quartiles": [-3, 2, 2, 2, 2, 2, 9],
    "one value": [-0.7] * 3,
    "zeros": [0] * 4,
}


@pytest.mark.parametrize(
    ("name", "rule"),
    [*((name, "nrd0") for name in SAMPLES), ("long tails", "nrd"), ("short tails", "NRD")],
)
def test_the_bandwidth(r, name, rule):
    x = np.array(SAMPLES[name], float)
    theirs = r.eval("density(x, rule)$bw", x=x, rule=rule)
    assert rlike.density(x, rule)["bw"] == pytest.approx(theirs, rel=1e-14)


@pytest.mark.parametrize("kernel", ["gaussian", "rect", "triangular", "epanechnikov", "biweight"])
def test_values_are_shared_between_the_two_nearest_points_of_the_grid(r, kernel):
    """Of the values, 40 lies far from the grid, and two are less than a step from its ends."""
    x = np.array([*SAMPLES["long tails"], -1.01, 10.01])
    theirs = r.eval("density(x, 0.75, kernel = k, n = 9, from = 2, to = 7)$y", x=x, k=kernel)
    ours = rlike.density(x, 0.75, kernel=kernel, n=9, from_=2, to=7)["y"]
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-12)
