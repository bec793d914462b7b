"""The QR decomposition that R's ``qr``, ``lm`` and ``poly`` rest on.

LAPACK's would either keep every column or sort them by size. R's keeps their order and only sets
aside those that earlier ones determine, which decides the coefficients that are NA. The last bits
depend on the processor and on how BLAS was built, in R as here.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from parity.rlang.values.vectors import Floats


@dataclass(frozen=True)
class QR:
    """Householder reflections, and the triangle that they leave of the independent columns."""

    #: The k-th acts on the rows from k on.
    reflections: tuple[Floats, ...]
    triangle: Floats
    #: The positions of the independent columns.
    kept: NDArray[np.intp]

    @property
    def rank(self) -> int:
        return len(self.kept)

    def rotate(self, y: ArrayLike) -> Floats:
        """Return Q'y."""
        result = np.array(y, np.float64)
        for start, reflection in enumerate(self.reflections):
            _reflect(reflection, [result[start:]])
        return result

    def rotate_back(self, y: ArrayLike) -> Floats:
        """Return Qy."""
        result = np.array(y, np.float64)
        for start, reflection in reversed(list(enumerate(self.reflections))):
            _reflect(reflection, [result[start:]])
        return result


def _reflect(reflection: Floats, vectors: list[Floats]) -> None:
    """Reflect contiguous vectors in place."""
    from scipy.linalg.blas import daxpy, ddot  # Slow to import, and trees seldom need it.

    for vector in vectors:
        daxpy(reflection, vector, a=-ddot(reflection, vector) / reflection[0])


def decompose(matrix: ArrayLike, tolerance: float = 1e-7) -> QR:
    """Decompose a matrix, leaving out each column that shrinks below `tolerance` of its length.

    Examples
    --------
    >>> decompose([[1, 2, 0], [1, 2, 1], [1, 2, 5]]).kept.tolist()
    [0, 2]
    """
    from scipy.linalg.blas import dnrm2

    columns = np.array(np.transpose(matrix), np.float64, order="C")
    rows = columns.shape[1]
    lengths = [dnrm2(column) or 1.0 for column in columns]
    reflections: list[Floats] = []
    kept: list[int] = []
    for at, column in enumerate(columns):
        start = len(kept)
        if start == rows or (length := dnrm2(column[start:])) < tolerance * lengths[at]:
            continue
        kept.append(at)
        if start < rows - 1:
            length = -length if column[start] < 0 else length
            reflection = column[start:] * (1 / length)
            reflection[0] += 1
            _reflect(reflection, list(columns[at + 1 :, start:]))
            reflections.append(reflection)
            column[start] = -length
    triangle = np.triu(columns[kept, : len(kept)].T)
    return QR(tuple(reflections), triangle, np.array(kept, np.intp))
