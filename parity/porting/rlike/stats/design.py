"""R's ``model.matrix``."""

import numpy as np

from parity.models.linear.frame import model_frame
from parity.rlang.runtime.stats.models import model_table
from parity.rlang.values.frames import with_column
from parity.rlang.values.vectors import RValue, doubles, labels_of, matrix_of

#: Stands on the left of a formula that has nothing there.
NO_RESPONSE = "no.response"


def model_matrix(formula: str, data: RValue) -> RValue:
    """stats' `model.matrix`: the numbers that stand for a formula's terms, for the
    complete rows.
    """
    table = model_table(data)
    assert table is not None
    formula = NO_RESPONSE + formula if formula.startswith("~") else formula
    if formula.startswith(NO_RESPONSE):
        table = with_column(table, NO_RESPONSE, np.zeros(len(table)))
    frame = model_frame(formula, table, drop_levels=False)
    cells = doubles(frame.x.ravel(order="F"))
    return matrix_of(cells, *frame.x.shape, labels_of(frame.index), [*frame.design.names]).python()
