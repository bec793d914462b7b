"""R's expressions as Python's. It knows the types of variables, and never their values."""

from __future__ import annotations

import ast
import itertools
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from parity.models.common.parts import Fault
from parity.porting.translate.code import (
    NUMBER,
    UNKNOWN,
    Code,
    Shape,
    Type,
    Untranslatable,
    assignment,
    literal,
    need,
    python,
    variable,
)
from parity.porting.translate.names import Names
from parity.porting.translate.old_r import TODAY, spelled_out
from parity.porting.translate.rule_table import GUARDED, RULES, invoke, matched
from parity.rlang.syntax.deparse import deparse
from parity.rlang.syntax.expression import Call, Constant, Function, Name, Node, call

#: The type of a variable that R has and Python lacks, such as a model that has no rule.
ABSENT = Type(kind="absent")
FUNCTION = Type(kind="function")
_CONSTANTS = {
    "T": literal(True),
    "F": literal(False),
    "pi": python("np.pi", NUMBER.but(native=True)),
}


@dataclass
class Definition:
    """One of the lab's functions."""

    node: Function
    #: Whether a call prints at the top level.
    visible: bool = True


@dataclass
class Scope:
    """The workspace, or the inside of a function."""

    #: Every name that is assigned somewhere in it.
    assigned: set[str]
    types: dict[str, Type] = field(default_factory=dict)
    functions: dict[str, Definition] = field(default_factory=dict)
    #: In a function: the names that surely have a value of its own by now, those that it may read
    #: from the workspace before they do, and those that it sets with ``<<-``.
    certain: set[str] = field(default_factory=set)
    inherited: set[str] = field(default_factory=set)
    outer: set[str] = field(default_factory=set)
    #: Whether an early ``return`` gives a visible value.
    shows: bool = False


@dataclass
class Notes:
    """What the translation of one top-level statement found besides its code."""

    #: The statements that go before it, and R's data sets that they load, by R's name.
    prelude: list[ast.stmt] = field(default_factory=list)
    data: dict[str, str] = field(default_factory=dict)
    #: Why some of its output cannot be compared, and whether that goes for all that it prints.
    unchecked: str = ""
    prints_otherwise: bool = False
    #: Whether it makes a picture, which the end of the script must show.
    draws: bool = False
    #: The options of a chart, or of printed text, that the Python lacks.
    dropped: list[str] = field(default_factory=list)
    #: The fault of R that would account for a difference.
    fault: Fault | None = None


class Translator:
    def __init__(self, names: Names, assigned: set[str]) -> None:
        self.names, self.scopes, self.notes = names, [Scope(assigned)], Notes()
        #: R's data sets and constants that the lab can see: the type and the file of each.
        self.outside: dict[str, tuple[Type, str]] = {}
        #: The variables that R's data() has just made.
        self.arrived: list[str] = []
        #: Where each path that the lab gave leads in the port.
        self.places: dict[str, str] = {}
        #: Whether paths stay as the script has them, and whether `source` runs this statement.
        self.is_project = self.is_sourced = False
        #: The attached packages, in the order in which R looks for a function.
        self.packages: list[str] = []
        #: R's defaults at the statement at hand, and whether no later one chooses a sampler.
        self.defaults, self.keeps_sampler = TODAY, True
        #: What rules remember from one statement to the next, such as the open device.
        self.memory: dict[str, object] = {}
        #: The variables that a function sets with ``<<-``, so that any call may change their types.
        self.volatile: set[str] = set()
        #: The workspace's variables that are vectors, and not matrices, lists or tables, all
        #: through the statement at hand.
        self.flat: set[str] = set()
        #: The number of functions without a name that have been given one.
        self.steps = 0
        #: The vectors that the loop at hand may change in place.
        self.owned: set[str] = set()
        #: The tables whose columns are in sight, with the depth of scopes at which each came.
        self._masks: list[tuple[Code, int]] = []
        #: Where statements go that must precede the expression at hand; None where none can.
        self._before: list[ast.stmt] | None = None
        #: For each enclosing loop, all that is known of the values that its variables get.
        self.loops: list[dict[str, Type]] = []

    @property
    def scope(self) -> Scope:
        return self.scopes[-1]

    def expression(self, node: Node) -> Code:
        if isinstance(node, Constant):
            return _constant(node)
        if isinstance(node, Name):
            return self._name(node.name)
        if isinstance(node, Function):
            return RULES["function"](self, call("function", node))
        need(isinstance(node, Call), "a value inside code")
        assert isinstance(node, Call)
        if isinstance(node.function, Name) and self.is_function(node.name):
            return self._own_call(node)
        if not node.name and not any(name for name, _ in node.arguments):
            return invoke(self.expression(node.function), *map(self.expression, node.operands))
        for applies, rule in GUARDED.get(node.name, ()):
            if applies(self, node):
                return spelled_out(self, node, rule(self, node))
        need(node.name in RULES, f"{node.name or deparse(node.function)[:40]}()")
        return spelled_out(self, node, RULES[node.name](self, node))

    def optional(self, node: Node | None) -> Code | None:
        return None if node is None else self.expression(node)

    def type_of(self, node: Node) -> Type:
        """Return the type of a variable, for a guard. Nothing is translated."""
        return self.scope.types.get(node.name, UNKNOWN) if isinstance(node, Name) else UNKNOWN

    def is_flat(self, node: Name) -> bool:
        """Tell whether a name surely means a vector or a scalar."""
        if self._masks:
            return False
        is_seen = len(self.scopes) == 1 and node.name in self.flat - self.volatile
        return is_seen or self.type_of(node).shape in ("scalar", "vector")

    def unchecked(self, reason: str, prints_otherwise: bool = False) -> None:
        """Say that the statement has an effect that cannot be compared with R's."""
        self.notes.unchecked = self.notes.unchecked or reason
        self.notes.prints_otherwise |= prints_otherwise

    def leave_out(self, *options: str) -> None:
        """Name options that change only how something looks, and that the Python lacks."""
        self.notes.dropped = list(dict.fromkeys([*self.notes.dropped, *options]))

    # Statements inside expressions.

    def emit(self, statements: list[ast.stmt]) -> None:
        """Put statements before the one that is being translated."""
        need(self._before is not None, "a statement in this place")
        assert self._before is not None
        self._before += statements

    @contextmanager
    def collecting(self, statements: list[ast.stmt] | None) -> Iterator[None]:
        """Send what is emitted to a list. None is for code that may run never, or many times."""
        before, self._before = self._before, statements
        try:
            yield
        finally:
            self._before = before

    @property
    def can_emit(self) -> bool:
        return self._before is not None

    # Variables.

    def bind(self, name: str, type: Type) -> str:
        """Note that a variable gets a value of this type, and return its Python name."""
        self.scope.types[name] = type
        self.scope.certain.add(name)
        if type != FUNCTION:
            self.scope.functions.pop(name, None)
        for seen in self.loops:
            seen[name] = seen.get(name, type) | type
        return self.names[name]

    def is_variable(self, name: str) -> bool:
        return any(scope.types.get(name, FUNCTION) != FUNCTION for scope in self.scopes)

    def defines(self, name: str) -> bool:
        return any(name in scope.functions for scope in self.scopes)

    def is_function(self, name: str) -> bool:
        """Tell whether a call of this name means a function of the lab's own."""
        if self.defines(name):
            return True
        has_rule = name in RULES or name in GUARDED
        later = len(self.scopes) > 1 and name in self.scopes[0].assigned
        return not has_rule and (later or any(name in scope.types for scope in self.scopes))

    @contextmanager
    def inside(self, scope: Scope) -> Iterator[None]:
        loops, owned, self.loops, self.owned = self.loops, self.owned, [], set()
        self.scopes.append(scope)
        try:
            yield
        finally:
            self.scopes.pop()
            self.loops, self.owned = loops, owned

    @contextmanager
    def columns_of(self, table: Code) -> Iterator[None]:
        """Let names mean this table's columns first, as in ``with`` and dplyr's verbs."""
        self._masks.append((table, len(self.scopes)))
        try:
            yield
        finally:
            self._masks.pop()

    @property
    def table(self) -> Code:
        """The table whose columns are in sight."""
        need(self._masks, "this function outside a verb")
        return self._masks[-1][0]

    @property
    def depth(self) -> int:
        """The number of tables whose columns are in sight."""
        return len(self._masks)

    def _name(self, name: str) -> Code:
        need(name not in ("", "..."), "an empty argument, or dots,")
        if self._masks and name in (".N", ".SD"):
            return RULES[name](self, call(name))
        masks = [
            table
            for table, depth in self._masks
            if not any(name in scope.assigned for scope in self.scopes[depth:])
        ]
        return self._masked(name, masks)

    def _masked(self, name: str, masks: list[Code]) -> Code:
        if not masks:
            return self.variable(name)
        table = masks[-1]
        if name in table.type.columns:
            return column(table, name)
        is_other = self.is_variable(name) or any(name in m.type.columns for m in masks)
        if table.type.closed or (name in _CONSTANTS and not is_other):
            return self._masked(name, masks[:-1])
        if not is_other:
            return column(table, name)
        other = self._masked(name, masks[:-1])
        return python("X.get(N, V)", X=table, N=literal(name), V=other)

    def variable(self, name: str) -> Code:
        """Return what a name means where no table's columns are in sight."""
        scope, top = self.scope, self.scopes[0]
        home = next((s for s in reversed(self.scopes) if name in s.types), None)
        if home is None and name in _CONSTANTS and not any(name in s.assigned for s in self.scopes):
            return _CONSTANTS[name]
        is_own = scope is not top and name in scope.certain
        if name in self.outside and name not in top.types and not is_own:
            self.load(name)
            home = home or top
        if home is not None and home.types[name] == ABSENT:
            raise Untranslatable(f"{name} was not translated")
        if scope is not top and name in scope.assigned - scope.certain - scope.outer:
            need(not any(name in s.assigned for s in self.scopes[1:-1]), "this use of a variable")
            if name in top.assigned or name in top.types:
                scope.inherited.add(name)
                return variable(self.names[name])
        if home is None and not any(name in s.assigned for s in self.scopes):
            need(name in RULES, f"the value of {name}")
            return RULES["function"](self, call("function", Name(name)))
        # A function may be called when the variables around it have changed.
        is_known = home is scope and name not in self.volatile
        return variable(self.names[name], scope.types[name] if is_known else UNKNOWN)

    def load(self, name: str) -> None:
        """Load one of R's data sets before the statement."""
        type, path = self.outside[name]
        self.scopes[0].types[name] = type
        if name not in self.notes.data:
            loading = python("rlike.load(P)", P=literal(path))
            self.notes.prelude.append(assignment(self.names[name], loading))
            self.notes.data[name] = path

    def _own_call(self, node: Call) -> Code:
        found = (s.functions[node.name] for s in reversed(self.scopes) if node.name in s.functions)
        head, definition = self.variable(node.name), next(found, None)
        if definition is None:
            pairs = [(name and self.names[name], self.expression(x)) for name, x in node.arguments]
            need(
                not any(a[0] and not b[0] for a, b in itertools.pairwise(pairs)),
                "this call",
            )
            return invoke(head, dots=pairs)
        parameters = [name for name, _ in definition.node.parameters]
        given, _ = matched(node, *parameters)
        spelled = {id(value) for name, value in node.arguments if name}
        pairs = []
        for at, name in enumerate(parameters):
            if name in given:
                may_stand = len(pairs) == at and not any(key for key, _ in pairs)
                key = None if may_stand and id(given[name]) not in spelled else self.names[name]
                pairs.append((key, self.expression(given[name])))
        return Code(invoke(head, dots=pairs).tree, visible=definition.visible)


def column(table: Code, name: str) -> Code:
    """Return a column that the table has."""
    shape: Shape | None = "vector" if table.type.shape == "table" else None
    type = Type(shape, table.type.columns.get(name))
    return python("X[N]", type, X=table, N=literal(name))


def _constant(node: Constant) -> Code:
    if node.value is not None or node.type == "NULL":
        if node.type == "double" and math.isnan(node.value):
            return python("rlike.NAN", NUMBER)
        code = literal(node.value)
        return python("np.int64(X)", NUMBER, X=code) if node.type == "integer" else code
    if node.type == "character":
        return python("rlike.as_character(pd.NA)")
    return literal(math.nan) if node.type in ("double", "integer") else python("pd.NA")


Sink = Callable[[Code], list[ast.stmt]]
