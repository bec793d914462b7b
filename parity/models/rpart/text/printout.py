"""What R's ``print`` and ``printcp`` show of a tree."""

import math
from collections.abc import Iterable

import numpy as np

from parity.models.rpart.model import CP_COLUMNS, Tree
from parity.models.rpart.parts import class_columns
from parity.models.rpart.text.labels import MAX_DIGITS, labels, whole_argument
from parity.rlang.text.collate import r_sorted
from parity.rlang.text.number_format import format_g, format_number, format_numbers, signif
from parity.rlang.text.padding import matrix_lines, vector_lines

_TITLES = {
    "anova": "Regression tree:",
    "class": "Classification tree:",
    "poisson": "Rates regression tree:",
    "exp": "Survival regression tree:",
}


def rounded(values: Iterable[float], digits: int) -> list[str]:
    """Round to `digits` and format jointly. As in R, no more than seven digits are shown."""
    return format_numbers([signif(float(value), digits) for value in values])


def count_line(tree: Tree) -> str:
    """Return the number of rows, and of those dropped."""
    dropped = tree.deleted
    if not dropped:
        return f"n= {tree.nodes.n[0]} "
    plural = "s" if dropped > 1 else ""
    return f"n={tree.nodes.n[0]} ({dropped} observation{plural} deleted due to missingness)"


def cp_table_lines(tree: Tree, digits: int) -> list[str]:
    """Return the cp table as R prints it."""
    columns = tree.require(tree.cp_rows, "cp table").T.tolist()
    return matrix_lines(CP_COLUMNS[: len(columns)], [format_numbers(c, digits) for c in columns])


def _class_values(tree: Tree, digits: int, nsmall: int) -> list[str]:
    _, probabilities = class_columns(tree.require(tree.yval2, "class probabilities"))
    classes = probabilities.shape[1]
    flat = probabilities.ravel().tolist()
    cells = format_numbers(flat, digits, nsmall) if classes < 5 else [format_g(p, 2) for p in flat]
    return [
        f"{tree.ylevels[int(code) - 1]} ({' '.join(cells[k * classes : (k + 1) * classes])})"
        for k, code in enumerate(tree.nodes.yval.tolist())
    ]


def _indents(tree: Tree) -> list[int]:
    """Return the depths as R shows them: a number just below a large power of 2 counts as it."""
    if tree.from_sklearn:
        return tree.depth.tolist()
    return [int(math.log2(number) + 1e-7) for number in tree.numbers]


def tree_text(
    tree: Tree, *, digits: int = 7, minlength: int = 0, spaces: int = 2, nsmall: int | None = None
) -> str:
    """Return the text of `Tree.text`."""
    digits = whole_argument("digits", digits, 1, MAX_DIGITS)
    spaces = whole_argument("spaces", spaces, 0, 100)
    nsmall = min(digits, 20) if nsmall is None else whole_argument("nsmall", nsmall, 0, 20)
    nodes = tree.nodes
    if tree.method == "class":
        legend, values = "loss, yval, (yprob)", _class_values(tree, digits, nsmall)
    else:
        legend, values = "deviance, yval", rounded(nodes.yval, digits)
    widest = len(str(max(tree.numbers)))
    columns = zip(
        _indents(tree),
        tree.numbers,
        labels(tree, digits, minlength),
        nodes.n.tolist(),
        rounded(nodes.dev, digits),
        values,
        np.where(tree.is_leaf, "*", " ").tolist(),
        strict=True,
    )
    lines = [
        count_line(tree),
        "",
        f"node), split, n, {legend}",
        "      * denotes terminal node",
        "",
    ]
    lines += [
        f"{' ' * (spaces * depth)}{number:>{widest}}) {label} {n} {dev} {value} {mark}"
        for depth, number, label, n, dev, value, mark in columns
    ]
    return "\n".join(lines)


def cp_text(tree: Tree, digits: int = 5) -> str:
    """Return the text of `Tree.cp_text`."""
    digits = whole_argument("digits", digits, 1, MAX_DIGITS)
    table = cp_table_lines(tree, digits)
    primaries = tree.split_rows.var[tree.first_split[:-1][~tree.is_leaf]]
    used = r_sorted([tree.variables[var].name for var in np.unique(primaries)])
    dev, n = tree.nodes.dev[0], tree.nodes.n[0]
    with np.errstate(all="ignore"):
        error = f"{format_number(dev, digits)}/{n} = {format_number(dev / n, digits)}"
    lines = ["", _TITLES[tree.method], tree.call, ""]
    lines += ["Variables actually used in tree construction:", *vector_lines(used), ""]
    lines += [f"Root node error: {error}", "", count_line(tree), "", *table]
    return "\n".join(lines)
