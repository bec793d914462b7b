import numpy as np
import pytest
from hypothesis import given, strategies as st

from parity.rlang.text.abbreviate import abbreviate

NAMES = ["Germany", "Japan/USA", "Much worse", "Much better", "m  xlA", "été chaud", "dæe.", " a "]


@pytest.mark.parametrize("minlength", [2, 3, 4, 5, 9])
def test_matches_r(r, minlength):
    theirs = r.eval("unname(suppressWarnings(abbreviate(x, n)))", x=np.array(NAMES), n=minlength)
    assert abbreviate(NAMES, minlength) == list(theirs)


@pytest.mark.live_r
@pytest.mark.parametrize("alphabet", ["abeC  ", "abcdeiou XY1./", "abe. éâßя日Ö"])
def test_random_names_match_r(r, alphabet):
    rng = np.random.default_rng(1)
    names = sorted({"".join(rng.choice(list(alphabet), rng.integers(1, 14))) for _ in range(300)})
    theirs = r.eval("unname(suppressWarnings(abbreviate(x, 3)))", x=np.array(names))
    assert abbreviate(names, 3) == list(theirs)


@given(st.sets(st.text("abeC", min_size=1), max_size=6), st.integers(2, 6))
def test_distinct_names_stay_distinct(names, minlength):
    assert len(set(abbreviate(sorted(names), minlength))) == len(names)
