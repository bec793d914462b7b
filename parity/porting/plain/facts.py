"""What holds for a value of the Python lab on all data that the script accepts."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, fields, replace
from enum import Enum
from typing import Any, Literal, NamedTuple

#: A list is Python's own, of scalars. An array is NumPy's or a Categorical, and has no labels.
Shape = Literal["scalar", "list", "array", "series", "table", "counts", "model", "function"]
Cells = Literal["number", "logical", "text", "factor"]


class Assumption(NamedTuple):
    """Something that `parity.expect_plain` checks, after the statement that made the table."""

    statement: int
    variable: str
    what: Literal["column", "numbers", "not_empty", "rows", "min_rows"]
    value: str | int


#: The assumptions under which a fact holds. Where a field has None instead, it is not known to.
Needs = frozenset[Assumption]
ALWAYS: Needs = frozenset()


def both(*needs: Needs | None) -> Needs | None:
    return None if None in needs else ALWAYS.union(*filter(None, needs))


class Gap(Enum):
    """A way in which a plain value may differ from the exact one."""

    LAST_BITS = "a sum is taken in another order"
    NOISE = "a difference of such sums, which may be all rounding"
    TYPE = "integers in the place of doubles, or the reverse"
    SMALL = "the same, but below 100000, where R writes both alike: only arithmetic can tell"
    WIDE = "integers whose product or sum could overflow"
    BLANK = "numbers in the place of what has no type yet: R's NULL, or its logical NA"
    EMPTY = "an empty text in the place of NA"
    SPELLING = "a number within a text is spelled otherwise, such as 100000 for 1e+05"
    LABELS = "other row labels or names, or no mark of a tibble"
    NO_NA = "False in the place of NA"
    UNDECIDED = "either truth in the place of NA"
    FROM_0 = "positions that count from 0"
    CLASSES = "classes in the response's own type, in the place of a factor"
    INTERVALS = "pandas' intervals in the place of R's labels for them"
    PASSING = "a form that only the call around it knows"
    GROUPS = "pandas' groupby object in the place of a grouped table"
    FORM = "another kind of object that shows the same, such as a crosstab"


#: These pass from an argument to the result. Any other ends at the rewrite that takes it.
CARRIED = frozenset(
    {Gap.LAST_BITS, Gap.NOISE, Gap.TYPE, Gap.SMALL, Gap.WIDE, Gap.BLANK, Gap.LABELS}
)
#: What a table can hold, a variable keep, and the checker see through.
KEPT = frozenset(Gap) - {Gap.NOISE, Gap.NO_NA, Gap.UNDECIDED, Gap.PASSING, Gap.GROUPS, Gap.SPELLING}


class Debt(NamedTuple):
    """A gap, and the rewrite that made it. That is withdrawn if the gap reaches code that minds."""

    gap: Gap
    site: int
    rewrite: int
    #: The assumptions under which there is no gap. They are made in the place of a withdrawal.
    unless: Needs | None = None


@dataclass(frozen=True)
class Rows:
    """Whose rows a table or a vector has."""

    #: Equal for values with the same labels in the same order, and for as many elements.
    order: Hashable
    size: Hashable
    #: Whether the labels are numbers, and are distinct. With a start, they count up from it.
    numbered: bool = False
    unique: bool = False
    start: int | None = None
    #: When there is at least one row, and when there are so many, or at least so many.
    some: Needs | None = None
    count: tuple[int, Needs] | None = None
    #: When all of this holds.
    needs: Needs = ALWAYS

    @property
    def exactly(self) -> tuple[int, Needs] | None:
        """The count, unless it is only a least one."""
        is_least = self.count and any(each.what == "min_rows" for each in self.count[1])
        return None if is_least else self.count

    def but(self, **changes: Any) -> Rows:
        return replace(self, **changes)


@dataclass(frozen=True)
class Facts:
    """None means that nothing is known, which is always safe."""

    shape: Shape | None = None
    #: If this is known and the shape is not, the value is a scalar, an array or of pandas.
    cells: Cells | None = None
    #: Equal for values that are surely equal.
    identity: Hashable = None
    #: When no element is missing or infinite, and when R and Python sort the text alike.
    filled: Needs | None = None
    sorts: Needs | None = None
    rows: Rows | None = None
    #: When numbers are not text, as one stray cell makes them in a file. R compares either.
    typed: Needs | None = ALWAYS
    #: A table's columns in their order, and whether it has no others.
    columns: Mapping[str, Facts] = field(default_factory=dict)
    closed: bool = False
    #: R's class of a table ("frame", "tibble", "frame or empty") or of a model. "runtime" is a
    #: result of `rlike` that is a Series if it is a vector.
    kind: str | None = None
    #: The type of a factor's categories, and what is equal for factors with the same levels.
    labels: Cells | None = None
    levels: Hashable = None
    #: How numbers are held. A file's column is "float here" or "int here": so on the lab's data.
    dtype: Literal["float", "int", "float here", "int here"] | None = None
    #: Whether a number may be one of Python's own, which cannot be divided by zero.
    native: bool = False
    #: A constant, or all the values that the elements can have.
    value: Any = ...
    choices: frozenset[Any] | None = None
    #: The rows that a whole number counts. For positions, their upper bound as rows.
    counts: Rows | None = None
    within: Rows | None = None
    #: Whether these are R's positions, and whether they are left out, as by ``-i``.
    positions: bool = False
    negated: bool = False
    #: Whether no other name or object holds it, so that it may be changed in place.
    owned: bool = False
    #: What a rewrite knows besides, such as a model's terms or a function's definition.
    about: Any = None
    debts: frozenset[Debt] = frozenset()

    def but(self, **changes: Any) -> Facts:
        return replace(self, **changes)

    def owes(self, *gaps: Gap) -> bool:
        return any(debt.gap in gaps for debt in self.debts)

    def grown(self) -> Facts:
        """Return the facts for code that can tell an integer from a double, also by overflow."""
        typed = [debt for debt in self.debts if debt.gap in (Gap.SMALL, Gap.TYPE)]
        more = {debt._replace(gap=gap) for debt in typed for gap in (Gap.TYPE, Gap.WIDE)}
        return self.but(debts=self.debts | more)

    @property
    def all_debts(self) -> frozenset[Debt]:
        """Its own, and those of its columns."""
        return self.debts.union(*(column.debts for column in self.columns.values()))

    @property
    def is_vector(self) -> bool:
        return self.shape in ("array", "series")

    @property
    def drops_names(self) -> bool:
        """Whether R may have names for it, where it has row numbers or no labels at all."""
        is_numbered = self.shape == "series" and self.rows is not None and self.rows.numbered
        return self.owes(Gap.LABELS) and (is_numbered or self.shape in ("array", "scalar"))

    @property
    def is_table(self) -> bool:
        """Whether it is surely a data frame without groups, and no data.table."""
        return self.shape == "table" and self.kind in ("frame", "tibble")

    def column(self, name: Any) -> Facts | None:
        if not isinstance(name, str) or name not in self.columns or self.kind == "frame or empty":
            return None
        own = self.columns[name]
        carried = {debt for debt in self.debts if debt.gap in CARRIED}
        return own.but(shape="series", rows=self.rows, owned=True, debts=own.debts | carried)

    def as_column(self) -> Facts:
        """Return what stays true of the elements, in whatever order and however many of them."""
        choices = self.choices if self.value is ... or self.shape != "scalar" else {self.value}
        kept = "cells", "identity", "filled", "sorts", "typed", "labels", "levels", "dtype", "debts"
        return Facts(**{name: getattr(self, name) for name in kept}).but(
            choices=choices and frozenset(choices), about=self.about
        )


UNKNOWN = Facts()
EMPTY_TABLE = Facts("table", kind="frame or empty", closed=True, owned=True)


def join(a: Facts, b: Facts, token: Callable[[str], Hashable]) -> tuple[Facts, frozenset[Debt]]:
    """Return what holds for either value, and the debts that can no longer be followed."""
    if a == b:
        return a, frozenset()
    for empty, other in ((a, b), (b, a)):
        if empty.kind == EMPTY_TABLE.kind and not empty.columns and other.is_table:
            return other.but(kind=empty.kind, rows=None, identity=token("")), frozenset()
    shared = {
        each.name: getattr(a, each.name)
        for each in fields(Facts)
        if _same(getattr(a, each.name), getattr(b, each.name))
    }
    columns, lost = {}, frozenset[Debt]()
    for name in a.columns:
        if name in b.columns:
            within = _within(token, name)
            columns[name], more = join(a.columns[name], b.columns[name], within)
            lost |= more
    for side in (a, b):
        lost = lost.union(*(x.debts for name, x in side.columns.items() if name not in columns))
    forms = [{debt.gap for debt in side.debts} - CARRIED for side in (a, b)]
    if forms[0] != forms[1] or (a.shape, a.cells) != (b.shape, b.cells):
        lost |= {debt for debt in a.debts | b.debts if debt.gap not in CARRIED}
    if EMPTY_TABLE.kind in (a.kind, b.kind) and {a.kind, b.kind} <= {EMPTY_TABLE.kind, "frame"}:
        shared["kind"] = EMPTY_TABLE.kind
    joined = Facts(**shared).but(
        identity=shared.get("identity", token("")),
        filled=both(a.filled, b.filled),
        sorts=both(a.sorts, b.sorts),
        typed=both(a.typed, b.typed),
        rows=_either_rows(a.rows, b.rows, token),
        columns=columns,
        closed=a.closed and b.closed and [*a.columns] == [*b.columns],
        native=a.native or b.native,
        debts=(a.debts | b.debts) - lost,
    )
    is_list = a.shape != b.shape and "list" in (a.shape, b.shape)
    return joined.but(cells=None) if is_list else joined, lost


def _same(a: Any, b: Any) -> bool:
    return type(a) is type(b) and a == b


def _within(token: Callable[[str], Hashable], name: str) -> Callable[[str], Hashable]:
    return lambda part: token(f"{name}${part}")


def _either_rows(a: Rows | None, b: Rows | None, token: Callable[[str], Hashable]) -> Rows | None:
    if a is None or b is None:
        return None
    return Rows(
        a.order if a.order == b.order else token("order"),
        a.size if a.size == b.size else token("size"),
        a.numbered and b.numbered,
        a.unique and b.unique,
        a.start if a.start == b.start else None,
        both(a.some, b.some),
        a.count if a.count == b.count else None,
        a.needs | b.needs,
    )
