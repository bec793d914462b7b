"""`load_model`: any model that parity can predict with, from its own files or from R's."""

from collections.abc import Callable, Iterator
from typing import Any

from parity.base.atomic_write import PathLike
from parity.base.errors import ModelFileError, did_you_mean
from parity.models.common.files import open_model
from parity.models.common.model import Model
from parity.rlang.values.robject import RObject
from parity.tuning.predicting import FINAL_KINDS
from parity.tuning.saved.bagging import Bagging, bagging_from_r
from parity.tuning.saved.caret import trained_from_r
from parity.tuning.saved.parts import FIT_READERS
from parity.tuning.saved.tidymodels import parsnip_from_r, workflow_from_r
from parity.tuning.training.model import TrainedModel
from parity.tuning.wrapped import WrappedModel

KINDS = (*FINAL_KINDS, TrainedModel, WrappedModel, Bagging)
#: The reader of each class of R's.
READERS: dict[str, Callable[[RObject], Model]] = {
    **FIT_READERS,
    "train": trained_from_r,
    "model_fit": parsnip_from_r,
    "workflow": workflow_from_r,
    **dict.fromkeys(("classbagg", "regbagg", "survbagg"), bagging_from_r),
}
#: How deep lists are searched, and how many of their elements.
_DEEPEST, _MOST_SEARCHED = 5, 100_000
_LISTED = 20


def load_model(path: PathLike, name: str | None = None) -> Any:
    """Load a model that parity saved, or that R did. It needs no R, and runs nothing in the file.

    From R it reads rpart, randomForest, lm and glm, and these inside caret's ``train``, a parsnip
    fit or a workflow; and ipred's ``bagging``. The result's `predict` takes the raw columns.

    Parameters
    ----------
    path
        A .json, .rds or .RData file. The content decides, not the suffix.
    name
        Which model to take from a workspace or a list that holds several, such as "fit", or
        "models$tree" for one in a list.

    Raises
    ------
    ModelFileError
        If the file is missing or damaged, or the model has a step that parity cannot repeat.

    Examples
    --------
    >>> import parity, pathlib, tempfile
    >>> line = parity.lm("medv ~ rm", parity.load_dataset("boston"))
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     line.save(pathlib.Path(folder, "line.json"))
    ...     again = load_model(pathlib.Path(folder, "line.json"))
    >>> again.predict({"rm": 6}).round(1).tolist()
    [19.9]
    """
    return open_model(path, KINDS, model_in, name)


def _reader(value: RObject) -> Callable[[RObject], Model] | None:
    known = (READERS[r_class] for r_class in value.classes if r_class in READERS)
    return next(known, None) if value.type == "list" else None


def _models_in(value: RObject) -> Iterator[tuple[str, RObject]]:
    """Search plain lists only: another class may change the columns before its fits see them."""
    level = [("", value)]
    for _ in range(_DEEPEST):
        level = [
            (f"{path}${key or place}", item)
            for path, holder in level
            if holder.type in ("list", "pairlist") and set(holder.classes) <= {"list", "caretList"}
            for place, (key, item) in enumerate(holder.items(), 1)
        ][:_MOST_SEARCHED]
        yield from ((path[1:], item) for path, item in level if _reader(item))


def model_in(value: RObject, name: str | None) -> Model:
    """Return the model that an R value is, or the one that it holds under this name."""
    if reader := _reader(value):
        if name is not None:
            raise ModelFileError(f"it holds one unnamed model, so leave out name={name!r}")
        return reader(value)
    models = dict(_models_in(value))
    listed = ", ".join(map(repr, [*models][:_LISTED])) + (", ..." if len(models) > _LISTED else "")
    if not models:
        kind = "workspace" if value.type == "pairlist" else (value.classes or [value.type])[0]
        raise ModelFileError(f"it holds an R {kind}, and no model that parity can read")
    if name is None and len(models) > 1:
        raise ModelFileError(f"it holds several models; choose one by name: {listed}")
    if name is not None and name not in models:
        hint = did_you_mean(str(name), models)
        raise ModelFileError(f"it holds no model named {name!r}, only {listed}.{hint}")
    return model_in(models[name or next(iter(models))], None)
