"""The choice of a kind of model on the command line, among those that the registry names."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Annotated, Any

import typer

from parity.base.errors import ControlError
from parity.cli.kinds.command import Command
from parity.models.common.kinds import Fitter, fitters


@dataclass(frozen=True)
class Choice:
    fitter: Fitter
    command: Command
    given: dict[str, Any]

    def arguments(self, model: Mapping[str, Any], **others: Any) -> dict[str, Any]:
        """Add the options that it shares with rpart, and refuse the rest and these `others`."""
        shared = {**model, **model.get("parms", {})}
        for name, value in {**shared, **others}.items():
            if value is not None and name not in (*self.command.shared, "parms"):
                advice = "; for classes, write factor(y) ~ ..." if name == "method" else ""
                raise ControlError(
                    f"{_spelled(name)} does not go with --{self.command.flag}{advice}"
                )
        return self.given | {name: shared[name] for name in self.command.shared if name in shared}


_COMMANDS: dict[Fitter, Command] = {
    fitter: resolve_name(fitter.command) for fitter in fitters().values() if fitter.command
}


def kind_options(**given: Any) -> Choice | None:
    """Return the kind that was chosen, with its own arguments, or None for rpart."""
    chosen = [fitter for fitter, command in _COMMANDS.items() if given[command.flag]]
    if len(chosen) > 1:
        flags = " and ".join(f"--{_COMMANDS[fitter].flag}" for fitter in chosen)
        raise ControlError(f"{flags} are different models; choose one")
    choice = None
    for fitter, command in _COMMANDS.items():
        own = {name: given[name] for name in inspect.signature(command.options).parameters}
        if fitter in chosen:
            values = command.options(**own)
            choice = Choice(fitter, command, {k: v for k, v in values.items() if v is not None})
        elif stray := [name for name, x in own.items() if x is not None and x is not False]:
            raise ControlError(f"{_spelled(stray[0])} needs --{command.flag}")
    return choice


def _parameters(command: Command) -> list[inspect.Parameter]:
    flag = Annotated[bool, typer.Option(f"--{command.flag}", help=command.help)]
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    first = inspect.Parameter(command.flag, kind, default=False, annotation=flag)
    return [first, *inspect.signature(command.options).parameters.values()]


kind_options.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
    [parameter for command in _COMMANDS.values() for parameter in _parameters(command)]
)


def _spelled(name: str) -> str:
    return f"--{name.replace('_', '-')}"
