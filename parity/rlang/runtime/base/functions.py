"""Functions that take a function and lists."""

import inspect
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from parity.base.errors import DataError
from parity.rlang.runtime.arguments import Named
from parity.rlang.runtime.base.operators import negate
from parity.rlang.runtime.base.subscripts import at
from parity.rlang.runtime.base.vectors import length, unlist
from parity.rlang.values.keeping import unshared
from parity.rlang.values.lifting import is_data, lift
from parity.rlang.values.vectors import RValue, as_list, list_of

Function = Callable[..., Any]


def identity(x: RValue) -> RValue:
    """R's `identity`: the value itself."""
    return unshared(x)


def negated(f: Function) -> Function:
    """R's `Negate`: a function that is true where this one is false."""
    return lambda *arguments, **options: negate(f(*arguments, **options))


def called(function: Function, pairs: list[tuple[str | None, Any]]) -> Any:
    """Call a function with arguments of which some have R's names."""
    parameters = inspect.signature(function).parameters
    has_dots = any(p.kind == p.VAR_KEYWORD for p in parameters.values())
    takes_many = any(p.kind == p.VAR_POSITIONAL for p in parameters.values())
    unnamed, named = [], {}
    for name, value in pairs:
        plain = (name or "").replace(".", "_")
        snake = "skipna" if plain == "na_rm" else re.sub("(?<=[a-z])(?=[A-Z])", "_", plain).lower()
        own = next((key for key in (plain, f"{plain}_", snake) if key in parameters), None)
        if own and parameters[own].kind not in (
            inspect.Parameter.VAR_POSITIONAL,
            inspect.Parameter.VAR_KEYWORD,
        ):
            named[own] = value
        elif name and not takes_many:
            raise DataError(f"the function has no argument {name!r}")
        else:
            unnamed.append(Named(name, value) if name and has_dots else value)
    # In R, unnamed arguments pass over the parameters that are named.
    free = [key for key, p in parameters.items() if p.kind == p.POSITIONAL_OR_KEYWORD]
    if named.keys() & free[: len(unnamed)]:
        return function(
            **named, **dict(zip((k for k in free if k not in named), unnamed, strict=False))
        )
    return function(*unnamed, **named)


def argument_pairs(arguments: Any) -> list[tuple[str | None, Any]]:
    given = lift(arguments)
    return list(zip(given.names or [None] * len(given), given.items(), strict=True))


def do_call(what: Function, args: RValue) -> RValue:
    """R's `do.call`: call a function with the elements of a list as its arguments."""
    return called(what, argument_pairs(args))


def fold(
    f: Function, x: RValue, init: RValue = ..., right: bool = False, accumulate: bool = False
) -> RValue:
    """R's `Reduce`: combine the elements two at a time. With `accumulate`, every result on
    the way.
    """
    items = lift(x).items()[:: -1 if right else 1]
    items = items if init is ... else [init, *items]
    results = items[:1]
    for item in items[1:]:
        result = f(item, results[-1]) if right else f(results[-1], item)
        results = [*results, result] if accumulate else [result]
    if not accumulate:
        return results[0] if results else None
    results = results[:: -1 if right else 1]
    is_flat = results and all(is_data(result) and length(result) == 1 for result in results)
    return unlist(list_of(results), recursive=False) if is_flat else as_list(results, None)


def keep_if(f: Function, x: RValue) -> RValue:
    """R's `Filter`: the elements for which the function is true."""
    truths = lift(unlist(list_of(map(f, lift(x).items())))).to("logical")
    return at(x, np.flatnonzero(truths.data == 1) + 1)
