"""What R's ``print`` shows of a forest."""

import math

from parity.models.forest.model import Forest
from parity.rlang.text.number_format import format_number, format_numbers, round_to
from parity.rlang.text.padding import matrix_lines


def forest_text(forest: Forest) -> str:
    lines = [
        "",
        "Call:",
        f" {forest.call} ",
        f"               Type of random forest: {forest.type}",
        f"                     Number of trees: {forest.ntree}",
        f"No. of variables tried at each split: {forest.mtry}",
        "",
    ]
    if forest.errors is None:
        return "\n".join(lines)
    last = forest.errors[-1].tolist()
    if forest.levels:
        columns = [format_numbers(column) for column in forest.confusion.to_numpy(float).T.tolist()]
        lines += [
            f"        OOB estimate of  error rate: {_percentage(last[0])}%",
            "Confusion matrix:",
            *matrix_lines([*forest.levels, "class.error"], columns, forest.levels),
        ]
    else:
        lines += [
            f"          Mean of squared residuals: {format_number(last[0])}",
            f"                    % Var explained: {_percentage(last[1])}",
        ]
    return "\n".join(lines)


def _percentage(share: float) -> str:
    return format_number(round_to(100 * share, 2) if math.isfinite(share) else share)
