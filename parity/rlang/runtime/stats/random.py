"""Random numbers from R's distributions."""

from typing import Any

from parity.rlang.rng import shared_stream
from parity.rlang.runtime.arguments import count
from parity.rlang.values.vectors import doubles, integers, lift


def how_many(n: Any) -> int:
    """Return the number of draws, which a longer vector gives by its length."""
    return count(n, "n") if len(lift(n)) == 1 else len(lift(n))


def runif(n: Any, min: Any = 0, max: Any = 1) -> Any:
    return doubles(shared_stream().runif(how_many(n), lift(min).data, lift(max).data)).python()


def rnorm(n: Any, mean: Any = 0, sd: Any = 1) -> Any:
    return doubles(shared_stream().rnorm(how_many(n), lift(mean).data, lift(sd).data)).python()


def rexp(n: Any, rate: Any = 1) -> Any:
    return doubles(shared_stream().rexp(how_many(n), lift(rate).data)).python()


def rpois(n: Any, lambda_: Any) -> Any:
    return integers(shared_stream().rpois(how_many(n), lift(lambda_).data)).python()


def rbinom(n: Any, size: Any, prob: Any) -> Any:
    return integers(shared_stream().rbinom(how_many(n), lift(size).data, lift(prob).data)).python()
