"""The process that runs the Python script, and writes down its values."""

import ast
import os
import pickle
import re
import sys
import traceback
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from parity.base.confinement import guard_files
from parity.base.opened import watch_files
from parity.check.report.facts import numerical_modules
from parity.check.report.opened import is_library
from parity.check.validate.results import Result
from parity.check.validate.statements import ANNOUNCE, Outline
from parity.check.validate.tracker import Tracker

R_FILES = {".rds", ".rdata", ".rda"}
#: Where a port keeps R's results, and R's data sets; and how a file of either starts.
_STORED, _DATA, _STORED_START = "r_values", "data", re.compile(rb'"parity-port-(value|answers)"')
_STARTS_R = re.compile(r"""(^|[\s/'"])R(script)?['"\s]|parity/bridge/worker\.py""")


@dataclass(frozen=True)
class Job:
    script: Path
    #: The script as it is named in the command, and its arguments.
    command: list[str]
    #: The folder under which the copy of the user's lies, and the one for the answer.
    mirror: Path
    notes: Path
    expressions: list[str]
    #: The names of the files that R read, and of those that it only wrote.
    r_inputs: set[str]
    r_outputs: set[str]

    def is_rs_result(self, path: Path) -> bool:
        """Say whether a file that the script did not write holds what R computed."""
        if is_library(path) or path.name in self.r_inputs or not path.is_file():
            return False
        if path.name in self.r_outputs or path.suffix.lower() in R_FILES:
            return True
        if path.suffix == ".json" and path.parent.name != _DATA:
            with path.open("rb") as file:
                return bool(_STORED_START.search(file.read(100)))
        return path.parent.name == _STORED


@dataclass(frozen=True)
class Answer:
    variables: dict[str, Result]
    functions: list[str]
    expressions: dict[str, Result]
    written: dict[Path, Result]
    read: set[Path]
    from_r: bool
    idle_main: bool
    modules: list[str]


def _confine(job: Job, tracker: Tracker) -> set[Path]:
    """Keep the script's writing inside the copy. Return the set that gathers what it reads."""
    read: set[Path] = set()
    written: set[Path] = set()

    def touched(path: Path, changing: bool) -> None:
        if tracker.busy or is_library(path):
            return
        tracker.touched(path, changing)
        if changing:
            written.add(path)
        elif path not in written:
            read.add(path)
            tracker.busy = True
            try:
                if job.is_rs_result(path):
                    tracker.loaded(
                        stream=bool(re.fullmatch(r"(\w+-)?line\d+_stream[_\d]*", path.stem))
                    )
            finally:
                tracker.busy = False

    def started(event: str, arguments: tuple[Any, ...]) -> None:
        if event in ("subprocess.Popen", "os.system") and _STARTS_R.search(str(arguments[:2])):
            tracker.r_runs = True

    def move(path: Any, chdir: Any = os.chdir) -> None:
        copy = path if isinstance(path, int) else f"{job.mirror}{os.path.realpath(path)}"
        chdir(copy if os.path.isdir(copy) else path)

    guard_files()
    watch_files(touched)
    sys.addaudithook(started)
    os.chdir = move
    return read


def _libraries(variables: dict[str, Any]) -> list[str]:
    """Return the numerical libraries in use, and any others that the script has names from."""
    homes = (
        value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", "")
        for value in variables.values()
    )
    return [*numerical_modules(), *(str(home).partition(".")[0] for home in homes)]


def _answer(job: Job) -> Answer | str:
    """Run the script. Return what it left, or its error."""
    script = sys.modules["__main__"] = ModuleType("__main__")
    script.__file__ = str(job.script)
    sys.argv, sys.path[:0] = job.command, [str(job.script.parent)]
    try:
        outline = Outline(ast.parse(job.script.read_bytes(), job.script.name))
        tracker = Tracker(outline, vars(script), job.command[0], job.mirror, job.notes)
        setattr(script, ANNOUNCE, tracker.announce)
        read = _confine(job, tracker)
        exec(compile(outline.tree, job.script, "exec"), vars(script))
    except SystemExit as end:
        if end.code:
            raise
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(job.script)]
        return f"{f'line {lines[-1]}: ' if lines else ''}{type(error).__name__}: {error}"
    variables, functions = tracker.finish()
    expressions = {expression: tracker.evaluated(expression) for expression in job.expressions}
    tracker.release()
    written, modules = dict(tracker.files), _libraries(vars(script))
    return Answer(
        variables,
        functions,
        expressions,
        written,
        set(read),
        tracker.from_r,
        tracker.idle_main,
        modules,
    )


def main() -> None:
    job: Job = pickle.loads(Path(sys.argv[1]).read_bytes())
    (job.notes / "answer").write_bytes(pickle.dumps(_answer(job)))
