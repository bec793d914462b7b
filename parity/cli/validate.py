"""``parity validate``: an R script and its Python port, compared result by result."""

import re
from pathlib import Path
from typing import Annotated

import typer

from parity.base.atomic_write import check_output
from parity.base.errors import ControlError, ParityError
from parity.cli.options import check_outputs, example

EXAMPLE = example(
    "parity validate analysis.R analysis.py --report report.html",
    'parity validate a.R a.py --pair "coef(fit)=fit.params" --labels align --rtol 1e-6',
    'parity validate score.R score.py --ignore "stamp=the time of the run" -- loans.csv',
)
_LIMIT = "[NAME=]X"
_NAMED = "NAME is a variable, a file or a column. Can be repeated."


def validate(
    r_script: Annotated[Path, typer.Argument(metavar="SCRIPT.R", help="The reference.")],
    python_script: Annotated[Path, typer.Argument(metavar="SCRIPT.py", help="Its port.")],
    arguments: Annotated[
        list[str] | None, typer.Argument(metavar="[-- ARGUMENTS]", help="For both scripts.")
    ] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Also write a page for a reviewer.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON in place of text.")] = False,
    pair: Annotated[
        list[str] | None,
        typer.Option(
            metavar="R=PYTHON", help="Compare two variables, expressions or files. Can be repeated."
        ),
    ] = None,
    ignore: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME[=REASON]", help=f"Leave something out. {_NAMED}"),
    ] = None,
    key: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="Match tables' rows by this column. Can be repeated."),
    ] = None,
    labels: Annotated[
        str,
        typer.Option(metavar="exact|align|ignore", help="align matches by label, in any order."),
    ] = "exact",
    rtol: Annotated[
        list[str] | None,
        typer.Option(metavar=_LIMIT, help=f"The relative tolerance; 1.5e-8 by default. {_NAMED}"),
    ] = None,
    atol: Annotated[
        list[str] | None,
        typer.Option(metavar=_LIMIT, help=f"The absolute tolerance; 0 by default. {_NAMED}"),
    ] = None,
    root: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Copy this folder, not only each script's own."),
    ] = None,
    workdir: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Run both scripts from this folder, not from their own."),
    ] = None,
    rscript: Annotated[
        Path | None, typer.Option(metavar="PATH", help="The Rscript of any R from 3.6 on.")
    ] = None,
    record: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keep R's side in this folder.")
    ] = None,
    replay: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Take R's side from there, with no R.")
    ] = None,
    writable: Annotated[
        list[Path] | None,
        typer.Option(metavar="DIR", help="Let the scripts write here too. Can be repeated."),
    ] = None,
    timeout: Annotated[
        float, typer.Option(metavar="SECONDS", help="The limit for each script.")
    ] = 600,
) -> None:
    """Run an R script and a Python script, and compare their variables and files by name.

    Each runs with your rights, in a scratch copy of its folder, and writes only there. Exits with 1
    on a difference, and with 2 if a script fails or something that both have cannot be compared.
    """
    from rich.console import Console
    from rich.progress import Progress, TextColumn, TimeElapsedColumn

    from parity.check.report.page import text, write_page
    from parity.check.same.rules import make_rules
    from parity.check.validate import validation

    rules = make_rules(_limits("--rtol", rtol), _limits("--atol", atol), labels, key)
    pairs = [_pair(given) for given in pair or ()]
    check_outputs({"--report": report}, r_script, python_script)
    if report is not None:
        check_output(report, ".html", ".htm")
    console = Console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), TimeElapsedColumn()
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("", total=None)
        result = validation.validate(
            r_script,
            python_script,
            rules,
            arguments=arguments or (),
            pairs=pairs,
            ignore=ignore or (),
            root=root,
            workdir=workdir,
            rscript=rscript,
            record=record,
            replay=replay,
            writable=writable or (),
            timeout=timeout,
            say=lambda line: bar.update(task, description=line),
        )
    # The file comes first, so that a reader who closes the pipe early still gets it.
    if report is not None:
        write_page(result, report)
    print(result.to_json().rstrip() if as_json else text(result))
    if result.verdict == "different":
        raise typer.Exit(1)
    if result.verdict == "incomplete":
        first = [*result.problems, *result.gaps][0]
        advice = (
            "" if result.problems else ". Compare it with --pair, or leave it out with --ignore."
        )
        reason = first.reason.removesuffix(".") if advice else first.reason
        raise ParityError(re.sub(r"[\x00-\x1f]+", " ", f"{first.name}: {reason}{advice}"))


def _limits(option: str, given: list[str] | None) -> dict[str | None, float]:
    limits = {}
    for words in given or ():
        name, _, number = words.rpartition("=")
        try:
            limits[name or None] = float(number)
        except ValueError:
            raise ControlError(f"{option} takes a number or NAME=NUMBER, not {words!r}") from None
    return limits


def _pair(words: str) -> tuple[str, str]:
    """Split at the first ``=`` that is outside brackets."""
    depth = 0
    for at, letter in enumerate(words):
        depth += (letter in "([{") - (letter in ")]}")
        if letter == "=" and not depth and words[:at].strip() and words[at + 1 :].strip():
            return words[:at].strip(), words[at + 1 :].strip()
    raise ControlError(f"--pair takes R's name, =, and Python's name, not {words!r}")
