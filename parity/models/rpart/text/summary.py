"""What R's ``summary`` shows of a tree."""

from numbers import Real

import numpy as np

from parity.base.errors import ControlError
from parity.engine import extended
from parity.models.rpart.model import Tree
from parity.models.rpart.parts import class_columns
from parity.models.rpart.text.labels import MAX_DIGITS, split_variable, whole_argument
from parity.models.rpart.text.printout import count_line, cp_table_lines, rounded
from parity.rlang.text.number_format import (
    format_f,
    format_g,
    format_number,
    format_numbers,
    round_to,
    signif,
)
from parity.rlang.text.padding import named_vector_lines, pad

#: The texts of a list of splits are aligned only if all are shorter than this.
_ALIGNED_BELOW = 25


def summary_text(tree: Tree, cp: float = 0, digits: int = 7) -> str:
    """Return the text of `Tree.summary`."""
    digits = whole_argument("digits", digits, 1, MAX_DIGITS)
    if not isinstance(cp, Real) or cp != cp:
        raise ControlError(f"cp must be a number, not {cp!r}")
    table = cp_table_lines(tree, digits)
    lines = ["Call:", tree.call, f"  {count_line(tree)}", "", *table, *_importance_lines(tree)]

    complexity = tree.nodes.complexity
    shown = [0, *(np.flatnonzero(complexity[tree.parent[1:]] > cp) + 1).tolist()]
    shown.sort(key=tree.numbers.__getitem__)
    split_texts = _split_texts(tree, digits)
    with np.errstate(all="ignore"):
        descriptions = _descriptions(tree, shown, digits)
    for position, description in zip(shown, descriptions, strict=True):
        heading = f"Node number {tree.numbers[position]}: {tree.nodes.n[position]} observations"
        inner = tree.nodes.left[position] >= 0
        if inner and complexity[position] >= cp:
            heading += f",    complexity param={rounded([complexity[position]], digits)[0]}"
        lines += ["", heading, description]
        if inner and complexity[position] > cp:
            lines += [
                _sons_line(tree, position),
                *_split_lines(tree, position, split_texts, digits),
            ]
    return "\n".join([*lines, ""])


def _importance_lines(tree: Tree) -> list[str]:
    worths = np.array([worth for _, worth in tree.importance])
    with np.errstate(all="ignore"):
        percents = np.rint(100 * worths / extended.total(worths))
    kept = np.flatnonzero(percents > 0)
    if not len(kept):
        return []
    names = [tree.importance[k][0] for k in kept]
    return ["", "Variable importance", *named_vector_lines(names, format_numbers(percents[kept]))]


def _descriptions(tree: Tree, shown: list[int], digits: int) -> list[str]:
    nodes = tree.nodes

    def g(values: np.ndarray) -> list[str]:
        return [format_g(value, digits) for value in values[shown].tolist()]

    if nodes.yval2 is None:
        return [
            f"  mean={mean}, MSE={error} "
            for mean, error in zip(g(nodes.yval), g(nodes.dev / nodes.wt), strict=True)
        ]
    if tree.method != "class":
        rows = zip(
            nodes.yval2[shown, 1], g(nodes.yval2[:, 0]), g(nodes.dev / nodes.wt), strict=True
        )
        return [
            f"  events={format_g(events)},  estimated rate={rate} , mean deviance={deviance} "
            for events, rate, deviance in rows
        ]
    share = nodes.yval2[:, -1]
    counts, probabilities = (part.tolist() for part in class_columns(nodes.yval2[shown]))
    names = pad([tree.ylevels[int(code) - 1] for code in nodes.yval[shown]])
    losses = g(nodes.dev / (nodes.wt[0] * share))
    return [
        f"  predicted class={name}  expected loss={loss}  P(node) ={chance}\n"
        f"    class counts: {' '.join(format_g(count, 6).rjust(5) for count in node_counts)}\n"
        f"   probabilities: {' '.join(format_f(p, 3).rjust(5) for p in node_probabilities)} "
        for name, loss, chance, node_counts, node_probabilities in zip(
            names, losses, g(share), counts, probabilities, strict=True
        )
    ]


def _split_texts(tree: Tree, digits: int) -> list[str]:
    splits = tree.split_rows
    rows = list(zip(splits.ncat.tolist(), splits.index.tolist(), strict=True))
    cuts = {
        cut: f"< {format_number(signif(cut, digits))}"
        for cut in {index for ncat, index in rows if ncat < 2}
    }
    widest = max(map(len, cuts.values()), default=0)
    directions = np.array([" ", "L", "-", "R"])
    return [
        f"{cuts[index]:<{widest}} to the {'left, ' if ncat < 0 else 'right,'}"
        if ncat < 2
        else f"splits as  {''.join(directions[splits.csplit[int(index) - 1, :ncat]].tolist())},"
        for ncat, index in rows
    ]


def _sons_line(tree: Tree, position: int) -> str:
    nodes, number = tree.nodes, tree.numbers[position]
    n, left, right = nodes.n[[position, nodes.left[position], nodes.right[position]]].tolist()
    line = f"  left son={2 * number} ({left} obs) right son={2 * number + 1} ({right} obs)"
    staying = n - left - right
    if staying > 1:
        return f"{line}, {staying} observations remain"
    return f"{line}, 1 observation remains" if staying == 1 else line


def _split_lines(tree: Tree, position: int, texts: list[str], digits: int) -> list[str]:
    splits = tree.split_rows
    first, end = tree.first_split[position : position + 2].tolist()
    middle = first + 1 + int(tree.nodes.ncompete[position])

    def heads(start: int, stop: int) -> list[str]:
        names = pad([split_variable(tree, row).name for row in range(start, stop)])
        cuts = texts[start:stop]
        if max(map(len, cuts)) < _ALIGNED_BELOW:
            cuts = pad(cuts)
        return [f"      {name} {cut}" for name, cut in zip(names, cuts, strict=True)]

    def shares(values: np.ndarray) -> list[str]:
        return format_numbers([round_to(value, 3) for value in values[middle:end].tolist()])

    n, counts = int(tree.nodes.n[position]), splits.count
    improvements = rounded(splits.improve[first:middle], digits)
    lines = ["  Primary splits:"] + [
        f"{head} improve={improvement}, ({n - count} missing)"
        for head, improvement, count in zip(
            heads(first, middle), improvements, counts[first:middle].tolist(), strict=True
        )
    ]
    if middle < end:
        columns = heads(middle, end), shares(splits.improve), shares(splits.adj), counts[middle:end]
        lines += ["  Surrogate splits:"] + [
            f"{head} agree={agree}, adj={adj}, ({count} split)"
            for head, agree, adj, count in zip(*columns, strict=True)
        ]
    return lines
