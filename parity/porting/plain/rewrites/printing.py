"""Numbers within a line of text."""

import ast
import re
from typing import Any

from parity.porting.plain.facts import ALWAYS, CARRIED, Facts, Gap
from parity.porting.plain.table import HARMLESS, NUMERIC, Match, Value, need, rewrite
from parity.rlang.text.number_format import format_numbers

#: Text as it stands, or a value with its format.
Piece = str | tuple[Value, str]
_TEXT = Facts("scalar", "text", filled=ALWAYS, native=True)
_FORMAT = re.compile(r"%(%|[ds]|\d*\.\d+f)")


def _piece(m: Match, x: Value, digits: int) -> Piece:
    if isinstance(x.constant, str):
        return x.constant
    need(x.facts.shape == "scalar" and x.facts.cells in ("number", "text"))
    need(x.facts.cells == "text" or "options" not in m.walker.used)
    if x.facts.cells == "number" and x.constant is not ...:
        need(format_numbers([float(x.constant)], digits) == [f"{x.constant:.{digits}g}"])
    m.rely(x.facts.filled)
    return x, "" if x.facts.cells == "text" or x.facts.dtype == "int" else f".{digits}g"


def _written(m: Match, pieces: list[Piece]) -> ast.expr:
    values = [piece for piece in pieces if not isinstance(piece, str)]
    if not values:
        return ast.Constant("".join(map(str, pieces)))
    inner = (part for x, _ in values for part in ast.walk(x.tree))
    if any(isinstance(getattr(part, "value", None), str) for part in inner):
        # Before Python 3.12, an f-string cannot hold every text within its braces.
        form = "".join(
            re.sub("[{}]", r"\g<0>\g<0>", x) if isinstance(x, str) else f"{{{x[1] and ':'}{x[1]}}}"
            for x in pieces
        )
        function = m.plain("F.format", F=form).tree
        return ast.Call(function, [x.tree for x, _ in values], [])
    return ast.JoinedStr([*map(_field, pieces)])


def _field(piece: Piece) -> ast.expr:
    if isinstance(piece, str):
        return ast.Constant(piece)
    x, form = piece
    return ast.FormattedValue(x.tree, -1, ast.JoinedStr([ast.Constant(form)]) if form else None)


def _joined(pieces: list[Piece], glue: Any) -> list[Piece]:
    need(isinstance(glue, str) and pieces)
    return [x for piece in pieces for x in (glue, piece)][1:]


@rewrite("paste", "paste0", takes=NUMERIC - {Gap.BLANK, Gap.WIDE})
def one_text(m: Match, parts: tuple[Value, ...], sep: Value | None = None) -> Value:
    glue = sep.constant if sep else " " * (m.name == "paste")
    tree = _written(m, _joined([_piece(m, x, 15) for x in parts], glue))
    values = [x.facts.value for x in parts]
    value = glue.join(values) if all(isinstance(x, str) for x in values) else ...
    owes = [Gap.SPELLING] * any(x.facts.cells == "number" for x in parts)
    return m.plain("X", _TEXT.but(value=value), owes, CARRIED, X=tree)


@rewrite("sprintf", takes=HARMLESS - {Gap.BLANK, Gap.WIDE})
def formatted(m: Match, fmt: Value, values: tuple[Value, ...]) -> Value:
    need(isinstance(fmt.constant, str))
    parts, waiting = _FORMAT.split(fmt.constant), list(values)
    need("%" not in "".join(parts[::2]) and sum(x != "%" for x in parts[1::2]) == len(values))
    pieces: list[Piece] = []
    for at, part in enumerate(parts):
        if at % 2 == 0 or part == "%":
            pieces.append(part)
            continue
        x = waiting.pop(0)
        need((x.facts.shape, x.facts.cells) == ("scalar", "text" if part == "s" else "number"))
        need(part != "d" or x.facts.dtype == "int")
        m.rely(x.facts.filled)
        pieces.append((x, "" if part in "ds" else part))
    return m.plain("X", _TEXT, settles=CARRIED, X=_written(m, pieces))


@rewrite("cat", takes=NUMERIC - {Gap.BLANK, Gap.WIDE} | {Gap.SPELLING})
def cat(m: Match, parts: tuple[Value, ...], sep: Value | None = None) -> Value:
    """The blank that R leaves before the end of the line is dropped."""
    need(m.use in ("top", "nothing"))
    pieces, glue = [_piece(m, x, 7) for x in parts], sep.constant if sep else " "
    need(isinstance(glue, str) and "\n" not in glue)
    ends = isinstance(last := pieces[-1], str) and last.endswith("\n")
    if isinstance(last, str) and ends:
        pieces[-1:] = filter(None, [last[:-1]])
    groups = [[piece] for piece in pieces] if glue == " " else [_joined(pieces, glue)]
    given = [
        group[0][0].tree if group[1:] == [] and group[0][1:] == ("",) else _written(m, group)  # type: ignore[union-attr]
        for group in groups
    ]
    if ends and len(given) == 1:  # The checker takes this for a value, unless it is told.
        need(m.use == "top")
        m.walker.says = True
    m.walker.trims = True
    words = [] if ends else [ast.keyword("end", ast.Constant(""))]
    return m.plain("X", settles=CARRIED, X=ast.Call(ast.Name("print"), given, words))
