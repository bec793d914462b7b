import numpy as np
from hypothesis import given, settings, strategies as st

from parity.engine.forest.sorting import fill_places, new_sorter


def places(keys):
    rank, out = np.array(keys, np.uint16), np.empty(len(keys), np.uint16)
    fill_places(rank, out, new_sorter(len(keys)))
    return out


@settings(max_examples=100)
@given(st.lists(st.integers(0, 40), min_size=1, max_size=200))
def test_every_row_gets_its_own_place_in_ascending_order(keys):
    order = np.argsort(places(keys))
    assert sorted(places(keys)) == list(range(len(keys)))
    assert np.array(keys)[order].tolist() == sorted(keys)


def test_equal_keys_end_where_r_leaves_them(r):
    lists = [[(i * i * 7 + i // 3) % m for i in range(n)] for n, m in ((7, 2), (12, 3), (90, 5))]
    for keys in lists:
        theirs = r.eval(
            'sort.int(x + 0, method = "quick", index.return = TRUE)$ix', x=np.array(keys)
        )
        assert (np.argsort(places(keys)) + 1).tolist() == list(theirs)
