"""The explanation of a single tree: one row's way down it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parity.engine.records import BOTH, LEFT, STAY, Shape
from parity.models.common.explanation import Question, shown
from parity.models.common.model import Model
from parity.models.common.parts import Variable
from parity.rlang.formula.evaluate import column_name
from parity.rlang.formula.terms import Term
from parity.rlang.text.number_format import format_g

_COLUMNS = ("node", "variable", "value", "decided_by", "condition", "side")
_DIGITS = 15


@dataclass(frozen=True)
class Step:
    """What happened at one node."""

    node: int
    #: The variable that decided, and the row's value of it; the primary one's if none did.
    variable: str
    value: Any
    #: "primary", "surrogate", "majority", "missing rule" (scikit-learn's), or "none".
    decided_by: str
    #: The condition that the row met, if a split decided.
    condition: str | None
    #: "left", "right", or None if the row stays.
    side: str | None
    text: str


@dataclass(frozen=True, repr=False)
class Explanation:
    """One row's way down a tree. Printing it gives the text.

    ``parity.rpart_plot(tree, path=explanation.node)`` marks the way on the picture.
    """

    tree: Model
    steps: tuple[Step, ...]
    #: The number of the node where the row ends, the class or the value there, and that in words.
    node: int
    prediction: Any
    ending: str
    notes: tuple[str, ...] = ()

    @property
    def table(self) -> pd.DataFrame:
        """A row per node at which the row met a split."""
        rows = [[getattr(step, name) for name in _COLUMNS] for step in self.steps]
        return pd.DataFrame(rows, columns=_COLUMNS, dtype=object).set_index("node")

    def __repr__(self) -> str:
        steps = (f"node {step.node}: {step.text}" for step in self.steps)
        return "\n".join([*steps, self.ending, *self.notes])


class Walk:
    """One row in a tree. A subclass says what becomes of it where the primary split cannot."""

    def __init__(
        self,
        tree: Any,
        terms: Sequence[Term],
        shape: Shape,
        columns: Sequence[NDArray[Any]],
        question: Question,
    ) -> None:
        self.tree, self.terms, self.shape, self.question = tree, terms, shape, question
        self.variables: tuple[Variable, ...] = tree.variables
        self.values = [column[0].item() for column in columns]
        self.steps: list[Step] = []
        #: The position of the node that the row has reached, and its number.
        self.at, self.number = 0, 1

    def descend(self) -> None:
        question = self.question
        question.refuse_level("a tree's explanation is its one path")
        while (node := self.shape.nodes[self.at])["right"]:
            row = int(node["split"])
            name, value, state = self.seen(row)
            if (code := self.side(row)) != STAY:
                step = self.sent("primary", name, value, state, code, self.condition(row, code))
            else:
                column = int(self.shape.splits[row]["column"])
                if self.variables[column].coded and self.values[column]:
                    state += self.why_unsent(column)
                step = self.undecided(name, value, state)
            self.steps.append(step)
            if step.side is None:
                break
            left = step.side == "left"
            self.at = self.at + 1 if left else int(node["right"])
            self.number = 2 * self.number + (not left)

    def explanation(self, value: float, named: str, share: float | None, n: str) -> Explanation:
        """`value` is the last node's mean or its class from 1, and `share` that class's."""
        levels, classes = self.tree.levels, self.tree.classes
        text = levels[int(value) - 1] if levels else format_g(value, 7)
        details = f"n = {n}" if share is None else f"probability {format_g(share, 4)}, n = {n}"
        kind = "node" if self.shape.nodes["right"][self.at] else "leaf"
        ending = f"{kind} {self.number}: {named} {text} ({details})"
        prediction = classes[int(value) - 1] if classes else value
        return Explanation(self.tree, tuple(self.steps), self.number, prediction, ending)

    def why_unsent(self, column: int) -> str:
        return ", which no training row here had"

    def undecided(self, name: str, value: Any, state: str) -> Step:
        return Step(self.number, name, value, "none", None, None, f"{state}, so it stays")

    def sent(self, by: str, name: str, value: Any, state: str, code: int, reason: str) -> Step:
        side = "left" if code == LEFT else "right"
        condition = reason if by in ("primary", "surrogate") else None
        text = f"{state}, so {side} ({reason})"
        return Step(self.number, name, value, by, condition, side, text)

    def side(self, row: int) -> int:
        split = self.shape.splits[row]
        value = self.values[split["column"]]
        if self.variables[split["column"]].coded:
            return int(self.shape.sides[split["first_side"] + value - 1]) if value else STAY
        if math.isnan(value):
            return STAY
        return int(split["lower"]) ^ BOTH if value >= float(split["cut"]) else int(split["lower"])

    def seen(self, row: int) -> tuple[str, Any, str]:
        """Return a split's variable, the row's value of it, and that in words."""
        at = int(self.shape.splits[row]["column"])
        name, value, state = self.own(at)
        origins = self.question.origins
        if (origin := origins.get(name)) is None or (origin.name, origin.value) == (name, value):
            return name, value, state
        # An outer model has made this column, and the tree is printed in its terms.
        made = state.removeprefix(f"{name} is ")
        text = f"{origin}, which makes {'it' if origin.name == name else name} {made}"
        return origin.name, origin.value, text

    def own(self, at: int) -> tuple[str, Any, str]:
        variable, value = self.variables[at], self.values[at]
        name = variable.name
        if variable.coded and value:
            return (
                name,
                variable.levels[value - 1],
                f"{name} is {shown(variable.levels[value - 1])}",
            )
        if variable.coded:
            vector = self.tree.inputs.evaluate(self.terms[at], self.question.table, "missing")
            if not vector.missing[0] and vector.coded:
                label = vector.levels[vector.values[0] - 1]
                return name, label, f"{name} is {shown(label)}, a new level that counts as missing"
        if variable.coded or math.isnan(value):
            return name, None, f"{name} is missing"
        if variable.kind == "logical":
            return name, bool(value), f"{name} is {'TRUE' if value else 'FALSE'}"
        return name, value, f"{name} is {self.amount(at, value)}"

    def amount(self, at: int, value: float) -> str:
        """Write a number in its column's own terms."""
        name = column_name(self.terms[at].node)
        column = self.tree.inputs.column(name.name) if name else None
        if column is not None and math.isfinite(value) and abs(value) < 9e9:
            if column.type == "date" and abs(value) < 2e6:
                return str(np.datetime64(math.ceil(value), "D"))
            if column.type == "datetime":
                moment = pd.Timestamp(round(value * 1e6), unit="us", tz=column.zone)
                return str(moment)
            if column.type in ("duration", "time"):
                return f"{format_g(value, _DIGITS)} {column.unit}"
        return format_g(value, _DIGITS)

    def condition(self, row: int, code: int) -> str:
        split = self.shape.splits[row]
        at = int(split["column"])
        variable = self.variables[at]
        if variable.coded:
            sides = self.shape.sides[split["first_side"] :][: len(variable.levels)]
            levels = [shown(variable.levels[k]) for k in np.flatnonzero(sides == code)]
            listed = f"= {levels[0]}" if len(levels) == 1 else f"in {{{', '.join(levels)}}}"
            return f"{variable.name} {listed}"
        if variable.kind == "logical":
            return f"{variable.name} = {'TRUE' if self.values[at] else 'FALSE'}"
        operator, cut = self.comparison(row, code)
        return f"{variable.name} {operator} {self.amount(at, cut)}"

    def comparison(self, row: int, code: int) -> tuple[str, float]:
        split = self.shape.splits[row]
        return "<" if split["lower"] == code else ">=", float(split["cut"])
