"""What may differ between a model fitted here and R's, recorded on another platform.

``log``, ``exp`` and ``pow`` come from the platform's C library, in R as here, and libraries round
their last bit differently. Nothing else depends on the platform.
"""

import platform
import re
import sys
from typing import Any

import numpy as np

from parity.models.gbm.model import BoostedTrees
from parity.models.gbm.parts import IDENTITY
from parity.models.rpart.model import Tree
from parity.models.rpart.parts import ClassParms
from parity.rlang.formula.terms import parse_formula, parse_term
from parity.rlang.syntax.expression import Node, operands_of, walk

#: The gap allowed, as a share of the largest value in the same column of the same table.
ALLOWED = 1e-13
_FUNCTIONS = {"^", "exp", "log", "log10", "log1p", "log2"}
_GAINS = {"improve", "variable_importance"}
_RISKS = {"dev", "complexity", "cptable"}
_VALUES = {"yval", "yval2", "y"}
_MACHINES = {"amd64": "x86_64", "arm64": "aarch64"}
_SYSTEMS = {"win32": "mingw"}

_foreign = False


def replaying_from(r_platform: str | None) -> None:
    """Note the platform, as R names it, of the recording now replayed; None once it has ended."""
    global _foreign
    machine = _MACHINES.get(platform.machine().lower(), platform.machine())
    here = (machine, _SYSTEMS.get(sys.platform, sys.platform))
    _foreign = r_platform is not None and not all(part in r_platform for part in here)


def loose_fields(tree: Tree) -> set[str]:
    """Return the fields that may be `ALLOWED` apart: none, but in such a replay."""
    if not _foreign or tree.from_sklearn:
        return set()
    formula, loose = parse_formula(tree.formula), set()
    offsets = [node for node in walk(formula.right) if operands_of(node, "offset")]
    rates = tree.method in ("poisson", "exp")
    if isinstance(tree.parms, ClassParms) and tree.parms.split == "information":
        loose |= _GAINS
    if rates:
        loose |= _GAINS | _RISKS
    if _uses_library(formula.right):
        loose.add("index")
    changed = any(map(_uses_library, (formula.left, *offsets))) or (rates and offsets)
    return loose | _GAINS | _RISKS | _VALUES if changed and not tree.ylevels else loose


def loose_in_gbm(model: BoostedTrees) -> tuple[bool, bool]:
    """Tell whether its cuts, and the figures computed from its response, may be `ALLOWED` apart."""
    cuts = any(_uses_library(parse_term(text).node) for text in model.terms)
    # The model has the response only as a name, and the offset not at all.
    changed = model.has_offset or re.search(r"\^|\b(exp|log\w*)\(", model.response) is not None
    return _foreign and cuts, _foreign and (changed or model.distribution not in IDENTITY)


def snapped(ours: Any, theirs: Any) -> Any:
    """Return our numbers, with theirs wherever the C library can account for the gap."""
    if ours is None or theirs is None or np.shape(ours) != np.shape(theirs):
        return ours
    size = np.abs(np.nan_to_num(theirs, posinf=0, neginf=0)).max(axis=0, initial=0)
    with np.errstate(invalid="ignore"):
        return np.where(np.abs(np.subtract(ours, theirs)) <= ALLOWED * size, theirs, ours)


def _uses_library(root: Node) -> bool:
    return any(operands_of(node, *_FUNCTIONS) for node in walk(root))
