"""What a picture says at each node and each split."""

import math
import textwrap
import unicodedata
import warnings
from collections.abc import Sequence
from itertools import count
from typing import Any, Protocol

import numpy as np
import pandas as pd

from parity.base.errors import ControlError, ParityWarning
from parity.models.rpart.model import Tree
from parity.models.rpart.parts import class_count
from parity.models.rpart.text.labels import (
    MAX_DIGITS,
    level_names,
    side_is_lower,
    side_levels,
    side_operator,
    split_variable,
    whole_argument,
)
from parity.models.tree.model import DevianceTree
from parity.plot.dressing import dressed
from parity.rlang.text.abbreviate import abbreviate
from parity.rlang.text.number_format import signif

Lines = tuple[str, ...]

#: Text is wrapped at this many characters, and cut short after this many lines.
WRAP, MAX_LINES = 30, 10
#: With more classes, a box shows only the fitted class's probability unless asked for all.
MANY_CLASSES = 10
_CUT_DIGITS = 4
#: What ``digits=0`` stands for: the digits that R prints.
_R_DIGITS = 7
_MAX_LENGTH = 10_000
_PER_LINE = 6

# The values of `extra` that each method has, and what they add to a box.
_CLASS_EXTRAS = {
    1: "rows per class",
    2: "correct / rows",
    3: "wrong / rows",
    4: "probability per class",
    5: "probability per class",
    6: "probability of {}",
    7: "probability of {}",
    8: "its probability",
    9: "share of all rows per class",
    10: "share of all rows that are {}",
    11: "share of all rows that are {}",
}
_RATE_EXTRAS = {1: "events / rows", 2: "events"}
_EXTRAS = {
    "anova": {1: "rows"},
    "class": _CLASS_EXTRAS,
    "poisson": _RATE_EXTRAS,
    "exp": _RATE_EXTRAS,
}
_WITHOUT_CLASS = (5, 7, 11)
_SECOND_CLASS = (6, 7, 10, 11)
_VALUES = {"anova": "mean", "class": "predicted class", "poisson": "rate", "exp": "relative rate"}


class Estimator(Protocol):
    """A fitted `RpartClassifier` or `RpartRegressor`, or anything else that holds a Tree so."""

    tree_: Tree


Drawn = Tree | DevianceTree | Estimator


def tree_of(fit: Drawn) -> Tree:
    if isinstance(fit, DevianceTree):
        return dressed(fit)
    tree = fit if isinstance(fit, Tree) else getattr(fit, "tree_", None)
    if not isinstance(tree, Tree):
        hint = "; parity.scikit.view.view makes one of it" if tree is not None else ""
        raise ControlError(
            "only a parity Tree can be drawn, or a fitted RpartClassifier or RpartRegressor, "
            f"not this {type(fit).__name__}{hint}"
        )
    tree.needs("a picture", "frame$wt", "frame$yval2")
    return tree


def shortened(names: Sequence[str], length: int) -> Sequence[str]:
    """Abbreviate names. A negative length cuts them short, but no shorter than keeps them apart.

    Examples
    --------
    >>> shortened(["Pclass", "Parch"], 3), shortened(["Pclass", "Parch"], -1)
    (['Pcl', 'Prc'], ['Pc', 'Pa'])
    """
    if length >= 0:
        return abbreviate(names, length) if length else names
    kept = next(n for n in count(-length) if len({name[:n] for name in names}) == len(set(names)))
    return [name[:kept] for name in names]


def printable(text: str) -> str:
    """Return text with an escape for each character that cannot be drawn or stand in XML."""
    hidden = ("Cc", "Cs", "Cn", "Zl", "Zp")
    return "".join(repr(c)[1:-1] if unicodedata.category(c) in hidden else c for c in text)


def wrapped(text: str, width: int = WRAP) -> Lines:
    lines = textwrap.wrap(printable(text[: width * MAX_LINES * 2]), width, break_on_hyphens=False)
    return tuple(lines if len(lines) <= MAX_LINES else [*lines[: MAX_LINES - 1], "…"])


def number(value: float, digits: int) -> str:
    """Return a number to `digits` significant digits, but with all of its whole part.

    Examples
    --------
    >>> [number(x, 2) for x in (0.3838, 22.53, 15743.4, 3e-7)]
    ['0.38', '23', '15743', '3e-07']
    """
    if 10**digits <= abs(value) + 0.5 < 1e12:
        return f"{value:.0f}"
    return f"{value + 0.0:.{digits}g}"


class Wording:
    """The text of a tree's boxes and splits, for the arguments of rpart.plot with these names."""

    def __init__(
        self,
        tree: Tree,
        extra: Any,
        digits: int,
        faclen: int = 0,
        varlen: int = 0,
        roundint: bool = False,
    ) -> None:
        self.tree = tree
        # R's negative digits only turn off its engineering exponents, which we never write.
        self.digits = abs(whole_argument("digits", digits, -MAX_DIGITS, MAX_DIGITS)) or _R_DIGITS
        self.faclen = whole_argument("faclen", faclen, -_MAX_LENGTH, _MAX_LENGTH)
        varlen = whole_argument("varlen", varlen, -_MAX_LENGTH, _MAX_LENGTH)
        self.names = shortened([variable.name for variable in tree.variables], varlen)
        self.class_names = shortened(tree.ylevels, varlen)
        yval2 = tree.nodes.yval2
        self.classes = class_count(yval2) if tree.method == "class" and yval2 is not None else 0
        self.percent, self.extra = divmod(self._checked(extra), 100)
        self.cuts = self._cut_texts() | (self._rounded_cuts() if roundint else {})

    def node(self, position: int) -> Lines:
        """Return the lines in the box of the node at this position in preorder."""
        nodes = self.tree.nodes
        if self.classes:
            lines = self._class_lines(position)
        else:
            lines = [number(nodes.yval[position], self.digits)]
            rows = nodes.n[position]
            if self.extra and nodes.yval2 is None:
                lines.append(f"n={rows}")
            elif self.extra and nodes.yval2 is not None:
                events = self._count(nodes.yval2[position, 1])
                lines.append(f"{events} / {rows}" if self.extra == 1 else events)
        if self.percent:
            lines.append(self._percentage(nodes.wt[position] / nodes.wt[0]))
        return tuple(lines)

    def variable(self, position: int) -> Lines:
        """Return the name of the variable that a node splits on."""
        return wrapped(self.names[self.tree.split_rows.var[self.tree.first_split[position]]])

    def divided(self, position: int) -> tuple[Lines, Lines]:
        """Return the lines of a node that stay in its box, and those that can go under it."""
        lines = self.node(position)
        named = self.classes and self.extra not in _WITHOUT_CLASS
        inside = len(self.class_name(int(self.tree.nodes.yval[position]) - 1)) if named else 1
        rest = lines[inside:]
        one_figure = len(rest) == 2 and " " not in rest[0]
        return lines[:inside], ("  ".join(rest),) if one_figure else rest

    def split(self, position: int, left: bool = True, named: bool = True) -> Lines:
        """Return the condition for one side of a node's split, with or without its variable."""
        tree, row = self.tree, int(self.tree.first_split[position])
        variable = split_variable(tree, row)
        name = self.names[tree.split_rows.var[row]] if named else ""
        cut, lower = tree.split_rows.index[row], side_is_lower(tree, row, left)
        gaps: Lines = ()
        if tree.missing_left is not None:
            gaps = ("or missing" if tree.missing_left[position] == left else "not missing",)
        if variable.levels:
            return self._level_lines(f"{name} =" if named else "", row, left) + gaps
        if gaps and math.isinf(cut):
            condition, gaps = "is known" if lower == (cut > 0) else "is missing", ()
        elif variable.kind == "logical":
            condition = "= FALSE" if lower else "= TRUE"
        else:
            condition = f"{side_operator(tree, row, left)} {self.cuts[row]}"
        return _filled([*wrapped(name), condition]) + gaps

    def key(self) -> str:
        """Return a sentence that says what the lines of a box are."""
        tree = self.tree
        parts = [] if self.classes and self.extra in _WITHOUT_CLASS else [_VALUES[tree.method]]
        if self.extra:
            second = _level(self.class_names[1]) if len(tree.ylevels) > 1 else ""
            parts.append(_EXTRAS[tree.method][self.extra].format(second))
        if self.percent:
            weighted = (tree.nodes.wt != tree.nodes.n).any()
            parts.append("share of the weight" if weighted else "share of rows")
        return f"Boxes: {', '.join(parts)}"

    def class_name(self, code: int) -> Lines:
        return wrapped(_level(self.class_names[code]), 20)

    def _checked(self, extra: Any) -> int:
        method = self.tree.method
        if isinstance(extra, str) and extra.lower() == "auto":
            if self.classes:
                return 106 if self.classes == 2 else 104 if self.classes <= MANY_CLASSES else 108
            return 100 if method == "anova" else 101
        known = [0, *_EXTRAS[method]]
        if self.classes == 1:
            known = [code for code in known if code not in _SECOND_CLASS]
        if (
            not isinstance(extra, int | np.integer)
            or not 0 <= extra < 200
            or extra % 100 not in known
        ):
            raise ControlError(
                f"for this tree of method {method}, extra must be 'auto' or one of "
                f"{', '.join(map(str, known))}, plus 100 for percentages, not {extra!r}"
            )
        return int(extra)

    def _class_lines(self, position: int) -> list[str]:
        row = self.tree.require(self.tree.yval2, "class counts")[position]
        fitted, k, extra = int(row[0]) - 1, self.classes, self.extra
        counts, shares = row[1 : 1 + k], row[1 + k : -1] * (row[-1] if extra >= 9 else 1)
        lines = [] if extra in _WITHOUT_CLASS else list(self.class_name(fitted))
        cells = []
        if extra == 1:
            cells = [self._count(value) for value in counts]
        elif extra in (2, 3):
            part = counts[fitted] if extra == 2 else np.delete(counts, fitted).sum()
            cells = [f"{self._count(part)} / {self._count(counts.sum())}"]
        elif extra in (4, 5, 9):
            cells = [f"{share:.{self.digits}f}".removeprefix("0") for share in shares]
        elif extra:
            cells = [f"{shares[fitted if extra == 8 else 1]:.{self.digits}f}"]
        return lines + [
            "  ".join(cells[i : i + _PER_LINE]) for i in range(0, len(cells), _PER_LINE)
        ]

    def _count(self, weight: float) -> str:
        return number(weight, max(self.digits, 3))

    def _percentage(self, share: float) -> str:
        decimals = max(self.digits - 2, 0)
        text = f"{100 * share:.{decimals}f}"
        return f"<{10**-decimals:.{decimals}f}%" if share > 0 and float(text) == 0 else f"{text}%"

    def _level_lines(self, start: str, row: int, left: bool) -> Lines:
        levels = split_variable(self.tree, row).levels
        names = level_names(levels, 1) if self.faclen == 1 else shortened(levels, self.faclen)
        sent = side_levels(self.tree, row, left)
        if not sent:
            return wrapped(f"{start.removesuffix('=')}is missing")
        shown = min(len(sent), WRAP * MAX_LINES // 3)
        while True:
            texts = [f"{_level(names[code])}," for code in sent[:shown]]
            texts[-1] = texts[-1][:-1]
            more = [f"and {len(sent) - shown:,} more"] * (shown < len(sent))
            lines = _filled([line for text in (start, *texts, *more) for line in wrapped(text, 44)])
            if len(lines) <= MAX_LINES or shown == 1:
                return lines
            shown -= 1

    def _cut_texts(self) -> dict[int, str]:
        """Return each primary cut, with enough digits that no two on one variable look alike."""
        splits = self.tree.split_rows
        rows = self.tree.first_split[:-1][~self.tree.is_leaf]
        texts: dict[int, str] = {}
        for var in np.unique(splits.var[rows]):
            own = rows[splits.var[rows] == var].tolist()
            cuts = splits.index[own].tolist()
            # Cuts that are equal but for the rounding of a midpoint are one cut.
            distinct = len({f"{cut:.15g}" for cut in cuts})
            for digits in count(max(self.digits, _CUT_DIGITS)):
                shown = [_cut(cut, digits) for cut in cuts]
                if len(set(shown)) >= distinct or digits >= 15:
                    break
            texts.update(zip(own, shown, strict=True))
        return texts

    def _rounded_cuts(self) -> dict[int, str]:
        """Return the cuts in columns of whole numbers, as whole numbers that part them alike."""
        tree = self.tree
        if tree.source is None:
            news = "roundint needs the training table, which this tree lacks; no cut is rounded"
            warnings.warn(news, ParityWarning, stacklevel=4)
            return {}
        data, texts = tree.source.data, {}
        rows = tree.first_split[:-1][~tree.is_leaf]
        for var in np.unique(tree.split_rows.var[rows]):
            column = data.get(tree.variables[var].name)
            if not pd.api.types.is_numeric_dtype(column) or (column.dropna() % 1 != 0).any():
                continue
            for row in rows[tree.split_rows.var[rows] == var].tolist():
                cut = tree.split_rows.index[row]
                texts[row] = f"{(np.floor(cut) if tree.from_sklearn else np.ceil(cut)) + 0.0:.0f}"
        return texts


def _cut(value: float, digits: int) -> str:
    """Keep a decimal, so that a cut between two whole numbers is not shown as one of them."""
    whole = len(f"{abs(value):.0f}") if abs(value) < 1e15 else 0
    digits = max(digits, whole + 1)
    return f"{signif(value, digits) + 0.0:.{digits}g}"


def _level(name: str) -> str:
    """Quote a level that would be invisible, or would read as two."""
    return name if name.strip() and ", " not in name else f'"{name}"'


def _filled(pieces: Sequence[str]) -> Lines:
    """Join pieces into lines, breaking none of them."""
    lines: list[str] = []
    for piece in pieces:
        if lines and len(lines[-1]) + len(piece) < WRAP:
            lines[-1] += f" {piece}"
        else:
            lines.append(piece)
    return tuple(lines)
