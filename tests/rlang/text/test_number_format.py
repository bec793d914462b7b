import math

import numpy as np
import pytest
from hypothesis import given, strategies as st

from parity.rlang.text.number_format import (
    as_character,
    format_f,
    format_g,
    format_number,
    format_numbers,
    round_to,
    signif,
)
from parity.rlang.values.robject import NA_REAL

AWKWARD = [0.15, 0.25, -0.0, 1e5, 123456.0, 9996.0, 99999.5, 1 / 3, 1e-5, 1e15, 1e-100, 3.4905e-22]
AWKWARD += [0.1 + 0.2, 1234567890123456.0, 7.827582257883694e-11, math.inf, -math.inf]


@pytest.mark.parametrize("digits", [1, 3, 4, 7, 15])
def test_awkward_numbers_match_r(r, digits):
    x = np.array(AWKWARD)
    alone = r.eval("vapply(x, format, '', digits = d)", x=x, d=digits)
    assert [format_number(v, digits) for v in x] == list(alone)
    assert [signif(v, digits) for v in x] == list(r.eval("signif(x, d)", x=x, d=digits))
    assert [round_to(v, digits) for v in x] == list(r.eval("round(x, d)", x=x, d=digits))
    assert [format_g(v, digits) for v in x] == list(r.eval("sprintf('%.*g', d, x)", x=x, d=digits))


def test_na_is_not_nan():
    assert format_numbers([1.5, NA_REAL, math.nan, -math.inf]) == [" 1.5", "  NA", " NaN", "-Inf"]
    assert [format_g(NA_REAL), format_f(math.nan, 3)] == ["NA", "NaN"]


@pytest.mark.live_r
def test_random_numbers_match_r(r):
    rng, n = np.random.default_rng(1), 1500
    halves = zip(
        rng.integers(1, 999, n),
        rng.choice(["0", "9", "999"], n),
        rng.integers(-30, 12, n),
        strict=True,
    )
    x = np.concatenate(
        [
            rng.normal(size=n) * 10.0 ** rng.integers(-300, 300, n),
            rng.random(n).round(4) * 10.0 ** rng.integers(-9, 12, n),
            (1 - 10 ** -rng.uniform(0, 16, n)) * 10.0 ** rng.integers(-5, 25, n),
            [float(f"{head}{middle}5e{power}") for head, middle, power in halves],
        ]
    )
    d = rng.integers(1, 17, len(x))
    pairs = list(zip(x.tolist(), d.tolist(), strict=True))
    assert [signif(*pair) for pair in pairs] == list(r.eval("signif(x, d)", x=x, d=d))
    assert [round_to(v, k - 4) for v, k in pairs] == list(r.eval("round(x, d - 4)", x=x, d=d))
    assert [as_character(v) for v in x] == list(r.eval("paste0(as.character(x))", x=x))
    joint = "c(mapply(function(v, k) format(c(v, -v / 10, 0), digits = k, nsmall = 2), x, d))"
    ours = [text for v, k in pairs for text in format_numbers([v, -v / 10, 0], k, 2)]
    assert ours == list(r.eval(joint, x=x, d=d))


@given(st.lists(st.floats(), min_size=1, max_size=5), st.integers(1, 17))
def test_joint_format_is_close_to_each_number(values, digits):
    for value, text in zip(values, format_numbers(values, digits), strict=True):
        if abs(value) < 1e308:
            assert float(text) == pytest.approx(value, rel=10.0 ** (1 - digits), abs=5e-324)


@given(st.integers(-100_001, 100_001) | st.sampled_from([-0.0, 10_000, 99_999, 100_000]))
def test_a_whole_number_is_written_as_by_the_general_rule(whole):
    for scipen in (-3, 0, 2):
        assert as_character(whole, scipen) == format_numbers([whole], 15, scipen=scipen)[0].strip()
