from itertools import pairwise

import numpy as np
import pytest

from parity.porting import rlike


@pytest.mark.parametrize(
    "grow", [lambda w, i: rlike.set_at(w, i, value=0.5), lambda w, i: rlike.c(w, 0.5)]
)
def test_a_growing_vector_is_seldom_copied_and_never_changed(grow):
    versions = [None]
    for i in range(1, 2001):
        versions.append(grow(versions[-1], i))
    pairs = pairwise(versions[3:])
    assert sum(not np.shares_memory(a, b) for a, b in pairs) <= 12
    branch = rlike.c(versions[1000], 7.0)
    assert (branch[-1], versions[1001][-1]) == (7.0, 0.5)
    assert [len(version) for version in versions[2:]] == list(range(2, 2001))
