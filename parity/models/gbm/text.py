"""What R prints: the model, the table of influence, and the errors of a verbose fit."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from parity.models.common.parts import Floats
from parity.rlang.text.number_format import format_numbers
from parity.rlang.text.padding import escape, matrix_lines

if TYPE_CHECKING:
    from parity.models.gbm.model import BoostedTrees

HEADING = "Iter   TrainDeviance   ValidDeviance   StepSize   Improve\n"


@dataclass(frozen=True, repr=False)
class Influence:
    """The variables' relative influence. `table` has R's columns; ``print`` has R's text."""

    table: pd.DataFrame

    def __repr__(self) -> str:
        names = self.table["var"].tolist()
        columns = [*map(escape, names)], format_numbers(self.table["rel.inf"].tolist())
        return "\n".join(matrix_lines(["var", "rel.inf"], columns, names))


def model_text(model: BoostedTrees) -> str:
    lines = [
        *filter(None, [model.call]),
        f"A gradient boosted model with {model.distribution} loss function.",
        f"{model.n_trees} iterations were performed.",
    ]
    if model.cv_errors is not None:
        lines.append(f"The best cross-validation iteration was {model.perf('cv')}.")
    if model.train_fraction < 1:
        lines.append(f"The best test-set iteration was {model.perf('test')}.")
    used = (model.relative_influence() > 0).sum()
    lines.append(
        f"There were {len(model.labels)} predictors of which {used} had non-zero influence."
    )
    return "\n".join(lines)


def iteration_lines(before: int, errors: Floats, shrinkage: float, last: int) -> Iterator[str]:
    """Yield the lines for the iterations that follow so many."""
    for number, (train, valid, improve) in enumerate(errors.tolist(), before + 1):
        if number <= 10 or number % 20 == 0 or number == last:
            cells = zip((train, valid, shrinkage, improve), (13, 15, 10, 9), strict=True)
            # The sign of 0 / 0 is the processor's, and R's C library prints it.
            texts = (f"{x:{size}.4f}" if x == x else "-nan".rjust(size) for x, size in cells)
            yield " ".join([f"{number:6d}", *texts]) + "\n" * (1 + (number == last))
