"""The trees of R's package tree in a ported lab."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from parity.models.tree import fit as fitting
from parity.models.tree.model import DevianceTree
from parity.models.tree.prune import TreeSequence
from parity.models.tree.text import TreeSummary
from parity.porting.rlike.events import tell
from parity.porting.rlike.models.parts import (
    PREDICTING,
    extended,
    fitting_rows,
    named_numbers,
    nameless,
    offer_parts,
    own_classes,
    pass_over,
    plain,
)
from parity.porting.values.forms import READERS
from parity.rlang.runtime.arguments import choice, count, number, text
from parity.rlang.runtime.base.names import names
from parity.rlang.runtime.base.printing import summary
from parity.rlang.runtime.base.replacement import assign
from parity.rlang.runtime.base.types import class_
from parity.rlang.runtime.stats.models import by_row, deviance, model_table, predict, residuals
from parity.rlang.values.lifting import lift
from parity.rlang.values.robject import RObject
from parity.rlang.values.vectors import (
    RValue,
    Unsupported,
    Vec,
    doubles,
    integers,
    strings,
    text_index,
)

#: In the order of tree.control's parameters.
CONTROLS = ["nobs", "mincut", "minsize", "mindev"]
_EPS = 1e-3


def tree_control(
    nobs: RValue, mincut: RValue = None, minsize: RValue = None, mindev: RValue = None
) -> dict[str, Any]:
    """tree's `tree.control`: these controls, and the defaults of the others."""
    given = {"mincut": plain(mincut), "minsize": plain(minsize), "mindev": plain(mindev)}
    whole = fitting.make_control(None, **given)
    if any(x is not None and x % 1 for x in (given["mincut"], given["minsize"])):
        raise Unsupported("tree.control() with a fraction of a row")
    return {
        "mincut": whole.mincut,
        "minsize": whole.minsize,
        "mindev": whole.mindev if mindev is None else given["mindev"],
        "nmax": math.ceil(4 * number(nobs) / (whole.minsize - 1)),
        "nobs": number(nobs),
    }


def tree(
    formula: RValue,
    data: RValue,
    *,
    weights: RValue = None,
    subset: RValue = None,
    na_action: str | None = None,
    split: RValue = None,
    control: RValue = None,
    **controls: Any,
) -> DevianceTree:
    """tree's `tree`: `parity.tree`, for arguments in any of R's forms. `subset` counts from 1."""
    table, subset, weights = fitting_rows(data, subset, weights)
    if control is not None:
        parts = lift(control)
        controls = dict(zip(map(str, parts.names or ()), parts.items(), strict=False))
        if controls.keys() != {*CONTROLS, "nmax"}:
            raise Unsupported("tree() with a control that is not tree.control's")
    return fitting.tree(
        text(formula, "the formula"),
        table,
        weights=weights,
        subset=subset,
        na_action=na_action,
        split=None if split is None else choice(split, "deviance", "gini"),
        **{name: plain(controls.get(name)) for name in CONTROLS[1:]},
    )


def as_tree(model: Any, function: str) -> DevianceTree:
    if not isinstance(model, DevianceTree):
        raise Unsupported(f"{function}() of a {type(model).__name__}")
    return model


def _new_rows(fit: DevianceTree, newdata: Any) -> pd.DataFrame | None:
    if (table := model_table(newdata)) is not None:
        tell("new rows of a tree", fit, table)
    return table


def _numbers(value: Any) -> Any:
    return None if value is None else lift(value).numbers()


def _costs(method: Any, loss: Any, eps: Any) -> dict[str, Any]:
    chosen = choice(method, "deviance", "misclass")
    return {"method": chosen, "loss": plain(loss), "eps": number(eps)}


def prune_tree(
    tree: RValue,
    k: RValue = None,
    best: RValue = None,
    newdata: RValue = None,
    nwts: RValue = None,
    *,
    method: RValue = "deviance",
    loss: RValue = None,
    eps: RValue = _EPS,
) -> DevianceTree | TreeSequence:
    """tree's `prune.tree` and `prune.misclass`: the tree for one `k` or for `best`, or else the
    sequence of subtrees.
    """
    fit = as_tree(tree, "prune.tree")
    if best is not None and len(lift(best)) != 1:
        raise Unsupported("prune.tree() with other than one best")
    rows = {"newdata": _new_rows(fit, newdata), "nwts": _numbers(nwts)}
    return fit.prune(_numbers(k), plain(best), **rows, **_costs(method, loss, eps))


def cv_tree(
    object: RValue,
    rand: RValue = None,
    *,
    k: RValue = 10,
    method: RValue = "deviance",
    loss: RValue = None,
    eps: RValue = _EPS,
) -> TreeSequence:
    """tree's `cv.tree`: the sequence of subtrees, with their costs on `k` held-out folds."""
    folds: Any = None if rand is None else lift(rand).texts()
    return as_tree(object, "cv.tree").cv(k=count(k), rand=folds, **_costs(method, loss, eps))


def snip_tree(tree: RValue, nodes: RValue) -> DevianceTree:
    """tree's `snip.tree`: the tree with these nodes as leaves."""
    return as_tree(tree, "snip.tree").snip(lift(nodes).to("double").data.tolist())


def misclass_tree(tree: RValue, detail: RValue = False) -> RValue:
    """tree's `misclass.tree`: the number of wrongly classified rows, in all or at each node."""
    found = as_tree(tree, "misclass.tree").misclass(bool(number(detail)))
    return named_numbers(found) if number(detail) else found


@predict.register
def _predict(
    fit: DevianceTree,
    newdata: Any = None,
    type: Any = "vector",
    split: Any = False,
    nwts: Any = None,
    eps: Any = _EPS,
    **others: Any,
) -> Any:
    pass_over("predict", others, (*PREDICTING, "split", "nwts", "eps"))
    kind, table = choice(type, "vector", "tree", "class", "where"), _new_rows(fit, newdata)
    options = {"split": bool(number(split)), "nwts": _numbers(nwts), "eps": number(eps)}
    result = (fit if kind == "tree" else fit.labelled()).predict(
        table, kind, unseen="missing", **options
    )
    if kind == "tree":
        return result
    return own_classes(fit, nameless(result)) if kind == "class" else by_row(result)


@residuals.register
def _residuals(fit: DevianceTree, type: Any = "usual") -> Any:
    return by_row(fit.residuals(choice(type, "usual", "pearson", "deviance")))


@dataclass(frozen=True, eq=False, repr=False)
class _Summary(TreeSummary):
    #: The levels of R's ``used``.
    levels: tuple[str, ...]


@summary.register
def _summary(fit: DevianceTree) -> TreeSummary:
    return extended(fit.summary(), _Summary, levels=("<leaf>", *fit.names))


def _used(about: _Summary) -> Any:
    if about.used is None:
        return None
    codes = np.array([about.levels.index(name) + 1.0 for name in about.used])
    return Vec("factor", codes, about.levels).python()


def _frame(fit: DevianceTree) -> pd.DataFrame:
    """R's two matrices are spread into columns, under the names that it prints."""
    frame = fit.labelled().frame
    return frame.set_axis(text_index(map(str, frame.index)))


_SEQUENCE = {
    "size": lambda sequence: integers(sequence.size).python(),
    "dev": lambda sequence: doubles(sequence.dev).python(),
    "k": lambda sequence: doubles(sequence.k).python(),
    "method": lambda sequence: sequence.method,
}
offer_parts(TreeSequence, "a sequence of trees", _SEQUENCE)
offer_parts(
    DevianceTree,
    "a tree",
    {
        "frame": _frame,
        "where": lambda fit: by_row(fit.where),
        "y": lambda fit: by_row(fit.labelled().y),
        "weights": lambda fit: doubles(fit.weights).python(),
    },
)
offer_parts(
    TreeSummary,
    "a tree's summary",
    {
        "used": _used,
        "size": lambda about: about.size,
        "df": lambda about: about.df,
        "dev": lambda about: about.dev,
        "misclass": lambda about: about.misclass and doubles(about.misclass).python(),
        "residuals": lambda about: None if about.residuals is None else by_row(about.residuals),
    },
)


@assign.register
def _with_figures(sequence: TreeSequence, /, **parts: Any) -> TreeSequence:
    """Labs add up the deviances of several cross-validations in one of them."""
    figures = {name: lift(value) for name, value in parts.items()}
    for name, value in figures.items():
        if name not in ("dev", "k") or value.type != "double" or len(value) != len(sequence.k):
            raise Unsupported(f"this new ${name} of a sequence of trees")
    new: dict[str, Any] = {name: np.array(value.data) for name, value in figures.items()}
    return replace(sequence, **new)


def _read_sequence(value: RObject) -> TreeSequence:
    size, dev, k, method = (value.get(name).data for name in _SEQUENCE)
    return TreeSequence(size, dev, k, method[0])


deviance.register(DevianceTree, DevianceTree.deviance)
class_.register(DevianceTree, lambda fit: "tree")
class_.register(TreeSequence, lambda sequence: strings(["prune", "tree.sequence"]).python())
names.register(TreeSequence, lambda sequence: strings(_SEQUENCE).python())
READERS["tree"] = lambda value: DevianceTree.from_r(value).renumbered(-1)
READERS["tree.sequence"] = _read_sequence
