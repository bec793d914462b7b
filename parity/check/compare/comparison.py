"""Two trees compared: is it the same tree, and if not, why?"""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import is_classifier

from parity.base.errors import ControlError, DataError, ParityError
from parity.bridge.session import R
from parity.check.causes.learner import Learner, read_response
from parity.check.causes.rpart_learner import RpartLearner
from parity.check.causes.sklearn_learner import SklearnLearner
from parity.check.compare.against_r import check_against_r
from parity.check.compare.pairing import compare_pair, library_versions
from parity.check.compare.results import Comparison, TreeComparison
from parity.models.common.arguments import numbers
from parity.models.common.inputs.tables import as_table
from parity.models.common.parts import Floats
from parity.models.rpart.fitting.design import prepare
from parity.models.rpart.fitting.fit import rpart
from parity.models.rpart.model import Tree
from parity.rlang.formula.terms import Terms, parse_formula
from parity.rlang.rng import sample
from parity.rlang.text.names import quote_name
from parity.scikit.counterpart import NoCounterpart, fit_counterpart
from parity.scikit.encoding import encode
from parity.scikit.estimators import RpartClassifier, RpartRegressor
from parity.scikit.pipelines import steps_of
from parity.scikit.view import checked_view

_SKLEARN = "scikit-learn"


def compare_rpart(formula: str, data: pd.DataFrame, *, r: R | bool, **arguments: Any) -> Comparison:
    xval: Any = arguments.get("xval")
    if arguments.get("seed") is None and np.ndim(xval) == 0 and xval != 0:
        arguments["seed"] = int(sample(9999, 1)[0])
    fit = rpart(formula, data, **arguments)
    check, r_versions = check_against_r(fit, formula, data, arguments, r)
    versions = r_versions | library_versions()
    sklearn = replace(_against_sklearn(fit, data, arguments), versions=versions)
    return Comparison(fit, check, sklearn, arguments.get("seed"), versions)


def _against_sklearn(fit: Tree, data: pd.DataFrame, arguments: dict[str, Any]) -> TreeComparison:
    # scikit-learn keeps the rows whose predictors are all missing, as rpart does only if weighted.
    weights, subset = arguments.get("weights"), arguments.get("subset")
    given = np.ones(len(data)) if weights is None else weights
    chosen = {"subset": subset, "na_action": arguments.get("na_action")}
    design = prepare(fit.formula, data, method=fit.method, weights=given, **chosen)
    try:
        other = fit_counterpart(fit, data, design)
        ours = RpartLearner("rpart", fit, data)
        rows = np.arange(len(data)) if design.rows is None else np.sort(design.rows)
        response = read_response(ours.terms, data, fit.method == "class")
        weightings = [None if weights is None else ours.weights]
        theirs = SklearnLearner(_SKLEARN, other.encoded, other.view, response, [rows], weightings)
    except NoCounterpart as reason:
        return TreeComparison(("rpart", _SKLEARN), (fit,), {}, skipped=str(reason))
    result = compare_pair((ours, theirs), data, None)
    notes = [
        f"scikit-learn refuses the infinite values of {name}, so it got them as missing."
        for name in other.infinite
    ]
    return replace(result, model=other.model, notes=(*result.notes, *notes))


def compare_trees(
    first: Any,
    second: Any,
    data: pd.DataFrame | None = None,
    *,
    sample_weight: ArrayLike | None = None,
    response: str | None = None,
    newdata: pd.DataFrame | None = None,
) -> TreeComparison:
    """Find where two fitted trees part, and show why.

    Parameters
    ----------
    first, second : Tree or scikit-learn model
        A Tree from here, from R or from a file, or a fitted DecisionTreeClassifier or
        DecisionTreeRegressor: bare, in a search, or behind encoders, imputers and scalers. A bare
        tree may have been fitted on the output of `pandas.get_dummies`.
    data : DataFrame
        The table that both were fitted on, before encoding and with the response. It may be left
        out if one of the trees has just been fitted by `parity.rpart`.
    sample_weight : array, optional
        The weights that a scikit-learn tree was fitted with, one per row of `data`, unless they
        are those of the rpart tree.
    response : str, optional
        The column of the response. It is needed only if both trees are scikit-learn's.
    newdata : DataFrame, optional
        The rows on which to compare predictions, in place of the training rows.

    Returns
    -------
    TreeComparison

    Examples
    --------
    >>> import parity
    >>> from sklearn.tree import DecisionTreeRegressor
    >>> boston = parity.load_dataset("boston")
    >>> fit = parity.rpart("medv ~ rm + lstat", boston, maxdepth=1)
    >>> model = DecisionTreeRegressor(max_depth=2).fit(boston[["rm", "lstat"]], boston["medv"])
    >>> parity.compare_trees(fit, model, boston).causes
    {'stopping'}
    """
    models = [_unwrapped(first), _unwrapped(second)]
    trees = {side: one for side, one in enumerate(models) if isinstance(one, Tree)}
    if any(tree.from_sklearn for tree in trees.values()):
        raise ParityError("a view does not hold scikit-learn's settings; pass the model itself")
    if data is None:
        data = next((tree.source.data for tree in trees.values() if tree.source), None)
        if data is None:
            raise DataError("compare_trees needs data: the table that the trees were fitted on")
    data, newdata = as_table(data), None if newdata is None else as_table(newdata)
    names = ["rpart" if side in trees else _SKLEARN for side in (0, 1)]
    if names[0] == names[1]:
        names = ["tree 1", "tree 2"]
    trees = {side: t if t.training else t.with_rows(data) for side, t in trees.items()}
    grown = {side: RpartLearner(names[side], tree, data) for side, tree in trees.items()}
    for one in grown.values():
        one.check_splits()
    partner = next(iter(grown.values()), None)

    def learner(side: int) -> Learner:
        if side in grown:
            return grown[side]
        return _own_model(names[side], models[side], data, partner, response, sample_weight)

    return compare_pair((learner(0), learner(1)), data, newdata)


def _unwrapped(model: Any) -> Any:
    *before, last = steps_of(model) or [None]
    if not isinstance(last, RpartClassifier | RpartRegressor):
        return model
    if before:
        raise ParityError(
            f"this {type(last).__name__} was fitted on what a {type(before[-1]).__name__} made; "
            "pass its tree_, and that table as data"
        )
    model = last
    if not hasattr(model, "tree_"):
        raise ParityError(f"the {type(model).__name__} has not been fitted")
    return model.tree_


def _own_model(
    name: str,
    model: Any,
    data: pd.DataFrame,
    partner: RpartLearner | None,
    response: str | None,
    sample_weight: ArrayLike | None,
) -> SklearnLearner:
    """Make a learner of a user's model, listing the rows and weights that it may have had."""
    if partner and partner.tree.method not in ("anova", "class"):
        raise NoCounterpart(
            f"scikit-learn has no counterpart of rpart's method {partner.tree.method}"
        )
    columns = [column for column in data.columns if column != response]
    encoded = encode(
        model, data, [one.column for one in partner.predictors] if partner else columns
    )
    view = checked_view(encoded, data, _response_text(partner, response))
    terms: Terms = parse_formula(view.formula).resolve(data.columns)
    answers = read_response(terms, data, is_classifier(encoded.estimator))

    answered = ~np.isnan(answers.values)
    complete = ~np.any([np.isnan(one.values) for one in encoded.inputs], axis=0)
    masks = answered, answered & complete, answered & data.notna().all(axis=1).to_numpy()
    row_sets = [np.flatnonzero(mask) for mask in masks] + ([partner.root.rows] if partner else [])
    weightings: list[Floats | None] = [None, partner.weights] if partner else [None]
    if sample_weight is not None:
        weights = numbers("sample_weight", sample_weight)
        if weights.shape != (len(data),):
            raise DataError(f"sample_weight has {weights.size} values for {len(data)} rows")
        weightings.append(weights)
    return SklearnLearner(name, encoded, view, answers, row_sets, weightings)


def _response_text(partner: RpartLearner | None, response: str | None) -> str:
    if response is not None:
        return quote_name(response)
    if partner is None:
        raise ControlError("two scikit-learn trees need response=, the name of its column in data")
    return partner.terms.response.text
