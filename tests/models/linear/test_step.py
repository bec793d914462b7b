"""The experiments behind `step`. The recordings hold what R printed."""

import math

import numpy as np
import pandas as pd
import pytest

import parity

AT = np.arange(24)
TABLE = pd.DataFrame({"a": AT * 5 % 7, "b": AT * 3 % 11, "c": AT**2 % 13, "w": AT % 4})
TABLE = TABLE.assign(f=np.array([*"pqr"])[AT % 3], g=np.array([*"uv"])[AT // 12])
TABLE["y"] = TABLE["a"] * TABLE["b"] / 8 + AT * 7 % 5
TABLE["count"], TABLE["twice"], TABLE["thrice"] = AT * 7 % 5, TABLE["a"] * 2, TABLE["b"] * 3

#: The arguments of the fit, and those of step.
EXPERIMENTS = {
    "the layout of the trace": ({"formula": "y ~ a + b + c + f"}, {}),
    "terms that add no column go first": ({"formula": "y ~ a + twice + b + thrice + c"}, {}),
    "and are never added": ({"formula": "y ~ a"}, {"scope": "~ a + twice + b"}),
    "margins stay and come first": ({"formula": "y ~ c * f"}, {"scope": "~ c * f + a * b"}),
    "a:b that has become b:a": ({"formula": "y ~ a:b + c"}, {"scope": "~ b + a:b + c + f"}),
    "rows of weight 0": ({"formula": "y ~ a + b + c", "weights": "w"}, {}),
    "a gaussian glm": ({"formula": "y ~ a + b + c", "family": "gaussian"}, {"k": 3}),
    "a poisson glm": ({"formula": "count ~ a + c", "family": "poisson"}, {"scope": "~ . + f"}),
}


def in_r(arguments):
    return "".join(f", {name} = {value}" for name, value in arguments.items())


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_the_trace(r, capsys, name):
    fit, search = EXPERIMENTS[name]
    kind = "glm" if "family" in fit else "lm"
    call = f"step({kind}(data = d{in_r(fit)}){in_r(search)})"
    theirs = r.eval(f"capture.output(invisible({call}))", d=TABLE)
    parity.step(getattr(parity, kind)(data=TABLE, **fit), **search)
    assert capsys.readouterr().out.splitlines() == list(theirs)


@pytest.mark.parametrize("direction", ["forward", "both"])
@pytest.mark.parametrize("family", [None, "gaussian", "poisson"])
def test_a_candidate_with_gaps_is_scored_on_its_rows(r, capsys, family, direction):
    table = TABLE.assign(y=TABLE["y"].round(), gappy=(AT * 11 % 6.0) + np.where(AT % 9, 0, np.nan))
    fit = {"formula": "y ~ c + a"} | ({"family": family} if family else {})
    kind, scope = "glm" if family else "lm", "~ . + b + gappy + g"
    call = f"step({kind}(data = d{in_r(fit)}), {scope}, direction = '{direction}')"
    theirs = r.eval(f"capture.output(invisible(suppressWarnings({call})))", d=table)
    with pytest.warns(parity.ParityWarning, match="on the 21 of 24 rows"):
        parity.step(getattr(parity, kind)(data=table, **fit), scope, direction)
    assert capsys.readouterr().out.splitlines() == list(theirs)


@pytest.mark.parametrize(("rise", "listed"), [(0.9e-7, True), (1.1e-7, False)])
def test_a_step_that_turns_out_worse(r, rise, listed):
    """Without f, g gets back a column that the table left out, and k sets what that costs."""
    table = TABLE.assign(y=AT * 7 % 5 - 2 + (AT // 12) * 9 + (AT % 3 - 1) / 2)
    start, after = (parity.lm(formula, table) for formula in ("y ~ f + g - 1", "y ~ g - 1"))
    k = round((24 * math.log(after.deviance / start.deviance) - rise) / 2, 9)
    code = "s <- step(lm(y ~ f + g - 1, d), k = k, trace = 0); c(nrow(s$anova), s$rank)"
    ours = parity.step(start, k=k, trace=False)
    assert [len(ours.steps), ours.rank] == list(r.eval(code, d=table, k=k)) == [1 + listed, 2]
