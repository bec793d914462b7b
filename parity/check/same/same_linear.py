"""What `assert_same` compares of two linear models."""

from typing import Any

from parity.models.common.model import Model
from parity.rlang.values.record import RRecord


def is_linear(value: Any) -> bool:
    """Say whether this is a model of ours from ``lm`` or ``glm``."""
    return isinstance(value, Model) and value.kind == "linear"


def linear_results(value: Any) -> Any:
    """Return the results of a linear model, ours or R's, and any other value as it is."""
    if isinstance(value, RRecord) and "lm" in value.r_class:
        from parity.models.linear.r_objects import model_from_r

        value = model_from_r(value.as_r_object())
    if not is_linear(value):
        return value
    names = ("family", "coefficients", "df_residual", "deviance", "null_deviance", "log_lik")
    # Covariances are left out: many are 0 but for rounding, which no relative tolerance fits.
    variances = value.vcov().to_numpy().diagonal()
    return {name: getattr(value, name) for name in names} | {"standard_errors": variances**0.5}
