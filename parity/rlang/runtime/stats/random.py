"""Random numbers from R's distributions."""

from typing import Any

from parity.rlang.rng import shared_stream
from parity.rlang.runtime.arguments import count
from parity.rlang.values.lifting import lift
from parity.rlang.values.vectors import RValue, doubles, integers


def how_many(n: Any) -> int:
    """Return the number of draws, which a longer vector gives by its length."""
    return count(n, "n") if len(lift(n)) == 1 else len(lift(n))


def runif(n: RValue, min: RValue = 0, max: RValue = 1) -> RValue:
    """stats' `runif`: `n` numbers drawn evenly between `min` and `max`, from the shared stream."""
    return doubles(shared_stream().runif(how_many(n), lift(min).data, lift(max).data)).python()


def rnorm(n: RValue, mean: RValue = 0, sd: RValue = 1) -> RValue:
    """stats' `rnorm`: `n` draws from the normal distribution, from the shared stream."""
    return doubles(shared_stream().rnorm(how_many(n), lift(mean).data, lift(sd).data)).python()


def rexp(n: RValue, rate: RValue = 1) -> RValue:
    """stats' `rexp`: `n` draws from the exponential distribution, from the shared stream."""
    return doubles(shared_stream().rexp(how_many(n), lift(rate).data)).python()


def rpois(n: RValue, lambda_: RValue) -> RValue:
    """stats' `rpois`: `n` draws from the Poisson distribution, from the shared stream."""
    return integers(shared_stream().rpois(how_many(n), lift(lambda_).data)).python()


def rbinom(n: RValue, size: RValue, prob: RValue) -> RValue:
    """stats' `rbinom`: `n` draws of the number of successes in `size` trials, from the shared
    stream.
    """
    return integers(shared_stream().rbinom(how_many(n), lift(size).data, lift(prob).data)).python()
