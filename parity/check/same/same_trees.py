"""Compare two trees bit for bit."""

import re
from collections.abc import Iterator
from dataclasses import fields, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parity.check.same.platforms import loose_fields, snapped
from parity.check.same.same_cells import Difference, Locate, Words, list_cells
from parity.models.rpart.model import CP_COLUMNS, Tree
from parity.models.rpart.parts import CSPLIT_LEFT, CSPLIT_RIGHT
from parity.rlang.values.to_r import is_row_numbers

_FRAME = ("n", "wt", "dev", "yval", "complexity", "ncompete", "nsurrogate")
_SPLITS = ("count", "ncat", "improve", "index", "adj")


def compare_tree_parts(ours: Tree, theirs: Tree) -> list[Difference]:
    """Return the differences in all but the call, the formula's spelling and the source table.

    Where the trees split differently, the tables that follow from that are not compared.
    """
    ours = _within_rounding(ours, theirs, loose) if (loose := loose_fields(ours)) else ours
    found = list(_settings(ours, theirs))
    if forks := list(_forks(ours, theirs)):
        return forks + found
    return [*found, *_tables(ours, theirs), *_training(ours, theirs)]


def _within_rounding(ours: Tree, theirs: Tree, loose: set[str]) -> Tree:
    """Return our tree with their numbers wherever the C library can account for the gap."""

    def near(name: str, a: Any, b: Any) -> Any:
        return snapped(a, b) if name in loose else a

    def record(a: Any, b: Any) -> Any:
        names = loose & vars(a).keys() & vars(b).keys() - {"index" if a is ours.training else ""}
        return replace(a, **{k: near(k, getattr(a, k), getattr(b, k)) for k in names})

    names = [name for name, _ in ours.importance]
    worths = ([worth for _, worth in tree.importance] for tree in (ours, theirs))
    return replace(
        ours,
        nodes=record(ours.nodes, theirs.nodes),
        split_rows=record(ours.split_rows, theirs.split_rows),
        cp_rows=near("cptable", ours.cp_rows, theirs.cp_rows),
        importance=tuple(zip(names, near("variable_importance", *worths), strict=True)),
        training=theirs.training and ours.training and record(ours.training, theirs.training),
    )


def bits_differ(a: NDArray[Any], b: NDArray[Any]) -> NDArray[np.bool_]:
    if a.dtype.kind != "f" or b.dtype.kind != "f":
        return np.asarray(a != b)
    return ((a != b) | (np.signbit(a) != np.signbit(b))) & ~(np.isnan(a) & np.isnan(b))


def exact_differences(
    ours: Any, theirs: Any, path: str, locate: Locate | None = None
) -> list[Difference]:
    """Compare numbers, text or arrays of them. `locate` gives a cell's whole path."""
    if ours is None or theirs is None:
        shown = [v if v is None else np.asarray(v).tolist() for v in (ours, theirs)]
        return [] if ours is theirs else [Difference(path, shown[0], shown[1])]
    a, b = np.asarray(ours), np.asarray(theirs)
    if a.shape != b.shape:
        shapes = Words(f"shape {a.shape}"), Words(f"shape {b.shape}")
        return [Difference(path, *shapes)] if a.size or b.size else []
    if not a.ndim:
        return [Difference(path, a.item(), b.item())] if bits_differ(a, b) else []
    where = locate or (lambda at: f"{path}[{', '.join(map(str, at))}]")
    return list_cells(bits_differ(a, b), lambda at: Difference(where(at), a.item(at), b.item(at)))


def _was_not_kept(tree: Tree, argument: str) -> bool:
    """R's fit keeps neither weights nor costs, though its call shows that it had them."""
    return re.search(rf"\b{argument} = ", tree.call) is not None


def _optional(ours: Tree, theirs: Tree, a: Any, b: Any, path: str) -> list[Difference]:
    name = path.rpartition(".")[2]
    if (a is None and _was_not_kept(ours, name)) or (b is None and _was_not_kept(theirs, name)):
        return []
    return exact_differences(a, b, path)


def _settings(ours: Tree, theirs: Tree) -> Iterator[Difference]:
    for name in ("method", "ylevels", "removed"):
        if (a := getattr(ours, name)) != (b := getattr(theirs, name)):
            reordered = name == "ylevels" and sorted(a) == sorted(b)
            hint = "The classes are the same, in another order." if reordered else ""
            yield Difference(f".{name}", a, b, hint)
    names = [[variable.name for variable in tree.variables] for tree in (ours, theirs)]
    if names[0] != names[1]:
        yield Difference(".variables", names[0], names[1])
    else:
        for at, (a, b) in enumerate(zip(ours.variables, theirs.variables, strict=True)):
            if a.kind != b.kind:
                yield Difference(f".variables[{at}].kind", a.kind, b.kind)
            elif a.levels != b.levels:
                reordered = sorted(a.levels) == sorted(b.levels)
                hint = "The levels are the same, in another order." if reordered else ""
                yield Difference(f".variables[{at}].levels", a.levels, b.levels, hint)
    for name in ("control", "parms"):
        a, b = getattr(ours, name), getattr(theirs, name)
        if type(a) is not type(b):
            yield Difference(f".{name}", a, b)
        elif a is not None:
            for part in (field.name for field in fields(a)):
                yield from exact_differences(getattr(a, part), getattr(b, part), f".{name}.{part}")
    yield from exact_differences(ours.deleted, theirs.deleted, ".deleted")
    yield from _optional(ours, theirs, ours.cost, theirs.cost, ".cost")


def _primary(tree: Tree, position: int) -> tuple[Any, ...]:
    """Return a node's variable, then its cut and direction or the levels that go each way."""
    if tree.nodes.left[position] < 0:
        return ("<leaf>",)
    row, splits = tree.first_split[position], tree.split_rows
    variable = tree.variables[splits.var[row]]
    if not variable.levels:
        return variable.name, float(splits.index[row]), int(splits.ncat[row])
    codes = splits.csplit[int(splits.index[row]) - 1]
    sides = (
        sorted(level for level, code in zip(variable.levels, codes, strict=False) if code == side)
        for side in (CSPLIT_LEFT, CSPLIT_RIGHT)
    )
    return variable.name, Words("{} left, {} right".format(*sides))


def _forks(ours: Tree, theirs: Tree) -> Iterator[Difference]:
    """Yield the highest nodes at which the trees split differently, in preorder."""
    pending = [(0, 0)]
    while pending:
        here, there = pending.pop()
        a, b = _primary(ours, here), _primary(theirs, there)
        if a == b:
            if len(a) > 1:
                pending.append((ours.nodes.right[here], theirs.nodes.right[there]))
                pending.append((ours.nodes.left[here], theirs.nodes.left[there]))
            continue
        node, row = ours.numbers[here], ours.first_split[here]
        if a[0] != b[0]:
            fork = Difference(f".frame.loc[{node}, 'var']", a[0], b[0])
        elif len(a) == 2:
            fork = Difference(f".csplit[{int(ours.split_rows.index[row]) - 1}]", a[1], b[1])
        else:
            column, at = ("index", 1) if a[1] != b[1] else ("ncat", -1)
            fork = Difference(f".splits[{column!r}].iloc[{row}]", a[at], b[at])
        hint = (
            f"The trees part at node {node} ({ours.nodes.n[here]:,} rows). "
            "The nodes below it and the trees' tables are not compared."
        )
        yield replace(fork, hint=hint)


def _tables(ours: Tree, theirs: Tree) -> Iterator[Difference]:
    for name in _FRAME:
        a, b = getattr(ours.nodes, name), getattr(theirs.nodes, name)
        yield from exact_differences(a, b, ".frame", _by_node(ours, name))
    yield from exact_differences(ours.yval2, theirs.yval2, ".yval2")
    yield from exact_differences(ours.missing_left, theirs.missing_left, ".missing_left")
    yield from exact_differences(ours.float32, theirs.float32, ".float32")

    names = [
        np.array([variable.name for variable in tree.variables], object)[tree.split_rows.var]
        for tree in (ours, theirs)
    ]
    yield from exact_differences(names[0], names[1], ".splits.index")
    if len(names[0]) == len(names[1]):
        for name in _SPLITS:
            a, b = getattr(ours.split_rows, name), getattr(theirs.split_rows, name)
            yield from exact_differences(a, b, ".splits", _by_row(f".splits[{name!r}]"))
    yield from exact_differences(ours.csplit, theirs.csplit, ".csplit")

    def cp_cell(at: tuple[int, ...]) -> str:
        return f".cptable.loc[{at[0] + 1}, {CP_COLUMNS[at[1]]!r}]"

    cp_found = exact_differences(ours.cp_rows, theirs.cp_rows, ".cptable", cp_cell)
    if cp_found and all(d.path.endswith(("'xerror']", "'xstd']")) for d in cp_found):
        hint = "Cross-validation draws its folds at random: give both sides the same seed."
        cp_found[0] = replace(cp_found[0], hint=hint)
    yield from cp_found

    ranks = [[name for name, _ in tree.importance] for tree in (ours, theirs)]
    if ranks[0] != ranks[1]:
        yield Difference(".variable_importance.index", ranks[0], ranks[1])
    else:
        for (name, a), (_, b) in zip(ours.importance, theirs.importance, strict=True):
            yield from exact_differences(a, b, f".variable_importance[{name!r}]")


def _by_node(tree: Tree, column: str) -> Locate:
    return lambda at: f".frame.loc[{tree.numbers[at[0]]}, {column!r}]"


def _by_row(path: str) -> Locate:
    return lambda at: f"{path}.iloc[{at[0]}]"


def _training(ours: Tree, theirs: Tree) -> Iterator[Difference]:
    a, b = ours.training, theirs.training
    if a is None or b is None:
        return  # A saved tree keeps its rows only if asked.
    yield from exact_differences(a.where, b.where, ".where", _by_row(".where"))
    numbered = is_row_numbers(a.index) and is_row_numbers(b.index)
    if len(a.index) == len(b.index) and not numbered and not a.index.equals(b.index):
        yield Difference(".where.index", a.index.tolist(), b.index.tolist())
    yield from _optional(ours, theirs, a.y, b.y, ".training.y")
    yield from _optional(ours, theirs, a.weights, b.weights, ".training.weights")
    yield from exact_differences(a.dropped, b.dropped, ".training.dropped")
