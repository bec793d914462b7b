"""R's ``t.test``, ``chisq.test`` and ``cor.test``. `about` is what R prints after "data:"."""

import math
import textwrap
from dataclasses import dataclass
from typing import Any

import numpy as np

from parity.base.errors import DataError
from parity.engine import extended
from parity.models.linear.tables import p_value_texts
from parity.rlang.runtime.arguments import choice, number
from parity.rlang.runtime.base.factors import factor
from parity.rlang.runtime.base.subscripts import field
from parity.rlang.runtime.base.tables import table
from parity.rlang.runtime.stats.distributions import pchisq, pt, qnorm, qt
from parity.rlang.text.number_format import format_number, format_numbers
from parity.rlang.text.padding import named_vector_lines
from parity.rlang.values.frames import cells_of
from parity.rlang.values.lifting import lift
from parity.rlang.values.vectors import RValue, Unsupported, Vec, doubles

_RELATIONS = {"two.sided": "not equal to", "less": "less than", "greater": "greater than"}


@dataclass(frozen=True, repr=False)
class Hypothesis:
    """The result of a test. It prints as R's does."""

    #: By R's names, such as "p.value".
    parts: dict[str, Any]
    level: float = 0.95

    def __repr__(self) -> str:
        parts = self.parts
        figures = [
            f"{parts[key].index[0]} = {format_number(parts[key].iloc[0], 5)}"
            for key in ("statistic", "parameter")
        ]
        chance = "NA" if math.isnan(parts["p.value"]) else p_value_texts([parts["p.value"]], 4)[0]
        figures.append(f"p-value {chance if chance.startswith('<') else f'= {chance}'}")
        lines = ["", f"\t{parts['method'].strip()}", "", f"data:  {parts['data.name']}"]
        lines += textwrap.wrap(", ".join(figures), 71, break_on_hyphens=False)
        if "alternative" in parts:
            [(name, null)], relation = parts["null.value"].items(), _RELATIONS[parts["alternative"]]
            lines.append(f"alternative hypothesis: true {name} is {relation} {format_number(null)}")
        if "conf.int" in parts:
            lines.append(f"{format_number(100 * self.level)} percent confidence interval:")
            lines.append(" " + " ".join(format_numbers(parts["conf.int"])))
        if "estimate" in parts:
            names, numbers = list(parts["estimate"].index), format_numbers(parts["estimate"])
            lines += ["sample estimates:", *named_vector_lines(names, numbers)]
        return "\n".join([*lines, ""])


def _named(numbers: dict[str, float]) -> Any:
    return doubles(list(numbers.values())).with_names(numbers).series()


def _student(t: float, df: float, alternative: str) -> dict[str, Any]:
    tails = {"less": pt(t, df), "greater": pt(-t, df), "two.sided": 2 * pt(-abs(t), df)}
    named = {"statistic": _named({"t": t}), "parameter": _named({"df": df})}
    return named | {"p.value": tails[alternative], "alternative": alternative}


def _ends(centre: float, reach: Any, level: float, alternative: str) -> Any:
    """Return a confidence interval. `reach` gives its half from a probability."""
    half = reach((1 + level) / 2 if alternative == "two.sided" else level)
    low = -math.inf if alternative == "less" else centre - half
    return np.array([low, math.inf if alternative == "greater" else centre + half])


def _moments(x: Any) -> tuple[int, float, float]:
    present = x[~np.isnan(x)]
    if len(present) < 2:
        raise DataError("a t-test needs at least two values in each sample")
    return len(present), extended.mean(present), extended.covariance(present, present)


def t_test(
    x: RValue,
    y: RValue = None,
    alternative: str = "two.sided",
    mu: RValue = 0,
    paired: bool = False,
    var_equal: bool = False,
    conf_level: RValue = 0.95,
    *,
    about: str = "x",
) -> Hypothesis:
    """stats' `t.test`: Student's or Welch's test of one mean, or of the difference of two."""
    alternative, level, null = choice(alternative, *_RELATIONS), number(conf_level), number(mu)
    first = cells_of(x).numbers()
    if y is None or paired:
        size, centre, variance = _moments(first - cells_of(y).numbers() if paired else first)
        error, df = math.sqrt(variance / size), size - 1.0
        method, name = ("Paired", "mean difference") if paired else ("One Sample", "mean")
        estimate = {name if paired else "mean of x": centre}
    else:
        (m, mean_x, var_x), (n, mean_y, var_y) = _moments(first), _moments(cells_of(y).numbers())
        if var_equal:
            df = m + n - 2.0
            error = math.sqrt(((m - 1) * var_x + (n - 1) * var_y) / df * (1 / m + 1 / n))
        else:
            error = math.sqrt(var_x / m + var_y / n)
            df = error**4 / ((var_x / m) ** 2 / (m - 1) + (var_y / n) ** 2 / (n - 1) or math.nan)
        method, name = " Two Sample" if var_equal else "Welch Two Sample", "difference in means"
        centre, estimate = mean_x - mean_y, {"mean of x": mean_x, "mean of y": mean_y}
    if not error:
        raise DataError("a t-test needs values that are not all the same")
    ends = _ends(centre, lambda share: qt(share, df) * error, level, alternative)
    parts = {"conf.int": doubles(ends).python(), "estimate": _named(estimate), "stderr": error}
    parts |= {"null.value": _named({name: null}), "method": f"{method} t-test", "data.name": about}
    return Hypothesis(_student((centre - null) / error, df, alternative) | parts, level)


def t_test_by(sides: dict[str, Any], **options: Any) -> Hypothesis:
    """stats' `t.test`: the test of ``values ~ groups``, for the two sides by their names."""
    values, given = map(lift, sides.values())
    kept = np.flatnonzero(~values.missing & ~given.missing)
    groups, numbers = lift(factor(given.take(kept))), values.numbers()[kept]
    if len(groups.levels) != 2:
        raise DataError("a t-test needs exactly two groups")
    samples = numbers[groups.data == 1], numbers[groups.data == 2]
    test = t_test(*samples, about=" by ".join(sides), **options)
    names = [f"group {level}" for level in groups.levels]
    estimate = test.parts["estimate"].set_axis([f"mean in {name}" for name in names])
    null = test.parts["null.value"].set_axis([f"difference in means between {' and '.join(names)}"])
    return Hypothesis(test.parts | {"estimate": estimate, "null.value": null}, test.level)


def cor_test(
    x: RValue,
    y: RValue,
    alternative: str = "two.sided",
    method: str = "pearson",
    *,
    conf_level: RValue = 0.95,
    about: str = "x and y",
) -> Hypothesis:
    """stats' `cor.test`: the test that Pearson's correlation is 0."""
    if choice(method, "pearson", "kendall", "spearman") != "pearson":
        raise Unsupported("cor.test() of ranks")
    alternative, level = choice(alternative, *_RELATIONS), number(conf_level)
    a, b = lift(x).numbers(), lift(y).numbers()
    kept = ~np.isnan(a) & ~np.isnan(b)
    r, df = extended.correlation(a[kept], b[kept]), kept.sum() - 2.0
    if df < 2 or not abs(r) < 1:
        raise Unsupported("cor.test() of fewer than four pairs, or of values on a line")
    ends = _ends(math.atanh(r), lambda share: qnorm(share) / math.sqrt(df - 1), level, alternative)
    parts = {"conf.int": doubles(np.tanh(ends)).python(), "estimate": _named({"cor": r})}
    parts |= {"null.value": _named({"correlation": 0}), "data.name": about}
    parts["method"] = "Pearson's product-moment correlation"
    return Hypothesis(
        _student(math.sqrt(df) * r / math.sqrt(1 - r * r), df, alternative) | parts, level
    )


def _counts(x: Any, y: Any) -> Vec:
    value = cells_of(x)
    if len(value.dim) == 2 and 1 not in value.dim:
        return value
    if y is None:
        return value if len(value.dim) < 2 else value.bare()
    kept = np.flatnonzero(~value.missing & ~lift(y).missing)
    return lift(table(factor(value.take(kept)), factor(lift(y).take(kept))))


def chisq_test(
    x: RValue, y: RValue = None, correct: bool = True, p: RValue = None, *, about: str = "x"
) -> Hypothesis:
    """stats' `chisq.test`: Pearson's test of a table's independence, or of counts
    against shares.
    """
    observed = _counts(x, y)
    counts, total = observed.numbers(), extended.total(observed.numbers())
    if not (counts >= 0).all() or not total:
        raise DataError("a chi-squared test needs counts, none missing and not all zero")
    method, yates = "Chi-squared test for given probabilities", 0.0
    with np.errstate(all="ignore"):
        if len(observed.dim) == 2:
            rows, columns = observed.grid().sum(axis=1), observed.grid().sum(axis=0)
            expected = np.outer(rows, columns).ravel(order="F") / total
            spared = np.outer(1 - rows / total, 1 - columns / total).ravel(order="F")
            method, df = "Pearson's Chi-squared test", (len(rows) - 1) * (len(columns) - 1)
            if correct and observed.dim == (2, 2):
                yates = min(0.5, np.abs(counts - expected).min())
                method += " with Yates' continuity correction" if yates > 0 else ""
        else:
            shares = np.full(len(counts), 1 / len(counts)) if p is None else lift(p).numbers()
            expected, spared, df = total * shares, 1 - shares, len(counts) - 1
        statistic = extended.total((np.abs(counts - expected) - yates) ** 2 / expected)
        cells = {"residuals": expected, "stdres": expected * spared}
        cells = {name: (counts - expected) / np.sqrt(variance) for name, variance in cells.items()}
    parts = {name: doubles(data).shaped_like(observed).python() for name, data in cells.items()}
    plain = (
        observed.but(is_table=False)
        if len(observed.dim) == 2
        else observed.bare().with_names(observed.names)
    )
    parts |= {
        "observed": observed.python(),
        "expected": doubles(expected).shaped_like(plain).python(),
    }
    parts |= {"statistic": _named({"X-squared": statistic}), "parameter": _named({"df": df})}
    chance = pchisq(statistic, df, lower_tail=False)
    return Hypothesis(parts | {"p.value": chance, "method": method, "data.name": about})


@field.register
def _field(test: Hypothesis, name: str) -> Any:
    return field(test.parts, name)
