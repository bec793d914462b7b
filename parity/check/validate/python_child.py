"""The process that runs the Python script, and hands over the values that are asked for."""

import datetime as dt
import os
import pickle
import sys
import traceback
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Number
from pathlib import Path
from types import ModuleType
from typing import Any

from parity.base.confinement import guard_files
from parity.base.opened import watch_files
from parity.check.report.facts import numerical_modules

_SCALARS = (type(None), Number, str, bytes, dt.date, dt.timedelta, range)
_ARRAY_LIBRARIES = ("numpy", "pandas", "xarray")


@dataclass(frozen=True)
class Job:
    script: Path
    #: The folder under which the copy of the user's lies.
    mirror: Path
    #: The variables to hand over if they exist, and the expressions to evaluate at the end.
    names: list[str]
    expressions: list[str]
    answer: Path


@dataclass(frozen=True)
class Answer:
    names: list[str]
    #: Each value pickled by itself, so that one that cannot be read spoils no other.
    values: dict[str, bytes]
    read: set[Path]
    modules: list[str]


@dataclass(frozen=True)
class Opaque:
    """Stands for a value that cannot be compared."""

    reason: str


def _data(value: Any) -> Any:
    """Return a value as plain data, or raise TypeError with the name of a type that is not."""
    library = type(value).__module__.partition(".")[0]
    if isinstance(value, _SCALARS) or hasattr(value, "as_r_object"):
        return value
    if isinstance(value, Mapping):
        return {key: _data(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [_data(part) for part in value]
    if library in ("polars", "pyarrow") and hasattr(value, "to_pandas"):
        return value.to_pandas()
    is_array = hasattr(value, "shape") or type(value).__name__ in ("NAType", "NaTType")
    if library in _ARRAY_LIBRARIES and is_array:
        return value
    raise TypeError(f"Python's {type(value).__name__} is not plain data")


def _pickled(expression: str, variables: dict[str, Any]) -> bytes:
    try:
        value = eval(expression, variables)
    except Exception as error:  # The user's own expression.
        return pickle.dumps(Opaque(f"Python says {type(error).__name__}: {error}"))
    try:
        return pickle.dumps(_data(value))
    except (TypeError, AttributeError, RecursionError, pickle.PicklingError) as error:
        return pickle.dumps(Opaque(str(error)))


def _confine(job: Job) -> set[Path]:
    """Keep the script's writing inside the copy. Return the set that gathers what it reads."""
    read: set[Path] = set()
    written: set[Path] = set()

    def touched(path: Path, changing: bool) -> None:
        (written if changing else read).update({path} - written)

    def move(path: Any, chdir: Any = os.chdir) -> None:
        copy = path if isinstance(path, int) else f"{job.mirror}{os.path.realpath(path)}"
        chdir(copy if os.path.isdir(copy) else path)

    guard_files()
    watch_files(touched)
    os.chdir = move
    return read


def _libraries(variables: dict[str, Any]) -> list[str]:
    """Return the numerical libraries in use, and any others that the script has names from."""
    homes = (
        value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", "")
        for value in variables.values()
    )
    return [*numerical_modules(), *(str(home).partition(".")[0] for home in homes)]


def main() -> None:
    job: Job = pickle.load(sys.stdin.buffer)
    script = sys.modules["__main__"] = ModuleType("__main__")
    script.__file__ = str(job.script)
    sys.argv, sys.path[:0] = [job.script.name], [str(job.script.parent)]
    variables, read = vars(script), _confine(job)
    try:
        exec(compile(job.script.read_bytes(), job.script, "exec"), variables)
    except SystemExit as end:
        if end.code:
            raise
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(job.script)]
        place = f"line {lines[-1]}: " if lines else ""
        job.answer.write_bytes(pickle.dumps(f"{place}{type(error).__name__}: {error}"))
        return
    names = [
        name
        for name, value in variables.items()
        if not (name.startswith("_") or callable(value) or isinstance(value, ModuleType))
    ]
    asked = [*(name for name in job.names if name in names), *job.expressions]
    values = {expression: _pickled(expression, variables) for expression in asked}
    answer = Answer(names, values, set(read), _libraries(variables))
    job.answer.write_bytes(pickle.dumps(answer))
