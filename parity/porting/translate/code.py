"""A piece of Python, and what is known of its value before anything runs."""

from __future__ import annotations

import ast
import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

Shape = Literal["scalar", "vector", "table"]
Cells = Literal["number", "logical", "text"]


class Untranslatable(Exception):
    """Code that no rule covers. The message is for the report."""


def need(condition: object, what: str) -> None:
    if not condition:
        raise Untranslatable(f"no rule for {what}")


@dataclass(frozen=True)
class Type:
    """What holds for a value on any data. None means that nothing is known, which is always safe.

    Rules need it to tell a column from a variable, and one function of R's from its namesake.
    """

    #: "scalar" is a Python or NumPy scalar, "vector" a Series, "table" a data frame.
    shape: Shape | None = None
    #: If this is known, the value is a scalar, an array or of pandas, and never a list or None.
    cells: Cells | None = None
    #: The columns that a table has, and whether it has no others.
    columns: Mapping[str, Cells | None] = field(default_factory=dict)
    closed: bool = False
    #: Whether a number may be one of Python's own, which cannot be divided by zero.
    native: bool = False
    #: R's class of a model, or any other mark that a rule has given.
    kind: str | None = None

    def but(self, **changes: Any) -> Type:
        return replace(self, **changes)

    def __or__(self, other: Type) -> Type:
        """Return what holds for a value of either type."""

        def shared(name: str) -> Any:
            return getattr(self, name) if getattr(self, name) == getattr(other, name) else None

        columns = {
            name: cells if other.columns[name] == cells else None
            for name, cells in self.columns.items()
            if name in other.columns
        }
        closed = self.closed and other.closed and self.columns.keys() == other.columns.keys()
        native = self.native or other.native
        return Type(shared("shape"), shared("cells"), columns, closed, native, shared("kind"))


UNKNOWN, TABLE = Type(), Type("table")
NUMBER, NUMBERS = Type("scalar", "number"), Type(None, "number")
FLAG, TEXT = Type("scalar", "logical"), Type("scalar", "text")
#: An array of numbers, through which Python can loop.
SEQUENCE = NUMBERS.but(kind="array")
FORMULA = Type("scalar", kind="formula")
#: What a function gives that is called for its effect.
NOTHING = Type(kind="NULL")


@dataclass(frozen=True)
class Code:
    tree: ast.expr
    type: Type = UNKNOWN
    #: Whether R prints the value at the top level.
    visible: bool = True

    @property
    def constant(self) -> Any:
        """The value of a literal; else ``...``."""
        match self.tree:
            case ast.Call(ast.Attribute(ast.Name("np"), "int64"), [ast.Constant(number)]):
                return number
        try:
            return ast.literal_eval(self.tree)
        except (ValueError, TypeError):
            return ...


Part = Code | ast.expr


def tree_of(part: Part) -> ast.expr:
    return part.tree if isinstance(part, Code) else part


class _Filler(ast.NodeTransformer):
    def __init__(self, parts: Mapping[str, Part]) -> None:
        self._parts = parts

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return tree_of(self._parts[node.id]) if node.id in self._parts else node


def python(template: str, type: Type = UNKNOWN, /, **parts: Part) -> Code:
    """Return the expression of a fixed template, in which each named part takes its name's place.

    A lab's own text never goes into the template: it is a part, made by `literal`.

    Examples
    --------
    >>> ast.unparse(python("X * 2", X=python("a + b")).tree)
    '(a + b) * 2'
    """
    return Code(_Filler(parts).visit(ast.parse(template, mode="eval").body), type)


def lines(template: str, /, **parts: Part) -> list[ast.stmt]:
    """Return the statements of a fixed template, as `python` does an expression."""
    return _Filler(parts).visit(ast.parse(template)).body


def variable(name: str, type: Type = UNKNOWN) -> Code:
    return Code(ast.Name(name), type)


def literal(value: bool | float | str | None) -> Code:
    if value is None or isinstance(value, bool | str):
        type = NOTHING if value is None else FLAG if isinstance(value, bool) else TEXT
        return Code(ast.Constant(value), type)
    number = NUMBER.but(native=True)
    if value < 0:
        return python("-X", number, X=literal(-value))
    if not math.isfinite(value):
        return python("np.inf" if value > 0 else "np.nan", number)
    is_whole = value == int(value) and value < 2**31
    return Code(ast.Constant(int(value) if is_whole else value), number)


def function_of(parameters: list[str], body: Part) -> Code:
    """Return a lambda."""
    arguments = ast.arguments([], [ast.arg(name) for name in parameters], None, [], [], None, [])
    return Code(ast.Lambda(arguments, tree_of(body)), Type(kind="function"))


def assignment(name: str, value: Part) -> ast.stmt:
    return ast.Assign([ast.Name(name)], tree_of(value))


def source(statements: list[ast.stmt]) -> list[str]:
    return [ast.unparse(ast.fix_missing_locations(statement)) for statement in statements]


#: The result of a call that has only added statements.
DONE = Code(ast.Constant(None), NOTHING, visible=False)
