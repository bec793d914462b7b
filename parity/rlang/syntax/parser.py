"""A Pratt parser for R's expressions, as far as formulas use them."""

from parity.base.errors import FormulaError
from parity.rlang.syntax.expression import EMPTY, Argument, Call, Constant, Name, Node, Span, call
from parity.rlang.syntax.tokens import Token, tokenize

#: The most characters in a formula, also once its dot is expanded.
MAX_LENGTH = 2_000_000
#: The most levels of calls, parentheses and operators inside one another.
MAX_NESTING = 100

_OR, _AND, _NOT, _COMPARISON, _SUM, _PRODUCT, _SPECIAL, _RANGE, _SIGN, _POWER = range(1, 11)
COMPARISONS = ("==", "!=", "<", ">", "<=", ">=")
_PREFIX = {"!": _NOT, "-": _SIGN, "+": _SIGN}
_INFIX: dict[str | None, int] = {
    "|": _OR,
    "&": _AND,
    **dict.fromkeys(COMPARISONS, _COMPARISON),
    **dict.fromkeys(("+", "-"), _SUM),
    **dict.fromkeys(("*", "/"), _PRODUCT),
    **dict.fromkeys(("%in%", "%%", "%/%"), _SPECIAL),
    ":": _RANGE,
    "^": _POWER,
}
_ADVICE: dict[str | None, str] = {
    "=": "to compare, write ==",
    "&&": "write &",
    "||": "write |",
    "<-": "to compare with a negative number, write < - with a space",
    "$": "write the column's name alone",
    "[": "write the column's name alone, and choose rows with subset",
    "%": "the remainder is %%",
    "_": "a name that starts with _ needs backticks",
}
#: The operators that stand between two operands.
INFIX = tuple(map(str, _INFIX))


def parse_sides(text: str) -> tuple[Node, Node]:
    """Return the two sides of ``response ~ terms``."""
    parser = _Parser(text)
    if parser.token.mark == "~":
        raise parser.token.span.error("the formula needs a response before ~")
    response = parser.expression(_OR)
    if parser.token.mark == "":
        raise response.span.error("a formula has the form 'response ~ predictors'")
    parser.expect("~")
    terms = parser.expression(_OR)
    parser.expect("")
    return response, terms


def parse_expression(text: str) -> Node:
    """Return the tree of one expression."""
    parser = _Parser(text)
    node = parser.expression(_OR)
    parser.expect("")
    return node


def check_length(text: str) -> None:
    if len(text) > MAX_LENGTH:
        raise FormulaError(
            f"the formula has {len(text):,} characters and the limit is {MAX_LENGTH:,}; "
            "use fewer columns or shorter names"
        )


class _Parser:
    def __init__(self, text: str) -> None:
        check_length(text)
        self.tokens = tokenize(text)
        self.token = next(self.tokens)
        self.depth = 0
        self.table: Name | None = None

    def take(self) -> Token:
        taken, self.token = self.token, next(self.tokens)
        return taken

    def expect(self, mark: str) -> Span:
        if self.token.mark != mark:
            raise self.unexpected(repr(mark))
        return self.take().span

    def unexpected(self, wanted: str) -> FormulaError:
        span, mark, leaf = self.token
        if mark == "":
            return span.error(f"the formula ends where {wanted} should follow")
        advice = _ADVICE.get(mark)
        if leaf:
            advice = "join terms with +, and put a name with spaces or a leading digit in backticks"
        return span.error(f"unexpected {span.text[:40]!r}" + (f"; {advice}" if advice else ""))

    def expression(self, loosest: int) -> Node:
        """Parse operators that bind at least as tightly as `loosest`."""
        if self.depth > MAX_NESTING:
            raise self.token.span.error(
                f"this is nested more than {MAX_NESTING} deep; compute it as a column first"
            )
        self.depth += 1
        node = self.operand()
        compared = False
        while (level := _INFIX.get(self.token.mark, 0)) >= loosest:
            if compared and level == _COMPARISON:
                raise self.token.span.error("comparisons do not chain; join them with &")
            compared, operator = level == _COMPARISON, str(self.take().mark)
            # Only ^ groups from the right.
            node = call(operator, node, self.expression(level + (level != _POWER)))
        self.depth -= 1
        return node

    def operand(self) -> Node:
        span, mark, leaf = self.token
        if leaf is None and mark != "(" and mark not in _PREFIX:
            raise self.unexpected("a term")
        self.take()
        if isinstance(leaf, Name) and self.token.mark in ("(", "::"):
            return self.column_of(self.call(leaf))
        if isinstance(leaf, Name) and self.token.mark == "$":
            self.table = self.table or leaf
            if leaf != self.table:
                raise span.error("a formula reads one table; join the two in pandas first")
            self.take()
            if not isinstance(column := self.token.leaf, Name):
                raise self.unexpected("a column's name")
            self.take()
            return call("$", leaf, column)
        if leaf is not None:
            return leaf
        inner = self.expression(_PREFIX.get(str(mark), _OR))
        end = self.expect(")") if mark == "(" else inner.span
        return Call(Name(str(mark)), ((None, inner),), span=span.to(end))

    def column_of(self, matrix: Call) -> Call:
        """Parse the ``[, 2]`` that may follow a call."""
        if self.token.mark != "[":
            return matrix
        opening = self.take().span
        marks = [self.take() for _ in range(3)]
        if [token.mark for token in marks] != [",", None, "]"] or marks[1].leaf is None:
            raise opening.error("brackets can only take one column of a matrix, as in [, 2]")
        arguments = ((None, matrix), (None, EMPTY), (None, marks[1].leaf))
        return Call(Name("["), arguments, span=matrix.span.to(marks[2].span))

    def call(self, head: Node) -> Call:
        if self.token.mark == "::":
            self.take()
            member = self.take().span
            head = call("::", head, Name(member.text, span=member))
        self.expect("(")
        arguments: list[Argument] = []
        while self.token.mark != ")":
            if arguments and self.token.mark != ",":
                raise self.unexpected("')'")
            if arguments:
                self.take()
            name, operand = None, self.expression(_OR)
            if self.token.mark == "=" and (name := _argument_name(operand)):
                self.take()
                operand = self.expression(_OR)
            arguments.append((name, operand))
        return Call(head, tuple(arguments), span=head.span.to(self.take().span))


def _argument_name(node: Node) -> str | None:
    if isinstance(node, Constant) and isinstance(node.value, str):
        return node.value
    return node.name if isinstance(node, Name) else None
