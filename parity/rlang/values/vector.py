"""A column as R's model frame holds it."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Kind = Literal["numeric", "logical", "character", "factor", "ordered", "matrix", "surv"]


@dataclass(frozen=True)
class Vector:
    """One evaluated formula term.

    `values` depends on `kind`, and may be a read-only view of the caller's data:

    - numeric, logical: float64, NaN where missing;
    - character, factor, ordered: int32 codes 1..L into `levels`, 0 where missing;
    - matrix: float64 of shape (rows, columns), from ``cbind``;
    - surv: float64 of shape (rows, 2), time and a 0/1 status, from ``Surv``.

    A character vector has only the levels that occur, in R's sort order. It is told apart from a
    factor because R makes its levels after rows have been dropped.
    """

    kind: Kind
    values: NDArray[Any]
    levels: tuple[str, ...] = ()

    @property
    def coded(self) -> bool:
        return self.kind in ("character", "factor", "ordered")

    @property
    def missing(self) -> NDArray[np.bool_]:
        """Per row, whether its value, or any of its columns, is missing."""
        if self.coded:
            return self.values == 0
        missing = np.isnan(self.values)
        return missing if missing.ndim == 1 else missing.any(axis=1)
