"""What a script is given besides its files, and how a check gives Python what R had."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path

from parity.base.hiding import Secrets

#: The keys of what a statement may ask for. Any other is a variable of the environment.
ARGUMENTS, DATE = "the arguments", "the date"


@dataclass
class Invocation:
    script: str = ""
    arguments: list[str] = field(default_factory=list)
    #: None for a variable that is not set.
    environment: dict[str, str | None] = field(default_factory=dict)
    date: str = field(default_factory=lambda: date.today().isoformat())
    #: The place in the port of each path that leads elsewhere.
    places: dict[str, str] = field(default_factory=dict)
    #: The places of the files that the script only saw to be there. A folder's ends in a slash.
    seen: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, script: str, arguments: list[str]) -> "Invocation":
        """Take this process's environment. A secret becomes its name, so that none is stored."""
        secrets = Secrets(os.environ.items(), arguments)

        def shared(text: str) -> str:
            return secrets.hidden(text).encode(errors="replace").decode()

        environment = {shared(name): shared(value) for name, value in os.environ.items()}
        return cls(script, [*map(shared, arguments)], dict(environment))

    def only(self, asked: Iterable[str]) -> "Invocation":
        """Return it with no more of the environment than was asked for."""
        names = sorted(set(asked) - {ARGUMENTS, DATE})
        return replace(self, environment={name: self.environment.get(name) for name in names})

    def lay_out(self) -> None:
        """Give the working folder an empty file, or a folder, for each that was seen."""
        for place in self.seen:
            Path(place.rpartition("/")[0]).mkdir(parents=True, exist_ok=True)
            if not Path(place).exists():
                Path(place).touch()


#: R's, while a port is checked.
CHECKED: ContextVar[Invocation | None] = ContextVar("invocation", default=None)


def today() -> str:
    return checked.date if (checked := CHECKED.get()) else date.today().isoformat()


def answer_to(key: str) -> str:
    """Return as text what a statement would now get that asks for this."""
    return repr({ARGUMENTS: sys.argv[1:], DATE: today()}.get(key, os.environ.get(key)))


@contextmanager
def invoked(invocation: Invocation) -> Iterator[None]:
    """Let code see R's arguments, environment and date."""
    arguments, environment, token = sys.argv, dict(os.environ), CHECKED.set(invocation)
    sys.argv = [invocation.script, *invocation.arguments]
    for name, value in invocation.environment.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value
    try:
        yield
    finally:
        CHECKED.reset(token)
        sys.argv = arguments
        for name in os.environ.keys() - environment.keys():
            del os.environ[name]
        os.environ.update(environment)
