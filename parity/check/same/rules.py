"""The options of one comparison, and the measure of what it has seen."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any, ClassVar, Literal

import numpy as np

from parity.base.errors import ControlError
from parity.check.same.same_cells import Cells, Tolerance

#: The tolerance of R's all.equal, the square root of a double's precision.
RTOL = 1.5e-8

Labels = Literal["exact", "align", "ignore"]
Limit = float | Mapping[Any, float]


@dataclass
class Tally:
    """What a comparison has met so far."""

    values: int = 0
    #: The largest gaps between finite numbers; None until there has been a pair.
    absolute: float | None = None
    relative: float | None = None
    #: Whether a model was compared, for which no tolerance holds.
    models: bool = False
    #: The names that had a tolerance of their own, and the keys that matched rows.
    named: set[str] = field(default_factory=set)
    keys: set[str] = field(default_factory=set)
    #: The largest gap of each vector that passed only by the tolerance, by its path.
    close: dict[str, float] = field(default_factory=dict)
    #: How many cells differ in each column of a table.
    columns: dict[str, int] = field(default_factory=dict)

    def add(self, ours: Cells, theirs: Cells, path: str, passed: bool) -> None:
        self.values += theirs.values.size
        if not (ours.kind == theirs.kind and ours.kind in ("numbers", "durations")):
            return
        finite = np.isfinite(ours.values) & np.isfinite(theirs.values)
        both = finite & ~ours.missing & ~theirs.missing
        if not both.any():
            return
        with np.errstate(all="ignore"):
            gaps, sizes = np.abs(ours.values - theirs.values)[both], np.abs(theirs.values)[both]
            shares = (gaps / sizes)[sizes > 0]
        largest = np.finfo(float).max
        if passed and gaps.any():
            self.close[path] = float(gaps.max())
        self.absolute = float(min(gaps.max(initial=self.absolute or 0), largest))
        if shares.size:
            self.relative = float(min(shares.max(initial=self.relative or 0), largest))


@dataclass(frozen=True)
class Rules(Tolerance):
    """The tolerances in force at one place, and how labels are treated."""

    #: Here 16 digits may be an account's number.
    whole_below: ClassVar[float] = 2.0**53
    labels: Labels = "exact"
    keys: tuple[str, ...] = ()
    #: The tolerances of particular columns or fields.
    rtols: Mapping[str, float] = field(default_factory=dict)
    atols: Mapping[str, float] = field(default_factory=dict)
    tally: Tally = field(default_factory=Tally)

    def inside(self, *names: Any) -> "Rules":
        """Return the rules for a column or a field, which the two sides may spell differently."""
        rules = self
        for name in map(str, names):
            if name in self.rtols or name in self.atols:
                self.tally.named.add(name)
                rtol, atol = self.rtols.get(name, rules.rtol), self.atols.get(name, rules.atol)
                rules = replace(rules, rtol=rtol, atol=atol)
        return rules

    def unused(self, tallies: Iterable[Tally]) -> str | None:
        """Name an option that applied to nothing, and so is probably misspelled."""
        names, keys = {*self.rtols, *self.atols}, set(self.keys)
        for tally in tallies:
            names, keys = names - tally.named, keys - tally.keys
        if names:
            return f"there is a tolerance for {min(names)!r}, and nothing compared has that name"
        return f"no table has the key column {min(keys)!r} on both sides" if keys else None


def make_rules(rtol: Limit, atol: Limit, labels: str, keys: str | Iterable[str] | None) -> Rules:
    """Check the options. In a mapping of tolerances, that of None is for all other names."""
    if labels not in ("exact", "align", "ignore"):
        raise ControlError(f"labels must be 'exact', 'align' or 'ignore', not {labels!r}")
    names = [] if keys is None else list(keys) if isinstance(keys, list | tuple) else [keys]
    (rtol, rtols), (atol, atols) = _limits("rtol", rtol, RTOL), _limits("atol", atol, 0.0)
    return Rules(rtol, atol, labels, tuple(map(str, names)), rtols, atols)  # type: ignore[arg-type]


def _limits(option: str, given: Limit, default: float) -> tuple[float, dict[str, float]]:
    limits = dict(given) if isinstance(given, Mapping) else {None: given}
    for value in limits.values():
        if not isinstance(value, Real) or not 0 <= float(value) < math.inf:
            raise ControlError(f"{option} must be a finite number, 0 or more, not {value!r}")
    general = float(limits.pop(None, default))
    return general, {str(name): float(value) for name, value in limits.items()}
