"""rpart fits in R's own files, .rds and .RData."""

import gzip

from parity.base.errors import ModelFileError, did_you_mean
from parity.rlang.serial.r_bytes import from_bytes, to_bytes, workspace_bytes
from parity.rlang.values.robject import RObject
from parity.tree.files.r_fit_reader import tree_from_r
from parity.tree.files.r_fit_writer import tree_to_r
from parity.tree.model import Tree

#: The most that a compressed file may expand to. Finding out takes about half a second.
MAX_EXPANDED_BYTES = 128 * 2**20
#: What R's ``load`` calls the fit in an .RData file that we write.
WORKSPACE_NAME = "fit"


def tree_from_rds(content: bytes, name: str | None = None) -> Tree:
    """Return the one fit in an R file, or the named one in a workspace or a list."""
    value = from_bytes(content, MAX_EXPANDED_BYTES)
    if "rpart" not in value.classes:
        return tree_from_r(_chosen(value, name))
    if name is not None:
        raise ModelFileError(f"it holds one unnamed fit, so leave out name={name!r}")
    return tree_from_r(value)


def _chosen(value: RObject, name: str | None) -> RObject:
    objects = {key or str(k): each for k, (key, each) in enumerate(value.items(), 1)}
    fits = [key for key, each in objects.items() if "rpart" in each.classes]
    listed = ", ".join(map(repr, fits[:20])) + (", ..." if len(fits) > 20 else "")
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


def tree_to_rds(tree: Tree, workspace: bool = False) -> bytes:
    """Return the content of a file for R's ``readRDS`` or, as a workspace, for its ``load``."""
    fit = tree_to_r(tree)
    content = workspace_bytes({WORKSPACE_NAME: fit}) if workspace else to_bytes(fit)
    if len(content) > MAX_EXPANDED_BYTES:
        return content  # Compressed, it could not be loaded again.
    return gzip.compress(content, compresslevel=6, mtime=0)
