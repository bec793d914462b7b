"""Choices and errors: ``switch``, ``tryCatch`` and ``stopifnot``."""

from dataclasses import dataclass

from parity.base.errors import DataError
from parity.rlang.runtime.arguments import dots, words
from parity.rlang.runtime.base.subscripts import field
from parity.rlang.values.lifting import lift
from parity.rlang.values.vectors import RValue, Unsupported


def switch(x: RValue, *cases: str | int) -> str | int | None:
    """R's `switch`: the case that is taken, or None. A case without a name is its position.

    Examples
    --------
    >>> switch("b", "a", "b", 3), switch("z", "a", "b", 3), switch(1, "a", "b")
    ('b', 3, 'a')
    """
    value = lift(x)
    if len(value) != 1:
        raise DataError("switch() needs one value")
    if value.type == "character":
        default = next((case for case in cases if isinstance(case, int)), None)
        return word if (word := words(value)[0]) in cases else default
    place = value.data[0]
    return cases[int(place) - 1] if 1 <= place < len(cases) + 1 else None


@dataclass(frozen=True)
class Condition:
    error: Exception


def caught(error: Exception) -> Condition:
    """R's `tryCatch`: the condition that a handler gets for an exception.

    What only this runtime cannot do is no error of R's, and is raised again.
    """
    if isinstance(error, Unsupported):
        raise error
    return Condition(error)


@field.register
def _message(condition: Condition, name: str) -> str:
    if name != "message" or type(condition.error) is not RuntimeError:
        raise Unsupported("the words of R's own error")
    return str(condition.error)


def stopifnot(*parts: RValue, **named: RValue) -> None:
    """R's `stopifnot`: raise an error unless every element of every condition is true."""
    for place, (name, part) in enumerate(dots(parts, named), 1):
        value = lift(part)
        if value.type not in ("logical", "NULL") or not (value.data == 1).all():
            raise DataError(name or f"condition {place} of stopifnot() is not all TRUE")
