"""randomForest's forests in a ported lab, which follows R where `parity.Forest` does not."""

import sys
from dataclasses import dataclass
from typing import Any

import numpy as np

from parity.base.errors import DataError
from parity.models.forest import fit as fitting
from parity.models.forest.model import Forest
from parity.models.forest.r_reader import forest_from_r
from parity.models.forest.recoding import recoded
from parity.porting.rlike.events import tell
from parity.porting.rlike.models.parts import (
    PREDICTING,
    extended,
    fitting_rows,
    lacking,
    named_numbers,
    offer_parts,
    own_classes,
    pass_over,
    plain_column,
    subtracted_columns,
    unnamed_rows,
)
from parity.porting.values.forms import READERS
from parity.rlang.runtime.arguments import choice, count, number, text
from parity.rlang.runtime.base.factors import as_factor
from parity.rlang.runtime.base.printing import Overview, summary
from parity.rlang.runtime.base.types import class_
from parity.rlang.runtime.stats.models import by_row, model_table, predict
from parity.rlang.runtime.stats.summaries import median
from parity.rlang.values.frames import columns_of, frame_of, take_rows, with_column
from parity.rlang.values.lifting import is_frame, lift
from parity.rlang.values.vectors import RValue, Unsupported, Vec, doubles, strings, text_index

#: randomForest's parameters after x and y, in its order.
PARAMETERS = [
    "xtest", "ytest", "ntree", "mtry", "weights", "replace", "classwt", "cutoff", "strata",
    "sampsize", "nodesize", "maxnodes", "importance", "localImp", "nPerm", "proximity", "oob.prox",
    "norm.votes", "do.trace", "keep.forest", "corr.bias", "keep.inbag",
]  # fmt: skip
#: Those that change neither the trees nor the random stream.
IDLE = ("proximity", "oob.prox", "keep.forest")


@dataclass(frozen=True, eq=False, repr=False)
class FormulaForest(Forest):
    """A forest with what else of its call R's ``predict`` heeds."""

    #: A row that lacks one of these columns gets no prediction, though the trees do not use them.
    subtracted: tuple[str, ...] = ()
    #: Whether na.exclude was asked for, which pads the training rows' predictions.
    pads: bool = False


def _per_class(value: Any) -> Any:
    x = lift(value)
    numbers = x.numbers().tolist()
    return dict(zip(x.names, numbers, strict=True)) if x.names and len(x) > 1 else numbers


def forest_options(given: dict[str, Any]) -> dict[str, Any]:
    """Return R's arguments, named in snake case, as `parity.random_forest` takes them."""
    options: dict[str, Any] = {}
    for name, value in given.items():
        if value is None:
            continue
        if name in ("ntree", "nodesize", "maxnodes", "n_perm"):
            options[name] = count(value, name)
        elif name in ("replace", "importance", "norm_votes", "keep_inbag"):
            options[name] = bool(number(value, name))
        elif name == "mtry":
            options[name] = number(value, name)
        elif name in ("classwt", "cutoff"):
            options[name] = _per_class(value)
        elif name == "strata":
            options[name] = plain_column(value).array
        elif name == "sampsize" and not (lift(value).numbers() % 1).any():
            options[name] = count(value) if len(lift(value)) == 1 else _per_class(value)
        else:
            raise Unsupported(f"a forest with this {name}")
    return options


def random_forest(
    x: RValue,
    y: RValue,
    *,
    subset: RValue = None,
    weights: RValue = None,
    na_action: str | None = None,
    do_trace: RValue = False,
    **options: Any,
) -> Forest:
    """randomForest's `randomForest`: `parity.random_forest` of a formula and a table, or of x and
    y.
    """
    is_formula = isinstance(x, str)
    table, subset, weights = fitting_rows(y if is_formula else x, subset, weights)
    given = forest_options(options) | {"weights": weights}
    if is_formula:
        pads = na_action == "na.exclude"
        action = "na.omit" if pads else na_action
        forest = fitting.random_forest(x, table, subset=subset, na_action=action, **given)
        forest = extended(forest, FormulaForest, subtracted=subtracted_columns(x, table), pads=pads)
    else:
        if not is_frame(x) and lift(x).dim and lift(x).dimnames[-1] is None:
            table = table.set_axis([str(at + 1) for at in range(table.shape[1])], axis=1)
        forest = fitting.random_forest(x=table, y=plain_column(y).array, **given)
    if every := count(do_trace):
        sys.stdout.write("".join(f"{line}\n" for line in _trace(forest, every)))
    return forest


def _trace(forest: Forest, every: int) -> list[str]:
    shown = range(every, forest.ntree + 1, every)
    if forest.levels:
        rates = 100 * forest.err_rate
        heading = "ntree      OOB" + "".join(f"{k + 1:7d}" for k in range(len(forest.levels)))
        lines = (f"{k:5d}: " + "".join(f"{rate:6.2f}%" for rate in rates.loc[k]) for k in shown)
        return [heading, *lines]
    mse, share = forest.mse, 100 * (1 - forest.rsq)
    lines = (f"{k:4d} | {mse[k]:8.4g} {share[k]:8.2f} |" for k in shown)
    return ["     |      Out-of-bag   |", "Tree |      MSE  %Var(y) |", *lines]


def predict_as_r(forest: Forest, newdata: Any, type: str, **options: Any) -> Any:
    """Return `Forest.predict` with R's codes for categories and R's choice among tied classes."""
    forest, table = forest.labelled(), model_table(newdata)
    if isinstance(forest, FormulaForest):
        if table is None and forest.pads:
            raise Unsupported("predict() of the training rows after na.exclude")
        if table is not None and (gaps := lacking(table, forest.subtracted)).any():
            rows = np.where(gaps, -1, np.arange(len(table)))
            table = take_rows(table, rows).set_axis(table.index)
    if table is None:
        return forest.predict(None, type, norm_votes=options.get("norm_votes", True))
    if not is_frame(newdata) and lift(newdata).dim and lift(newdata).dimnames[-1] is None:
        table = table.set_axis(forest.names, axis=1)
    table = recoded(forest, table)
    if not forest.levels:
        return forest.predict(table)
    if type == "response":
        tell("votes", forest, table, options.get("cutoff", forest.cutoff))
    return forest.predict(table, type, ties="shared", **options)


@predict.register
def _predict(
    forest: Forest,
    newdata: Any = None,
    type: Any = "response",
    *,
    norm_votes: Any = True,
    cutoff: Any = None,
    **others: Any,
) -> Any:
    known = ("predict_all", "proximity", "nodes", "cutoff", "norm_votes", "ties")
    pass_over("predict", others, (*PREDICTING, *known))
    kind = choice(text(type).lower(), "response", "prob", "vote", "class")
    kind = "response" if kind == "class" or not forest.levels else kind
    options: dict[str, Any] = {"norm_votes": bool(number(norm_votes))}
    if cutoff is not None:
        limits = _per_class(cutoff)
        by_name = isinstance(limits, dict)
        options["cutoff"] = [limits[name] for name in forest.levels] if by_name else limits
    result = by_row(predict_as_r(forest, newdata, kind, **options))
    if kind != "response" or not forest.levels or newdata is None or result.notna().all():
        return own_classes(forest, result)
    classes = lift(result)  # R gives no name to a row that gets no class.
    pairs = zip(classes.names or [], classes.missing, strict=True)
    named = classes.with_names(None if absent else name for name, absent in pairs)
    return own_classes(forest, named.python())


def as_forest(model: Any, function: str) -> Forest:
    if not isinstance(model, Forest):
        raise Unsupported(f"{function}() of a {type(model).__name__}")
    return model.labelled()


def importance(
    x: RValue, type: RValue = None, class_: RValue = None, scale: RValue = True
) -> RValue:
    """randomForest's `importance`: a matrix with each variable's measures of importance."""
    forest, kind = as_forest(x, "importance"), None if type is None else count(type)
    if kind == 1 and forest.spreads is None:
        raise Unsupported("importance() of a type that was not measured")
    label = None if class_ is None else text(class_)
    return by_row(forest.importance(kind, label, bool(number(scale))))


def get_tree(rfobj: RValue, k: RValue = 1, label_var: RValue = False) -> RValue:
    """randomForest's `getTree`: the nodes of a forest's tree number `k`, from 1."""
    forest = as_forest(rfobj, "getTree")
    nodes = forest.get_tree(count(k), bool(number(label_var))).reset_index(drop=True)
    if not number(label_var):
        return by_row(nodes.astype(float))
    nodes = with_column(nodes, "split var", as_factor(lift(nodes["split var"]).to("character")))
    if forest.levels:
        nodes = with_column(nodes, "prediction", lift(nodes["prediction"]).to("character"))
    return nodes


def treesize(x: RValue, terminal: RValue = True) -> RValue:
    """randomForest's `treesize`: the number of each tree's leaves, or of all its nodes."""
    return doubles(as_forest(x, "treesize").treesize(bool(number(terminal)))).python()


def var_used(x: RValue) -> RValue:
    """randomForest's `varUsed`: how often the forest splits on each variable."""
    return doubles(as_forest(x, "varUsed").var_used()).python()


def _filled(x: Vec) -> Vec:
    if not x.missing.any():
        return x
    if x.type == "factor":
        filling = np.argmax(np.bincount(x.data[~x.missing].astype(int), minlength=2)[1:]) + 1.0
    elif x.is_number:
        x = x.to("double")
        filling = median(x, skipna=True)
    else:
        raise DataError("na.roughfix fills in only numbers and factors")
    return x.but(data=np.where(x.missing, filling, x.data))


def na_roughfix(object: RValue) -> RValue:
    """randomForest's `na.roughfix`: fill in each column's median, or its commonest level."""
    if is_frame(object):
        columns = ((name, _filled(column)) for name, column in columns_of(object))
        return frame_of(columns, object.index, object)
    x = lift(object)
    if len(x.dim) < 2:
        return _filled(x).python()
    filled = [_filled(column).data for _, column in x.columns()]
    return x.to("double").but(data=np.concatenate(filled)).python()


def _of_classes(part: Any) -> Any:
    return lambda forest: part(forest) if forest.levels else None


def _of_numbers(name: str) -> Any:
    return lambda forest: None if forest.levels else doubles(getattr(forest, name)).python()


def _spreads(forest: Forest) -> Any:
    if forest.spreads is None:
        return None
    table = forest.importance_sd
    return by_row(table) if forest.levels else named_numbers(table.iloc[:, 0])


def _confusion(forest: Forest) -> Any:
    return by_row(forest.confusion.astype(float).set_axis(text_index(forest.levels)))


offer_parts(
    Forest,
    "a forest",
    {
        "type": lambda forest: forest.type,
        "predicted": lambda forest: by_row(forest.labelled().predicted),
        "y": lambda forest: by_row(forest.labelled().y),
        "oob.times": lambda forest: doubles(forest.oob_times).python(),
        "importance": lambda forest: by_row(forest.importance(scale=False)),
        "importanceSD": _spreads,
        "ntree": lambda forest: forest.ntree,
        "mtry": lambda forest: forest.mtry,
        "classes": _of_classes(lambda forest: strings(forest.levels).python()),
        "err.rate": _of_classes(lambda forest: unnamed_rows(forest.err_rate)),
        "confusion": _of_classes(_confusion),
        "votes": _of_classes(lambda forest: by_row(forest.votes)),
        "mse": _of_numbers("mse"),
        "rsq": _of_numbers("rsq"),
    },
)


@class_.register
def _class(forest: Forest) -> Any:
    has_formula = "(formula = " in forest.call
    return strings(["randomForest.formula", "randomForest"][not has_formula :]).python()


summary.register(Forest, lambda forest: Overview(str(forest)))
READERS["randomForest"] = forest_from_r
