"""R's whole algebra of terms, with the interactions and the intercept that trees lack."""

import warnings
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from functools import reduce

from parity.base.errors import ParityWarning
from parity.rlang.formula.terms import Mentions, Term, is_offset, parse_formula
from parity.rlang.syntax.deparse import deparse
from parity.rlang.syntax.expression import Call, Constant, Name, Node, call, chain, operands_of
from parity.rlang.text.names import ColumnNames

#: The most terms that crossing may give.
MAX_TERMS = 100_000

_OPERATORS = ("+", "-", "*", ":", "/", "%in%")

#: Terms in order, each the set of its variables' keys.
_Sum = dict[frozenset[Hashable], None]


@dataclass(frozen=True)
class Crossed:
    """A formula as R's ``terms`` expands it."""

    response: Term
    #: In order of mention, with those that were subtracted again.
    variables: tuple[Term, ...]
    #: The positions in `variables` of each term's factors. Main effects come first.
    terms: tuple[tuple[int, ...], ...]
    intercept: bool
    offsets: tuple[Term, ...]
    #: The formula as it was written, but for its dot.
    text: str

    def label(self, term: tuple[int, ...]) -> str:
        return ":".join(self.variables[at].label for at in term)

    def written(self, term: tuple[int, ...]) -> str:
        """Return a term as text that parses back to it."""
        return ":".join(Mentions.written(self.variables[at]) for at in term)

    def simplified(self) -> str:
        """Return the formula as a plain sum, as R's ``update`` leaves it."""
        parts = [*map(self.written, self.terms), *(offset.text for offset in self.offsets)]
        text = f"{self.response.text} ~ {' + '.join(parts) or '1'}"
        return text if self.intercept else f"{text} - 1"


def cross(text: str, columns: Iterable[Hashable], keep_response: bool = False) -> Crossed:
    """Expand a formula for a table with these columns.

    A response that is also a term is dropped, as by ``model.matrix``, unless `keep_response`.

    Examples
    --------
    >>> cross("y ~ 0 + .^2 - a:c", ["y", "a", "b", "c"]).simplified()
    'y ~ a + b + c + a:b + b:c - 1'
    """
    crossing = _Crossing(parse_formula(text), ColumnNames([str(label) for label in columns]))
    return crossing.expanded(keep_response)


class _Crossing(Mentions):
    intercept = True

    def expanded(self, keep_response: bool) -> Crossed:
        right = self.formula.right
        found = self.members(right, adding=True)
        response = self.mentioned[self.response]
        if any(self.response in term and len(term) > 1 for term in found):
            raise right.span.error(f"the response {response.label} cannot be in an interaction")
        if repeated := frozenset([self.response]) in found:
            fate = "so it predicts itself" if keep_response else "and is dropped"
            note = f"the response {response.label} is also a predictor, {fate}"
            warnings.warn(note, ParityWarning, stacklevel=2)
        dropped = None if repeated and keep_response else self.response
        keys = [k for k, term in self.mentioned.items() if k != dropped and not is_offset(term)]
        place = {key: at for at, key in enumerate(keys)}
        terms = [
            tuple(sorted(place[key] for key in term)) for term in found if term <= place.keys()
        ]
        return Crossed(
            response,
            tuple(self.mentioned[key] for key in keys),
            tuple(sorted(terms, key=len)),
            self.intercept,
            tuple(filter(is_offset, self.mentioned.values())),
            f"{response.text} ~ {deparse(self.without_dot(right, '+'), exact=True)}",
        )

    def members(self, node: Node, adding: bool) -> _Sum:
        if node == Name("."):
            return {frozenset([key]): None for key in self.other_columns(Name(".", span=node.span))}
        if isinstance(node, Constant) and node.value in (0, 1):
            self.intercept = (node.value == 1) == adding
            return {}
        first, operations = chain(node, *_OPERATORS)
        if operations:
            found = self.members(first, adding)
            for operation in operations:
                found = self.combined(found, operation, adding)
            return found
        if inside := operands_of(node, "(", "+"):
            return self.members(inside[0], adding)
        if inside := operands_of(node, "-"):
            self.members(inside[0], not adding)
            return {}
        if inside := operands_of(node, "^"):
            return self.power(node, inside[0], inside[1], adding)
        return {frozenset([self.variable(node)]): None}

    def combined(self, left: _Sum, operation: Call, adding: bool) -> _Sum:
        operator = operation.name
        right = self.members(operation.operands[1], adding != (operator == "-"))
        if operator == "+":
            left.update(right)
            return left
        if operator == "-":
            return {term: None for term in left if term not in right}
        if not (left and right):
            raise operation.span.error(f"{operator} needs a term on each side")
        if operator == "%in%":
            return _products(left, [frozenset().union(*right)], operation)
        if operator == "/":
            return left | _products([frozenset().union(*left)], right, operation)
        products = _products(left, right, operation)
        return products if operator == ":" else left | right | products

    def power(self, node: Node, base: Node, power: Node, adding: bool) -> _Sum:
        if not isinstance(power, Constant) or power.value not in range(2, 101):
            raise node.span.error("^ crosses terms, from 2 to 100 at a time; a power needs I()")
        found = members = self.members(base, adding)
        if len(members) == 1:
            text = deparse(node)
            note = f"in a formula {text} means {deparse(base)}; the power is I({text})"
            warnings.warn(note, ParityWarning, stacklevel=2)
        for _ in range(int(power.value) - 1):
            found = _products(members, found, node)
        return found

    def without_dot(self, node: Node, parent: str) -> Node:
        if not self.dot:
            return node
        if node == Name("."):
            columns = [self.mentioned[key].node for key in self.dot]
            total = reduce(lambda left, right: call("+", left, right), columns)
            return total if parent in ("+", "(") or len(columns) == 1 else call("(", total)
        first, operations = chain(node, *_OPERATORS, "^")
        if not operations:
            if isinstance(node, Call) and node.name == "(":
                return replace(node, arguments=((None, self.without_dot(node.operands[0], "(")),))
            return node
        result = self.without_dot(first, operations[0].name)
        for operation in operations:
            right = self.without_dot(operation.operands[1], operation.name)
            result = call(operation.name, result, right)
        return result


def _products(
    left: Iterable[frozenset[Hashable]], right: Iterable[frozenset[Hashable]], node: Node
) -> _Sum:
    left, right = list(left), list(right)
    if len(left) * len(right) > MAX_TERMS:
        raise node.span.error(f"this gives more than {MAX_TERMS:,} terms")
    return {one | other: None for one in left for other in right}
