"""Make the list that R's rpart returns from a Tree."""

import json
from dataclasses import asdict, replace

import numpy as np

from parity.base.errors import ModelFileError
from parity.models.common.calls import without_values
from parity.models.common.members import dump
from parity.models.common.model_json import VERSION
from parity.models.common.parts import Floats
from parity.models.rpart.consistency import validate
from parity.models.rpart.files.r_code import fit_call, fit_functions, fit_terms
from parity.models.rpart.model import CP_COLUMNS, Tree
from parity.models.rpart.parts import ClassParms, Training, class_columns
from parity.rlang.values.robject import (
    NULL,
    RObject,
    doubles,
    integers,
    logicals,
    named_list,
    strings,
)


def tree_to_r(tree: Tree) -> RObject:
    """Return the tree as an object of R's class ``rpart``.

    Examples
    --------
    >>> import parity
    >>> fit = parity.rpart("medv ~ rm", parity.load_dataset("boston"), xval=0)
    >>> tree_to_r(fit).get("frame").get("n").data[:3].tolist()
    [506, 430, 362]
    """
    if tree.from_sklearn:
        raise ModelFileError(
            "a scikit-learn tree has no form in R, which would route some rows differently"
        )
    terms = fit_terms(tree)
    cp_rows = tree.require(tree.cp_rows, "cp table")
    cp_names = (
        strings(map(str, range(1, len(cp_rows) + 1))),
        strings(CP_COLUMNS[: cp_rows.shape[1]]),
    )
    control = asdict(tree.control)
    ordered = [variable.kind == "ordered" for variable in tree.variables]
    parts = {
        "frame": _frame(tree),
        "call": fit_call(tree, terms),
        "terms": terms,
        "cptable": doubles(cp_rows, dimnames=_dimnames(*cp_names)),
        "method": strings(tree.method),
        "parms": _parms(tree),
        "control": named_list(
            {key: (doubles if key == "cp" else integers)([value]) for key, value in control.items()}
        ),
        "functions": fit_functions(tree.method),
        "numresp": integers([_numresp(tree)]),
        **_splits(tree),
        "ordered": logicals(ordered, names=strings(v.name for v in tree.variables)),
        **(_training(tree, tree.training) if tree.training else _no_training(tree)),
        **({} if tree.cost is None else {"cost": doubles(tree.cost)}),
    }
    coded = (variable for variable in tree.variables if variable.coded)
    attributes = {"xlevels": named_list({v.name: strings(v.levels) for v in coded})}
    if tree.method == "class":
        attributes["ylevels"] = strings(tree.ylevels)
    return named_list(parts).with_attributes(attributes | {"class": strings("rpart")})


def tree_for_file(tree: Tree, keep_rows: bool) -> RObject:
    """Return the fit for an .rds file, with what only parity knows of it in an attribute."""
    tree = replace(tree if keep_rows else tree.without_rows(), call=without_values(tree.call))
    known = {"version": VERSION, "inputs": dump(tree.inputs)}
    known |= {"seed": tree.seed, "sample_kind": tree.sample_kind}
    return tree_to_r(validate(tree)).with_attributes({"parity": strings(json.dumps(known))})


def _dimnames(rows: RObject, columns: RObject) -> RObject:
    return RObject("list", [rows, columns])


def _numresp(tree: Tree) -> int:
    if isinstance(tree.parms, ClassParms):
        return len(tree.parms.prior) + 2
    return 1 if tree.method == "anova" else 2


def _class_yval2(yval2: Floats, declared: int) -> RObject:
    """R's predict fails without a column for every declared class, which its own fits can lack."""
    counts, probabilities = class_columns(yval2)
    unused = np.zeros((len(yval2), declared - counts.shape[1]))
    full = np.hstack([yval2[:, :1], counts, unused, probabilities, unused, yval2[:, -1:]])
    names = strings([""] * (2 * declared + 1) + ["nodeprob"])
    return doubles(full, dimnames=_dimnames(NULL, names))


def _frame(tree: Tree) -> RObject:
    frame = tree.frame
    columns = {"var": strings(frame.pop("var"))}
    for name, values in frame.items():
        columns[str(name)] = (integers if values.dtype.kind == "i" else doubles)(values)
    if (yval2 := tree.yval2) is not None:
        is_class = tree.method == "class"
        columns["yval2"] = _class_yval2(yval2, len(tree.ylevels)) if is_class else doubles(yval2)
    return named_list(columns).with_attributes(
        {"row.names": integers(tree.numbers), "class": strings("data.frame")}
    )


def _parms(tree: Tree) -> RObject:
    parms = tree.parms
    if parms is None:
        return NULL
    if isinstance(parms, ClassParms):
        split = doubles([1 if parms.split == "gini" else 2])
        return named_list(
            {"prior": doubles(parms.prior), "loss": doubles(parms.loss), "split": split}
        )
    values = [parms.shrink, 1 if parms.method == "deviance" else 2]
    return doubles(values, names=strings(["shrink", "method"]))


def _splits(tree: Tree) -> dict[str, RObject]:
    parts = {}
    if len(splits := tree.splits):
        names = _dimnames(strings(splits.index), strings(splits.columns))
        parts["splits"] = doubles(splits.to_numpy(np.float64), dimnames=names)
    if tree.csplit is not None:
        parts["csplit"] = integers(tree.csplit)
    if tree.importance:
        variables, worths = zip(*tree.importance, strict=True)
        parts["variable.importance"] = doubles(worths, names=strings(variables))
    return parts


def _no_training(tree: Tree) -> dict[str, RObject]:
    """R prints how many rows it deleted, for which any positions will do."""
    if not tree.deleted:
        return {}
    positions = np.arange(1, tree.deleted + 1)
    return {"na.action": integers(positions, **{"class": strings(["na.rpart", "omit"])})}


def _training(tree: Tree, training: Training) -> dict[str, RObject]:
    names = strings(map(str, training.index.tolist()))
    parts = {"where": integers(training.where, names=names)}
    if training.y is not None:
        if tree.method == "class":
            parts["y"] = integers(training.y)
        elif tree.method == "anova":
            parts["y"] = doubles(training.y, names=names)
        else:
            parts["y"] = doubles(training.y, dimnames=_dimnames(names, NULL))
    if training.weights is not None:
        parts["wt"] = doubles(training.weights)
    if len(training.dropped):
        parts["na.action"] = integers(training.dropped, **{"class": strings(["na.rpart", "omit"])})
    return parts
