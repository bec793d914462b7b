"""What stands between R's brackets, as something that pandas or NumPy can select by."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from parity.porting.translate.code import Code, shifted
from parity.porting.translate.forms import array, by_position, condition, need, positions_of, span
from parity.porting.translate.lab_syntax import bare
from parity.porting.translate.translator import Translator
from parity.porting.translate.values import is_vector
from parity.rlang.syntax.expression import EMPTY, Node, operands_of


@dataclass(frozen=True)
class Subscript:
    """Positions are counted from 0. "without" has the positions that are left out."""

    kind: Literal["all", "slice", "positions", "without", "mask", "labels"]
    text: str = ":"
    #: How many items it selects, and whether it is one scalar.
    size: int = 0
    one: bool = False
    #: Whether a mask was NA anywhere. R selects an NA for that, but assigns nothing.
    unknown: bool = False

    def __format__(self, spec: str) -> str:
        return self.text if self.kind in ("all", "slice") else f"({self.text})"


def subscript(t: Translator, node: Node, axis: pd.Index) -> Subscript:
    """Read a subscript for an axis. It is an error to select past the end, where R gives NA."""
    if node == EMPTY:
        return Subscript("all", size=len(axis))
    if (ends := span(t, node)) and ends[0].value >= 0:
        first, last = ends
        need(last.value <= len(axis), "positions past the end")
        start = "" if first.text in ("0", "1") else shifted(first.text, -1)
        return Subscript("slice", f"{start}:{last}", last.value - max(first.value, 1) + 1)
    negated = operands_of(bare(node), "-")
    x = t.expression(negated[0] if len(negated) == 1 else node)
    need(x.is_scalar or is_vector(x.value), "a subscript that is a table")
    if x.kind == "logical" and len(negated) != 1:
        need(np.size(x.value) == len(axis) and not x.is_scalar, "a condition that is recycled")
        mask = by_position(t, condition(t, x), axis)
        return Subscript("mask", mask.text, int(mask.value.sum()), unknown=x.has_missing)
    if x.kind == "text":
        return _labels(t, x, axis)
    need(x.kind in ("integer", "double"), "a subscript that is not a number, a name or a condition")
    lowest, highest = (np.min(x.value), np.max(x.value)) if np.size(x.value) else (1, 1)
    if len(negated) != 1 and highest < 0:
        x, negated = t.code(f"-{array(t, x)}"), [node]
    else:
        need(lowest >= 1, "a position of 0")
    positions = positions_of(t, x)
    if len(negated) == 1:
        need(np.size(x.value), "leaving out nothing, for which R selects nothing")
        return Subscript("without", positions.text, len(axis) - len(np.unique(positions.value)))
    return Subscript("positions", positions.text, np.size(x.value), x.is_scalar)


def _labels(t: Translator, x: Code, axis: pd.Index) -> Subscript:
    text = x.text
    if len(axis) and axis.dtype.kind in "iub":
        # pandas labels a table of numbers or truth values with these, and R with text.
        need(x.is_scalar and (axis.name is not None or x.is_literal), "row numbers as text")
        if axis.dtype.kind == "b":
            text = repr(x.value == "TRUE") if x.is_literal else f"{x} == 'TRUE'"
        else:
            text = repr(int(x.value)) if x.is_literal else f"int({x})"
    return Subscript("labels", text, np.size(x.value), x.is_scalar)


def as_positions(s: Subscript, length: str) -> str:
    """Return Python for ``.iloc`` or an array's brackets."""
    need(s.kind != "labels", "names where there are none")
    if s.kind == "without":
        return f"np.delete(np.arange({length}), {s})"
    return f"np.asarray({s})" if s.kind == "mask" else f"{s}"


def as_labels(s: Subscript, axis: str) -> str:
    """Return Python for ``.loc``."""
    if s.kind in ("all", "mask", "labels"):
        return f"{s}"
    return f"{axis}.delete({s})" if s.kind == "without" else f"{axis}[{s}]"
