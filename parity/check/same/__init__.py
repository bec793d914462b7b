"""`assert_same`: is a Python result the same as R's?"""

import inspect
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from parity.base.errors import ControlError
from parity.check.same.rules import RTOL, Labels, Limit, Rules, Tally, make_rules
from parity.check.same.same_cells import Difference
from parity.check.same.same_values import compare_values, size_of
from parity.check.same.slips import REORDERED_ROWS
from parity.check.witnesses import WITNESSES

__all__ = ["RTOL", "Difference", "Outcome", "assert_same", "describe", "differences", "examine"]

_SHOWN = 5


def assert_same(
    ours: Any,
    theirs: Any,
    rtol: Limit = RTOL,
    atol: Limit = 0.0,
    *,
    labels: Labels = "exact",
    keys: str | Iterable[str] | None = None,
) -> None:
    """Raise AssertionError unless two values are the same.

    Structure, labels and missingness must be exact. Numbers must satisfy
    ``abs(ours - theirs) <= atol + rtol * abs(theirs)`` one by one, and `rtol` does not apply to
    two whole numbers or two short decimals. Trees and forests must be equal bit for bit.

    Parameters
    ----------
    ours
        The value under test: anything that can be sent to R.
    theirs
        The reference, usually R's answer.
    rtol, atol
        The relative and the absolute tolerance: a number, or a dict by the name of a column or a
        field. The others keep the default, or take the dict's value for None.
    labels
        "exact"; "align" to match by label in any order and in either language's spelling; or
        "ignore" to match by position.
    keys
        The columns by which the rows of tables are matched.

    Examples
    --------
    >>> assert_same([0.1 + 0.2, None], [0.3, None])
    >>> assert_same({"x": 0.5, "Intercept": 2}, {"(Intercept)": 2, "x": 0.5}, labels="align")
    >>> assert_same({"top": 2}, {"top": 3})
    Traceback (most recent call last):
    AssertionError: The values differ in 1 place.
      ours['top']   ours: 2   theirs: 3
    Ours is 1 less throughout. If these are positions, R counts from 1 and Python from 0.
    """
    __tracebackhide__ = True
    outcome = examine(ours, theirs, make_rules(rtol, atol, labels, keys))
    _check_used(outcome.found, outcome.rules)
    if (frame := inspect.currentframe()) and (caller := frame.f_back):
        for witness in WITNESSES:
            witness(outcome, caller.f_code.co_filename, caller.f_lineno)
    if outcome.found:
        raise AssertionError(outcome.message)


def differences(
    ours: Any,
    theirs: Any,
    rtol: Limit = RTOL,
    atol: Limit = 0.0,
    *,
    labels: Labels = "exact",
    keys: str | Iterable[str] | None = None,
) -> list[Difference]:
    """Return what `assert_same` objects to, structure and labels before the values they hold.

    A long run of differences in one vector is cut short; `Difference.more` counts the rest.

    Examples
    --------
    >>> [str(found) for found in differences([1.0, 2.5], [1.0, 2.0])]
    ['ours[1]   ours: 2.5   theirs: 2.0']
    """
    rules = make_rules(rtol, atol, labels, keys)
    found = compare_values(ours, theirs, "", rules)
    _check_used(found, rules)
    return found


def _check_used(found: list[Difference], rules: Rules) -> None:
    # Values of different shapes are not looked into, so an option may not have had its turn.
    if (not found or rules.tally.values) and (fault := rules.unused([rules.tally])):
        raise ControlError(f"{fault}\n{describe(found)}" if found else fault)


@dataclass(frozen=True)
class Outcome:
    """One comparison: its differences, its options with their tally, and the words for it."""

    found: list[Difference]
    rules: Rules
    #: The shape of the reference.
    size: str
    message: str


def examine(
    ours: Any, theirs: Any, rules: Rules, spell: Callable[[str, str], str] = '{}="{}"'.format
) -> Outcome:
    """Compare two values. `spell` writes the name and the value of an option that would help."""
    found, message = compare_values(ours, theirs, "", rules), ""
    if found:
        message = describe(found, rules.tally.columns)
        for options in () if rules.tally.models else _remedies(theirs, found, rules):
            if not compare_values(ours, theirs, "", replace(rules, tally=Tally(), **options)):
                given = {k: v[-1] if k == "keys" else v for k, v in options.items()}
                words = " with ".join(spell(*option) for option in given.items())
                what = "Only the order or the labels differ"
                message += f"\n{what}. If that does not matter, {words} settles it."
                break
    return Outcome(found, rules, size_of(theirs), message)


def _remedies(theirs: Any, found: list[Difference], rules: Rules) -> Iterator[dict[str, Any]]:
    if rules.labels == "exact":
        yield {"labels": "align"}
    if rules.labels != "ignore":
        yield {"labels": "ignore"}
    reordered = any(difference.hint == REORDERED_ROWS for difference in found)
    if reordered and isinstance(theirs, pd.DataFrame):
        unique = (name for name, column in theirs.items() if column.astype(str).is_unique)
        if (key := next(unique, None)) is not None:
            yield {"keys": (*rules.keys, str(key))}
            yield {"keys": (*rules.keys, str(key)), "labels": "align"}


def describe(found: list[Difference], columns: dict[str, int] | None = None) -> str:
    """Return the first differences, a count of the rest, and the slips that they suggest."""
    total = sum(1 + difference.more for difference in found)
    shown = found[:_SHOWN]
    lines = [f"The values differ in {total:,} place{'' if total == 1 else 's'}."]
    lines += [f"  {difference}" for difference in shown]
    if total > len(shown):
        lines.append(f"  and {total - len(shown):,} more")
    if columns and total > len(shown):
        lines.append(f"By column: {', '.join(f'{name} {n:,}' for name, n in columns.items())}.")
    hints = list(dict.fromkeys(difference.hint for difference in found if difference.hint))
    return "\n".join(lines + hints[:_SHOWN])
