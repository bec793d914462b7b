"""The 80-bit arithmetic that R has on x86-64, in integers, so that every platform has it."""

from parity.engine.extended.summaries import (
    correlation,
    covariance,
    floor_divide,
    group_totals,
    mean,
    pairwise_correlation,
    product,
    row_means,
    row_totals,
    running_products,
    running_totals,
    total,
)

__all__ = [
    "correlation",
    "covariance",
    "floor_divide",
    "group_totals",
    "mean",
    "pairwise_correlation",
    "product",
    "row_means",
    "row_totals",
    "running_products",
    "running_totals",
    "total",
]
