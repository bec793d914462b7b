"""rpart fits in R's own files, .rds and .RData."""

from parity.base.errors import ModelFileError, did_you_mean
from parity.models.rpart.files.r_fit_reader import tree_from_r
from parity.models.rpart.model import Tree
from parity.rlang.values.robject import RObject

#: Lists in which an rpart fit is a part, whose input the rest of the list prepares.
_WRAPPERS = {"train": "a caret model", "workflow": "a tidymodels workflow"}


def chosen_tree(value: RObject, name: str | None = None) -> Tree:
    """Return the one fit in an R file, or the named one in a workspace or a list."""
    if "rpart" not in value.classes:
        return tree_from_r(_chosen(value, name))
    if name is not None:
        raise ModelFileError(f"it holds one unnamed fit, so leave out name={name!r}")
    return tree_from_r(value)


def _refuse_wrapper(value: RObject) -> None:
    """Only a plain list is known to leave the columns of the fits in it alone."""
    if value.type == "list" and value.classes not in ([], ["list"]):
        what = next((_WRAPPERS[c] for c in value.classes if c in _WRAPPERS), None)
        if what or any("rpart" in part.classes for _, part in value.items()):
            raise ModelFileError(
                f"it holds {what or 'an R object'} (class {value.classes[0]!r}), which may change "
                "the columns before its tree sees them; parity.load_model reads it with those steps"
            )


def _chosen(value: RObject, name: str | None) -> RObject:
    _refuse_wrapper(value)
    objects = {key or str(k): each for k, (key, each) in enumerate(value.items(), 1)}
    fits = [key for key, each in objects.items() if "rpart" in each.classes]
    listed = ", ".join(map(repr, fits[:20])) + (", ..." if len(fits) > 20 else "")
    for key, each in objects.items():
        if key not in fits and (key == name or not fits):
            _refuse_wrapper(each)
    if not fits:
        kind = "workspace" if value.type == "pairlist" else (value.classes or [value.type])[0]
        raise ModelFileError(f"it holds an R {kind} and no rpart fit")
    if name is None and len(fits) > 1:
        raise ModelFileError(f"it holds several rpart fits; choose one by name: {listed}")
    if name is not None and name not in fits:
        raise ModelFileError(
            f"it holds no rpart fit named {name!r}, only {listed}.{did_you_mean(str(name), fits)}"
        )
    return objects[name or fits[0]]
