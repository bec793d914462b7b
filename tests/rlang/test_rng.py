from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from numpy.testing import assert_array_equal

import parity
from parity.rlang import rng
from parity.rlang.rng import Stream

KINDS = ["Rejection", "Rounding"]
SEEDS = st.integers(-(2**31) + 1, 2**31 - 1)
CALLS = {
    "runif(3)": lambda s: s.runif(3),
    "runif(5, c(-1, 2, 0), 2)": lambda s: s.runif(5, [-1, 2, 0], 2),
    "rnorm(4)": lambda s: s.rnorm(4),
    "rnorm(5, 10, c(3, 0))": lambda s: s.rnorm(5, 10, [3, 0]),
    "sample(10)": lambda s: s.sample(10),
    "sample(1)": lambda s: s.sample(1),
    "sample(5, 0)": lambda s: s.sample(5, 0),
    "sample(3.7, 9, TRUE)": lambda s: s.sample(3.7, 9, True),
    "sample(15, 15 * 0.7)": lambda s: s.sample(15, 15 * 0.7),
    "sample(c(2.5, 7, 9), 2)": lambda s: s.sample([2.5, 7, 9], 2),
    "sample(32768, 4)": lambda s: s.sample(32768, 4),
    "sample(65537, 4)": lambda s: s.sample(65537, 4),
    "sample(2e7, 4)": lambda s: s.sample(2e7, 4),
    "sample(2^31 - 1, 4)": lambda s: s.sample(2**31 - 1, 4),
    "sample(2^31, 4)": lambda s: s.sample(2**31, 4),
    "sample(4e15, 4, TRUE)": lambda s: s.sample(4e15, 4, True),
    "sample(2, 10, TRUE, c(.5, .5))": lambda s: s.sample(2, 10, True, [0.5, 0.5]),
    "sample(5, 10, TRUE, c(1, 2, 2, 0, 2))": lambda s: s.sample(5, 10, True, [1, 2, 2, 0, 2]),
    "sample(6, prob = rep(1, 6))": lambda s: s.sample(6, prob=[1] * 6),
    "sample(300, 1, FALSE, 1:300)": lambda s: s.sample(300, 1, False, range(1, 301)),
    "sample(300, 9, TRUE, 1:300)": lambda s: s.sample(300, 9, True, range(1, 301)),
    "sample(256, 9, TRUE, rep(1, 256))": lambda s: s.sample(256, 9, True, [1] * 256),
    "sample(rep(1:3, length.out = 8), 8)": lambda s: s.folds(3, 8),
    "sample(rep(1:10, length.out = 4), 4)": lambda s: s.folds(10, 4),
}


def assert_draws_as_r(r, code, draw, seed=1, kind="Rejection", **values):
    """Compare the draws, and the next uniform, which shows that as many were consumed."""
    seeded = f"suppressWarnings(set.seed(seed, sample.kind = kind)); out <- c({code}, runif(1))"
    theirs = r.eval_object(
        f"{seeded}; RNGkind(sample.kind = 'Rejection'); out", seed=seed, kind=kind, **values
    )
    stream = Stream(seed, kind)
    assert_array_equal(np.append(draw(stream), stream.runif(1)), theirs.data)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("code", CALLS)
def test_draws_are_rs(r, code, kind):
    assert_draws_as_r(r, code, CALLS[code], kind=kind)


@pytest.mark.live_r
@pytest.mark.parametrize("kind", KINDS)
def test_long_draws_are_rs(r, kind):
    assert_draws_as_r(r, "rnorm(1e5)", lambda s: s.rnorm(100_000), -7, kind)
    assert_draws_as_r(r, "sample(rep(1:10, 1e4))", lambda s: s.folds(10, 100_000), 2, kind)
    for n in (10**7, 10**7 + 1):
        assert_draws_as_r(r, "sample(n, 2e4)", lambda s, n=n: s.sample(n, 20_000), 3, kind, n=n)


@pytest.mark.live_r
def test_generated_samples_are_rs(r):
    @given(SEEDS, st.sampled_from(KINDS), st.integers(1, 600), st.booleans(), st.integers(0, 2))
    def check(seed, kind, n, replace, weighting):
        numbers = np.random.default_rng(abs(seed))
        prob = [None, numbers.integers(1, 4, n) * 1.0, numbers.random(n) ** 3][weighting]
        size = int(numbers.integers(0, n + 1))
        values = {"n": n, "size": size, "replace": replace, "prob": prob}
        draw = lambda stream: stream.sample(n, size, replace, prob)  # noqa: E731
        assert_draws_as_r(r, "sample(n, size, replace, prob)", draw, seed, kind, **values)

    check()


def test_state_travels_both_ways(r):
    theirs = r.eval_object("set.seed(5); runif(700); .Random.seed").data
    parity.set_seed(5)
    parity.runif(700)
    assert_array_equal(rng.get_state(), theirs)
    stream = Stream(sample_kind="Rounding")
    stream.set_state(theirs)
    assert_array_equal(stream.sample(20), parity.sample(20))


def test_an_output_of_zero_is_replaced_as_in_r(r):
    state = Stream(1).get_state()
    state[[1, 3]] = 1, 0
    rng.set_state(state)
    code = "set.seed(1); .Random.seed[c(2, 4)] <- 1:0; runif(2)"
    assert_array_equal(parity.runif(2), r.eval(code))


def test_sample_rows_splits_as_r_does(r):
    table = pd.DataFrame({"x": range(1, 11)}, index=list("aabbccddee"))
    parity.set_seed(2)
    chosen, rest = parity.sample_rows(table, 0.65 * len(table))
    theirs = r.eval("set.seed(2); i <- sample(10, 6.5); c(i, (1:10)[-i])")
    assert [*chosen["x"], *rest["x"]] == list(theirs)
    assert (len(chosen), chosen.index[0]) == (6, table.index[theirs[0] - 1])


def test_items_keep_their_type():
    assert Stream(1).sample([1, "a", None], 3).tolist() == [1, "a", None]
    assert Stream(1).sample([7]).tolist() == [7]
    assert Stream(1).sample(pd.Series([4, 5, 6, 7], list("wxyz")), 2).to_dict() == {"w": 4, "y": 6}


def test_threads_share_a_stream_without_losing_a_draw():
    stream = Stream(1)
    with ThreadPoolExecutor(4) as pool:
        parts = list(pool.map(stream.runif, [5000] * 40))
    assert_array_equal(np.sort(np.concatenate(parts)), np.sort(Stream(1).runif(200_000)))


def test_unseeded_streams_differ():
    assert len({Stream().runif(1)[0] for _ in range(3)}) > 1


@pytest.mark.parametrize(
    ("call", "fault"),
    [
        (lambda s: s.set_seed(2**31), "seed must be a number from -2,147,483,647"),
        (lambda s: s.set_seed("1"), "seed must be a number"),
        (lambda s: s.set_seed(1, "rounding"), "Did you mean 'Rounding'"),
        (lambda s: s.sample(3, 4), "cannot draw 4 of 3 items without replace=True"),
        (lambda s: s.sample([], 1, True), "cannot draw 1 of 0 items$"),
        (lambda s: s.sample(3, -1), "size must be"),
        (lambda s: s.sample(np.nan), "x must be"),
        (lambda s: s.sample(3, 2, [0.2, 0.3, 0.5]), "replace must be True or False"),
        (lambda s: s.sample(pd.DataFrame({"x": [1]})), "sample_rows"),
        (lambda s: s.sample(3, prob=[1, 2]), "prob has 2 values for 3 items"),
        (lambda s: s.sample(2, prob=[1, -1]), "not negative"),
        (lambda s: s.sample(2, prob=[1, None]), "finite"),
        (lambda s: s.sample(2, prob=["a", "b"]), "sequence of numbers"),
        (lambda s: s.sample(3, 2, prob=[1, 0, 0]), "1 positive values, and 2 are needed"),
        (lambda s: s.runif(2, 3, 1), "min must not be greater"),
        (lambda s: s.rnorm(2, sd=-1), "sd must not be negative"),
        (lambda s: s.rnorm(2, np.inf), "mean must be finite"),
        (lambda s: s.set_state([10407, 1, 2]), "Mersenne-Twister"),
        (lambda s: s.set_state([10403, 700] + [1] * 624), "not one that R's generator can be in"),
        (lambda s: parity.sample_rows(pd.DataFrame({"x": [1]}), 0.7), r"0.7 \* len\(data\)"),
    ],
)
def test_bad_arguments_leave_the_stream_alone(call, fault):
    stream = Stream(1)
    with pytest.raises(parity.ParityError, match=fault):
        call(stream)
    assert_array_equal(stream.get_state(), Stream(1).get_state())
