"""The table of rewrites, and what a rewrite works with."""

from __future__ import annotations

import ast
import copy
import inspect
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, TypeVar

from parity.porting.plain.facts import (
    ALWAYS,
    CARRIED,
    UNKNOWN,
    Assumption,
    Debt,
    Facts,
    Gap,
    Needs,
    Rows,
    both,
)
from parity.porting.translate.code import function_of, lines, python

if TYPE_CHECKING:
    from parity.porting.plain.walker import Walker

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., "Value"])

#: Gaps that arithmetic passes on, and those that no comparison of values can notice.
NUMERIC = CARRIED - {Gap.NOISE}
HARMLESS = frozenset({Gap.TYPE, Gap.WIDE, Gap.BLANK, Gap.LABELS})
#: For what writes its numbers as text, and so minds even their type.
NAMES = frozenset({Gap.LABELS})


@dataclass(frozen=True)
class Value:
    """An expression, and the facts of its value."""

    tree: ast.expr
    facts: Facts = UNKNOWN
    #: Whether a variable holds this very object.
    borrowed: bool = False
    #: The statements that put the value in the variable at hand, in the place of an assignment.
    writes: list[ast.stmt] | None = None
    #: The function and the arguments that it was made of, for a rewrite that can do without it.
    made: tuple[str, dict[str, Any]] = ("", {})

    @property
    def constant(self) -> Any:
        """The value of a literal; else ``...``. Unlike a variable's, no user can change it."""
        try:
            return ast.literal_eval(self.tree)
        except (ValueError, TypeError):
            return ...

    @property
    def name(self) -> str | None:
        return self.tree.id if isinstance(self.tree, ast.Name) else None

    @property
    def is_all(self) -> bool:
        """Whether it is the empty subscript."""
        return isinstance(self.tree, ast.Constant) and self.tree.value is ...

    def but(self, **changes: Any) -> Value:
        return replace(self, **changes)


@dataclass(frozen=True)
class Body:
    """What a function of a table computes."""

    parameter: str
    value: Value
    reads_table: bool

    def but_reading(self, reads_table: bool) -> Body:
        return replace(self, reads_table=reads_table)

    def given(self, table: Value, value: Value) -> Value:
        """Return the value on a table that has a name. On any other, it is a function again."""
        if not self.reads_table:
            return value
        if table.name is None:
            return Value(function_of([self.parameter], value.tree).tree)
        return value.but(tree=renamed(value.tree, self.parameter, table.tree))


def renamed(tree: ast.expr, old: str, new: ast.expr) -> ast.expr:
    """Return an expression with another in the place of a name."""
    return _Renamer(old, new).visit(copy.deepcopy(tree))


class _Renamer(ast.NodeTransformer):
    def __init__(self, old: str, new: ast.expr) -> None:
        self._old, self._new = old, new

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return self._new if node.id == self._old else node

    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        names = {parameter.arg for parameter in node.args.args}
        used = {part.id for part in ast.walk(self._new) if isinstance(part, ast.Name)}
        need(self._old in names or not used & names)
        return node if self._old in names else self.generic_visit(node)


class Unproved(Exception):
    """A rewrite lacks a fact that it needs."""


def need(condition: object) -> None:
    if not condition:
        raise Unproved


def known(value: T | None) -> T:
    if value is None:
        raise Unproved
    return value


@dataclass(frozen=True)
class Rewrite:
    function: Callable[..., Value]
    #: The gaps that its arguments may have.
    takes: frozenset[Gap]
    #: False if it keeps the exact call, and only tells the facts of the result.
    changes: bool

    def accepts(self, arguments: dict[str, Any]) -> bool:
        try:
            inspect.signature(self.function).bind(None, **arguments)
        except TypeError:
            return False
        return True


#: By the name in `rlike`, the rewrites in the order in which they are tried.
REWRITES: dict[str, list[Rewrite]] = {}


def rewrite(*names: str, takes: Iterable[Gap] = (), changes: bool = True) -> Callable[[F], F]:
    """Enter a plain form of these functions. It gets their arguments by name, as `Value`s.

    A call with an argument that it does not name is passed over, as is one for which it raises
    `Unproved`. R's dots are a tuple and a dict.
    """

    def enter(function: F) -> F:
        for name in names:
            REWRITES.setdefault(name, []).append(Rewrite(function, frozenset(takes), changes))
        return function

    return enter


def tells(*names: str) -> Callable[[F], F]:
    """Enter what is known of the exact result of these functions."""
    return rewrite(*names, changes=False)


def tree_of(part: Any) -> ast.expr:
    """Return the syntax of a value, or of a constant or a container that a rewrite gives."""
    if isinstance(part, Value):
        return part.tree
    if isinstance(part, ast.expr):
        return part
    if isinstance(part, list):
        return ast.List([*map(tree_of, part)])
    if isinstance(part, dict):
        return ast.Dict([*map(tree_of, part)], [*map(tree_of, part.values())])
    is_negative = isinstance(part, int | float) and part < 0
    return ast.UnaryOp(ast.USub(), ast.Constant(-part)) if is_negative else ast.Constant(part)


def filled_in(template: str, /, **parts: Any) -> ast.expr:
    """Return an expression. In a call, ``**K`` stands for the keywords of the dict K."""
    trees = {name: tree_of(part) for name, part in parts.items()}
    tree, spread = python(template, **trees).tree, trees.get("K")
    for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call)):
        if isinstance(spread, ast.Dict) and call.keywords and call.keywords[-1].value is spread:
            call.keywords[-1:] = map(ast.keyword, parts["K"], spread.values)
    return tree


def subscripted(x: Value, key: ast.expr) -> ast.expr:
    """Return a table's column, in one step with the mask that chose its rows."""
    match x.tree:
        case ast.Subscript(ast.Name() as table, mask) if x.made[0] == "mask":
            return filled_in("X.loc[M, C]", X=table, M=mask, C=key)
    return ast.Subscript(x.tree, key)


def statements(template: str, /, **parts: Any) -> list[ast.stmt]:
    return lines(template, **{name: tree_of(part) for name, part in parts.items()})


@dataclass
class Match:
    """One attempt at a rewrite. What it relies on counts only if it succeeds."""

    walker: Walker
    #: The function's name in `rlike`, and where the call and the rewrite are.
    name: str
    site: int
    number: int
    #: The debts of the arguments.
    debts: frozenset[Debt]
    #: The variable that gets the result, if the call is all of an assignment.
    target: str | None
    #: What becomes of the result, if the call is all of a statement or of its ``print``.
    use: str | None
    relied: set[Assumption] = field(default_factory=set)
    refused: set[Debt] = field(default_factory=set)

    def rely(self, needs: Needs | None) -> None:
        """Use a fact, which must be known."""
        self.relied |= known(needs)

    def can_rely(self, needs: Needs | None) -> bool:
        self.relied |= needs or ALWAYS
        return needs is not None

    def may_stop(self) -> None:
        """Use a form that, on odd data, raises an error where R goes on."""
        need(not self.walker.any_data)

    def read(self, facts: Facts, takes: Iterable[Gap] = ()) -> Facts:
        """Look at the values of a column, or of anything else that is no argument itself."""
        self.refused |= {debt for debt in facts.all_debts if debt.gap not in takes}
        return facts

    def owed(self, *gaps: Gap, unless: Needs | None = None) -> frozenset[Debt]:
        return frozenset(
            Debt(gap, self.site, self.number, unless) for gap in gaps if unless != ALWAYS
        )

    def token(self, *key: Hashable) -> Hashable:
        """Return what is equal for equal keys. Without one, it is equal to nothing else."""
        return self.walker.token(*key)

    def new_rows(self, **facts: Any) -> Rows:
        return Rows(self.token(), self.token()).but(**facts)

    def same_size(self, a: Rows | None, b: Rows | None) -> bool:
        if a is None or b is None:
            return False
        if a.size == b.size:
            return self.can_rely(a.needs | b.needs)
        if a.exactly is None or b.exactly is None or a.exactly[0] != b.exactly[0]:
            return False
        return self.can_rely(a.exactly[1] | b.exactly[1] | a.needs | b.needs)

    def same_rows(self, a: Rows | None, b: Rows | None) -> bool:
        if a is None or b is None or not (a.order == b.order or a.start == b.start is not None):
            return False
        return self.same_size(a, b)

    def fewest(self, rows: Rows | None, least: int) -> Needs | None:
        """Return when there are at least so many rows."""
        if rows is None or (least <= 1 and rows.some is not None):
            return both(rows.some, rows.needs) if rows else None
        if rows.count is None or least > rows.count[0]:
            return None
        count, needs = rows.count
        if len(needs) == 1 and (only := min(needs)).value == count:
            needs = frozenset([only._replace(what="min_rows", value=least)])
        return needs | rows.needs

    def beside(self, rows: Rows | None, other: Value) -> Value:
        """Return a value in a form that pandas pairs with these rows as R does, by position."""
        facts = other.facts
        if facts.shape == "scalar" or (
            facts.shape == "series" and self.same_rows(rows, facts.rows)
        ):
            return other
        need(facts.is_vector)
        if not self.same_size(rows, facts.rows):  # R would recycle, and pandas stops.
            counts = {known(known(side).count)[0] for side in (rows, facts.rows)}
            need(len(counts) == 1)
            self.rely(known(rows).needs | known(facts.rows).needs)
            self.may_stop()
        return self.unlabelled(other)

    def unlabelled(self, x: Value) -> Value:
        if x.facts.shape == "array":
            return x
        facts = x.facts  # NumPy has no factor, and no missing integer or truth.
        is_plain = facts.cells == "text" or facts.dtype in ("float", "float here")
        is_plain = is_plain or (
            facts.cells in ("number", "logical") and self.can_rely(facts.filled)
        )
        return Value(
            filled_in("X.to_numpy()" if is_plain else "X.array", X=x), facts.but(shape="array")
        )

    def plain(
        self,
        template: str,
        facts: Facts = UNKNOWN,
        /,
        owes: Iterable[Gap] = (),
        settles: Iterable[Gap] = (),
        **parts: Any,
    ) -> Value:
        """Return the result. It owes these gaps, and the arguments' but for those it settles."""
        carried = {debt for debt in self.debts if debt.gap in CARRIED - set(settles)}
        if facts.identity is None:
            facts = facts.but(identity=self.token(template, *map(self._key, parts.values())))
        debts = facts.debts | carried | self.owed(*owes)
        return Value(filled_in(template, **parts), facts.but(debts=debts))

    def _key(self, part: Any) -> Hashable:
        if isinstance(part, Value):
            return part.facts.identity or self.token()
        return self.token() if isinstance(part, ast.AST | list | dict) else repr(part)

    def exact(self, facts: Facts) -> Value:
        """Return the facts of the call as it stands."""
        return Value(ast.Constant(None), facts)

    def inside(self, function: Value, *arguments: Facts) -> tuple[list[str], Value]:
        """Return a lambda's parameters, and its body for arguments with these facts."""
        need(isinstance(function.tree, ast.Lambda))
        assert isinstance(function.tree, ast.Lambda)
        need(len(function.tree.args.args) == len(arguments))
        names = [parameter.arg for parameter in function.tree.args.args]
        return names, self.walker.lambda_body(function.tree, arguments)

    def over(self, table: Value, function: Value) -> Body:
        """Return what a verb's argument computes from a table. A constant needs no function."""
        if not isinstance(function.tree, ast.Lambda):
            return Body("", function, False)
        [parameter], value = self.inside(function, table.facts.but(owned=False))
        names = (node.id for node in ast.walk(value.tree) if isinstance(node, ast.Name))
        return Body(parameter, value, parameter in names)
