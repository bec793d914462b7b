"""A linear model as an expression, from which its SQL and its Python are written."""

import math
from collections.abc import Callable
from functools import cache, reduce
from itertools import product
from typing import Any

import numpy as np
import scipy

from parity.models.common.export import expressions as e, numbers
from parity.models.common.export.choices import Choices
from parity.models.common.export.expressions import ALWAYS, Expression, apply
from parity.models.common.export.outputs import Output
from parity.models.common.export.scope import Scope
from parity.models.common.parts import Variable
from parity.models.linear.design import Design, Effect
from parity.models.linear.families import CERTAIN, EPSILON
from parity.models.linear.model import LinearModel


def exported(model: LinearModel, scope: Scope, output: Output) -> Expression:
    design = model.design
    columns = zip(design_columns(design, scope), model.estimates.tolist(), strict=True)
    parts = [
        e.constant(estimate) if design.intercept and not at else apply("*", column(), estimate)
        for at, (column, estimate) in enumerate(columns)
        if not math.isnan(estimate)
    ]
    offsets = [
        scope.variable(t, Variable(t.name, "numeric"), design.inputs) for t in design.offsets
    ]
    eta = e.held(e.total([*parts, *([e.total(offsets)] if offsets else [])]), "link")
    if output.type == "link":
        return eta
    mean = e.held(_MEANS[model.distribution.link_name](eta), "mean")
    if output.type == "class":
        sides = e.below(mean, 0.5), e.at_least(mean, 0.5)
        return e.case(*zip(sides, map(output.answer, model.levels), strict=True))
    return (
        apply("-", 1, mean) if output.type == "prob" and output.level != model.levels[1] else mean
    )


def design_columns(design: Design, scope: Scope) -> list[Callable[[], Expression]]:
    """Return what makes each column of the model matrix. One that is not used need have no form."""

    @cache
    def of_effect(at: int, every_level: bool) -> list[Expression]:
        return _effect_columns(design.effects[at], every_level, design, scope)

    def maker(coding: list[tuple[int, bool]], places: tuple[int, ...]) -> Callable[[], Expression]:
        factors = list(zip(coding, places, strict=True))
        return lambda: reduce(_times, (of_effect(*effect)[place] for effect, place in factors))

    makers = [lambda: e.constant(1)] * design.intercept
    for coding in design.codings:
        places = [range(len(design.effects[at].names(every))) for at, every in coding]
        makers += [maker(coding, one[::-1]) for one in product(*places[::-1])]
    return makers


def _times(x: Expression, y: Expression) -> Expression:
    return apply("*", x, y)


def _effect_columns(
    effect: Effect, every_level: bool, design: Design, scope: Scope
) -> list[Expression]:
    pairs = list(zip(effect.terms, effect.variables, strict=True))
    values = [scope.variable(term, variable, design.inputs) for term, variable in pairs]
    if not effect.levels:
        return values
    x = values[0]
    if effect.variables[0].kind == "logical":
        codes: Any = np.array([0.0, 1.0, math.nan])
        choices = Choices([numbers.is_false(x), numbers.is_true(x), e.missing(x)], codes)
    else:
        choices = scope.value(*pairs[0], design.inputs)  # type: ignore[assignment]
        codes = np.array(choices.positions(effect.levels)) + 1
    return [choices.scored(row) for row in effect.expand([codes], every_level).tolist()]


def _exp(x: Expression) -> Expression:
    return numbers.RISING["exp"](x)


def _inside(chance: Expression) -> Expression:
    return numbers.clipped(e.held(chance), EPSILON, 1 - EPSILON)


def _logistic(eta: Expression) -> Expression:
    odds = e.case(
        (e.below(eta, -CERTAIN), EPSILON),
        (e.above(eta, CERTAIN), 1 / EPSILON),
        (ALWAYS, apply("exp", eta)),
    )
    odds = e.held(odds, "odds")
    return apply("/", odds, apply("+", 1, odds))


def _polynomial(x: Expression, coefficients: list[float]) -> Expression:
    result = e.constant(coefficients[-1])
    for coefficient in coefficients[-2::-1]:
        result = apply("+", apply("*", result, x), coefficient)
    return result


def _normal(eta: Expression) -> Expression:
    """SQL has no normal distribution. Its tail is exp(-z^2 / 2) times a very smooth function."""
    far, middle = 9.0, 4.0  # Beyond `far` the tail is below what the link allows.

    def smooth(t: Any) -> Any:
        return scipy.special.erfcx(middle * (1 + t) / (1 - t) / math.sqrt(2)) / 2

    domain = [-1, (far - middle) / (far + middle)]
    fitted = np.polynomial.Chebyshev.interpolate(smooth, 16, domain)
    z = numbers.clipped(apply("abs", eta), -math.inf, far)
    t = e.held(apply("/", apply("-", z, middle), apply("+", z, middle)))
    curve = _polynomial(t, [*map(float, fitted.convert(kind=np.polynomial.Polynomial).coef)])
    tail = apply("*", apply("exp", apply("/", apply("*", z, z), -2)), curve)
    return _inside(e.case((e.below(eta, 0), tail), (ALWAYS, apply("-", 1, tail))))


def _cauchy(eta: Expression) -> Expression:
    small = apply("/", apply("atan", apply("/", -1, eta)), math.pi)
    usual = apply("+", 0.5, apply("/", apply("atan", eta), math.pi))
    return _inside(e.case((e.below(eta, -1), small), (ALWAYS, usual)))


def _extreme(eta: Expression) -> Expression:
    """Return 1 - exp(-exp(eta)), from its series where the difference would lose digits."""
    rate = e.held(apply("exp", numbers.clipped(eta, -40, 4)), "rate")
    series = _polynomial(rate, [0.0, *((-1) ** k / math.factorial(k + 1) for k in range(7))])
    usual = apply("-", 1, apply("exp", apply("*", -1, rate)))
    return _inside(e.case((e.below(rate, 0.02), series), (ALWAYS, usual)))


#: The mean for a linear predictor, by the name of the link.
_MEANS: dict[str, Callable[[Expression], Expression]] = {
    "identity": lambda eta: eta,
    "log": lambda eta: numbers.clipped(_exp(eta), EPSILON, math.inf),
    "logit": _logistic,
    "probit": _normal,
    "cauchit": _cauchy,
    "cloglog": _extreme,
    "inverse": lambda eta: numbers.divided(e.constant(1), eta),
    "sqrt": lambda eta: _times(eta, eta),
    "1/mu^2": lambda eta: numbers.divided(e.constant(1), numbers.RISING["sqrt"](eta)),
}
