import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from numpy.testing import assert_array_equal

import parity
from parity.rlang.rng import Stream

CASES = [
    ("rexp", [1]),
    ("rexp", [[0.3, 7, 1e-5]]),
    *(("rpois", [mean]) for mean in (0.01, 3.3, 9.99, 10, 12.5, 1e3, 1e9, [0, 2, 50])),
    *(("rbinom", [size, 0.5]) for size in (1, 59, 60, 1000, 16e6)),
    ("rbinom", [500, 0.7]),
    ("rbinom", [1e9, [1e-8, 1e-6]]),
    ("rbinom", [[0, 5, 200], [0, 1, 0.8, 0.3]]),
]


def assert_as_r(r, name, parameters, n, seed=1):
    """The uniform at the end shows that the stream is left where R leaves it."""
    given = [np.array(parameter, float, ndmin=1) for parameter in parameters]
    code = "set.seed(seed); c(do.call(name, c(n, unname(given))), runif(1))"
    theirs = r.eval_object(
        code, seed=seed, name=name, n=n, given=dict(zip("ab", given, strict=False))
    )
    stream = Stream(seed)
    assert_array_equal(np.append(getattr(stream, name)(n, *given), stream.runif(1)), theirs.data)


@pytest.mark.parametrize(("name", "parameters"), CASES[::3], ids=str)
def test_a_few_draws_are_rs(r, name, parameters):
    assert_as_r(r, name, parameters, 12)


@pytest.mark.live_r
@pytest.mark.parametrize(("name", "parameters"), CASES, ids=str)
def test_long_runs_are_rs(r, name, parameters):
    assert_as_r(r, name, parameters, 30_000)


@pytest.mark.live_r
def test_any_parameters_give_rs_draws(r):
    @settings(max_examples=30)
    @given(st.integers(0, 10**6), st.floats(0, 1), st.integers(0, 2**31 - 1))
    def check(size, prob, seed):
        assert_as_r(r, "rbinom", [size, prob], 200, seed)
        assert_as_r(r, "rpois", [size * prob], 200, seed)

    check()


@pytest.mark.parametrize(
    ("name", "parameters", "fault"),
    [
        ("rexp", [0], "rate must be positive"),
        ("rpois", [-1], "from 0 to 1,000,000,000"),
        ("rpois", [np.nan], "must be finite"),
        ("rbinom", [2.5, 0.5], "whole number"),
        ("rbinom", [3, 1.5], "prob must be from 0 to 1"),
        ("rbinom", [1e9, 0.5], "at most 4,000,000"),
    ],
)
def test_impossible_parameters_are_refused(name, parameters, fault):
    with pytest.raises(parity.ControlError, match=fault):
        getattr(parity, name)(3, *parameters)
