"""A formula, and the terms that it stands for once a table's columns are known."""

import re
import warnings
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field, replace
from functools import lru_cache

import pandas as pd

from parity.base.errors import FormulaError, ParityWarning
from parity.rlang.formula.evaluate import (
    BUILT_IN,
    column_name,
    column_names,
    evaluate,
    names_in,
    position,
)
from parity.rlang.formula.learning import depends_on_rows, learned
from parity.rlang.formula.matrix_terms import matrix_columns
from parity.rlang.formula.term_functions import checked
from parity.rlang.syntax.deparse import binds_loosely, deparse
from parity.rlang.syntax.expression import Call, Constant, Name, Node, chain, operands_of
from parity.rlang.syntax.parser import check_length, parse_expression, parse_sides
from parity.rlang.text.names import ColumnNames
from parity.rlang.values.vector import Vector

_INTERACTIONS = ("*", ":", "/", "%in%", "^")
# What pandas calls an index that it saved and read back as a column. A dot leaves it out.
_SAVED_INDEX = re.compile(r"Unnamed: 0(?:\.[0-9]+)*")


@dataclass(frozen=True)
class Term:
    """One variable of a model.

    Attributes
    ----------
    label
        R's term label.
    name
        rpart's name for the column, as in ``frame$var``: the label, less a lone name's backticks.
    columns
        The names that it reads, as the formula spells them.
    text
        The label with every digit of its constants, so that it parses back to the same term.
    """

    label: str
    name: str
    columns: tuple[str, ...]
    text: str
    node: Node = field(repr=False, compare=False)

    def evaluate(self, data: pd.DataFrame) -> Vector:
        """Return the term's value in each row, as R computes it."""
        return evaluate(self.node, data)

    def learn(self, data: pd.DataFrame) -> "Term":
        """Return the term with what it takes from these rows written into its text.

        Its value in any row then depends on that row alone.

        Examples
        --------
        >>> parse_term("scale(x)").learn(pd.DataFrame({"x": [1, 3, 5]})).text
        'scale(x, center = 3, scale = 2)'
        """
        if isinstance(self.node, Name):
            return self
        return self.computed_by(learned(self.node, data))

    def computed_by(self, node: Node) -> "Term":
        """Return the term under the same name, with another expression."""
        text = deparse(node, exact=True)
        return replace(parse_term(text), label=self.label, name=self.name)

    @property
    def depends_on_rows(self) -> bool:
        """Whether it has yet to `learn`, so that a row's value would change with the others."""
        return depends_on_rows(self.node)

    def split(self) -> tuple["Term", ...]:
        """Return a term for each column of a matrix term, as R names them, or else this one.

        Examples
        --------
        >>> [(term.name, term.text) for term in parse_term("poly(x, 2)").split()]
        [('poly(x, 2)1', 'poly(x, 2)[, 1]'), ('poly(x, 2)2', 'poly(x, 2)[, 2]')]
        """
        columns = matrix_columns(self.node)
        return tuple(
            replace(self.computed_by(node), label=self.label + suffix, name=self.name + suffix)
            for suffix, node in columns.items()
        ) or (self,)


@dataclass(frozen=True)
class Terms:
    """A formula with its dot expanded and its subtractions made.

    `removed` has the terms taken out with ``-``. R keeps them in its model frame, where they count
    in deciding which rows are wholly missing. `text` parses back to the same terms. A matrix term
    is one of the `whole_predictors`, and each of its columns one of the `predictors`.
    """

    response: Term
    predictors: tuple[Term, ...]
    offsets: tuple[Term, ...]
    removed: tuple[Term, ...]
    text: str
    whole_predictors: tuple[Term, ...]

    def table(self, data: pd.DataFrame) -> pd.DataFrame:
        """Return the columns that the terms read, named as `text` names them."""
        names = column_names(data)
        found = {
            name.name: position(name, names)
            for term in (self.response, *self.predictors, *self.offsets, *self.removed)
            for name in _column_nodes(term.node, names)
        }
        return data.iloc[:, list(found.values())].set_axis(list(found), axis=1)


@dataclass(frozen=True, eq=False)
class Formula:
    """A parsed formula. See `parse_formula`."""

    text: str
    left: Node = field(repr=False)
    right: Node = field(repr=False)

    def resolve(self, columns: Iterable[Hashable]) -> Terms:
        """Return the terms for a table with these columns, and check every name."""
        labels = columns.tolist() if isinstance(columns, pd.Index) else columns
        return self._warned(*_expand(self, tuple(map(str, labels))))

    def terms(self) -> Terms:
        """Return the terms of a formula that has no dot, with no table at hand."""
        return self._warned(*_expand(self, None))

    @staticmethod
    def _warned(terms: Terms, notes: tuple[str, ...]) -> Terms:
        for note in notes:
            warnings.warn(note, ParityWarning, stacklevel=3)
        return terms


def parse_formula(text: str) -> Formula:
    """Parse an R model formula. It is never evaluated as Python.

    Raises
    ------
    FormulaError
        If the text is not a formula, calls an unknown function or is past a limit.

    Examples
    --------
    >>> terms = parse_formula("log(y) ~ . - id + I(x^2)").resolve(["id", "x", "a b", "y"])
    >>> [term.name for term in terms.predictors]
    ['x', 'a b', 'I(x^2)']
    >>> terms.text
    'log(y) ~ x + `a b` + I(x^2) - id'
    """
    return _parsed(_text(text))


def parse_term(text: str) -> Term:
    """Parse one R expression, in which every operator has its ordinary meaning.

    Examples
    --------
    >>> table = pd.DataFrame({"Age": [8, 30, None], "Sex": ["male", "male", "female"]})
    >>> parse_term("Age > 10 & Sex == 'male'").evaluate(table).values
    array([0., 1., 0.])
    """
    return _term(checked(parse_expression(_text(text))), None)


def _text(text: str) -> str:
    if not isinstance(text, str):
        raise FormulaError(f"a formula is text, such as 'y ~ x + z', not {type(text).__name__}")
    return text


@lru_cache(maxsize=64)
def _parsed(text: str) -> Formula:
    return Formula(text, *map(checked, parse_sides(text)))


@lru_cache(maxsize=64)
def _expand(formula: Formula, columns: tuple[str, ...] | None) -> tuple[Terms, tuple[str, ...]]:
    expansion = _Expansion(formula, None if columns is None else ColumnNames(columns))
    return expansion.terms(), tuple(expansion.notes)


def _column_nodes(node: Node, names: ColumnNames | None) -> list[Name]:
    """Return the names that stand for columns, and not for T, F or pi."""
    every = names_in(node)
    found = [n for n in every if n.name not in BUILT_IN or (names and names.find(n.name))]
    return found or every


def _term(node: Node, names: ColumnNames | None) -> Term:
    read = _column_nodes(node, names)
    for name in read:
        if name.name == ".":
            raise name.span.error("a dot can only stand as a term of its own, after ~")
        if names is not None:
            position(name, names)
    label = deparse(node)
    if isinstance(node, Name):
        return Term(label, node.name, (node.name,), label, node)
    columns = tuple(dict.fromkeys(name.name for name in read))
    return Term(label, label, columns, deparse(node, exact=True), node)


def is_offset(term: Term) -> bool:
    return bool(operands_of(term.node, "offset"))


class Mentions:
    """The variables of a formula, noted in the order in which it names them."""

    def __init__(self, formula: Formula, names: ColumnNames | None) -> None:
        self.formula, self.names = formula, names
        self.notes: list[str] = []
        self.mentioned: dict[Hashable, Term] = {}
        self.dot: list[Hashable] | None = None
        self.response = self.variable(formula.left)

    @staticmethod
    def written(term: Term) -> str:
        return f"({term.text})" if binds_loosely(term.node) else term.text

    def variable(self, node: Node) -> Hashable:
        """Note a variable and return its key, which both spellings of a column share."""
        term = _term(node, self.names)
        if not term.columns:
            raise node.span.error("a term must use a column; a name is written without quotes")
        name = column_name(node)
        key = position(name, self.names) if self.names and name else name or term.label
        self.mentioned.setdefault(key, term)
        return key

    def other_columns(self, dot: Name) -> list[Hashable]:
        names = self.names
        if names is None:
            raise dot.span.error("a dot needs a table to say which columns it stands for")
        if self.dot is None:
            left = _column_nodes(self.formula.left, names)
            in_response = {position(name, names) for name in left}
            spelt = {
                at: name.name
                for name in names_in(self.formula.right)
                for at in names.find(name.name)
            }
            self.dot = []
            for at, own in enumerate(names.own):
                if own == "." or "\0" in own:
                    raise dot.span.error(f"a formula cannot name the column {own!r}; rename it")
                if at not in in_response and not _SAVED_INDEX.fullmatch(own):
                    name = spelt.get(at) or own or names.mended[at]
                    self.dot.append(self.variable(Name(name, span=dot.span)))
        return self.dot


class _Expansion(Mentions):
    """R's algebra of terms, without the interactions that a tree has no use for."""

    def terms(self) -> Terms:
        kept = self.members(self.formula.right, adding=True)
        response = self.mentioned.pop(self.response)
        if self.response in kept:
            self.notes.append(f"the response {response.label} is also a predictor, and is dropped")
        offsets = [term for term in self.mentioned.values() if is_offset(term)]
        others = {key: term for key, term in self.mentioned.items() if not is_offset(term)}
        predictors = [others[key] for key in kept if key in others]
        removed = [term for key, term in others.items() if key not in kept]
        if not predictors:
            raise self.formula.right.span.error("the formula leaves no predictor to split on")
        text = f"{response.text} ~ " + " + ".join(map(self.written, predictors + offsets))
        text = " - ".join([text, *map(self.written, removed)])
        check_length(text)
        columns = tuple(column for term in predictors for column in term.split())
        return Terms(response, columns, tuple(offsets), tuple(removed), text, tuple(predictors))

    def members(self, node: Node, adding: bool) -> dict[Hashable, None]:
        """Return the ordered set of variables that a part of the right side stands for."""
        if isinstance(node, Name) and node.name == ".":
            return dict.fromkeys(self.other_columns(node))
        if isinstance(node, Constant) and node.value in (0, 1):
            if (node.value == 0) == adding:
                raise node.span.error(
                    "a tree has no intercept to remove, and R's rpart would lose its first "
                    "predictor instead; leave this out"
                )
            return {}
        if inside := operands_of(node, "("):
            return self.members(inside[0], adding)
        if operands_of(node, "Surv"):
            raise node.span.error("only the response can be a survival time; join terms with +")
        if isinstance(node, Call) and node.name in ("+", "-"):
            first, operations = chain(node, "+", "-")
            found = self.members(first, adding) if operations else {}
            for operation in operations or [node]:
                plus = operation.name == "+"
                for key in self.members(operation.operands[-1], adding == plus):
                    if plus:
                        found.setdefault(key)
                    else:
                        found.pop(key, None)
            return found
        if isinstance(node, Call) and node.name in _INTERACTIONS:
            return self.power(node, adding)
        return {self.variable(node): None}

    def power(self, node: Call, adding: bool) -> dict[Hashable, None]:
        """Allow ``x^2``, which R reads as ``x``. Anything else here is an interaction."""
        base, power = node.operands
        crossed = (
            isinstance(power, Constant) and type(power.value) in (int, float) and power.value >= 2
        )
        if node.name == "^" and crossed and len(found := self.members(base, adding)) == 1:
            text = deparse(node)
            self.notes.append(f"in a formula {text} means {deparse(base)}; the power is I({text})")
            return found
        raise node.span.error(
            f"{node.name} makes an interaction here, and a tree finds those itself; "
            "join the terms with +, or put I() around a calculation"
        )
