"""The QR decomposition that R's ``qr``, ``lm`` and ``poly`` rest on.

LAPACK's would either keep every column or sort them by size. R's keeps their order and only sets
aside those that earlier ones determine, which decides the coefficients that are NA. The last bits
depend on how BLAS was built, in R as here.
"""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

#: From this length BLAS has a kernel for each processor. Below this size nothing overflows.
_SHORT, _SAFE = 16, 1e150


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
        if len(vector) < _SHORT and np.abs([vector, reflection]).max() < _SAFE:
            _reflect_short(reflection.tolist(), vector)
        else:
            daxpy(reflection, vector, a=-ddot(reflection, vector) / reflection[0])


def _reflect_short(reflection: list[float], vector: Floats) -> None:
    """Round as R's OpenBLAS does on x86-64, where it fuses all but a dot product's whole fours.

    The noise in an ordered factor's scores decides the side of a level that lies on a cut.
    """

    def fused(a: float, b: float, c: float) -> float:
        return float(Fraction(a) * Fraction(b) + Fraction(c))

    pairs, dot = list(zip(reflection, vector.tolist(), strict=True)), 0.0
    for at, (a, b) in enumerate(pairs):
        dot = dot + a * b if at < len(pairs) // 4 * 4 else fused(a, b, dot)
    vector[:] = [fused(-dot / reflection[0], a, b) for a, b in pairs]


def _length(vector: Floats) -> float:
    """R's BLAS sums the squares in 80 bits. `hypot` rounds as well as that, on every platform."""
    from scipy.linalg.blas import dnrm2

    return math.hypot(*vector) if len(vector) < _SHORT else dnrm2(vector)


def decompose(matrix: ArrayLike, tolerance: float = 1e-7) -> QR:
    """Decompose a matrix, leaving out each column that shrinks below `tolerance` of its length.

    Examples
    --------
    >>> decompose([[1, 2, 0], [1, 2, 1], [1, 2, 5]]).kept.tolist()
    [0, 2]
    """
    columns = np.array(np.transpose(matrix), np.float64, order="C")
    rows = columns.shape[1]
    lengths = [_length(column) or 1.0 for column in columns]
    reflections: list[Floats] = []
    kept: list[int] = []
    for at, column in enumerate(columns):
        start = len(kept)
        if start == rows or (length := _length(column[start:])) < tolerance * lengths[at]:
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
