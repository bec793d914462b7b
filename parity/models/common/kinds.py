"""The registry of the kinds of model. It names their modules, which are imported on first use."""

from __future__ import annotations

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from parity.rlang.values.robject import RObject

if TYPE_CHECKING:
    from parity.models.common.model import Model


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

    @property
    def model(self) -> type[Model]:
        return resolve_name(self.path)


#: By `Model.kind`. An entry added here is all that a new kind needs outside its own folder.
KINDS = {
    "tree": Kind(
        "parity.models.rpart.model:Tree",
        ("rpart",),
        exact="parity.check.same.same_trees:compare_tree_parts",
    ),
    "forest": Kind(
        "parity.models.forest.model:Forest",
        ("randomForest",),
        exact="parity.check.same.same_forests:compare_forest_parts",
    ),
    "linear": Kind("parity.models.linear.model:LinearModel", ("lm",)),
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
