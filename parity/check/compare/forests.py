"""`compare_forests`: is it R's forest, and is scikit-learn's really better or worse?"""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from parity.base.errors import ControlError
from parity.base.terminal import progress_bar
from parity.bridge.session import R
from parity.check.compare.against_r import in_r, in_words, with_score_fault
from parity.check.compare.pairing import library_versions
from parity.check.compare.report import count, field, r_lines, versions
from parity.check.compare.results import RCheck, Result
from parity.check.same import differences
from parity.check.same.same_forests import first_different_tree
from parity.models.forest import settings
from parity.models.forest.faults import comparable, find_faults, whole_sampsize
from parity.models.forest.fit import random_forest
from parity.models.forest.model import Forest
from parity.rlang.rng import sample
from parity.scikit.forest_counterpart import Counterpart, counterpart

#: Two fits that differ only in their seeds are within so many standard deviations, 19 times in 20.
_DEVIATIONS = 1.96
_SEEDS = 2**31 - 1


@dataclass(frozen=True, eq=False, repr=False)
class ForestComparison(Result):
    """One forest fitted in Python, in R and in scikit-learn.

    Attributes
    ----------
    fit : Forest
        The forest fitted in Python, from `seed`.
    r : RCheck
        The bit-for-bit check.
    sklearn : Counterpart
        The translation: `model`, its `params`, the `defaults` that differ, and `notes`.
    errors, sklearn_errors : tuple of float
        The out-of-bag error from `seed` and the seeds after it. Empty if no row is out of bag.
    """

    fit: Forest
    formula: str
    seed: int
    r: RCheck
    sklearn: Counterpart
    errors: tuple[float, ...]
    sklearn_errors: tuple[float, ...]
    versions: dict[str, str]

    @property
    def gap(self) -> float | None:
        """scikit-learn's mean error less ours."""
        return float(np.mean(self.sklearn_errors) - np.mean(self.errors)) if self.errors else None

    @property
    def margin(self) -> float | None:
        """How far two fits are apart through their seeds alone, at most, 19 times in 20."""
        if not self.errors:
            return None
        variance = np.var(self.errors, ddof=1) + np.var(self.sklearn_errors, ddof=1)
        return float(_DEVIATIONS * np.sqrt(variance))

    @property
    def within_seeds(self) -> bool | None:
        """Whether the gap is no more than another seed gives."""
        gap, margin = self.gap, self.margin
        return None if gap is None or margin is None else abs(gap) <= margin

    def to_dict(self) -> dict[str, Any]:
        """Return the result as plain values."""
        return {
            "formula": self.formula,
            "type": self.fit.type,
            "rows": len(self.sklearn.response),
            "ntree": self.fit.ntree,
            "mtry": self.fit.mtry,
            "seed": self.seed,
            "errors": self.errors,
            "r": self.r.to_dict(),
            "sklearn": {
                "params": self.sklearn.params,
                "defaults": self.sklearn.defaults,
                "notes": self.sklearn.notes,
                "errors": self.sklearn_errors,
                "gap": self.gap,
                "margin": self.margin,
                "within_seeds": self.within_seeds,
            },
            "versions": self.versions,
        }

    def __repr__(self) -> str:
        return "\n".join(_report(self))


def compare_forests(
    formula: str, data: Any, *, r: R | bool = True, seeds: int = 5, **arguments: Any
) -> ForestComparison:
    """Fit one forest in Python, in real R and in scikit-learn, and say how they differ.

    Parameters
    ----------
    formula, data, **arguments
        As for `parity.random_forest`. Without a `seed`, one is drawn and reported.
    r : R or bool
        An open R session to use, True to start one for this call, or False to leave R out.
    seeds : int
        How many seeds to try, here and in scikit-learn, to learn what a seed does to the error.

    Examples
    --------
    >>> import parity
    >>> boston = parity.load_dataset("boston")
    >>> parity.compare_forests("medv ~ .", boston, ntree=20, seed=1, r=False).sklearn.params
    {'n_estimators': 20, 'max_features': 4, 'min_samples_split': 6}
    """
    if not isinstance(formula, str):
        raise ControlError("compare_forests needs a formula and data")
    seeds = settings.count("seeds", seeds, 5, 2, 1000)
    given = arguments.pop("seed", None)
    seed = int(sample(9999, 1)[0]) if given is None else settings.count("seed", given, 0, -_SEEDS)
    fit = random_forest(formula, data, seed=seed, **arguments)
    check, known = _against_r(fit, formula, data, arguments | {"seed": seed}, r)
    ours, theirs = [_error(fit)], []
    with warnings.catch_warnings(action="ignore"), progress_bar("Trying other seeds") as show:
        other = counterpart(formula, data, arguments)
        for step in range(seeds if fit.oob_times.any() else 0):
            following = (seed + step) % _SEEDS
            if step:
                ours.append(_error(random_forest(formula, data, seed=following, **arguments)))
            theirs.append(other.oob_error(following))
            show((step + 1) / seeds)
    if not (theirs and np.isfinite([*ours, *theirs]).all()):
        ours = theirs = []
    known |= library_versions()
    return ForestComparison(fit, formula, seed, check, other, tuple(ours), tuple(theirs), known)


def _error(fit: Forest) -> float:
    assert fit.errors is not None
    return float(fit.errors[-1, 0])


def _against_r(
    fit: Forest, formula: str, data: Any, arguments: Mapping[str, Any], r: R | bool
) -> tuple[RCheck, dict[str, str]]:
    sound = dict(arguments)
    if (sizes := whole_sampsize(arguments)) is not None:
        sound["sampsize"] = sizes

    def checked(session: R) -> RCheck:
        theirs = session.random_forest(formula, data, **sound)
        return with_score_fault(_judged(fit, theirs, arguments), session, fit, data)

    failed = "Python gives a forest, and R an error: {}".format
    return in_r(r, "randomForest", checked, lambda error: RCheck((failed(error),)))


def _judged(ours: Forest, theirs: Forest, arguments: Mapping[str, Any]) -> RCheck:
    if theirs.first_mended:
        found = first_different_tree(ours, theirs, theirs.first_mended)
    else:
        found = differences(ours, comparable(theirs, ours))
    return RCheck(in_words(found), tuple(find_faults(theirs, arguments)))


def _report(result: ForestComparison) -> Iterator[str]:
    fit, other = result.fit, result.sklearn
    yield from field("", result.formula)
    size = count(len(other.response), "row")
    yield f"{fit.type} forest, ntree={fit.ntree}, mtry={fit.mtry}, seed={result.seed}: {size}"
    yield ""
    yield from r_lines(result.r, "forest")
    params = ", ".join(f"{name}={value}" for name, value in other.params.items())
    yield from field("scikit-learn", f"{type(other.model).__name__}({params})")
    yield from field("  by default", "; ".join(other.defaults))
    for note in other.notes:
        yield from field("  note", note)
    yield ""
    yield from _errors(result)
    yield ""
    yield from field("", versions(result))


def _errors(result: ForestComparison) -> Iterator[str]:
    gap, margin = result.gap, result.margin
    if gap is None or margin is None:
        yield "No row is out of bag, so the errors cannot be compared."
        return
    style, measure = (".2%", "error rate") if result.fit.levels else (".4g", "mean squared error")
    yield f"Out-of-bag {measure} over {len(result.errors)} seeds"
    for name, errors in (("parity", result.errors), ("scikit-learn", result.sklearn_errors)):
        mean, low, high = (format(f(errors), style) for f in (np.mean, np.min, np.max))
        yield from field(f"  {name}", f"{mean}, from {low} to {high}")
    verdict = "within" if result.within_seeds else "more than"
    yield from field(
        "  gap",
        f"scikit-learn's is {abs(gap):{style}} {'higher' if gap > 0 else 'lower'}, "
        f"{verdict} the {margin:{style}} that another seed can give",
    )
