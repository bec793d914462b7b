"""R's quicksort, whose order of equal keys decides sums, and quicker sorts for when it cannot.

An item is a whole-number key in the upper half of 64 bits, and what it belongs to in the lower.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from parity.engine.forest.records import MAX_LEVELS, Floats, Longs, Rows, merged
from parity.engine.jit import inner, kernel

LOWER_HALF = 0xFFFFFFFF
#: The longest list that `sort_short` takes.
SHORT = 16
_STABLE_STRETCH = 11
_LARGEST_KEY = 2**31 - 1


class Sorter(NamedTuple):
    """Scratch space."""

    items: Longs
    high: Rows
    low: Rows
    #: The stretches that wait, and behind them the items of `sort_short`.
    stack: Longs
    keys: NDArray[np.int32]
    #: A bit per key, and a bit per word of those. Both are clear between uses.
    marks: NDArray[np.uint64]
    marked_words: NDArray[np.uint64]


_SPARE = 128


def new_sorter(rows: int) -> Sorter:
    size = max(rows, MAX_LEVELS) + 1
    return Sorter(
        np.empty(size, np.int64),
        np.empty(size, np.uint32),
        np.empty(size, np.uint32),
        np.empty(_SPARE + SHORT, np.int64),
        np.empty(SHORT, np.int32),
        np.zeros(size // 64 + 1, np.uint64),
        np.zeros(size // 4096 + 1, np.uint64),
    )


@merged
def sort_short(items: Longs, keys: Any, spare: Longs) -> None:
    """Sort stably by counting the smaller keys, which needs no branch."""
    for i in range(SHORT):
        keys[i] = _LARGEST_KEY
    for i in range(len(items)):
        spare[_SPARE + i] = items[i]
        keys[i] = (items[i] >> 32) * SHORT + i
    for i in range(len(items)):
        key, smaller = keys[i], 0
        for j in range(SHORT):
            smaller += keys[j] < key
        items[np.uint64(smaller)] = spare[_SPARE + i]


@merged
def _exchange(items: Longs, a: Any, b: Any) -> None:
    first, second = items[a], items[b]
    trade = first >> 32 > second >> 32
    items[a], items[b] = (second if trade else first), (first if trade else second)


@merged
def _divide(items: Longs, fraction: int, high: Rows, low: Rows) -> tuple[Any, Any]:
    """Exchange items about a pivot. Return where the lower part ends and the upper begins."""
    first, last = np.uint64(0), np.uint64(len(items) - 1)
    middle = np.uint64((len(items) - 1) * fraction >> 7)
    _exchange(items, first, middle)
    _exchange(items, middle, last)
    _exchange(items, first, middle)
    least = items[middle] & ~LOWER_HALF
    most = least | LOWER_HALF
    highs = lows = np.uint64(0)
    for i in range(len(items) - 1):
        high[highs], low[lows] = i + 1, i
        highs += np.uint64(items[i + 1] >= least)
        lows += np.uint64(items[i] <= most)
    # The r-th high key from the front trades with the r-th low key from the back.
    r, one = np.uint64(0), np.uint64(1)
    p, q, traded = high[r], low[lows - one], np.uint32(last)
    while p < q:
        items[p], items[q] = items[q], items[p]
        r += one
        p, q, traded = high[r], low[lows - one - r], q
    upper = np.int64(min(p, traded))
    return upper, upper + (p == q)


@inner
def quicksort(items: Longs, high: Rows, low: Rows, stack: Longs, keys: Any) -> None:
    """Sort as R's ``sort.int(method = "quick")`` does."""
    start, stop, waiting, fraction = 0, len(items), 0, 48
    while True:
        size = stop - start
        if size > _STABLE_STRETCH or (start == 0 and size > 1):
            if size <= _STABLE_STRETCH or size == len(items):
                fraction += 5 if fraction <= 75 else -28
            end, begin = _divide(items[start:stop], fraction, high, low)
            end, begin = start + end, start + begin
            if end - start > stop - begin:
                stack[waiting], stack[waiting + 1], start = start, end, begin
            else:
                stack[waiting], stack[waiting + 1], stop = begin, stop, end
            waiting += 2
            continue
        if size > 1:
            sort_short(items[start:stop], keys, stack)
        if waiting == 0:
            return
        waiting -= 2
        start, stop = stack[waiting], stack[waiting + 1]


@merged
def sort_as_r(count: int, sorter: Sorter) -> None:
    """Sort the first `count` of the sorter's items."""
    quicksort(sorter.items[:count], sorter.high, sorter.low, sorter.stack, sorter.keys)


@kernel
def fill_places(rank: Rows, place: Rows, sorter: Sorter) -> None:
    """Write each row's place in R's order of a whole column."""
    for row in range(len(rank)):
        sorter.items[row] = np.int64(rank[row]) << 32 | row
    sort_as_r(len(rank), sorter)
    for i in range(len(rank)):
        place[sorter.items[i] & LOWER_HALF] = i


@merged
def rank_among(keys: Floats, key: float) -> int:
    smaller = 0
    for other in keys:
        smaller += other < key
    return smaller


def _lowest_bit_typer(_context: Any, word: Any) -> Any:
    def build(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.Constant(ir.IntType(1), 1))

    return types.uint64(word), build


_lowest_bit: Any = intrinsic(_lowest_bit_typer)


@merged
def marking_pays(count: int, sorter: Sorter) -> bool:
    """Whether `count` keys are many enough to be sorted by `mark` and `list_marked`."""
    return count > SHORT and 8 * count > len(sorter.marked_words)


@merged
def mark(key: Any, sorter: Sorter) -> None:
    one, six, last = np.uint64(1), np.uint64(6), np.uint64(63)
    word = np.uint64(key) >> six
    sorter.marks[word] |= one << (np.uint64(key) & last)
    sorter.marked_words[word >> six] |= one << (word & last)


@merged
def list_marked(sorter: Sorter) -> int:
    """Put the marked keys in `sorter.high`, ascending, and clear them. Return how many."""
    one, six, count = np.uint64(1), np.uint64(6), np.uint64(0)
    for group in range(len(sorter.marked_words)):
        words = sorter.marked_words[group]
        sorter.marked_words[group] = 0
        while words:
            word = np.uint64(group) << six | _lowest_bit(words)
            words &= words - one
            bits = sorter.marks[word]
            sorter.marks[word] = 0
            while bits:
                sorter.high[count] = word << six | _lowest_bit(bits)
                bits &= bits - one
                count += one
    return np.int64(count)  # type: ignore[return-value]
