from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, strategies as st

from parity.engine import row_order as order
from parity.engine.row_order import RADIX_SORT_ROWS, sort_column


def by_the_rule(x):
    """R's order, written as slowly and plainly as it can be stated."""
    key = [value if np.isfinite(value) else 0.0 for value in x]
    rows, waiting = list(range(len(x))), [(0, len(x) - 1)]
    while waiting:
        a, b = waiting.pop()
        span = range(a, b + 1)
        if len(span) <= 11:
            rows[a : b + 1] = sorted(rows[a : b + 1], key=key.__getitem__)
            continue
        pivot = sorted(key[rows[i]] for i in (a, (a + b) // 2, b))[1]
        high = [i for i in span if key[rows[i]] >= pivot]
        low = [i for i in reversed(span) if key[rows[i]] <= pivot]
        for p, q in zip(high, low, strict=False):
            if p < q and key[rows[p]] != key[rows[q]]:
                rows[p], rows[q] = rows[q], rows[p]
        waiting += [(a, i) for i in span if key[rows[i]] < pivot][-1:]
        waiting += [(i, b) for i in span if key[rows[i]] > pivot][:1]
    return rows


def check(x, with_missing):
    out = np.empty(len(x), np.uint32)
    count, distinct = sort_column(x, x.ctypes.data, out, with_missing)
    expected = [row for row in by_the_rule(x) if with_missing or np.isfinite(x[row])]
    assert out[:count].tolist() == expected
    assert with_missing or distinct == len(set(x[expected]))


@given(
    st.lists(st.sampled_from([-1.0, -0.0, 0.0, 1.0, 2.0, np.nan]) | st.floats(), min_size=1),
    st.integers(1, 8),
    st.booleans(),
)
def test_ties_fall_by_the_rule(values, copies, with_missing):
    check(np.array(values * copies), with_missing)


@pytest.mark.parametrize(
    ("change", "quicksorts"),
    [
        (lambda x: x, 0),
        (lambda x: np.where(x > 1, np.nan, np.where(x < -3.2, -np.inf, x)), 0),
        (lambda x: 1e9 + x, 0),
        (lambda x: 1 + np.argsort(x) * 2.0**-52, 1),
        (lambda x: np.concatenate((x, x[1:2])), 1),
        (lambda x: np.concatenate((x, [0.0, -0.0])), 1),
    ],
    ids=["distinct", "gaps", "short runs", "one long run", "one tie", "two zeros"],
)
def test_the_radix_sort_serves_only_without_ties(change, quicksorts):
    x = change(np.random.default_rng(0).normal(size=RADIX_SORT_ROWS))
    with patch.object(order, "_quicksort", wraps=order._quicksort) as quicksort:
        check(x, with_missing=False)
    assert quicksort.call_count == quicksorts
