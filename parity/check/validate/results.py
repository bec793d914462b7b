"""What a script leaves behind, in either language."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

#: What the name of a variable of the script's main function starts with.
LOCAL = "main$"
#: Among a result's sources, says that a model was fitted or asked on the way to it.
MODEL = "<a model>"
#: The most bytes that are kept of one value that was later replaced, and of all such values.
LARGEST_EARLIER, ALL_EARLIER = 2**24, 2**28


class Change(NamedTuple):
    """A statement that gave a result a value."""

    #: Its position among all the changes of the run.
    order: int
    file: str
    line: int
    last_line: int
    #: The file with that value, if it was kept and is not the last.
    value: Path | None = None


@dataclass
class Result:
    """A variable, an expression or a written file."""

    #: The file with its last value; None if there is none to compare, for this `reason`.
    value: Path | None = None
    reason: str = ""
    changes: list[Change] = field(default_factory=list)
    #: Whether Python took it, or anything that it was computed from, from R.
    from_r: bool = False
    #: The variables that Python computed it from.
    sources: frozenset[str] = frozenset()


@dataclass
class Side:
    """One script's run."""

    variables: dict[str, Result] = field(default_factory=dict)
    expressions: dict[str, Result] = field(default_factory=dict)
    #: By their paths from the folder that the script ran in.
    files: dict[str, Result] = field(default_factory=dict)
    functions: list[str] = field(default_factory=list)
    #: Whether it defines a function called main, and never ran it.
    idle_main: bool = False
    #: The user's files that it read, and those that it wrote in a folder of ``--writable``.
    inputs: set[Path] = field(default_factory=set)
    outside: set[Path] = field(default_factory=set)
    printed: str = ""
    versions: dict[str, str] = field(default_factory=dict)
    #: Whether anything was taken from R.
    from_r: bool = False


def bare(name: str) -> str:
    return name.removeprefix(LOCAL)
