"""Translate R's expressions by the table of rules, with the lab's own values at hand."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from parity.porting.output.stored_values import value_file
from parity.porting.translate.code import Action, Code, Traits, Untranslatable, literal, tidy
from parity.porting.translate.names import IMPORTS, Names
from parity.porting.translate.rule_registry import apply_rule
from parity.porting.translate.values import python_form
from parity.porting.verify.matching import Matcher
from parity.rlang.rng import get_state, set_state
from parity.rlang.syntax.expression import Call, Constant, Embedded, Function, Name, Node
from parity.rlang.values.robject import RObject
from parity.tree.faults import Fault

#: "exact" also follows R to the last bit, and "careful" takes no shortcut that the data allow.
Style = Literal["plain", "exact", "careful"]
#: What a statement prints. "text" is cat()'s, and an "overview" is pandas' own and not R's.
Output = Literal["value", "text", "tree", "tree text", "overview", "plot"]

_CONSTANTS = {"T": "True", "F": "False", "pi": "np.pi"}


@dataclass
class Definition:
    """A function of the lab. It is translated at its first call, when its arguments are known."""

    node: Function
    #: Its translation, and the one in force, if other types have called for another since.
    python: str | None = None
    current: str | None = None
    #: Whether a statement that calls it has been checked.
    checked: bool = False
    obstacle: str = "no translated statement calls it"


@dataclass
class Draft:
    """What came of translating one statement, besides its own lines."""

    style: Style = "plain"
    #: Lines that must run first, such as the loading of a built-in data set.
    prelude: list[str] = field(default_factory=list)
    outputs: set[Output] = field(default_factory=set)
    #: The Python of each function that the statement calls.
    functions: dict[str, str] = field(default_factory=dict)
    #: The variables that the prelude sets, and the data files that it reads.
    provided: dict[str, Traits] = field(default_factory=dict)
    data: dict[str, RObject] = field(default_factory=dict)
    #: Whether it calls a function that was translated for other types.
    misfit: bool = False
    #: Whether to define such a function again, before the statement.
    redefine: bool = False
    fault: Fault | None = None


@dataclass(frozen=True)
class Snapshot:
    namespace: dict[str, Any]
    variables: dict[str, Traits]
    stream: Any


def traits_of(value: RObject) -> Traits:
    groups = tuple(value.attr("port_groups").data or ())
    return Traits("dim" in value.attributes, "tbl_df" in value.classes, groups)


def _copied(namespace: dict[str, Any]) -> dict[str, Any]:
    def copy(value: Any) -> Any:
        if isinstance(value, pd.DataFrame | pd.Series):
            return value.copy(deep=False)
        return value.copy() if isinstance(value, np.ndarray | list | dict) else value

    return {name: copy(value) for name, value in namespace.items()}


class Translator:
    """The state of a lab in Python, and the means for rules to translate against it."""

    def __init__(self, names: Names) -> None:
        import_module("parity.porting.rules")
        self.names = names
        self.namespace: dict[str, Any] = {}
        exec("\n".join(IMPORTS.values()), self.namespace)
        #: R's names of the variables that Python has too, and of those that it lacks.
        self.variables: dict[str, Traits] = {}
        self.absent: set[str] = set()
        #: The lab's functions: those that it defines outright, and those it came by otherwise.
        self.functions: dict[str, Definition] = {}
        self.foreign: set[str] = set()
        #: From the trace: data outside R's workspace, and where the lab's paths lead.
        self.outside: dict[str, tuple[RObject, str]] = {}
        self.places: dict[str, str] = {}
        #: The file of an open graphics device, and whether there is a chart to add to.
        self.device: str | None = None
        self.charted = False
        self.draft = Draft()
        #: The loops and the lab's functions that the code in hand is inside.
        self.within: list[str] = []
        self._tables: list[Code] = []
        self._bound: dict[str, Any] = {}

    # Running.

    def evaluate(self, text: str, bound: dict[str, Any] | None = None) -> Any:
        with redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
            return eval(text, self.namespace | (bound or {}))

    def run(self, lines: list[str]) -> None:
        with redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
            exec("\n".join(lines), self.namespace)

    def snapshot(self) -> Snapshot:
        return Snapshot(_copied(self.namespace), dict(self.variables), get_state())

    def restore(self, snapshot: Snapshot) -> None:
        """Go back to a snapshot, but keep the functions and data that the draft has brought in."""
        self.namespace.clear()
        self.namespace.update(_copied(snapshot.namespace))
        self.variables = snapshot.variables | self.draft.provided
        set_state(snapshot.stream)
        new = [
            text for name, text in self.draft.functions.items() if not self.functions[name].python
        ]
        self.run([*new, *self.draft.prelude])

    # Expressions.

    def code(self, text: str, traits: Traits | None = None, known_true: str | None = None) -> Code:
        bound = self._bound
        return Code(
            tidy(text, "eval"), lambda t: self.evaluate(t, bound), traits or Traits(), known_true
        )

    def translate(self, node: Node) -> Code | Action:
        if isinstance(node, Constant):
            missing = node.value is None and node.type != "NULL"
            return self.code(literal(float("nan") if missing else node.value))
        if isinstance(node, Embedded):
            raise Untranslatable("no rule for complex numbers")
        if isinstance(node, Name):
            return self._variable(node.name)
        if isinstance(node, Function):
            raise Untranslatable("no rule for a function inside other code")
        if isinstance(node.function, Name) and node.name in self.functions:
            from parity.porting.translate.functions import call_function

            return call_function(self, node)
        if isinstance(node.function, Name) and node.name in self.foreign:
            raise Untranslatable(f"{node.name}() was not translated")
        result = apply_rule(self, node)
        return self.code(result) if isinstance(result, str) else result

    def expression(self, node: Node) -> Code:
        result = self.translate(node)
        if isinstance(result, Action):
            name = node.name if isinstance(node, Call) else ""
            raise Untranslatable(f"no rule for the value of {name}()")
        return result

    def optional(self, node: Node | None) -> Code | None:
        return None if node is None else self.expression(node)

    def constant(self, node: Node) -> Any:
        """Return the value of an argument that decides which Python is written."""
        code = self.expression(node)
        if self.within and not code.is_literal:
            raise Untranslatable("no rule for an option that can change from pass to pass")
        return code.value

    def prefer(self, plain: str, faithful: str, traits: Traits | None = None) -> Code:
        """Return the plain form if it gives just what the faithful one does on the lab's data."""
        simple, safe = self.code(plain, traits), self.code(faithful, traits)
        if self.draft.style == "careful":
            return safe
        try:
            return safe if Matcher(exact=True)(simple.value, safe.value, "") else simple
        except (ValueError, TypeError, AttributeError, LookupError):
            return safe

    # Names.

    def _variable(self, name: str) -> Code:
        if self.names[name] in self._bound:
            return self.code(self.names[name])
        for table in reversed(self._tables):
            if name in table.value:
                return self.code(f"{table}[{name!r}]")
        if name in self.absent:
            raise Untranslatable(f"{name} has no value in Python")
        if name not in self.variables:
            if name in _CONSTANTS:
                return self.code(_CONSTANTS[name])
            self.provide(name)
        if getattr(self.namespace.get(self.names[name]), "ndim", 0) > 2:
            raise Untranslatable("no rule for an array of three or more dimensions")
        return self.code(self.names[name], self.variables[name])

    def provide(self, name: str) -> None:
        """Bring in a built-in data set, or a column of an attached table."""
        if name not in self.outside:
            raise Untranslatable(f"{name} has no value in Python")
        value, home = self.outside[name]
        form = python_form(value)
        table = self.namespace.get(self.names[home]) if home in self.variables else None
        if isinstance(table, pd.DataFrame) and not Matcher(True)(table.get(name), form, name):
            line = f"{self.names[name]} = {self.names[home]}[{name!r}]"
        else:
            line = f"{self.names[name]} = rlike.load({self.store(name, value)!r})"
        self.draft.prelude.append(line)
        self.variables[name] = self.draft.provided[name] = traits_of(value)
        self.run([line])

    def store(self, name: str, value: RObject) -> str:
        """Put one of R's data sets among the lab's data, and return its path."""
        content, number = value_file(value), 1
        path = Path("data", f"{self.names[name]}.json")
        while path.exists() and path.read_bytes() != content:
            path = path.with_stem(f"{self.names[name]}_{(number := number + 1)}")
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content)
        self.draft.data[path.as_posix()] = value
        return path.as_posix()

    @contextmanager
    def binding(self, name: str, value: Any) -> Iterator[Code]:
        """Translate the inside of a lambda or a comprehension, whose variable has this value."""
        before, self._bound = self._bound, self._bound | {name: value}
        try:
            yield self.code(name)
        finally:
            self._bound = before

    @contextmanager
    def columns_of(self, table: Code) -> Iterator[None]:
        """Let bare names mean a table's columns, as in ``with`` and dplyr's verbs."""
        self._tables.append(table)
        try:
            yield
        finally:
            self._tables.pop()

    @property
    def current_table(self) -> Code:
        if not self._tables:
            raise Untranslatable("no rule for this outside a dplyr verb")
        return self._tables[-1]

    @contextmanager
    def inside(self, what: str, own_scope: bool = False) -> Iterator[None]:
        """Translate the body of a loop or, with a scope of its own, of a function."""
        before = self._tables, self._bound
        if own_scope:
            self._tables, self._bound = [], {}
        self.within.append(what)
        try:
            yield
        finally:
            self.within.pop()
            self._tables, self._bound = before
