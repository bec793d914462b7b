"""``parity predict``: a saved tree's predictions, as CSV."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from parity.cli.options import Data, check_outputs, check_suffix, example, shared, table_options

EXAMPLE = example(
    "parity predict fit.json titanic_test --keep PassengerId --round -o submission.csv"
)


@shared(table=table_options)
def predict(
    model: Annotated[
        Path, typer.Argument(metavar="MODEL", help="A tree from parity fit --save, or from R.")
    ],
    data: Data,
    table: dict[str, Any],
    type: Annotated[
        str | None,
        typer.Option(
            "--type",
            metavar="vector|class|prob|matrix",
            help="As in R: prob for a class tree, otherwise vector.",
        ),
    ] = None,
    keep: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="Copy a column, such as an id. Can be repeated."),
    ] = None,
    rounded: Annotated[
        bool,
        typer.Option("--round", help="Round as R does (0.5 to 0). A class tree gives its class."),
    ] = False,
    verbatim: Annotated[
        bool,
        typer.Option("--verbatim", help="Put no ' before text that looks like a formula."),
    ] = False,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="FILE", help="Write there, not to standard output."),
    ] = None,
) -> None:
    """Predict with a saved tree, and write CSV. Needs no R."""
    from parity.base.atomic_write import write_whole
    from parity.tree.files.save_load import load_tree
    from parity.tree.predict_file import csv_text, predict_file

    check_outputs({"-o": output}, model, data)
    if output is not None and output.suffix:
        check_suffix("-o", output, (".csv", ".txt"))
    result = predict_file(
        load_tree(model), data, type=type, keep=keep or (), rounded=rounded, **table
    )
    text = csv_text(result, guard=not verbatim)
    if output is None:
        sys.stdout.writelines(text.splitlines(keepends=True))
    else:
        write_whole(output, text)
