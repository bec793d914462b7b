import numpy as np
import pytest

from parity.models.linear.tails import f_tail, t_tail


@pytest.mark.live_r
def test_tails_go_on_below_the_least_normal_double(r):
    t, f = np.arange(48.0, 56.0, 0.25), np.arange(800.0, 1100.0, 10)
    pairs = [
        (t_tail(t, 1128), r.eval("pt(t, 1128, lower.tail = FALSE)", t=t)),
        (f_tail(f, 3, 1128), r.eval("pf(f, 3, 1128, lower.tail = FALSE)", f=f)),
    ]
    for ours, theirs in pairs:
        assert ((theirs > 0) & (theirs < 1e-310)).any()
        np.testing.assert_allclose(ours, theirs, rtol=1e-9, atol=2e-323)
