"""What a kind of model tells the command line."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import typer


@dataclass(frozen=True)
class Command:
    """How a kind of model is asked for, printed and drawn."""

    #: The option that chooses it, without the dashes, and that option's help.
    flag: str
    help: str
    #: Its parameters are the kind's own options. It returns the fit's arguments, or None for each.
    options: Callable[..., dict[str, Any]]
    #: The options of rpart that it takes too.
    shared: tuple[str, ...]
    text: Callable[[Any], str]
    #: Draws it into a file.
    picture: Callable[[Any, Path], object]
    #: Returns the model after ``--prune``, given that option's text and any `method` and `seed`.
    pruned: Callable[..., Any] | None = None


def option(flag: str, metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=f"With --{flag}: {text}")
