"""gbm's boosted trees in a ported lab."""

from typing import Any

import pandas as pd

from parity.models.gbm import fit as fitting
from parity.models.gbm.model import BoostedTrees
from parity.porting.rlike.models.parts import (
    PREDICTING,
    fitting_rows,
    named_numbers,
    nameless,
    offer_parts,
    pass_over,
    plain_column,
    unnamed_rows,
)
from parity.porting.values.forms import READERS
from parity.rlang.runtime.arguments import choice, count, number, text
from parity.rlang.runtime.base.subscripts import field
from parity.rlang.runtime.base.types import class_
from parity.rlang.runtime.stats.models import model_table, predict
from parity.rlang.text.number_format import as_character
from parity.rlang.values.lifting import is_frame, lift
from parity.rlang.values.vectors import RValue, Unsupported, doubles, strings, text_index

#: The parameters that gbm and gbm.fit share, in their order.
SETTINGS = [
    "var.monotone", "n.trees", "interaction.depth", "n.minobsinnode", "shrinkage", "bag.fraction",
]  # fmt: skip
FLAGS = ("keep_data", "verbose", "class_stratify_cv")


def gbm_options(given: dict[str, Any]) -> dict[str, Any]:
    """Return R's arguments, named in snake case, as `parity.gbm` takes them."""
    options: dict[str, Any] = {}
    for name, value in given.items():
        if value is None:
            continue
        if name == "distribution":
            options[name] = text(field(value, "name") if lift(value).type == "list" else value)
        elif name in ("var_monotone", "offset"):
            options[name] = lift(value).numbers()
        else:
            options[name] = bool(number(value, name)) if name in FLAGS else number(value, name)
    return options


def gbm(x: RValue, y: RValue, *, weights: RValue = None, **options: Any) -> BoostedTrees:
    """gbm's `gbm` and `gbm.fit`: `parity.gbm` of a formula and a table, or of x and y."""
    is_formula = isinstance(x, str)
    table, _, weights = fitting_rows(y if is_formula else x, None, weights)
    inputs = (
        {"formula": x, "data": table} if is_formula else {"x": table, "y": plain_column(y).array}
    )
    return fitting.gbm(**inputs, weights=weights, **gbm_options(options))


def as_boosted(model: Any, function: str) -> BoostedTrees:
    if not isinstance(model, BoostedTrees):
        raise Unsupported(f"{function}() of a {type(model).__name__}")
    return model


def trees_used(n_trees: Any) -> int | None:
    return None if n_trees is None else count(n_trees, "n.trees")


@predict.register
def _predict(
    model: BoostedTrees,
    newdata: Any = None,
    n_trees: Any = None,
    type: Any = "link",
    **others: Any,
) -> Any:
    if n_trees is None:  # R takes the start of a name, and labs often write n.tree=.
        n_trees = next((others.pop(x) for x in [*others] if "n_trees".startswith(x)), None)
    pass_over("predict", others, (*PREDICTING, "n_trees", "single_tree"))
    table = model_table(newdata)
    if table is not None and not model.call and table.shape[1] == len(model.names):
        table = table.set_axis(model.names, axis=1) if not is_frame(newdata) else table
    asked = [model.default_n_trees()] if n_trees is None else lift(n_trees).numbers().tolist()
    if max(asked, default=0) > model.n_trees and len(asked) > 1:
        raise Unsupported("predict() with several n.trees, of which some are too many")
    kind = choice(type, "link", "response")
    result = model.predict(table, kind, n_trees=asked, unseen="missing")
    counts = [as_character(min(each, model.n_trees)) for each in asked]
    if model.distribution == "multinomial":
        dim = len(result), len(model.levels), len(asked)
        cells = doubles(result.to_numpy().ravel("F"))
        return cells.but(dim=dim, dimnames=(None, [*model.levels], counts)).python()
    if len(asked) == 1:
        return nameless(result.iloc[:, 0])
    return unnamed_rows(result.set_axis(text_index(counts), axis=1))


def relative_influence(
    object: RValue, n_trees: RValue = None, scale_: RValue = False, sort_: RValue = False
) -> RValue:
    """gbm's `relative.influence`: each variable's total gain."""
    model = as_boosted(object, "relative.influence")
    flags = (bool(number(flag)) for flag in (scale_, sort_))
    return named_numbers(model.relative_influence(trees_used(n_trees), *flags))


def pretty_gbm_tree(object: RValue, i_tree: RValue = 1) -> pd.DataFrame:
    """gbm's `pretty.gbm.tree`: the nodes of tree number `i_tree`, from 1."""
    nodes = as_boosted(object, "pretty.gbm.tree").pretty_tree(count(i_tree))
    return nodes.set_axis(nodes.index.to_numpy() - 1)  # In a lab, R's row 0 has the label -1.


def _scores(model: BoostedTrees, values: Any) -> Any:
    return unnamed_rows(values) if values.ndim == 2 else doubles(values).python()


def _of_folds(part: Any) -> Any:
    return lambda model: part(model) if model.cv_folds else None


def _curve(name: str) -> Any:
    return lambda model: doubles(getattr(model, name)).python()


def _setting(name: str) -> Any:
    return lambda model: getattr(model, name)


_SINGLE = (*SETTINGS[1:], "train.fraction")
offer_parts(
    BoostedTrees,
    "a gbm",
    {
        "initF": lambda model: model.init_f,
        "fit": lambda model: _scores(model, model.fit),
        "cv.fitted": _of_folds(lambda model: _scores(model, model.cv_fitted)),
        "cv.error": _of_folds(_curve("cv_error")),
        "distribution": lambda model: {"name": model.distribution},
        "num.classes": lambda model: model.trees_per_iteration,
        "var.names": lambda model: strings(model.labels).python(),
        "response.name": lambda model: model.response,
    }
    | {name: _setting(name.replace(".", "_")) for name in _SINGLE}
    | {n: _curve(n.replace(".", "_")) for n in ("train.error", "valid.error", "oobag.improve")},
)
class_.register(BoostedTrees, lambda model: "gbm")
READERS["gbm"] = BoostedTrees.from_r
