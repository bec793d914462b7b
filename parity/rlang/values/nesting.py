"""Recursion without Python's stack: ``y ~ .`` on 2,000 columns is a call nested 2,000 deep."""

from collections.abc import Generator
from typing import Any, TypeVar

T = TypeVar("T")
#: A recursive function written as a generator: ``result = yield itself(...)`` recurses.
Nested = Generator[Any, Any, T]


def unnest(outermost: Nested[T], max_depth: int = 100_000) -> T:
    """Run a nested generator to its result. Past `max_depth`, raise RecursionError."""
    stack = [outermost]
    result: Any = None
    while stack:
        try:
            stack.append(stack[-1].send(result))
            result = None
        except StopIteration as finished:
            stack.pop()
            result = finished.value
        if len(stack) > max_depth:
            raise RecursionError(f"it is nested more than {max_depth:,} deep")
    return result
