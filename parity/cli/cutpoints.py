"""``parity cutpoints``: the error of every cut in one predictor."""

from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any

import typer

import parity
from parity.base.errors import ControlError
from parity.cli.options import (
    PICTURES,
    Data,
    Formula,
    check_outputs,
    check_suffix,
    example,
    shared,
    table_options,
)
from parity.cli.printing import aligned

EXAMPLE = example(
    'parity cutpoints "Survived ~ Age" titanic_train --top 5',
    'parity cutpoints "Survived ~ Age" titanic_train --grid 0.5:89.5:0.5 --missing group',
)
MAX_GRID = 1_000_000


@shared(table=table_options)
def cutpoints(
    formula: Formula,
    data: Data,
    table: dict[str, Any],
    grid: Annotated[
        str | None,
        typer.Option(metavar="START:STOP:STEP", help="The cuts to try (rpart's midpoints)."),
    ] = None,
    missing: Annotated[
        str,
        typer.Option(
            metavar="drop|group", help="Leave out rows without the predictor, or group them."
        ),
    ] = "drop",
    top: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Print only the N best cuts.")
    ] = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the curve: .png, .svg or .pdf.")
    ] = None,
) -> None:
    """Score every cut in one numeric predictor. Needs no R."""
    from parity.models.rpart.cutpoints import best_text
    from parity.rlang.reading.datasets import open_data

    check_outputs({"--plot": plot}, data)
    check_suffix("--plot", plot, PICTURES)
    cuts = None if grid is None else _grid(grid)
    scan = parity.cutpoints(formula, open_data(data, **table), cuts, missing)
    if plot is not None:
        parity.plot_cutpoints(scan, file=plot)
    shown = scan if top is None else scan.nsmallest(top, "deviance")
    formats = {"cut": ".12g", "n_left": "d", "n_right": "d"}
    columns = [
        ["NA" if value != value else format(value, formats.get(name, "#.7g")) for value in values]
        for name, values in shown.items()
    ]
    print(aligned(list(shown.columns), zip(*columns, strict=True)))
    print(f"\nLeast RMSE: {best_text(scan)}")


def _grid(text: str) -> list[float]:
    """Count in decimals, so that the cut 0.3 is the very number that 0.3 is in the data."""
    try:
        start, stop, step = map(Decimal, text.split(":"))
        steps = (stop - start) / step
        valid = step > 0 and steps >= 0 and step.is_finite() and steps.is_finite()
    except (ValueError, ArithmeticError):
        valid = False
    if not valid:
        raise ControlError(f"--grid needs a rising START:STOP:STEP, such as 1:80:0.5, not {text!r}")
    if steps >= MAX_GRID:
        raise ControlError(f"--grid may have at most {MAX_GRID:,} cuts; take a larger step")
    return [float(start + step * at) for at in range(int(steps) + 1)]
