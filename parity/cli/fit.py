"""``parity fit``: grow a tree, and print, draw or save it."""

import warnings
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import parity
from parity.base.errors import ControlError, ParityWarning
from parity.cli.kinds.choice import Choice, kind_options
from parity.cli.options import (
    PICTURES,
    Data,
    Formula,
    check_outputs,
    check_suffix,
    example,
    model_options,
    shared,
    table_options,
)
from parity.cli.printing import aligned

if TYPE_CHECKING:
    from parity.models.rpart.model import Tree

EXAMPLE = example(
    'parity fit "Survived ~ Sex + Age + Pclass" titanic_train --method class --save fit.json',
    'parity fit "medv ~ ." boston --cp 0 --seed 1 --prune 1se --show cp --plot tree.png',
    'parity fit "medv ~ ." boston --forest --seed 1 --plot importance.png --save forest.json',
    'parity fit "medv ~ ." boston --tree --prune 5 --plot tree.png',
    'parity fit "medv ~ ." boston --gbm --n-trees 500 --interaction-depth 4 --seed 1',
)


class Show(StrEnum):
    tree = "tree"
    cp = "cp"
    summary = "summary"
    rules = "rules"


@shared(model=model_options, kind=kind_options, table=table_options)
def fit(
    formula: Formula,
    data: Data,
    model: dict[str, Any],
    kind: Choice | None,
    table: dict[str, Any],
    prune: Annotated[
        str | None,
        typer.Option(
            metavar="min|1se|CP",
            help="Prune at the least error, by 1 SE, or at a cp. With --tree: min or N leaves, by "
            "--method deviance or misclass.",
        ),
    ] = None,
    show: Annotated[
        list[Show] | None,
        typer.Option(
            metavar="tree|cp|summary|rules", help="What to print (tree). Can be repeated."
        ),
    ] = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the tree: .png, .svg, .pdf or .dot.")
    ] = None,
    plotcp: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the cp table, before any pruning.")
    ] = None,
    save: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the tree: .json, or .rds for R.")
    ] = None,
    keep_rows: Annotated[
        bool, typer.Option("--keep-rows", help="Also save each row's label, response and node.")
    ] = False,
) -> None:
    """Grow the tree that R's rpart grows, or the model of randomForest, tree or gbm. Needs no R."""
    from parity.rlang.reading.datasets import open_data

    check_outputs({"--plot": plot, "--plotcp": plotcp, "--save": save}, data)
    check_suffix("--plot", plot, PICTURES if kind else (*PICTURES, ".dot"))
    check_suffix("--plotcp", plotcp, PICTURES)
    check_suffix("--save", save, (".json",) if kind else (".json", ".rds", ".RData", ".rda"))
    if keep_rows and save is None:
        raise ControlError("--keep-rows says what --save writes; give --save too")
    # Files come first, so that a reader who closes the pipe early still gets them.
    if kind:
        pruned = kind.command.pruned if prune else None
        refused = {"prune": None if pruned else prune, "show": show or None, "plotcp": plotcp}
        pruning = {name: model.pop(name) for name in ("method", "seed") if pruned and name in model}
        arguments = kind.arguments(model, **refused)
        other = kind.fitter.fit(formula, open_data(data, **table), **arguments)
        other = pruned(other, prune, **pruning) if pruned else other
        if plot is not None:
            kind.command.picture(other, plot)
        if save is not None:
            other.save(save, keep_rows=keep_rows)
        print(kind.command.text(other))
        return
    rule = None if prune is None else _pruning_rule(prune)
    tree = grown = parity.rpart(formula, open_data(data, **table), **model)
    if "parms" in model and tree.method == "anova":
        warnings.warn(
            f"--{next(iter(model['parms']))} has no effect on a regression tree; choose a --method",
            ParityWarning,
            stacklevel=1,
        )
    if rule is not None:
        tree = tree.prune(rule)
    if plotcp is not None:
        parity.plotcp(grown, file=plotcp)
    if plot is not None and plot.suffix.lower() == ".dot":
        parity.export_graphviz(tree, plot)
    elif plot is not None:
        parity.rpart_plot(tree, file=plot)
    if save is not None:
        tree.save(save, keep_rows=keep_rows)
    print("\n\n".join(_text(tree, part) for part in show or [Show.tree]))


def _pruning_rule(text: str) -> Any:
    try:
        return text if text in ("min", "1se") else float(text)
    except ValueError:
        raise ControlError(f"--prune needs min, 1se or a number, not {text!r}") from None


def _text(tree: "Tree", part: Show) -> str:
    if part is Show.rules:
        return _rules_text(tree)
    if part is Show.summary:
        return tree.summary()
    return tree.cp_text() if part is Show.cp else tree.text()


def _rules_text(tree: "Tree") -> str:
    from parity.rlang.text.number_format import format_numbers

    rules = tree.labelled().rules()
    values = rules["prediction"].tolist()
    shown = values if tree.method == "class" else format_numbers(values, 4)
    rows = zip(map(str, rules.index), map(str, rules["n"]), shown, rules["rule"], strict=True)
    return aligned(("node", "n", "prediction", "rule"), rows, left={3})
