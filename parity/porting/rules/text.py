"""Text, and printing."""

import re

import pandas as pd

from parity.porting.rlike.models import LinearModel
from parity.porting.translate.code import Action, Code, f_string, keywords
from parity.porting.translate.forms import count, need, series, single, single_if_one, text
from parity.porting.translate.rule_registry import RULES, Dots, Rule, Vector, rule
from parity.porting.translate.translator import Translator
from parity.porting.translate.values import is_vector
from parity.rlang.syntax.expression import Node
from parity.tree.model import Tree

_PLACEHOLDER = re.compile(r"%(%|[+ 0]?\d*(?:\.\d+)?[dfegs]|-\d+s)")
# Patterns made of these mean the same to R's regular expressions and to Python's.
_SHARED_PATTERN = re.compile(r"(?:[^\\\[]|\\[.()|*+?^$sd]|\[\^?[^\]\[\\]+\])*")
Part = str | tuple[Code, str]


def _part(t: Translator, x: Code, digits: int) -> Part:
    """Return a single value as a part of an f-string."""
    if x.is_literal and x.kind == "text":
        return x.value
    if x.kind in ("text", "integer"):
        return x, ""
    return (x, f".{digits}g") if x.kind == "double" and not x.has_missing else (text(t, x), "")


def _joined(parts: list[Part], sep: str) -> list[Part]:
    return [piece for part in parts for piece in (sep, part)][1:]


def _paste(default: str) -> Rule:
    def translate(
        t: Translator, dots: Dots, sep: Node | None = None, collapse: Code | None = None
    ) -> Code:
        need("recycle0" not in dict(dots), "paste() with recycle0=")
        between = default if sep is None else t.constant(sep)
        parts = [single_if_one(t, t.expression(node)) for _, node in dots]
        need(all(p.is_scalar or is_vector(p.value) for p in parts), "paste() of a table or a list")
        options = keywords(sep=None if between == " " else repr(between), collapse=collapse)
        faithful = f"rlike.paste({', '.join(part.text for part in parts)}{options})"
        if all(part.is_scalar for part in parts):
            return t.prefer(
                f_string(_joined([_part(t, p, 15) for p in parts], between))[0], faithful
            )
        if collapse is not None and len(parts) == 1:
            return t.prefer(f"{collapse}.join({parts[0]})", faithful)
        return t.code(faithful)

    return translate


RULES["paste"], RULES["paste0"] = _paste(" "), _paste("")


@rule("sprintf")
def sprintf(t: Translator, fmt: Node, dots: Dots) -> str:
    pieces = _PLACEHOLDER.split(t.constant(fmt))
    values = [single(t, t.expression(node)) for _, node in dots]
    need("%" not in "".join(pieces[::2]), "this format")
    parts: list[Part] = [pieces[0]]
    for spec, after in zip(pieces[1::2], pieces[2::2], strict=True):
        if spec == "%":
            parts.append("%")
        elif spec.endswith("s"):
            width = spec[:-1].replace("-", "<") if "-" in spec or spec == "s" else f">{spec[:-1]}"
            parts.append((text(t, values.pop(0)), width))
        else:
            value = values.pop(0)
            need(not value.has_missing, "formatting NA")
            parts.append(
                (count(t, value) if spec.endswith("d") else value, "" if spec == "d" else spec)
            )
        parts.append(after)
    return f_string(parts)[0]


def _written(t: Translator, dots: Dots, sep: str, end: str) -> Action:
    need(not any(name for name, _ in dots), "these options for writing text")
    parts: list[Part] = []
    for _, node in dots:
        x = t.expression(node)
        need(x.kind not in ("factor", "other") and not x.is_frame, "writing this value as text")
        x = single_if_one(t, x)
        parts.append(
            _part(t, x, 7) if x.is_scalar else (t.code(f"rlike.paste({x}, collapse={sep!r})"), "")
        )
    line, ended = f_string([*_joined(parts, sep), end], chomp=True)
    return Action([f"print({line})" if ended else f"print({line}, end='')"])


@rule("cat")
def cat(t: Translator, dots: Dots, sep: Node | None = None) -> Action:
    t.draft.outputs.add("text")
    between = " " if sep is None else t.constant(sep)
    return _written(t, dots, between, "\n" * (between == "\n"))


@rule("message")
def message(t: Translator, dots: Dots) -> Action:
    t.draft.outputs.add("overview")
    return _written(t, dots, "", "\n")


@rule("writeLines")
def write_lines(t: Translator, text: Vector) -> Action:
    t.draft.outputs.add("text")
    return Action([f"print({text})" if text.is_scalar else f"print(*{text}, sep='\\n')"])


def show(t: Translator, x: Code) -> list[str]:
    """Return the lines for a value that R prints."""
    t.draft.outputs.add("tree" if isinstance(x.value, Tree) else "value")
    return [f"print({x})"]


@rule("print")
def print_(t: Translator, x: Node, dots: Dots, digits: Code | None = None) -> Action:
    value = t.translate(x)
    if isinstance(value, Action):
        t.draft.outputs.add("overview")
        return value
    if isinstance(value.value, Tree) and (digits or dots):
        need(not dots, "printing a tree with these options")
        t.draft.outputs.add("tree text")
        return Action([f"print({value}.text(digits={digits}))"], value)
    return Action(show(t, value), value)


@rule("kable")
def kable(t: Translator, x: Code, dots: Dots) -> Action:
    t.draft.outputs.add("overview")
    return Action([f"print({x})"])


@rule("summary")
def summary(
    t: Translator, object: Code, cp: Code | None = None, digits: Code | None = None
) -> Action | str:
    if isinstance(object.value, LinearModel):
        return f"{object}.summary()"
    if isinstance(object.value, Tree):
        t.draft.outputs.add("tree text")
        return Action([f"print({object}.summary({keywords(cp=cp, digits=digits)[2:]}))"], object)
    t.draft.outputs.add("overview")
    if object.is_frame:
        return Action([f"print({object}.describe(include='all'))"])
    counted = object.kind in ("factor", "logical")
    method = "value_counts(sort=False, dropna=False)" if counted else "describe()"
    return Action([f"print({series(t, object)}.{method})"])


@rule("str", "glimpse")
def structure(t: Translator, object: Code) -> Action:
    need(object.is_frame or is_vector(object.value), "str() of this value")
    t.draft.outputs.add("overview")
    return Action([f"{object if object.is_frame else series(t, object)}.info()"])


@rule("class")
def class_(t: Translator, x: Code) -> Action:
    t.draft.outputs.add("overview")
    return Action([f"print({x}.dtype)" if isinstance(x.value, pd.Series) else f"print(type({x}))"])


def _method(name: str) -> Rule:
    def translate(t: Translator, x: Code) -> str:
        x = text(t, x)
        return f"{x}.{name}()" if x.is_scalar else f"{series(t, x)}.str.{name}()"

    return translate


RULES["toupper"], RULES["tolower"], RULES["trimws"] = map(_method, ("upper", "lower", "strip"))


@rule("nchar")
def nchar(t: Translator, x: Vector) -> str:
    need(x.kind == "text" and not x.has_missing, "nchar() of this value")
    return f"len({x})" if x.is_scalar else f"{series(t, x)}.str.len()"


@rule("substr")
def substr(t: Translator, x: Vector, start: Node, stop: Node) -> str:
    part = f"[{max(int(t.constant(start)) - 1, 0) or ''}:{int(t.constant(stop))}]"
    return f"{text(t, x)}{part}" if x.is_scalar else f"{series(t, text(t, x))}.str{part}"


def _pattern(t: Translator, pattern: Node, fixed: bool) -> str:
    given = t.constant(pattern)
    need(fixed or _SHARED_PATTERN.fullmatch(given), "this regular expression")
    return f"{given!r}"


@rule("grepl")
def grepl(t: Translator, pattern: Node, x: Code, dots: Dots, fixed: bool = False) -> str:
    need(not dots, "this grepl()")
    return f"{series(t, text(t, x))}.str.contains({_pattern(t, pattern, fixed)}, regex={not fixed})"


def _substitute(limit: str) -> Rule:
    def translate(
        t: Translator, pattern: Node, replacement: Node, x: Code, dots: Dots, fixed: bool = False
    ) -> str:
        new = t.constant(replacement)
        need(not dots and not re.search(r"\\\D", new), "this replacement")
        arguments = f"{_pattern(t, pattern, fixed)}, {new!r}{limit}, regex={not fixed}"
        return f"{series(t, text(t, x))}.str.replace({arguments}){'.item()' * x.is_scalar}"

    return translate


RULES["sub"], RULES["gsub"] = _substitute(", n=1"), _substitute("")


@rule("format")
def format_(t: Translator, x: Code, digits: Node | None = None, nsmall: Node | None = None) -> str:
    options = [
        f"{7 if digits is None else t.constant(digits)}",
        f"{t.constant(nsmall) if nsmall else 0}",
    ]
    need(x.kind in ("integer", "double") and not x.has_missing, "format() of this value")
    return f"rlike.format({single(t, x)}, {', '.join(options)})"
