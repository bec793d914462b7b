"""``parity compare``: one model in Python, in real R and in scikit-learn."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated, Any

import typer

import parity
from parity.base.errors import RNotInstalledError
from parity.cli.kinds.choice import Choice, kind_options
from parity.cli.options import (
    Data,
    Formula,
    check_outputs,
    example,
    model_options,
    shared,
    table_options,
)

EXAMPLE = example(
    'parity compare "Survived ~ Pclass + Sex + Age + Fare" titanic_train --cp 0.005 --seed 1',
    'parity compare "medv ~ ." boston --no-r --html boston.html',
    'parity compare "medv ~ ." boston --forest --ntree 100 --seed 1',
    'parity compare "medv ~ ." boston --gbm --interaction-depth 4 --seed 1',
)


@shared(model=model_options, kind=kind_options, table=table_options)
def compare(
    formula: Formula,
    data: Data,
    model: dict[str, Any],
    kind: Choice | None,
    table: dict[str, Any],
    json: Annotated[
        bool, typer.Option("--json", help="Print JSON, with every parting, in place of the report.")
    ] = False,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write a page with both trees.")
    ] = None,
    no_r: Annotated[
        bool, typer.Option("--no-r", help="Compare with scikit-learn only. Needs no R.")
    ] = False,
) -> None:
    """Check a model against real R, and explain where scikit-learn's tree or forest differs.

    Exits with 1 only if Python and R differ. If R is not installed, the comparison with
    scikit-learn is still made, and the exit status is 2 unless --no-r is given.
    """
    from parity.rlang.reading.datasets import open_data

    check_outputs({"--html": html}, data)
    if kind:
        model = kind.arguments(model, html=html) | {"model": kind.fitter.name}
    with redirect_stdout(sys.stderr):  # What a fit announces is no part of the report.
        result = parity.compare(formula, open_data(data, **table), r=not no_r, **model)
    # The file comes first, so that a reader who closes the pipe early still gets it.
    if html is not None:
        result.to_html(html)
    print(result.to_json().rstrip() if json else result)
    if result.r.missing:
        # A script must not take a check that was never made for one that passed.
        package = f" --with {kind.fitter.package}" if kind else ""
        raise RNotInstalledError(
            f"the model was not checked against R. Run `parity r install{package}`, or pass --no-r."
        )
    if result.r.same is False:
        raise typer.Exit(1)
