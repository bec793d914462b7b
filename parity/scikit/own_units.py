"""A scikit-learn tree's cuts in the units of the columns, from before imputers and scalers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from parity.models.common.parts import Floats
from parity.scikit.encoding import Encoded, dense

_FAR = 1e30
_PROBE_BITS = 5
_SPLITS_AT_ONCE = 512


def own_cuts(encoded: Encoded, var: NDArray[Any], feature: NDArray[Any], cuts: Floats) -> Floats:
    """Return for each split the largest value of its column that goes left, to the last bit.

    The steps are not inverted, since their rounding decides on which side a value near the cut
    falls. They are run on ever closer values.
    """
    parts = (slice(start, start + _SPLITS_AT_ONCE) for start in range(0, len(var), _SPLITS_AT_ONCE))
    found = [_search(encoded, var[part], feature[part], cuts[part]) for part in parts]
    return np.concatenate([np.empty(0), *found])


def _search(encoded: Encoded, var: NDArray[Any], feature: NDArray[Any], cuts: Floats) -> Floats:
    bounds = np.empty((len(var), 2))
    for k in range(len(var)):
        values = encoded.inputs[var[k]].values
        known = ~np.isnan(values)
        left = dense(encoded.matrix[:, [feature[k]]])[:, 0] <= cuts[k]
        bounds[k, 0] = values[known & left].max(initial=-_FAR)
        bounds[k, 1] = values[known & ~left].min(initial=_FAR)

    def goes_left(probes: Floats) -> NDArray[np.bool_]:
        own = var.repeat(probes.shape[1])
        rows = encoded.example.iloc[np.zeros(len(own), np.intp)].reset_index(drop=True)
        for one, at in ((encoded.inputs[at], at) for at in np.unique(var)):
            rows[one.variable.name] = np.where(own == at, probes.ravel(), one.values[0])
        made = encoded.features(rows)[np.arange(len(own)), feature.repeat(probes.shape[1])]
        return np.asarray(made, np.float64).reshape(probes.shape) <= cuts[:, None]

    ends = goes_left(bounds)
    (low, high), steps = _ordered(bounds).T, np.arange(2**_PROBE_BITS + 1)
    while (low + 1 < high).any():
        step = np.maximum((high >> _PROBE_BITS) - (low >> _PROBE_BITS) - 1, 1)
        probes = np.minimum(low[:, None] + step[:, None] * steps, high[:, None])
        left = goes_left(_ordered(probes).view(np.float64))
        low = np.where(left, probes, low[:, None]).max(1)
        high = np.where(left, high[:, None], probes).min(1)
    # A split on an indicator, or on a filled value alone, sends all known values one way.
    return np.select([ends[:, 1], ~ends[:, 0]], [np.inf, -np.inf], _ordered(low).view(np.float64))


def _ordered(values: NDArray[Any]) -> NDArray[np.int64]:
    """Map doubles' bits to integers in the doubles' order, or back."""
    bits = values.view(np.int64)
    return bits ^ ((bits >> 63) & np.iinfo(np.int64).max)
