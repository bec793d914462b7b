"""The faults of R's tree that a fit meets."""

import math

from parity.models.common.parts import Fault
from parity.models.tree.parts import Nodes

TOO_BIG = Fault(
    "too-big", "R reserves room for fewer nodes than this tree has, and fails or crashes", "tree"
)
STRAY_MEMORY = Fault(
    "stray-memory", "R settles a tie between classes by a row that lies beyond the data", "tree"
)


def find_faults(nodes: Nodes, rows: int, nobs: float, minsize: float) -> list[Fault]:
    """Return the faults that R meets in growing these nodes from so many rows."""
    faults = [TOO_BIG] if len(nodes) > math.ceil(4 * nobs / (minsize - 1)) else []
    return faults + [STRAY_MEMORY] * reads_stray_memory(nodes, rows)


def reads_stray_memory(nodes: Nodes, rows: int) -> bool:
    if nodes.yprob is None:
        return False
    tied = (nodes.yprob == nodes.yprob.max(axis=1, keepdims=True)).sum(axis=1) > 1
    return bool((tied & (nodes.parent >= rows)).any())
