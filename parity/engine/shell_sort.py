"""The unstable sort of R's tree and gbm, which decides where equal values end up."""

from typing import Any


def shell_sort(keys: Any, items: Any, count: int) -> None:
    """Sort the first `count` keys in place, ascending, and move the items with them."""
    stride = 1
    while stride <= count // 9:
        stride = 3 * stride + 1
    while stride > 0:
        for i in range(stride, count):
            key, item, j = keys[i], items[i], i
            while j >= stride and keys[j - stride] > key:
                keys[j], items[j] = keys[j - stride], items[j - stride]
                j -= stride
            keys[j], items[j] = key, item
        stride //= 3
