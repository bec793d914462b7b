"""``parity r``: install, inspect and remove real R."""

from typing import Annotated

import typer

from parity.cli.options import example

app = typer.Typer(help="Install, inspect or remove real R.", no_args_is_help=True)

_Release = Annotated[
    str | None,
    typer.Option(metavar="X.Y", help="Another release of R, kept beside the default one."),
]


@app.command(
    epilog=example("parity r install", "parity r install --r-version 4.1 --with randomForest")
)
def install(
    packages: Annotated[
        list[str] | None,
        typer.Option("--with", metavar="PKG", help="Add an R package. Can be repeated."),
    ] = None,
    timeout: Annotated[
        float, typer.Option(metavar="SECONDS", help="Give up when nothing arrives for this long.")
    ] = 120,
    r_version: _Release = None,
) -> None:
    """Install a private R from conda-forge under PARITY_HOME. Needs neither root nor conda."""
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress, TimeElapsedColumn

    from parity.bridge import install as installer
    from parity.bridge.home import R_VERSION, size_text

    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    columns = (BarColumn(), DownloadColumn(), TimeElapsedColumn())
    bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    task = bar.add_task("", total=None)
    fifths = {0}

    def advance(done: int, total: int) -> None:
        bar.update(task, completed=done, total=total)
        # A log gets a few lines in place of a moving bar.
        if bar.disable and (fifth := 5 * done // max(total, 1)) not in fifths:
            fifths.add(fifth)
            console.print(f"  {size_text(done)} of {size_text(total)}")

    with bar:
        installer.install(packages or (), console.print, advance, timeout, r_version or R_VERSION)


@app.command(epilog=example("parity r status"))
def status() -> None:
    """Start R, and show where it is and its versions."""
    from parity.bridge.home import RPART_VERSION, Home, chosen_r, disk_size, size_text
    from parity.bridge.session import R

    with R() as r:
        facts = {"using": f"the {chosen_r()} R"} | r.versions()
        facts["folder"] = r.call("R.home")
    if chosen_r() == "private":
        home = Home.current()
        facts["folder"] = f"{home.root} ({size_text(disk_size(home.prefix))})"
        facts["added"] = ", ".join(name.removeprefix("r-") for name in home.added) or "nothing"
        facts |= {f"R {other.r_version}": str(other.rscript) for other in home.others}
    for name, value in facts.items():
        typer.echo(f"{name:<10}{value}")
    if facts.get("rpart") != RPART_VERSION:
        typer.echo(f"Equality to the last bit is promised for rpart {RPART_VERSION} only.")


@app.command(epilog=example("parity r remove"))
def remove(r_version: _Release = None) -> None:
    """Delete the private R, and nothing else."""
    from parity.bridge import install as installer
    from parity.bridge.home import R_VERSION

    installer.remove(lambda line: typer.echo(line, err=True), r_version or R_VERSION)
