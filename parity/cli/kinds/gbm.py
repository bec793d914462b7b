"""What ``--gbm`` adds to ``parity fit`` and ``parity compare``."""

from functools import partial
from typing import Annotated, Any

import parity
from parity.cli.kinds.command import Command, option
from parity.cli.options import numbers

_option = partial(option, "gbm")


def _options(
    distribution: Annotated[
        str | None,
        _option("NAME", "gaussian, laplace, bernoulli, adaboost, poisson or multinomial."),
    ] = None,
    n_trees: Annotated[int | None, _option("N", "the number of iterations (100).")] = None,
    interaction_depth: Annotated[int | None, _option("N", "the splits in a tree (1).")] = None,
    n_minobsinnode: Annotated[int | None, _option("N", "the fewest rows in a leaf (10).")] = None,
    shrinkage: Annotated[float | None, _option("X", "the learning rate (0.1).")] = None,
    bag_fraction: Annotated[
        float | None, _option("X", "the share of the rows drawn for a tree (0.5).")
    ] = None,
    train_fraction: Annotated[
        float | None, _option("X", "the share of the first rows to train on (1).")
    ] = None,
    cv_folds: Annotated[int | None, _option("N", "cross-validation folds (0).")] = None,
    var_monotone: Annotated[
        str | None, _option("N,N", "for each predictor 1 to rise, -1 to fall, or 0.")
    ] = None,
) -> dict[str, Any]:
    return locals() | {"var_monotone": var_monotone and numbers("--var-monotone", var_monotone)}


COMMAND = Command(
    "gbm",
    "Boost trees as R's gbm does.",
    _options,
    ("seed", "weights", "n_jobs"),
    lambda model: f"{model}\n\n{model.summary()}",
    lambda model, file: parity.var_imp_plot(model, file=file),
)
