"""What ``--forest`` adds to ``parity fit`` and ``parity compare``."""

from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

import parity
from parity.cli.kinds.command import Command, option
from parity.cli.options import numbers
from parity.cli.printing import aligned

if TYPE_CHECKING:
    from parity.models.forest.model import Forest

_option = partial(option, "forest")


def _options(
    ntree: Annotated[int | None, _option("N", "the number of trees (500).")] = None,
    mtry: Annotated[int | None, _option("N", "the predictors to try at each node.")] = None,
    nodesize: Annotated[
        int | None, _option("N", "the most rows that stay unsplit (1, or 5 for regression).")
    ] = None,
    maxnodes: Annotated[int | None, _option("N", "the most leaves in a tree.")] = None,
    sampsize: Annotated[
        str | None, _option("N,N", "the rows to draw for a tree, in all or per class.")
    ] = None,
    strata: Annotated[str | None, _option("COLUMN", "groups in place of those classes.")] = None,
    no_replace: Annotated[
        bool, typer.Option("--no-replace", help="With --forest: draw no row twice for one tree.")
    ] = False,
    classwt: Annotated[str | None, _option("X,X", "the classes' prior probabilities.")] = None,
    cutoff: Annotated[
        str | None, _option("P,P", "the share of the votes that each class needs.")
    ] = None,
    importance: Annotated[
        bool,
        typer.Option("--importance", help="With --forest: also measure importance by permutation."),
    ] = False,
) -> dict[str, Any]:
    lists = {"sampsize": sampsize, "classwt": classwt, "cutoff": cutoff}
    return {
        "ntree": ntree,
        "mtry": mtry,
        "nodesize": nodesize,
        "maxnodes": maxnodes,
        "strata": strata,
        "replace": False if no_replace else None,
        "importance": importance or None,
        **{name: numbers(f"--{name}", text) for name, text in lists.items() if text is not None},
    }


def _text(forest: "Forest") -> str:
    from parity.rlang.text.number_format import format_numbers
    from parity.rlang.text.padding import escape

    table = forest.importance().iloc[:, -2:]
    table = table.sort_values(table.columns[0], ascending=False, kind="stable")
    columns = [format_numbers(values.tolist(), 4) for _, values in table.items()]
    rows = zip(map(escape, table.index), *columns, strict=True)
    return f"{forest}\n\n" + aligned(("variable", *table.columns), rows, left={0})


COMMAND = Command(
    "forest",
    "Grow R's randomForest in place of one tree.",
    _options,
    ("seed", "weights", "subset", "na_action"),
    _text,
    lambda forest, file: parity.var_imp_plot(forest, file=file),
)
