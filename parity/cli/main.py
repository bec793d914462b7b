"""The ``parity`` command. Each subcommand imports what is heavy only when it runs."""

import atexit
import errno
import gc
import os
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperGroup

from parity import __version__
from parity.base.errors import ParityError
from parity.base.signals import ending_cleanly
from parity.cli import compare, cutpoints, explain, export, fit, lab, port, predict, r, validate
from parity.cli.options import example

BAD_INPUT = 2
#: What a shell reports for a program ended by Ctrl-C, and by a closed pipe.
INTERRUPTED, PIPE_CLOSED = 130, 141


@contextmanager
def _flushed() -> Iterator[None]:
    """Give a closed pipe its own exit status. Typer's is 1, which here means a difference."""
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
    except OSError as error:
        # Windows reports a write to a closed pipe as an invalid argument.
        closed = (errno.EPIPE, errno.EINVAL) if os.name == "nt" else (errno.EPIPE,)
        if error.errno not in closed or error.filename:
            raise
        _discard_output()
        raise typer.Exit(PIPE_CLOSED) from None


class _Commands(TyperGroup):
    def make_context(self, *arguments: Any, **named: Any) -> Any:
        with _flushed():
            return super().make_context(*arguments, **named)

    def invoke(self, ctx: Any) -> Any:
        with _flushed():
            return super().invoke(ctx)


app = typer.Typer(
    cls=_Commands,
    help="R's rpart in Python, identical to the last bit, with proof against real R and "
    "scikit-learn.\n\nExit status: 0 if all is well, 1 if Python and R differ, 2 for bad input.",
    epilog=example('parity fit "Survived ~ Sex + Age" titanic_train --method class'),
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
app.command(epilog=fit.EXAMPLE)(fit.fit)
app.command(epilog=predict.EXAMPLE)(predict.predict)
app.command(epilog=explain.EXAMPLE)(explain.explain)
app.command(epilog=export.EXAMPLE)(export.export)
app.command(epilog=cutpoints.EXAMPLE)(cutpoints.cutpoints)
app.command(epilog=compare.EXAMPLE)(compare.compare)
app.command(epilog=port.EXAMPLE)(port.port)
app.command(epilog=validate.EXAMPLE)(validate.validate)
app.command(epilog=lab.EXAMPLE)(lab.lab)
app.add_typer(r.app, name="r", epilog=example("parity r install", "parity r status"))


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"parity {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run the command line, and exit with its status."""
    try:
        with ending_cleanly(), warnings.catch_warnings():
            warnings.showwarning = _show_warning
            app(arguments, prog_name="parity")
    except ParityError as error:
        _fail(str(error))
    except MemoryError:
        _fail("there is not enough memory for this")
    except UnicodeEncodeError as error:
        text = error.object[error.start : error.end]
        _fail(f"cannot write {text!a} as {error.encoding}; set PYTHONUTF8=1 to write UTF-8")
    except OSError as error:
        _discard_output()
        _fail(str(error))
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    sys.exit(0)


def program() -> NoReturn:
    """Run `main` as a process of its own."""
    # Searching the libraries' objects for garbage, at import and at exit, would take a third of
    # a short command's time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    main()


def _fail(message: str) -> NoReturn:
    print(f"error: {message}", file=sys.stderr)
    sys.exit(BAD_INPUT)


def _show_warning(message: Warning | str, *where: Any, **more: Any) -> None:
    print("warning:", *str(message).splitlines(), file=sys.stderr)


def _discard_output() -> None:
    """Keep Python from failing again, as it exits, on output that cannot be written."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
