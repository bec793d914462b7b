"""The small language that exports are written in, before it becomes SQL or Python.

An expression is a number, which may be missing, or a condition, which holds or does not. R's
logicals are the numbers 1 and 0, so neither SQL's nor Python's way with missing truth is needed.
"""

import math
import struct
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from parity.rlang.values.columns import MAX_INTEGER

#: The most operations in one expression. Nested guards repeat their operands.
MAX_SIZE = 100_000


class NoForm(Exception):
    """Something cannot be exported, for the reason given. The caller names the term."""


@dataclass(frozen=True)
class Expression:
    """An operation and its operands.

    - "column" reads `value`, a Column, and "constant" is `value`; NaN is missing.
    - "case" has conditions and numbers in turn, and is missing if none holds. In a "lookup" the
      numbers are constants and the conditions exclude each other.
    - "rising" is its second operand, which `value` computes from the first and never decreases.
    - "in" has its members as `value`. "not" is only used where its operand's columns are present.
    """

    operation: str
    operands: tuple["Expression", ...] = ()
    value: Any = None
    #: Whether R holds it as an integer.
    whole: bool = False
    size: int = field(init=False, compare=False, default=1)

    def __post_init__(self) -> None:
        object.__setattr__(self, "size", 1 + sum(operand.size for operand in self.operands))
        if self.size > MAX_SIZE:
            raise NoForm(f"it would take more than {MAX_SIZE:,} operations")

    @property
    def pairs(self) -> list[tuple["Expression", "Expression"]]:
        return list(zip(self.operands[::2], self.operands[1::2], strict=True))


ALWAYS, NEVER = Expression("and"), Expression("or")


def apply(operation: str, *operands: Expression | float) -> Expression:
    return Expression(operation, tuple(map(_expression, operands)))


def constant(value: float, whole: bool = False) -> Expression:
    return Expression("constant", value=float(value), whole=whole)


def _expression(x: Expression | float) -> Expression:
    return x if isinstance(x, Expression) else constant(x)


def case(*pairs: tuple[Expression, Expression | float], whole: bool = False) -> Expression:
    kept = [(when, _expression(then)) for when, then in pairs if when != NEVER]
    if not kept:
        return constant(math.nan)
    return Expression("case", tuple(part for pair in kept for part in pair), whole=whole)


def lookup(pairs: Iterable[tuple[Expression, float]], whole: bool = False) -> Expression:
    """Return the number whose condition holds. At most one may."""
    groups: dict[float, list[Expression]] = {}
    for when, value in pairs:
        if not math.isnan(value) and when != NEVER:
            groups.setdefault(value, []).append(when)
    operands = [
        part for value, whens in groups.items() for part in (any_of(whens), constant(value))
    ]
    return Expression("lookup", tuple(operands), whole=whole) if groups else constant(math.nan)


def truth(yes: Expression, no: Expression) -> Expression:
    return lookup([(yes, 1.0), (no, 0.0)], whole=True)


def _flattened(operation: str, conditions: Iterable[Expression]) -> list[Expression]:
    return [p for c in conditions for p in (c.operands if c.operation == operation else [c])]


def all_of(conditions: Iterable[Expression]) -> Expression:
    parts = _flattened("and", conditions)
    if NEVER in parts:
        return NEVER
    return parts[0] if len(parts) == 1 else Expression("and", tuple(parts))


def any_of(conditions: Iterable[Expression]) -> Expression:
    members: dict[Expression, list[Any]] = {}
    parts = []
    for part in _flattened("or", conditions):
        if part.operation == "in":
            members.setdefault(part.operands[0], []).extend(part.value)
        else:
            parts.append(part)
    parts = [*(among(x, values) for x, values in members.items()), *parts]
    if ALWAYS in parts:
        return ALWAYS
    return parts[0] if len(parts) == 1 else Expression("or", tuple(parts))


def _known(x: Expression, holds: Callable[[float], bool]) -> Expression | None:
    """Return the condition under which a constant or a lookup has a value that passes."""
    if x.operation == "constant":
        return ALWAYS if holds(x.value) else NEVER
    if x.operation == "lookup":
        return any_of(when for when, then in x.pairs if holds(then.value))
    return None


def among(x: Expression, values: Iterable[Any]) -> Expression:
    members = tuple(dict.fromkeys(values))
    if not members:
        return NEVER
    return _known(x, members.__contains__) or Expression("in", (x,), members)


def missing(x: Expression) -> Expression:
    return _known(x, math.isnan) if x.operation == "constant" else apply("missing", x)  # type: ignore[return-value]


def present(x: Expression) -> Expression:
    return _known(x, lambda value: value == value) or apply("present", x)


def otherwise(x: Expression, conditions: Iterable[Expression]) -> Expression:
    """Return the condition that x is present, and that none of these on it holds."""
    listed = any_of(conditions)
    return present(x) if listed == NEVER else all_of([present(x), apply("not", listed)])


def at_least(x: Expression, cut: float) -> Expression:
    if x.operation == "rising":
        return at_least(x.operands[0], first_double(lambda v: x.value(v) >= cut))
    if math.isnan(cut):
        return NEVER
    return _known(x, lambda value: value >= cut) or _compared(">=", ">", x, cut)


def below(x: Expression, cut: float) -> Expression:
    """A cut in ``log(x)`` becomes one in x, so that no database's logarithm can move it."""
    if x.operation == "rising":
        inner, start = x.operands[0], first_double(lambda v: not math.isnan(x.value(v)))
        lower = below(inner, first_double(lambda v: x.value(v) >= cut))
        return lower if start == -math.inf else all_of([at_least(inner, start), lower])
    if math.isnan(cut):
        return present(x)
    return _known(x, lambda value: value < cut) or _compared("<", "<=", x, cut)


def above(x: Expression, cut: float) -> Expression:
    return at_least(x, _next(cut))


def at_most(x: Expression, cut: float) -> Expression:
    return below(x, _next(cut))


def _next(cut: float) -> float:
    """NaN stands for a cut above infinity."""
    return math.nan if cut == math.inf else math.nextafter(cut, math.inf)


def _compared(operator: str, of_previous: str, x: Expression, cut: float) -> Expression:
    previous = math.nextafter(cut, -math.inf)
    if math.isfinite(cut) and len(repr(previous + 0.0)) < len(repr(cut)) - 2:
        return apply(of_previous, x, previous + 0.0)
    return apply(operator, x, cut)


def first_double(holds: Callable[[float], bool]) -> float:
    """Return the least double that passes a test which all greater ones pass; NaN if none does."""

    def double(rank: int) -> float:
        return math.copysign(struct.unpack("<d", struct.pack("<q", abs(rank)))[0], rank)

    high = struct.unpack("<q", struct.pack("<d", math.inf))[0]
    if not holds(math.inf):
        return math.nan
    low = -high - 1
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if holds(double(middle)) else (middle, high)
    return double(high)


def as_integer(x: Expression) -> Expression:
    """R's integers are missing past their range."""
    return case((apply("<=", apply("abs", x), MAX_INTEGER), x), whole=True)
