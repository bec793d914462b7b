"""`rpart`: fit a tree as R does."""

from __future__ import annotations

import json
import warnings
from collections.abc import Mapping
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from parity.base.errors import DataError, ParityWarning
from parity.engine.growth import whole_fit as engine
from parity.engine.sorted_table import Table
from parity.models.common.arguments import na_rule, refuse_unknown, stream_for, thread_count
from parity.models.common.inputs.classes import fitting_table
from parity.models.common.inputs.tables import snapshot
from parity.models.common.parts import Floats, Ints
from parity.models.rpart.fitting.assemble import importance, make_nodes, make_splits
from parity.models.rpart.fitting.control import drawn_folds, given_folds, make_control, make_cost
from parity.models.rpart.fitting.design import NA_ACTIONS, Design, growth_table, prepare
from parity.models.rpart.fitting.parms import make_criterion, make_parms
from parity.models.rpart.model import Tree
from parity.models.rpart.parts import ClassParms, Control, RateParms, Source, Training
from parity.rlang.rng import Stream
from parity.rlang.text.number_format import as_character

#: With three or more classes every subset of a factor's levels is tried, which takes about a
#: second per node at this many levels and twice as long for each further one.
MAX_SUBSET_LEVELS = 28


def rpart(
    formula: str,
    data: Any,
    *,
    method: str | None = None,
    weights: ArrayLike | str | None = None,
    subset: ArrayLike | str | None = None,
    na_action: str | None = None,
    cost: ArrayLike | Mapping[str, float] | None = None,
    parms: Mapping[str, Any] | None = None,
    minsplit: float | None = None,
    minbucket: float | None = None,
    cp: float | None = None,
    maxcompete: int | None = None,
    maxsurrogate: int | None = None,
    usesurrogate: int | None = None,
    surrogatestyle: int | None = None,
    maxdepth: int | None = None,
    xval: int | ArrayLike | None = None,
    seed: int | Stream | None = None,
    n_jobs: int | None = None,
    **unknown: Any,
) -> Tree:
    """Fit the tree that R's `rpart` fits. An argument left at None has R's default.

    Parameters
    ----------
    formula : str
        An R formula, such as ``"Survived ~ Sex + log(Fare)"`` or ``"y ~ . - id"``.
    data : DataFrame, or any other table that `Tree.predict` takes
        Text and categorical columns are factors. Missing values need no treatment.
    method : {"anova", "class", "poisson", "exp"}
        By default class for a text or categorical response, exp for ``Surv(time, status)``,
        poisson for ``cbind(time, events)``, and anova for any other, 0/1 included.
    weights : array, column name or R expression
        A non-negative weight per row.
    subset : mask, R expression or R's row numbers
        The rows to use. Row numbers start at 1, and negative ones leave rows out.
    na_action : {"rpart", "omit", "fail"}
        By default a row is left out only if it lacks the response, or all else. "omit" leaves out
        a row with any missing value, and "fail" refuses it. R's "na.omit" means the same.
    cost : array or dict
        Per predictor, a number that divides its improvements.
    parms : dict
        For class: "split" ("gini" or "information"), "prior", and "loss" with a row per true
        class. For poisson and exp: "shrink" and "method" ("deviance" or "sqrt").
    minsplit, minbucket : int, default 20 and 7
        The fewest rows in a node to split, and in a leaf. One alone sets the other, at 3 to 1.
    cp : float, default 0.01
        The least fraction of the root's risk that a split must save.
    maxcompete, maxsurrogate : int, default 4 and 5
        The number of competing and of surrogate splits to keep per node.
    usesurrogate : {0, 1, 2}, default 2
        A row that lacks the split variable stays (0), follows a surrogate (1), or failing that
        goes with the majority (2).
    surrogatestyle : {0, 1}, default 0
        Rate a surrogate over all rows (0), or over those that have its variable (1).
    maxdepth : int, default 30
        The greatest depth, the root's being 0.
    xval : int or array, default 10
        The number of folds, or each row's fold.
    seed : int
        Draw the folds as after R's ``set.seed(seed)``, leaving the shared stream alone.
    n_jobs : int
        The most threads to use; by default every usable core. It never changes the result.

    Examples
    --------
    >>> import parity
    >>> train = parity.load_dataset("titanic_train")
    >>> parity.rpart("Survived ~ Sex + Age", train, method="class", seed=1).n_leaves
    3
    """
    controls = {
        "minsplit": minsplit,
        "minbucket": minbucket,
        "cp": cp,
        "maxcompete": maxcompete,
        "maxsurrogate": maxsurrogate,
        "usesurrogate": usesurrogate,
        "surrogatestyle": surrogatestyle,
        "maxdepth": maxdepth,
        "xval": xval,
    }
    others = {"weights": weights, "subset": subset, "method": method, "parms": parms, "cost": cost}
    if na_action is not None:
        others["na.action"] = f"na.{na_rule(na_action, *NA_ACTIONS)}"
    refuse_unknown(rpart, unknown)
    given = {name: value for name, value in controls.items() if value is not None}
    labels = given.pop("xval") if np.ndim(xval) > 0 else None  # type: ignore[arg-type]
    control, threads, stream = make_control(given), thread_count(n_jobs), stream_for(seed)

    data = fitting_table(data)
    design = prepare(
        formula, data, method=method, weights=weights, subset=subset, na_action=na_action
    )
    fitted_parms = make_parms(design.method, parms, design.y, design.weights)
    check_levels(design, fitted_parms)
    costs = None if cost is None else make_cost(cost, [v.name for v in design.variables])
    if labels is None:
        folds = drawn_folds(control.xval, len(design.y), stream)
    else:
        folds = given_folds(labels, len(design.y), design.dropped)
        control = replace(control, xval=int(folds.max()) + 1)

    table = growth_table(design.variables, design.columns, costs)
    grown = grow(table, fitted_parms, design.y, design.weights, control, folds, threads)
    _warn_of_quirks(grown, control, fitted_parms)

    complexity, cp_rows = relative_to_root(grown, control.cp)
    nodes = make_nodes(grown.tree, complexity, design, fitted_parms)
    splits = make_splits(grown.tree, design.variables)
    drawn = labels is None and control.xval > 0
    return Tree(
        method=design.method,
        formula=design.formula,
        call=_call_text(formula, others | controls),
        variables=design.variables,
        ylevels=design.ylevels,
        nodes=nodes,
        split_rows=splits,
        control=control,
        parms=fitted_parms,
        cost=costs,
        cp_rows=cp_rows,
        importance=importance(design.method, design.variables, nodes, splits),
        training=Training(design.index, grown.where, design.y, design.weights, design.dropped),
        source=Source(snapshot(data), design.rows),
        inputs=design.inputs,
        seed=int(seed) if drawn and not isinstance(seed, Stream | None) else None,
        sample_kind=stream.sample_kind if drawn else None,
        deleted=len(design.dropped),
    )


def grow(
    table: Table,
    parms: ClassParms | RateParms | None,
    y: Floats,
    weights: Floats | None,
    control: Control,
    folds: Ints,
    threads: int,
) -> engine.Fit:
    """Grow the tree and its folds, in the engine's own records."""
    criterion = make_criterion(parms, y, weights)
    settings = engine_settings(control)
    grown = engine.fit(table, criterion, settings, folds, control.xval, threads)
    if _has_nan(grown):
        # R's tree holds NaN: a cut rounded onto a value and left a child without weight, or a
        # node has a rate of 0 and events in a row of weight 0.
        if isinstance(parms, RateParms) and weights is not None:
            y = y.copy()
            y[weights == 0, 1] = 0
            criterion = make_criterion(parms, y, weights)
        settings = replace(settings, mend_cuts=True, minbucket=max(settings.minbucket, 1))
        grown = engine.fit(table, criterion, settings, folds, control.xval, threads)
    if _has_nan(grown) or not np.isfinite(grown.tree.nodes["risk"][0]):
        raise DataError("the response or the weights are so large that their sums overflow")
    return grown


def engine_settings(control: Control) -> engine.Settings:
    return engine.Settings(
        **{name: value for name, value in vars(control).items() if name != "xval"}
    )


def check_levels(design: Design, parms: ClassParms | RateParms | None) -> None:
    if not isinstance(parms, ClassParms) or len(parms.prior) <= 2:
        return
    for variable, codes in zip(design.variables, design.columns, strict=True):
        if variable.kind == "factor" and len(variable.levels) > MAX_SUBSET_LEVELS:
            present = np.count_nonzero(np.bincount(codes)[1:])
            if present > MAX_SUBSET_LEVELS:
                raise DataError(
                    f"{variable.name!r} has {present:,} levels, but with three or more classes "
                    f"every subset of them is tried, so the limit is {MAX_SUBSET_LEVELS}. "
                    "Leave it out of the formula, merge its rare levels, or make it ordered."
                )


def _has_nan(grown: engine.Fit) -> bool:
    nodes = grown.tree.nodes
    return any(np.isnan(nodes[name]).any() for name in ("value", "risk", "complexity"))


def relative_to_root(grown: engine.Fit, cp: float) -> tuple[Floats, Floats]:
    """Return the complexities and the cp table as fractions of the root's risk."""
    nodes, rows = grown.tree.nodes, grown.cp_rows.copy()
    if nodes["risk"][0] == 0 and len(nodes) == 1:
        # Nothing to explain, where R divides 0 by 0: report it as any other root-only tree.
        rows[0, 0], rows[0, 2] = cp, 1.0
        return np.array([cp]), rows
    with np.errstate(all="ignore"):
        scale = 1 / nodes["risk"][0]
        rows[:, 0] *= scale
        rows[:, 2:] *= scale
        return nodes["complexity"] * scale, rows


def _warn_of_quirks(
    grown: engine.Fit, control: Control, parms: ClassParms | RateParms | None
) -> None:
    messages = []
    nodes = grown.tree.nodes
    validated = control.xval > 1 and len(nodes) > 1
    if validated and isinstance(parms, ClassParms) and (parms.loss != parms.loss.T).any():
        messages.append(
            "as in R, cross-validation applies the loss matrix transposed, "
            "so xerror and xstd do not measure the loss that was given"
        )
    if control.usesurrogate < 2 or control.maxsurrogate == 0:
        staying = len(grown.where) - int(nodes["n"][nodes["right"] == 0].sum())
        if staying or grown.borrowed_errors:
            messages.append(
                "as in R, rows with missing values stay at inner nodes under this usesurrogate "
                "and maxsurrogate, which distorts the errors in the cp table"
            )
    if control.minbucket == 0 and grown.infinite_record:
        messages.append(
            "as in R, minbucket 0 (which minsplit=1 implies) divided by zero and stopped "
            "the growth early; set minbucket=1"
        )
    for message in messages:
        warnings.warn(message, ParityWarning, stacklevel=3)


def _call_text(formula: str, arguments: Mapping[str, Any]) -> str:
    """Write the call as R would echo it. An array stands as the name of its argument."""
    parts = [f"formula = {' '.join(formula.split())}", "data = data"]
    for name, value in arguments.items():
        if value is not None:
            parts.append(f"{name} = {_argument_text(name, value)}")
    return f"rpart({', '.join(parts)})"


def _argument_text(name: str, value: Any) -> str:
    if isinstance(value, str):
        return value if name in ("weights", "subset", "na.action") else json.dumps(value)
    if isinstance(value, Real):
        return as_character(float(value))
    if name == "parms":
        return f"list({', '.join(f'{key} = {_argument_text(key, v)}' for key, v in value.items())})"
    return name
