"""The calls of `rlike` in a lab's syntax tree, taken apart and put together again."""

import ast
import inspect
from collections.abc import Callable
from functools import partial
from typing import Any

from parity.porting import rlike
from parity.porting.plain.table import Value, filled_in
from parity.porting.translate.rule_table import invoke

Arguments = list[tuple[str | None, ast.expr]]
#: A change of cells: its function, the number of its unnamed arguments, and its keywords.
_CHANGE = ("set_at", 2, ["value"])


def rlike_name(node: ast.AST) -> str | None:
    match node:
        case ast.Attribute(ast.Name("rlike"), name):
            return name
    return None


def called_by(function: Value) -> str | None:
    """Return the function of `rlike` that this is, or that it only hands its argument to."""
    match function.tree:
        case ast.Lambda(ast.arguments(args=[own]), ast.Call(inner, [ast.Name(name)], [])):
            return rlike_name(inner) if name == own.arg else None
    return rlike_name(function.tree)


def names_in(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def unfolded(node: ast.Call) -> tuple[str, Arguments, Callable[[list[ast.expr]], ast.expr]] | None:
    """Return a call of `rlike` as a name and arguments, with what puts it together again."""
    match node:
        case ast.Call(
            ast.Attribute(ast.Name("rlike"), "assign"),
            [ast.Name(table)],
            [ast.keyword(key, ast.Call() | ast.Dict(values=[ast.Call()]) as inner)],
        ):
            change = inner.values[0] if isinstance(inner, ast.Dict) else inner
            column = ast.literal_eval(inner.keys[0] or "") if isinstance(inner, ast.Dict) else key
            assert isinstance(change, ast.Call)
            old = [ast.unparse(x) for x in change.args[:1]]
            is_own = old in ([f"{table}[{column!r}]"], [f"rlike.field({table}, {column!r})"])
            keys = [word.arg for word in change.keywords]
            if is_own and (rlike_name(change.func), len(change.args), keys) == _CHANGE:
                parts = node.args[0], ast.Constant(column), change.args[1], change.keywords[0].value
                given = zip(("x", "column", "which", "value"), parts, strict=True)
                return "set_in_column", [*given], partial(_column_change, change.args[0])
    head, leading = node.func, list(node.args)
    is_piped = isinstance(head, ast.Attribute) and head.attr == "pipe" and bool(leading)
    name = rlike_name(leading.pop(0) if is_piped else head)
    if name is None:
        return None
    arguments: Arguments = [(None, head.value)] if is_piped else []  # type: ignore[attr-defined]
    arguments += [(None, x) for x in leading]
    for word in node.keywords:
        if word.arg is None and isinstance(word.value, ast.Dict):
            arguments += zip(
                map(ast.literal_eval, filter(None, word.value.keys)), word.value.values, strict=True
            )
        else:
            arguments.append((word.arg or "**", word.value))

    def rebuild(trees: list[ast.expr]) -> ast.expr:
        rest, words = iter(trees), []
        first = next(rest) if is_piped else None
        unnamed = [next(rest) for _ in leading]
        for word in node.keywords:
            is_spread = word.arg is None and isinstance(word.value, ast.Dict)
            keys = word.value.keys if is_spread else []  # type: ignore[attr-defined]
            value = ast.Dict(keys, [next(rest) for _ in keys]) if is_spread else next(rest)
            words.append(ast.keyword(word.arg, value))
        if isinstance(first, ast.Call):
            return ast.Call(ast.Attribute(first, "pipe"), [node.args[0], *unnamed], words)
        return (
            ast.Call(node.args[0], [first, *unnamed], words)
            if first
            else ast.Call(head, unnamed, words)
        )

    return name, arguments, rebuild


def _column_change(old: ast.expr, trees: list[ast.expr]) -> ast.expr:
    table, column, which, value = trees
    change = filled_in("rlike.set_at(X, I, value=V)", X=old, I=which, V=value)
    return invoke(rlike.assign, table, dots=[(ast.literal_eval(column), change)]).tree


def bound_arguments(name: str, given: list[tuple[str | None, Value]]) -> dict[str, Any] | None:
    """Return the arguments by the names of the function's parameters."""
    named = {key: x for key, x in given if key is not None}
    if not hasattr(rlike, name):
        return named
    try:
        signature = inspect.signature(getattr(rlike, name))
        return dict(signature.bind(*(x for key, x in given if key is None), **named).arguments)
    except (TypeError, ValueError):
        return None
