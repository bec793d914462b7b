"""R's dots, and its habit of giving a flag or a count as a vector."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from parity.base.errors import DataError
from parity.rlang.values.lifting import lift
from parity.rlang.values.vectors import Vec


@dataclass(frozen=True)
class Named:
    """An argument with a name, in a place where Python allows no keyword."""

    name: str
    value: Any


def dots(unnamed: Iterable[Any], named: Mapping[str, Any]) -> list[tuple[str, Any]]:
    """Return each argument with its name, which is empty if it has none."""
    pairs = [(x.name, x.value) if isinstance(x, Named) else ("", x) for x in unnamed]
    return [*pairs, *named.items()]


def vectors_among(unnamed: Iterable[Any], named: Mapping[str, Any]) -> list[tuple[str, Vec]]:
    """Return `dots` as vectors. A list that stands alone gives its elements."""
    pairs = dots(unnamed, named)
    if len(pairs) == 1 and (only := lift(pairs[0][1])).type == "list":
        pairs = only.parts()
    return [(name, lift(part)) for name, part in pairs]


def number(value: Any, what: str = "this argument") -> float:
    """Return the first element, which must be a number."""
    x = lift(value)
    if not len(x) or x.missing[0]:
        raise DataError(f"{what} needs a number, and it is missing")
    return float(x.to("double").data[0])


def count(value: Any, what: str = "this argument") -> int:
    return int(number(value, what))


def text(value: Any, what: str = "this argument") -> str:
    """Return the first element, as text."""
    texts = lift(value).texts()
    if not texts or texts[0] is None:
        raise DataError(f"{what} needs text, and it is missing")
    return texts[0]


def words(value: Any) -> list[str]:
    """Return the elements as text, with "NA" where one is missing."""
    return ["NA" if word is None else word for word in lift(value).texts()]


def choice(value: Any, *choices: str) -> str:
    """R's ``match.arg``: the one choice that starts so."""
    given = text(value)
    found = [given] if given in choices else [c for c in choices if c.startswith(given)]
    if len(found) != 1:
        raise DataError(f"{given!r} should be one of {', '.join(choices)}")
    return found[0]
