"""Asking memory early for the values of sorted rows, which lie all over a large table."""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.cgutils import int32_t, voidptr_t
from numba.extending import intrinsic

from parity.engine.jit import inner
from parity.engine.records import Rows

#: Up to this many rows, a column fits in the processor's cache.
CACHED_ROWS = 1 << 18
_LEAD, _PAGE_OF_ROWS = 64, 1024


def new_rows(*shape: int) -> Rows:
    """Allocate lists of rows, with room behind them for `ask_ahead` to read."""
    return np.empty(math.prod(shape) + _LEAD, np.uint32)[:-_LEAD].reshape(shape)


def _prefetch_typer(_context: Any, values: Any, row: Any) -> Any:
    def build(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        first = arguments[0]
        if isinstance(values, types.Array):
            first = context.make_array(values)(context, builder, first).data
        place = builder.gep(first, [context.cast(builder, arguments[1], row, types.intp)])
        kind = ir.FunctionType(ir.VoidType(), [voidptr_t, int32_t, int32_t, int32_t])
        prefetch = builder.module.declare_intrinsic("llvm.prefetch", [voidptr_t], kind)
        # For reading, into every level of the cache, as data.
        builder.call(prefetch, [builder.bitcast(place, voidptr_t), *map(int32_t, (0, 3, 1))])

    return types.void(values, row), build


_prefetch: Any = intrinsic(_prefetch_typer)


@inner
def ask_ahead(values: Any, rows: Rows, i: int) -> None:
    """Ask for the value of a row some way after `rows[i]`. `rows` must be part of `new_rows`.

    A request is only a hint, so a stale row, or a place outside the array, does no harm.
    """
    _prefetch(values, rows[np.uint64(i + _LEAD)])


@inner
def fetch_ahead(values: Any, rows: Rows, i: int) -> Any:
    """Return `rows[i]`, asking ahead if `values` are too many for the processor's cache."""
    if len(values) > CACHED_ROWS:
        ask_ahead(values, rows, i)
        _prefetch(rows, i + _PAGE_OF_ROWS)
    return rows[np.uint64(i)]
