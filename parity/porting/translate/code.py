"""A piece of translated Python, which knows its own value."""

import ast
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd

from parity.porting.translate.values import has_missing, is_scalar, kind_of


class Untranslatable(Exception):
    """No rule covers this code. The message says what stands in the way."""


@dataclass(frozen=True)
class Traits:
    """What R knows of a table, and a DataFrame does not hold."""

    #: A matrix or a two-way table, and not a data frame.
    matrix: bool = False
    tibble: bool = False
    #: The columns of dplyr's group_by().
    groups: tuple[str, ...] = ()


MATRIX = Traits(matrix=True)


@dataclass(frozen=True)
class Code:
    """A Python expression. In an f-string it stands in parentheses, which `tidy` takes away.

    Its `value` is computed on demand from the lab's own variables, which are R's. That is how a
    rule learns the types that it has to translate for.
    """

    text: str
    evaluate: Callable[[str], Any] = field(repr=False)
    traits: Traits = Traits()
    #: For a condition that can be NA: a simpler form of it, which is False there.
    known_true: str | None = None

    def __format__(self, spec: str) -> str:
        return f"({self.text})"

    @cached_property
    def value(self) -> Any:
        return self.evaluate(self.text)

    @property
    def kind(self) -> str:
        return kind_of(self.value)

    @property
    def is_scalar(self) -> bool:
        return is_scalar(self.value)

    @property
    def is_series(self) -> bool:
        return isinstance(self.value, pd.Series)

    @property
    def is_frame(self) -> bool:
        return isinstance(self.value, pd.DataFrame)

    @property
    def has_missing(self) -> bool:
        return has_missing(self.value)

    @property
    def is_literal(self) -> bool:
        try:
            ast.literal_eval(self.text)
        except ValueError:
            return False
        return True


@dataclass(frozen=True)
class Action:
    """Python statements for a call that is made for its effect, such as a plot."""

    lines: list[str]
    #: The expression for what R's call returns, if a lab may want it.
    result: Code | None = None


def tidy(text: str, mode: str = "exec") -> str:
    """Return Python without the parentheses that it does not need."""
    return ast.unparse(ast.parse(text, mode=mode))


def called(x: Code) -> str:
    """Return the function whose call the code is, such as "np.arange"; else nothing."""
    node = ast.parse(x.text, mode="eval").body
    return ast.unparse(node.func) if isinstance(node, ast.Call) else ""


def literal(value: Any) -> str:
    """Return Python for a constant. A whole number is written as an integer."""
    if isinstance(value, float):
        if not math.isfinite(value):
            return "np.nan" if math.isnan(value) else "np.inf" if value > 0 else "-np.inf"
        return repr(int(value) if value.is_integer() and abs(value) < 1e15 else value)
    return repr(value)


def listed(parts: Iterable[Code | str]) -> str:
    return f"[{', '.join(f'{part}' for part in parts)}]"


def keywords(**options: Code | str | None) -> str:
    """Return ``, name=value`` for each option that is given."""
    return "".join(f", {name}={value}" for name, value in options.items() if value is not None)


def shifted(text: str, step: int) -> str:
    """Return Python for a whole number plus `step`, so that ``(i + 1) - 1`` is ``i``."""
    node = ast.parse(text, mode="eval").body
    match node:
        case ast.Constant(value=int(number)):
            return str(number + step)
        case ast.BinOp(left=left, op=ast.Add() | ast.Sub() as op, right=ast.Constant(value=int(n))):
            node, step = left, step + (n if isinstance(op, ast.Add) else -n)
    rest = f"({ast.unparse(node)})"
    return f"({rest} {'+' if step > 0 else '-'} {abs(step)})" if step else rest


def f_string(parts: Iterable[str | tuple[Code, str]], chomp: bool = False) -> tuple[str, bool]:
    """Return an f-string of texts and of (value, format) pairs.

    With `chomp` a last newline is left to ``print``, and the second result says if there was one.
    """
    values: list[ast.expr] = []
    for part in parts:
        node = (
            ast.Constant(part)
            if isinstance(part, str)
            else ast.parse(part[0].text, mode="eval").body
        )
        spec = "" if isinstance(part, str) else part[1]
        if isinstance(node, ast.JoinedStr) and not spec:
            values += node.values
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and not spec:
            values += [node] if node.value else []
        else:
            values.append(
                ast.FormattedValue(node, -1, ast.JoinedStr([ast.Constant(spec)]) if spec else None)
            )
    tail = ""
    while values and isinstance(values[-1], ast.Constant):
        tail = str(getattr(values.pop(), "value", "")) + tail
    ended = chomp and tail.endswith("\n")
    tail = tail[:-1].rstrip(" ") if ended else tail
    text = ast.unparse(ast.JoinedStr([*values, ast.Constant(tail)])) if values else repr(tail)
    if "\n" in text:
        raise Untranslatable("no rule for a line break inside a value of a text")
    return text, ended


def indented(lines: Iterable[str]) -> list[str]:
    return [f"    {line}" for text in lines for line in text.split("\n")] or ["    pass"]
