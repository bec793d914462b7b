"""Split a formula's text into names, constants and marks."""

import math
import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Any, NamedTuple

from parity.rlang.syntax.expression import Constant, Name, Span
from parity.rlang.text.decimals import DECIMAL, HEXADECIMAL, read_double
from parity.rlang.text.names import ESCAPES, RESERVED, in_name
from parity.rlang.values.columns import MAX_INTEGER


class Token(NamedTuple):
    """An operator or a bracket, a name or a constant as its `leaf`, or the end as an empty mark."""

    span: Span
    mark: str | None = None
    leaf: Name | Constant | None = None


_TOKEN = re.compile(
    rf"""(?:\s|\#[^\n]*)*+
    (?: (?P<number>(?:{HEXADECIMAL}|{DECIMAL})L?)
      | (?P<word>(?:[A-Za-z.]|[^\x00-\x7f\s])(?:[A-Za-z0-9._]|[^\x00-\x7f\s])*+)
      | (?P<quoted>"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|`(?:[^`\\]|\\.)*+`)
      | (?P<mark>%[^%\s]*%|\*\*|[<>=!]=|<-|->|&&|\|\||::|.|\Z)
    )""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(
    r"\\([0-7]{1,3}|x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{1,4}|U[0-9a-fA-F]{1,8}"
    r"|[uU]\{[0-9a-fA-F]{1,8}\}|.)",
    re.DOTALL,
)
_UNESCAPED = {letter: character for character, letter in ESCAPES.items()} | {
    character: character for character in "\\\"'` \n"
}
_WORDS: dict[str, tuple[str, Any]] = {
    "TRUE": ("logical", True),
    "FALSE": ("logical", False),
    "Inf": ("double", math.inf),
    "NaN": ("double", math.nan),
    "NA": ("logical", None),
    "NA_integer_": ("integer", None),
    "NA_real_": ("double", None),
    "NA_character_": ("character", None),
}


def tokenize(text: str) -> Iterator[Token]:
    """Yield the tokens of the text, and then its end for ever."""
    position = 0
    while match := _TOKEN.match(text, position):
        kind, position = str(match.lastgroup), match.end()
        span = Span(text, match.start(kind), position)
        if kind != "mark":
            yield Token(span, leaf=_LEAVES[kind](span))
        elif span.text in ("'", '"', "`"):
            raise span.error(f"this {span.text} is never closed")
        else:
            yield Token(span, "^" if span.text == "**" else span.text)


def _number(span: Span) -> Constant:
    value = read_double(span.text.removesuffix("L"))
    integer = span.text.endswith("L") and value.is_integer() and value <= MAX_INTEGER
    return Constant("integer" if integer else "double", int(value) if integer else value, span=span)


def _word(span: Span) -> Name | Constant:
    word = span.text
    if word in _WORDS:
        return Constant(*_WORDS[word], span=span)
    if word in RESERVED:
        raise span.error(f"{word} is a reserved word in R; a column of that name is `{word}`")
    if not word.isascii() and not all(map(in_name, word)):
        at = span.start + len(list(takewhile(in_name, word)))
        raise Span(span.source, at, at + 1).error(
            f"unexpected {span.source[at]!r}; quotes and operators must be the plain ones, "
            "and a name with such a character needs backticks"
        )
    return Name(word, span=span)


def _quoted(span: Span) -> Name | Constant:
    def unescape(match: re.Match[str]) -> str:
        escape = match[1]
        if escape in _UNESCAPED:
            return _UNESCAPED[escape]
        code, largest = 0, 0x10FFFF if escape[0] in "uU" else 0x7F
        if escape[0] in "01234567":
            code = int(escape, 8)
        elif len(escape) > 1:
            code = int(escape[1:].strip("{}"), 16)
        if not 0 < code <= largest:
            raise span.error(f"{match[0]} is not an escape for a character; a backslash is \\\\")
        return chr(code)

    content = _ESCAPE.sub(unescape, span.text[1:-1])
    if "\0" in content:
        raise span.error("R cannot hold text with a NUL character")
    if span.text[0] != "`":
        return Constant("character", content, span=span)
    if not content:
        raise span.error("a name cannot be empty")
    return Name(content, span=span)


_LEAVES = {"number": _number, "word": _word, "quoted": _quoted}
