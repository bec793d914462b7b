"""A stable sort of rows by their values, with the missing ones first."""

from typing import NamedTuple

import numpy as np

from parity.engine.gbm.records import Floats, Longs, Rows
from parity.engine.jit import kernel
from parity.engine.primitives import bits_of

_BYTES = 8


class Sorter(NamedTuple):
    #: Two lists of keys and of rows, which are read and written by turns.
    keys: Longs
    rows: Rows
    counts: Rows


def new_sorter(rows: int) -> Sorter:
    return Sorter(
        np.empty((2, rows), np.int64), np.empty((2, rows), np.uint32), np.empty(256, np.uint32)
    )


@kernel
def sort_rows(values: Floats, rows: Rows, out: Rows, sorter: Sorter) -> None:
    """Write `rows` to `out`, sorted by one byte after another."""
    n, side, varying, counts = len(rows), 0, 0, sorter.counts
    for i in range(n):
        value = values[rows[i]]
        bits = bits_of(value + 0.0)  # Adding 0 turns -0 into 0.
        key = bits ^ (-1 << 63) if bits >= 0 else -bits
        sorter.keys[0, i], sorter.rows[0, i] = key if value == value else 0, rows[i]
        varying |= sorter.keys[0, i] ^ sorter.keys[0, 0]
    for shift in range(0, 8 * _BYTES, 8):
        if not varying >> shift & 255:
            continue
        keys, total = sorter.keys[side, :n], 0
        for digit in range(256):
            counts[digit] = 0
        for key in keys:
            counts[key >> shift & 255] += 1
        for digit in range(256):
            counts[digit], total = total, total + counts[digit]
        for i in range(n):
            at = counts[keys[i] >> shift & 255]
            counts[keys[i] >> shift & 255] = at + 1
            sorter.keys[1 - side, at], sorter.rows[1 - side, at] = keys[i], sorter.rows[side, i]
        side = 1 - side
    for i in range(n):
        out[i] = sorter.rows[side, i]
