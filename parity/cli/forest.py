"""What ``--forest`` adds to ``parity fit`` and ``parity compare``."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any

import typer

from parity.base.errors import ControlError
from parity.cli.options import numbers
from parity.cli.printing import aligned

if TYPE_CHECKING:
    from parity.models.forest.model import Forest

_SHARED_WITH_TREES = ("seed", "weights", "subset")


def _option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=f"Forest: {text}")


def forest_options(
    forest: Annotated[
        bool, typer.Option("--forest", help="Grow R's randomForest in place of one tree.")
    ] = False,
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
        bool, typer.Option("--no-replace", help="Forest: draw no row twice for one tree.")
    ] = False,
    classwt: Annotated[str | None, _option("X,X", "the classes' prior probabilities.")] = None,
    cutoff: Annotated[
        str | None, _option("P,P", "the share of the votes that each class needs.")
    ] = None,
    importance: Annotated[
        bool, typer.Option("--importance", help="Forest: also measure importance by permutation.")
    ] = False,
    na_action: Annotated[
        str | None, _option("NAME", "for missing values fail, omit or roughfix (fail).")
    ] = None,
) -> Any:
    """Return the keyword arguments for `parity.random_forest`, or None without ``--forest``."""
    lists = {"sampsize": sampsize, "classwt": classwt, "cutoff": cutoff}
    values = {
        "ntree": ntree,
        "mtry": mtry,
        "nodesize": nodesize,
        "maxnodes": maxnodes,
        "strata": strata,
        "replace": False if no_replace else None,
        "importance": importance or None,
        "na_action": na_action,
        **{name: numbers(f"--{name}", text) for name, text in lists.items() if text is not None},
    }
    given = {name: value for name, value in values.items() if value is not None}
    if given and not forest:
        raise ControlError(f"{_spelled(next(iter(given)))} needs --forest")
    return given if forest else None


def forest_arguments(
    forest: Mapping[str, Any], model: Mapping[str, Any], **for_trees: Any
) -> dict[str, Any]:
    """Add the options that a forest shares with a tree, and refuse those that only a tree has."""
    for name, value in {**model, **model.get("parms", {}), **for_trees}.items():
        if value is not None and name not in (*_SHARED_WITH_TREES, "parms"):
            advice = "; for classes, write factor(y) ~ ..." if name == "method" else ""
            raise ControlError(f"{_spelled(name)} does not go with --forest{advice}")
    return {**forest, **model}


def forest_text(forest: "Forest") -> str:
    from parity.rlang.text.number_format import format_numbers
    from parity.rlang.text.padding import escape

    table = forest.importance().iloc[:, -2:]
    table = table.sort_values(table.columns[0], ascending=False, kind="stable")
    columns = [format_numbers(values.tolist(), 4) for _, values in table.items()]
    rows = zip(map(escape, table.index), *columns, strict=True)
    return f"{forest}\n\n" + aligned(("variable", *table.columns), rows, left={0})


def _spelled(name: str) -> str:
    return "--no-replace" if name == "replace" else f"--{name.replace('_', '-')}"
