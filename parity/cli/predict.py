"""``parity predict``: a saved model's predictions, as CSV or Parquet."""

import sys
from typing import Annotated, Any

import typer

import parity
from parity.base.atomic_write import check_output, replacing
from parity.base.terminal import progress_bar
from parity.cli.options import Data, check_outputs, check_suffix, example, shared, table_options
from parity.cli.saved_model import ModelEncoding, ModelFile, Name, Output, Units, Unseen, with_units

EXAMPLE = example(
    "parity predict fit.json titanic_test --keep PassengerId --round -o submission.csv"
)
_SUFFIXES = (".csv", ".txt", ".parquet")


@shared(table=table_options)
def predict(
    model: ModelFile,
    data: Data,
    table: dict[str, Any],
    type: Annotated[
        str | None,
        typer.Option(
            "--type",
            metavar="TYPE",
            help="As in R. For a tree: vector, class, prob, matrix or node.",
        ),
    ] = None,
    keep: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="Copy a column, such as an id. Can be repeated."),
    ] = None,
    rounded: Annotated[
        bool,
        typer.Option("--round", help="Round as R does (0.5 to 0). A classifier gives its class."),
    ] = False,
    unseen: Unseen = "error",
    unit: Units = None,
    name: Name = None,
    model_encoding: ModelEncoding = None,
    verbatim: Annotated[
        bool,
        typer.Option("--verbatim", help="Put no ' before text that looks like a formula."),
    ] = False,
    output: Output = None,
) -> None:
    """Predict with a saved model, and write CSV or Parquet. Needs no R."""
    from parity.models.common.predict_file import csv_text, predict_file, write_parquet

    check_outputs({"-o": output}, model, data)
    if output is not None:
        check_suffix("-o", output if output.suffix else None, _SUFFIXES)
        check_output(output, *_SUFFIXES)
    fitted = with_units(parity.load_model(model, name, encoding=model_encoding), unit)
    with progress_bar("Predicting") as show:
        if output is not None or not sys.stdout.isatty():
            table = table | {"progress": show}
        batches = predict_file(
            fitted, data, type=type, keep=keep or (), rounded=rounded, unseen=unseen, **table
        )
        if output is None:
            for text in csv_text(batches, guard=not verbatim):
                sys.stdout.writelines(text.splitlines(keepends=True))
            return
        with replacing(output) as draft:
            if output.suffix.lower() == ".parquet":
                write_parquet(batches, draft)
                return
            with draft.open("w", encoding="utf-8", newline="") as stream:
                stream.writelines(csv_text(batches, guard=not verbatim))
