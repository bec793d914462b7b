"""`compare`, for any kind of model that real R can fit."""

import inspect
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

from parity.base.errors import RError
from parity.bridge.session import R
from parity.check.compare.against_r import in_r, in_words, with_score_fault
from parity.check.compare.report import count, field, r_lines, versions
from parity.check.compare.results import RCheck, Result
from parity.check.same import differences
from parity.models.common.kinds import Fitter, fitter_named
from parity.models.common.model import Model
from parity.rlang.rng import sample


def compare(
    formula: str, data: Any, *, model: str = "rpart", r: R | bool = True, **arguments: Any
) -> Any:
    """Fit one model in Python and in real R, and say whether they are the same, bit for bit.

    For rpart and forests it also fits scikit-learn's model, and says how that differs.

    Parameters
    ----------
    formula, data, **arguments
        As for the function that `model` names. Python and R get the same random numbers:
        without a `seed`, one is drawn from the shared stream and reported.
    model : {"rpart", "random_forest", "tree", "gbm"}
    r : R or bool
        An open R session to use, True to start one for this call, or False to leave R out.
        If it is not installed, `result.r.same` is None and the report says so.

    Returns
    -------
    Result
        `result.r` has the bit-for-bit check, and `result.fit` the model. For rpart,
        `result.sklearn` has the causes of each difference.

    Examples
    --------
    >>> import parity
    >>> train = parity.load_dataset("titanic_train")
    >>> result = parity.compare("Survived ~ Age", train, maxdepth=1, r=False)
    >>> result.sklearn.same, result.sklearn.causes
    (False, {'missing-values'})
    """
    fitter = fitter_named(model)
    if fitter.comparison:
        return resolve_name(fitter.comparison)(formula, data, r=r, **arguments)
    if arguments.get("seed") is None and "seed" in inspect.signature(fitter.fit).parameters:
        arguments["seed"] = int(sample(9999, 1)[0])
    fit = fitter.fit(formula, data, **arguments)
    check, known = _against_r(fitter, fit, formula, data, arguments, r)
    return ModelComparison(fit, model, formula, arguments.get("seed"), check, known)


@dataclass(frozen=True, eq=False, repr=False)
class ModelComparison(Result):
    """One model, `fit`, fitted in Python and in R. `r` has the bit-for-bit check."""

    fit: Model
    model: str
    formula: str
    seed: int | None
    r: RCheck
    versions: dict[str, str]

    def to_dict(self) -> dict[str, Any]:
        return {
            "formula": self.formula,
            "model": self.model,
            "seed": self.seed,
            "r": self.r.to_dict(),
            "versions": self.versions,
        }

    def __repr__(self) -> str:
        number, unit = self.fit.extent
        seed = "" if self.seed is None else f", seed={self.seed}"
        size = f"{self.model}{seed}: {count(number, unit.removesuffix('s'))}"
        lines = [*field("", self.formula), size, "", *r_lines(self.r, "model"), ""]
        return "\n".join([*lines, *field("", versions(self))]).rstrip()


def _against_r(
    fitter: Fitter, fit: Model, formula: str, data: Any, arguments: dict[str, Any], r: R | bool
) -> tuple[RCheck, dict[str, str]]:
    faults = fitter.in_r(formula, data, arguments).faults
    is_spoiled = any(fault.spoils == "tree" for fault in faults)

    def checked(session: R) -> RCheck:
        found = differences(fit, session.fit(fitter.name, formula, data, **arguments))
        if found and is_spoiled:
            return RCheck(faults=faults, skipped="R's model cannot be trusted")
        return with_score_fault(RCheck(in_words(found), faults), session, fit, data)

    def refused(error: RError) -> RCheck:
        if is_spoiled:
            return RCheck(faults=faults, skipped="R gives no model")
        return RCheck((f"Python gives a model, and R an error: {error}",), faults)

    return in_r(r, fitter.package, checked, refused)
