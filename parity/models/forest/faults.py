"""The faults of R's randomForest that a fit meets, told from the inputs or from R's output."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from parity.models.common.parts import Fault
from parity.models.forest.model import Forest

CLASSLESS_LEAF = Fault(
    "classless-leaf", "R left a leaf without a class, and gives its votes to other rows", "tree"
)
NAN_IMPORTANCE = Fault(
    "nan-importance", "R's permutation importance holds NaN, which was not compared", "importance"
)


def whole_sampsize(arguments: Mapping[str, Any]) -> Any:
    """Return `sampsize` without its fractions, or None if it has none."""
    given: Any = arguments.get("sampsize")
    named = dict(given) if hasattr(given, "items") else None
    sizes = np.array(given if named is None else list(named.values()), np.float64)
    if given is None or not (sizes % 1).any():
        return None
    whole = np.trunc(sizes).tolist()
    return whole if named is None else dict(zip(named, whole, strict=True))


def find_faults(theirs: Forest, arguments: Mapping[str, Any]) -> list[Fault]:
    """Return the faults in a forest that R grew with these arguments."""
    faults = []
    if whole_sampsize(arguments) is not None:
        text = "R scrambles the trees that it stores, so it was given sampsize without its fraction"
        faults.append(Fault("fractional-sampsize", text, "tree"))
    if theirs.first_mended:
        text = (
            f"R left a leaf of tree {theirs.first_mended} without a class, and gives its votes to "
            "other rows, so only the trees up to that one can be compared"
        )
        faults.append(replace(CLASSLESS_LEAF, explanation=text))
    if theirs.spreads is not None and np.isnan(theirs.spreads).any():
        faults.append(NAN_IMPORTANCE)
    return faults


def comparable(theirs: Forest, ours: Forest) -> Forest:
    """Return R's forest with our figures in place of the NaN of `nan-importance`."""
    if ours.spreads is None or theirs.spreads is None or ours.spreads.shape != theirs.spreads.shape:
        return theirs
    return replace(
        theirs,
        measures=np.where(np.isnan(theirs.measures), ours.measures, theirs.measures),
        spreads=np.where(np.isnan(theirs.spreads), ours.spreads, theirs.spreads),
    )
