"""Checks of the arguments that models share."""

import inspect
import math
from collections.abc import Callable, Iterable
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from parity.base.errors import ControlError, did_you_mean
from parity.engine.threads import usable_cores
from parity.models.common.parts import Floats
from parity.rlang.rng import Stream, shared_stream
from parity.rlang.values.columns import as_vector

#: For a name of scikit-learn's or pandas', ours. The first that a function has is meant.
_OUR_NAMES = {
    "n_estimators": "ntree n_trees", "random_state": "seed", "learning_rate": "shrinkage",
    "max_depth": "maxdepth interaction_depth", "subsample": "bag_fraction",
    "min_samples_split": "minsplit nodesize", "monotonic_cst": "var_monotone",
    "min_samples_leaf": "minbucket nodesize n_minobsinnode", "loss": "distribution",
    "ccp_alpha": "cp", "criterion": "parms", "max_features": "mtry", "max_leaf_nodes": "maxnodes",
    "bootstrap": "replace", "max_samples": "sampsize", "class_weight": "classwt parms",
    "sample_weight": "weights", "verbose": "progress", "max_iter": "maxit", "tol": "epsilon",
    "cv": "number xval", "param_grid": "tune_grid", "scoring": "metric", "n_splits": "k v times",
    "n_repeats": "repeats times", "train_size": "p prop split_ratio", "stratify": "strata",
}  # fmt: skip


def refuse_unknown(function: Callable[..., Any], names: Iterable[str], *more: str) -> None:
    """Refuse any name that is neither a parameter of the function nor among `more`."""
    for name in names:
        parameters = inspect.signature(function).parameters.values()
        known = [*more, *(each.name for each in parameters if each.kind != each.VAR_KEYWORD)]
        if name not in known:
            ours = [each for each in _OUR_NAMES.get(name, "").split() if each in known]
            hint = f" Did you mean {ours[0]!r}?" if ours else did_you_mean(name, known)
            raise ControlError(f"{function.__name__} has no argument {name!r}.{hint}")


def na_rule(given: Any, *choices: str) -> str:
    """Read `na_action`, spelt as "omit" or as R's "na.omit". The first choice is the default."""
    name = given.removeprefix("na.") if isinstance(given, str) else given
    return choices[0] if given is None else choose("na_action", name, choices)


def finite_number(name: str, value: Any) -> float:
    if not isinstance(value, Real) or not math.isfinite(value):
        raise ControlError(f"{name} must be a finite number, not {value!r}")
    return float(value)


def count(name: str, value: Any, default: int, least: int, most: int = 2**31 - 1) -> int:
    """Return a count, with any fraction cut off as R does."""
    if value is None:
        return default
    if not least <= finite_number(name, value) < most + 1:
        raise ControlError(f"{name} must be from {least} to {most:,}, not {value!r}")
    return int(value)


def flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise ControlError(f"{name} must be True or False, not {value!r:.60}")
    return bool(value)


def labels_of(keys: Any) -> tuple[str, ...]:
    """Return distinct values as the names of levels, so that 1, 1.0 and "1" are one."""
    keys = list(keys)
    return as_vector(pd.Series(pd.Categorical(keys, keys))).levels


def numbers(name: str, values: Any) -> Floats:
    """Return a new array of doubles."""
    try:
        return np.array(values, np.float64)
    except (TypeError, ValueError) as error:
        raise ControlError(f"{name} must hold numbers: {error}") from None


def choose(name: str, given: Any, choices: Iterable[str]) -> Any:
    """Return the one choice that starts with `given`, as R's partial matching does."""
    choices = list(choices)
    matches = [c for c in choices if isinstance(given, str) and given and c.startswith(given)]
    if len(matches) != 1:
        hint = did_you_mean(str(given), choices)
        raise ControlError(f"{name} must be one of {', '.join(choices)}, not {given!r}.{hint}")
    return matches[0]


def thread_count(n_jobs: int | None) -> int:
    """Read `n_jobs`: None and -1 mean every usable core, -2 all but one, and so on."""
    if n_jobs is None:
        return usable_cores()
    if not isinstance(n_jobs, int | np.integer) or n_jobs == 0:
        raise ControlError(
            f"n_jobs must be a positive integer, or -1 for all cores, not {n_jobs!r}"
        )
    return int(n_jobs) if n_jobs > 0 else max(1, usable_cores() + 1 + int(n_jobs))


def stream_for(seed: int | Stream | None) -> Stream:
    if isinstance(seed, Stream):
        return seed
    return shared_stream() if seed is None else Stream(seed)
