"""What R prints of a deviance tree, and of its summary."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from parity.engine import extended
from parity.models.common.arguments import choose, count, finite_number
from parity.models.tree.model import DevianceTree
from parity.models.tree.parts import LEVEL_MARKS
from parity.rlang.runtime.stats.summaries import quantile
from parity.rlang.text.abbreviate import abbreviate
from parity.rlang.text.number_format import as_character, format_numbers, round_to, signif
from parity.rlang.text.padding import named_vector_lines, vector_lines

_DIGITS = 4
_QUARTILES = ("Min.", "1st Qu.", "Median", "Mean", "3rd Qu.", "Max.")


def _figures(values: Iterable[float], digits: int = _DIGITS) -> list[str]:
    return format_numbers(signif(value, digits) for value in values)


def conditions(tree: DevianceTree, pretty: int | None) -> list[str]:
    """Return the condition that leads to each node."""
    nodes, found = tree.nodes, ["root"]
    length = 0 if pretty is None else 4 if pretty is True else int(finite_number("pretty", pretty))
    names = [abbreviate(v.levels, length) if length > 0 else v.levels for v in tree.variables]
    for at, parent in enumerate(nodes.parent.tolist()[1:], 1):
        column, side = nodes.column[parent], nodes.cutleft if at == parent + 1 else nodes.cutright
        mark, text = side[parent][0], side[parent][1:]
        if mark != ":":
            text = f" {mark} {text}"
        elif pretty is None:
            text = f":{text}"
        else:
            text = ": " + ",".join(names[column][LEVEL_MARKS.index(level)] for level in text)
        found.append(tree.variables[column].name + text)
    return found


def node_labels(tree: DevianceTree, label: Any, digits: int, shown: list[int]) -> list[str]:
    """Return what a picture says at these positions: a column of the frame, a class's p or none."""
    nodes, digits = tree.nodes, count("digits", digits, _DIGITS, 1, 15)
    if label is None:
        return []
    if label == "yval" and tree.levels:
        return [tree.levels[int(code) - 1] for code in nodes.yval[shown]]
    if (label in ("yval", "n", "dev") and label not in tree.levels) or nodes.yprob is None:
        values = getattr(nodes, choose("label", label, ("yval", "n", "dev")))
    else:
        values = nodes.yprob[:, tree.levels.index(tree.label_of(label))]
    return [_figures([value], digits)[0] for value in values[shown].tolist()]


def tree_text(tree: DevianceTree, pretty: int | None) -> str:
    nodes, heading = tree.nodes, "node), split, n, deviance, yval"
    if nodes.yprob is None:
        values = _figures(nodes.yval.tolist())
    else:
        heading += ", (yprob)"
        shares = np.reshape(format_numbers(nodes.yprob.ravel(), _DIGITS), nodes.yprob.shape)
        pairs = zip(nodes.yval.tolist(), shares.tolist(), strict=True)
        values = [f"{tree.levels[int(code) - 1]} ( {' '.join(row)} )" for code, row in pairs]
    lines, widest = [heading, "      * denotes terminal node", ""], len(str(max(nodes.numbers)))
    parts = nodes.numbers, conditions(tree, pretty), nodes.n.tolist(), _figures(nodes.dev.tolist())
    for number, label, n, dev, value, is_leaf in zip(*parts, values, nodes.is_leaf, strict=True):
        indent = "  " * math.floor(math.log2(number) + 1e-7)
        figures = f"{as_character(round_to(n, 2))} {dev} {value}"
        lines.append(f"{indent}{number:{widest}}) {label} {figures} {'*' if is_leaf else ' '}")
    return "\n".join(lines)


@dataclass(frozen=True, eq=False, repr=False)
class TreeSummary:
    """R's summary of a deviance tree. Printing it gives R's text."""

    call: str
    #: "classification" or "regression".
    type: str
    #: The variables that are split on, or None if all are.
    used: tuple[str, ...] | None
    #: The number of leaves, the root's size less that, and the leaves' deviance.
    size: int
    df: float
    dev: float
    #: For classes: the weight of the rows that are classified wrongly, and that of all.
    misclass: tuple[float, float] | None
    #: For a regression.
    residuals: pd.Series | None

    def r_fields(self) -> dict[str, Any]:
        """Return the figures under the names that R has for them."""
        parts = {name: getattr(self, name) for name in ("size", "df", "dev", "misclass")}
        parts["residuals"] = None if self.residuals is None else self.residuals.to_numpy()
        return {name: value for name, value in parts.items() if value is not None}

    def __repr__(self) -> str:
        lines = ["", f"{self.type.capitalize()} tree:", self.call]
        if self.used is not None:
            lines.append("Variables actually used in tree construction:")
            lines += vector_lines(self.used, quote=True)
        with np.errstate(all="ignore"):
            mean = float(np.float64(self.dev) / self.df)
        a, b, c = (_figures([x])[0] for x in (mean, self.dev, self.df))
        lines.append(f"Number of terminal nodes:  {self.size} ")
        lines.append(f"Residual mean deviance:  {a} = {b} / {c} ")
        if self.misclass is not None:
            wrong, total = self.misclass
            rate = wrong / total if total else np.nan
            a, b, c = _figures([rate]) + format_numbers([wrong]) + format_numbers([total])
            lines.append(f"Misclassification error rate: {a} = {b} / {c} ")
        if self.residuals is not None:
            lines += ["Distribution of residuals:", *_distribution(self.residuals.to_numpy())]
        return "\n".join(lines)


def _distribution(values: Any) -> list[str]:
    low, first, middle, third, high = np.asarray(quantile(values, names=False)).tolist()
    six = [signif(x, _DIGITS) for x in (low, first, middle, extended.mean(values), third, high)]
    # R rounds away what is below a hundred-millionth of the largest.
    largest = max(map(abs, six))
    decimals = max(0, math.floor(2 * _DIGITS - math.log10(largest) + 0.5)) if largest else 0
    shown = format_numbers((round_to(x, decimals) for x in six), _DIGITS)
    return named_vector_lines(_QUARTILES, shown)


def summary(tree: DevianceTree) -> TreeSummary:
    tree.observed("summary")
    nodes, size = tree.nodes, float(tree.nodes.n[0])
    used = tuple(dict.fromkeys(tree.names[at] for at in nodes.column[~nodes.is_leaf]))
    return TreeSummary(
        call=tree.call,
        type="classification" if tree.levels else "regression",
        used=None if len(used) == len(tree.variables) else used,
        size=tree.n_leaves,
        df=size - tree.n_leaves,
        dev=tree.deviance(),
        misclass=(tree.misclass(), size) if tree.levels else None,
        residuals=None if tree.levels else tree.residuals(),
    )
