"""The arguments and options that several commands share."""

import functools
import inspect
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from parity.base.errors import ControlError

Formula = Annotated[
    str, typer.Argument(metavar="FORMULA", help='An R formula, such as "y ~ x + z" or "y ~ .".')
]
Data = Annotated[
    str,
    typer.Argument(
        metavar="DATA",
        help="A CSV, TSV, xlsx, Parquet or .rds file, or a bundled data set such as titanic_train.",
    ),
]

PICTURES = (".png", ".svg", ".pdf")

Command = Callable[..., None]


def shared(**groups: Callable[..., Any]) -> Callable[[Command], Command]:
    """Give a command the options of each group, and pass it their values as one argument.

    ``@shared(table=table_options)`` replaces the command's parameter `table` with the parameters
    of `table_options`, and calls the command with ``table=table_options(...)``.
    """
    members = {name: inspect.signature(group).parameters for name, group in groups.items()}

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**given: Any) -> None:
            for name, group in groups.items():
                given[name] = group(**{member: given.pop(member) for member in members[name]})
            command(**given)

        own = [p for p in inspect.signature(command).parameters.values() if p.name not in groups]
        every = [*own, *(p for parameters in members.values() for p in parameters.values())]
        run.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
            [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in every]
        )
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in every}
        return run

    return decorate


def example(*commands: str) -> str:
    """Return the end of a command's help. The backspace keeps the lines from being refilled."""
    title = "Examples:" if len(commands) > 1 else "Example:"
    return "\n  ".join([f"\b\n{title}", *commands])


def _option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text)


def model_options(
    method: Annotated[
        str | None,
        _option("NAME", "anova, class, poisson or exp. A 0/1 response defaults to anova."),
    ] = None,
    cp: Annotated[
        float | None, _option("X", "The least share of the root's risk a split must save (0.01).")
    ] = None,
    minsplit: Annotated[int | None, _option("N", "The fewest rows to split (20).")] = None,
    minbucket: Annotated[int | None, _option("N", "The fewest rows in a leaf (7).")] = None,
    maxdepth: Annotated[int | None, _option("N", "The greatest depth, 1 to 30 (30).")] = None,
    maxcompete: Annotated[int | None, _option("N", "Competing splits to keep (4).")] = None,
    maxsurrogate: Annotated[int | None, _option("N", "Surrogate splits to keep (5).")] = None,
    usesurrogate: Annotated[
        int | None,
        _option(
            "N", "A row without the value: 0 stays, 1 tries surrogates, 2 then the majority (2)."
        ),
    ] = None,
    surrogatestyle: Annotated[
        int | None, _option("N", "Rate surrogates over 0 all rows, 1 those with the value (0).")
    ] = None,
    xval: Annotated[int | None, _option("N", "Cross-validation folds (10).")] = None,
    seed: Annotated[int | None, _option("N", "Draw the folds as after R's set.seed(N).")] = None,
    weights: Annotated[str | None, _option("COLUMN", "The column of case weights.")] = None,
    subset: Annotated[
        str | None, _option("CONDITION", 'Use only some rows, such as "Age >= 18".')
    ] = None,
    na_action: Annotated[
        str | None, _option("NAME", "What missing values do, such as omit or fail (as in R).")
    ] = None,
    cost: Annotated[
        list[str] | None,
        _option("NAME=X", "Divide a predictor's improvements by X. Can be repeated."),
    ] = None,
    split: Annotated[
        str | None,
        _option("NAME", "For class: gini or information (gini). With --tree: deviance or gini."),
    ] = None,
    prior: Annotated[
        str | None, _option("P,P", "For class: the prior probabilities, such as 0.5,0.5.")
    ] = None,
    loss: Annotated[
        str | None, _option("ROWS", 'For class: a row of losses per true class, such as "0,1;3,0".')
    ] = None,
    shrink: Annotated[
        float | None,
        _option("X", "For poisson and exp: how far rates may stray from the root's (1)."),
    ] = None,
    n_jobs: Annotated[int | None, _option("N", "The most threads to use (all cores).")] = None,
) -> dict[str, Any]:
    """Return the keyword arguments for `parity.rpart` that were given."""
    given = _given(locals() | {"cost": dict(map(_cost, cost)) if cost else None})
    shares = functools.partial(numbers, "--prior")
    readers: dict[str, Any] = {"split": str, "prior": shares, "loss": _matrix, "shrink": float}
    if parms := {name: read(given.pop(name)) for name, read in readers.items() if name in given}:
        given["parms"] = parms
    return given


def table_options(
    skip: Annotated[int | None, _option("N", "Lines above DATA's header.")] = None,
    na: Annotated[
        list[str] | None, _option("TEXT", "A cell that means missing, such as ?. Can be repeated.")
    ] = None,
    encoding: Annotated[str | None, _option("NAME", "DATA's text encoding (UTF-8).")] = None,
    sheet: Annotated[str | None, _option("NAME", "A worksheet's name, or its number.")] = None,
    text: Annotated[
        list[str] | None, _option("COLUMN", "Read a column as text. Can be repeated.")
    ] = None,
    decimal: Annotated[
        str | None, _option("MARK", "The decimal mark, . or , if DATA leaves it in doubt.")
    ] = None,
    dates: Annotated[
        list[str] | None, _option("FORMAT", "DATA's dates, such as %d/%m/%Y. Can be repeated.")
    ] = None,
) -> dict[str, Any]:
    """Return the keyword arguments for `open_data` that were given."""
    return _given(locals())


def numbers(option: str, text: str, separator: str = ",") -> list[float]:
    try:
        return [float(part) for part in text.split(separator)]
    except ValueError:
        raise ControlError(
            f"{option} needs numbers separated by {separator!r}, not {text!r}"
        ) from None


def check_outputs(outputs: Mapping[str, Path | None], *inputs: str | Path) -> None:
    """Before any work, refuse an output that would replace an input or has nowhere to go.

    `outputs` maps each option's name to its file, or to None if it was not given.
    """
    taken: dict[str, str] = {}
    for option, given in outputs.items():
        if given is None:
            continue
        target = os.path.expanduser(given)
        if (other := taken.setdefault(os.path.realpath(target), option)) != option:
            raise ControlError(f"{other} and {option} name the same file, {str(given)!r}")
        if os.path.isdir(target):
            raise ControlError(f"{option} needs a file's name, but {str(given)!r} is a folder")
        if not os.path.isdir(os.path.dirname(target) or "."):
            raise ControlError(f"{option} cannot write into {str(given.parent)!r}: no such folder")
        for source in map(os.path.expanduser, inputs):
            if (
                os.path.isfile(source)
                and os.path.isfile(target)
                and os.path.samefile(source, target)
            ):
                raise ControlError(
                    f"{option} would replace the input {source!r}; choose another name"
                )


def check_suffix(option: str, file: Path | None, suffixes: Sequence[str]) -> None:
    if file is not None and file.suffix.lower() not in map(str.lower, suffixes):
        listed = " or ".join(filter(None, [", ".join(suffixes[:-1]), suffixes[-1]]))
        raise ControlError(f"{option} needs a name that ends in {listed}, not {str(file)!r}")


def _given(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _matrix(text: str) -> list[list[float]]:
    rows = [numbers("--loss", row) for row in text.split(";")]
    if any(len(row) != len(rows) for row in rows):
        raise ControlError(
            f'--loss needs a square matrix with ; between rows, such as "0,1;3,0", not {text!r}'
        )
    return rows


def _cost(text: str) -> tuple[str, float]:
    name, _, value = text.rpartition("=")
    try:
        if name:
            return name, float(value)
    except ValueError:
        pass
    raise ControlError(f"--cost needs a predictor and a number, such as Age=2, not {text!r}")
