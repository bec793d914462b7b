"""rpart's trees in a ported lab."""

import sys
import warnings
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from parity.base.errors import ParityWarning
from parity.models.rpart.fitting import fit as fitting
from parity.models.rpart.fitting.control import make_control
from parity.models.rpart.model import Tree
from parity.models.rpart.parts import ClassParms
from parity.porting.rlike.models.parts import (
    PREDICTING,
    extended,
    fitting_rows,
    offer_parts,
    own_classes,
    pass_over,
    plain,
)
from parity.porting.values.forms import READERS
from parity.rlang.runtime.arguments import choice, count, number, text
from parity.rlang.runtime.base.printing import summary
from parity.rlang.runtime.base.subscripts import field
from parity.rlang.runtime.base.types import class_
from parity.rlang.runtime.stats.models import by_row, model_table, predict, residuals
from parity.rlang.syntax.arguments import match_arguments
from parity.rlang.values.lifting import lift
from parity.rlang.values.number_options import OPTIONS
from parity.rlang.values.robject import RObject
from parity.rlang.values.vectors import (
    Names,
    RValue,
    Unsupported,
    doubles,
    integers,
    matrix_of,
    text_index,
)

#: In the order of rpart.control's parameters.
CONTROLS = [
    "minsplit", "minbucket", "cp", "maxcompete", "maxsurrogate", "usesurrogate", "xval",
    "surrogatestyle", "maxdepth",
]  # fmt: skip
_LISTED = [*CONTROLS[:6], "surrogatestyle", "maxdepth", "xval"]


def controls_of(given: Any) -> dict[str, Any]:
    x = lift(given)
    pairs = list(zip(x.names or [], x.items(), strict=False))
    return {name: plain(value) for name, value in match_arguments(pairs, CONTROLS)[0].items()}


def only_controls(function: str, given: Any) -> dict[str, Any]:
    """Return controls that R takes only by their whole names."""
    for name in set(lift(given).names or ()) - set(CONTROLS):
        raise Unsupported(f"{function}() with {name}=")
    return controls_of(given)


def parms_of(parms: Any) -> dict[Any, Any] | None:
    given = lift(parms)
    values = map(plain, given.items())
    return None if parms is None else dict(zip(given.names or ["shrink"], values, strict=True))


def rpart_control(**controls: Any) -> dict[str, Any]:
    """rpart's `rpart.control`: these controls, and the defaults of the others."""
    given = controls_of(controls)
    whole = asdict(make_control({name: v for name, v in given.items() if name != "xval"}))
    # Only these two depend on each other. The rest stay as they were given.
    return {name: given.get(name, whole[name]) for name in _LISTED}


def rpart(
    formula: RValue,
    data: RValue,
    *,
    weights: RValue = None,
    subset: RValue = None,
    method: RValue = None,
    parms: RValue = None,
    control: RValue = None,
    cost: RValue = None,
    na_action: str = "na.rpart",
    **controls: Any,
) -> Tree:
    """rpart's `rpart`: `parity.rpart`, for arguments in any of R's forms. `subset` counts
    from 1.
    """
    table, subset, weights = fitting_rows(data, subset, weights)
    if na_action not in ("na.rpart", "na.omit", "na.fail"):
        raise Unsupported(f"rpart() with na.action={na_action}")
    controls = only_controls("rpart", controls) | only_controls("rpart", control)
    if isinstance(controls.get("cp"), str):
        controls["cp"] = number(controls["cp"], "cp")
    return fitting.rpart(
        text(formula, "the formula"),
        table,
        method=None if method is None else text(method),
        weights=weights,
        subset=subset,
        na_action=None if na_action == "na.rpart" else na_action,
        cost=None if cost is None else lift(cost).numbers(),
        parms=parms_of(parms),
        **controls,
    )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class _PrunedByText(Tree):
    """R has pruned it at a quoted cp, and so holds its cp table as text."""


def _with_numbers(tree: Tree) -> Tree:
    if isinstance(tree, _PrunedByText):
        raise Unsupported("a cp table that a quoted cp has turned into text")
    return tree


def prune(tree: Tree, cp: RValue) -> Tree:
    """rpart's `prune` and `prune.rpart`: the tree without the splits that are not worth `cp`."""
    if len(lift(cp)) != 1:
        raise Unsupported("prune() with other than one cp")
    if lift(cp).type == "character":
        raise Unsupported("prune() with a quoted cp, which R compares as text")
    return _with_numbers(tree).prune(number(cp, "cp"))


def _nodes(nodes: Any) -> list[int]:
    return [int(node) for node in lift(nodes).to("double").data]


def snip_rpart(x: Tree, toss: RValue) -> Tree:
    """rpart's `snip.rpart`: the tree with these nodes as leaves."""
    return x.snip(_nodes(toss))


def printcp(x: Tree, digits: RValue = None) -> pd.DataFrame:
    """rpart's `printcp`: print a tree's table of complexities, and return it."""
    _with_numbers(x).printcp(OPTIONS["digits"] - 2 if digits is None else count(digits))
    return field(x, "cptable")


def path_rpart(tree: Tree, nodes: RValue, *, print_it: RValue = True) -> dict[str, Any]:
    """rpart's `path.rpart`: the splits that lead to each of these nodes, which it also prints."""
    paths = {str(node): labels for node, labels in tree.path(_nodes(nodes)).items()}
    for node, labels in paths.items() if number(print_it) else ():
        sys.stdout.write(f"\n node number: {node} \n" + "".join(f"   {x}\n" for x in labels))
    return paths


@dataclass(frozen=True, repr=False)
class Rules:
    """A rule for each leaf, in parity's own words."""

    table: pd.DataFrame

    def __repr__(self) -> str:
        return self.table.to_string()


def rpart_rules(x: Tree) -> Rules:
    """rpart.plot's `rpart.rules`: a rule for each leaf, in parity's own words."""
    return Rules(x.labelled().rules())


def tree_labels(object: Tree, digits: int = 4, minlength: int = 1) -> RValue:
    """R's `labels`: for each node of a tree, the text of the split that leads to it."""
    return lift(object.labels(count(digits), count(minlength))).python()


def xpred_rpart(fit: Tree, xval: RValue = 10, cp: RValue = None) -> RValue:
    """rpart's `xpred.rpart`: each row's cross-validated prediction at each complexity."""
    return by_row(fit.xpred(plain(xval), None if cp is None else lift(cp).numbers()))


@predict.register
def _predict(fit: Tree, newdata: Any = None, type: Any = None, **others: Any) -> Any:
    if others.get("na_action") == "na.pass":
        del others["na_action"]
    pass_over("predict", others, (*PREDICTING, "na_action"))
    kind = None if type is None else choice(type, "vector", "prob", "class", "matrix")
    result = by_row(fit.labelled().predict(model_table(newdata), kind))
    if kind == "matrix" and result.ndim == 2:
        result.columns = pd.RangeIndex(result.shape[1])
    return own_classes(fit, result)


@residuals.register
def _residuals(fit: Tree, type: Any = "usual") -> Any:
    return by_row(fit.residuals(choice(type, "usual", "pearson", "deviance")))


@summary.register
def _summary(fit: Tree, cp: Any = 0, digits: Any = None) -> Tree:
    print(
        _with_numbers(fit).summary(
            number(cp), OPTIONS["digits"] if digits is None else count(digits)
        )
    )
    return fit


class_.register(Tree, lambda fit: "rpart")


def _matrix(table: pd.DataFrame) -> pd.DataFrame:
    return by_row(table.astype(float).set_axis(text_index(map(str, table.index))))


def node_values(fit: Tree) -> RValue:
    """R's `$`: ``fit$frame$yval2``, the matrix that a tree holds apart from its frame."""
    if not isinstance(fit, Tree) or fit.method not in ("class", "anova"):
        raise Unsupported("$yval2 of this value")
    if fit.yval2 is None:
        return None
    rows, columns = fit.yval2.shape
    names: Names = [*[""] * (columns - 1), "nodeprob"]
    return matrix_of(doubles(fit.yval2.ravel("F")), rows, columns, None, names).python()


def _response(fit: Tree) -> Any:
    if fit.method == "class":
        return integers(fit.y).python()
    if fit.method != "anova":
        raise Unsupported("$y of this tree")
    return by_row(pd.Series(fit.y, fit.where.index, copy=True))


def _parms(fit: Tree) -> Any:
    if not isinstance(fit.parms, ClassParms):
        raise Unsupported("$parms of this tree")
    prior = doubles(fit.parms.prior).with_names(str(k + 1) for k in range(len(fit.parms.prior)))
    split = 1 if fit.parms.split == "gini" else 2
    return {"prior": prior.python(), "loss": np.array(fit.parms.loss), "split": split}


_PARTS = {
    "frame": lambda fit: fit.frame.set_axis(text_index(map(str, fit.frame.index))),
    "where": lambda fit: by_row(fit.where),
    "cptable": lambda fit: _matrix(_with_numbers(fit).cptable),
    "method": lambda fit: fit.method,
    "control": lambda fit: {name: getattr(fit.control, name) for name in _LISTED},
    "splits": lambda fit: _matrix(fit.splits) if len(fit.splits) else None,
    "y": _response,
    "parms": _parms,
    "csplit": lambda fit: fit.csplit,
    "variable.importance": lambda fit: (
        doubles(fit.variable_importance).with_names(fit.variable_importance.index).python()
        if len(fit.variable_importance)
        else None
    ),
}


offer_parts(Tree, "a tree", _PARTS)


def _read(value: RObject) -> Tree:
    """R looks in its workspace for a term that parity cannot compute, and warns of."""
    with warnings.catch_warnings(action="error", category=ParityWarning):
        tree = Tree.from_r(value).renumbered(-1)
    return extended(tree, _PrunedByText) if "port_text_table" in value.attributes else tree


READERS["rpart"] = _read
