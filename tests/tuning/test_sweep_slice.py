"""A slice of the sweep, and small cases that replay with no R on any platform."""

import warnings

import pytest

import parity
from parity.tuning import resamples
from tests.tuning.sweep import scores, splitters
from tests.tuning.sweep.run import load, run


def check(r, subject, seeds, **sizes):
    load(r)
    outcomes, failures = run(r, subject, seeds, **sizes)
    assert not failures, "\n\n".join(f"seed {seed}: {text}" for seed, text in failures.items())
    assert outcomes["equal"] >= 0.7 * len(seeds)


@pytest.mark.live_r
@pytest.mark.parametrize("subject", [*splitters.NAMES, *scores.NAMES])
def test_random_cases_equal_r(r, subject):
    check(r, subject, [*range(30), 194, 288, 488])


@pytest.mark.live_r
@pytest.mark.blas
@pytest.mark.parametrize("seeds", [range(15), range(15, 30), [*range(30, 40), 290, 520, 539, 675]])
def test_random_calls_of_train_equal_r(r, seeds):
    check(r, "train", seeds)


@pytest.mark.live_r
def test_random_calls_of_train_with_gbm_equal_r(r):
    check(r, "train_gbm", range(3))


@pytest.mark.parametrize("subject", splitters.NAMES)
def test_small_splits_equal_r(r, subject):
    check(r, subject, range(1000, 1005), most_rows=45)


@pytest.mark.live_r
def test_a_train_that_always_warns_is_not_excused(r, monkeypatch):
    def anxious(*args, **options):
        warnings.warn("the fit did not converge", parity.ParityWarning, stacklevel=2)
        return train(*args, **options)

    train = parity.train
    monkeypatch.setattr(parity, "train", anxious)
    load(r)
    outcomes, failures = run(r, "train", range(2), methods=("rpart",))
    assert outcomes == {"differ": 2} and "only one side warns" in failures[0]


@pytest.mark.live_r
def test_a_stream_left_elsewhere_is_found(r, monkeypatch):
    def wasteful(n, times, stream):
        drawn = bootstraps(n, times, stream)
        stream.runif(1)
        return drawn

    bootstraps = resamples.bootstraps
    monkeypatch.setattr(resamples, "bootstraps", wasteful)
    load(r)
    assert "the stream is left elsewhere" in run(r, "create_resample", [0])[1][0]
