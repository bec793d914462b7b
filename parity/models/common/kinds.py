"""The registry of the kinds of model. It names their modules, which are imported on first use."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from parity.base.errors import ControlError

if TYPE_CHECKING:
    from parity.models.common.model import Model
    from parity.models.common.r_fit import RFit
    from parity.rlang.values.robject import RObject


@dataclass(frozen=True)
class Fitter:
    """A function that fits a model bit for bit as an R package does.

    With it, `R.fit`, `compare` and the command line know the kind: ``R().fit("tree", ...)``.
    """

    #: As "module:name". Users choose it by that name.
    function: str
    package: str
    #: The function that says how R is asked for the same fit.
    r_fit: str
    #: Its `Command`, for ``parity fit``. rpart, the default there, has none.
    command: str | None = None
    #: The function for `compare`, if that has more to tell than whether R's fit is the same.
    comparison: str | None = None

    @property
    def name(self) -> str:
        return self.function.partition(":")[2]

    @property
    def fit(self) -> Callable[..., Model]:
        return resolve_name(self.function)

    def in_r(self, formula: Any, data: Any, arguments: Mapping[str, Any]) -> RFit:
        return resolve_name(self.r_fit)(formula, data, arguments)


@dataclass(frozen=True)
class Kind:
    """Where a kind of model is. All that it does is in its subclass of `Model`."""

    #: The class, as "module:name".
    path: str
    #: The classes of R's objects that its `from_r` reads.
    r_classes: tuple[str, ...] = ()
    #: For a kind that equals R's bit for bit, the function that lists how two models differ. R's
    #: fit of such a kind also arrives from the bridge as a model, and not as a list.
    exact: str | None = None
    #: Whether it holds a model of another kind.
    wraps: bool = False
    fitter: Fitter | None = None

    @property
    def model(self) -> type[Model]:
        return resolve_name(self.path)


#: By `Model.kind`. An entry added here is all that a new kind needs outside its own folder.
KINDS = {
    "tree": Kind(
        "parity.models.rpart.model:Tree",
        ("rpart",),
        exact="parity.check.same.same_trees:compare_tree_parts",
        fitter=Fitter(
            "parity.models.rpart.fitting.fit:rpart",
            "rpart",
            "parity.models.rpart.r_fit:r_fit",
            comparison="parity.check.compare.comparison:compare_rpart",
        ),
    ),
    "deviance_tree": Kind(
        "parity.models.tree.model:DevianceTree",
        ("tree", "singlenode"),
        exact="parity.check.same.same_deviance_trees:compare_deviance_trees",
        fitter=Fitter(
            "parity.models.tree.fit:tree",
            "tree",
            "parity.models.tree.r_fit:r_fit",
            "parity.cli.kinds.tree:COMMAND",
        ),
    ),
    "forest": Kind(
        "parity.models.forest.model:Forest",
        ("randomForest",),
        exact="parity.check.same.same_forests:compare_forest_parts",
        fitter=Fitter(
            "parity.models.forest.fit:random_forest",
            "randomForest",
            "parity.models.forest.r_fit:r_fit",
            "parity.cli.kinds.forest:COMMAND",
            "parity.check.compare.forests:compare_forests",
        ),
    ),
    "linear": Kind("parity.models.linear.model:LinearModel", ("lm",)),
    "gbm": Kind(
        "parity.models.gbm.model:BoostedTrees",
        ("gbm",),
        exact="parity.check.same.same_boosted:compare_boosted_parts",
        fitter=Fitter(
            "parity.models.gbm.fit:gbm",
            "gbm",
            "parity.models.gbm.r_fit:r_fit",
            "parity.cli.kinds.gbm:COMMAND",
        ),
    ),
    "train": Kind("parity.tuning.training.model:TrainedModel", ("train",), wraps=True),
    "wrapped": Kind("parity.tuning.wrapped:WrappedModel", ("model_fit", "workflow"), wraps=True),
    "bagging": Kind(
        "parity.tuning.saved.bagging:Bagging", ("classbagg", "regbagg", "survbagg"), wraps=True
    ),
}


def kind_of(value: RObject) -> Kind | None:
    """Return the kind of model that an R object is, if any."""
    found = (kind for name in value.classes for kind in KINDS.values() if name in kind.r_classes)
    return next(found, None) if value.type == "list" else None


def fitters() -> dict[str, Fitter]:
    return {kind.fitter.name: kind.fitter for kind in KINDS.values() if kind.fitter}


def fitter_named(name: Any) -> Fitter:
    if name not in list(known := fitters()):
        raise ControlError(f"model must be one of {', '.join(known)}, not {name!r:.40}")
    return known[name]
