"""What stands behind the `r_script` fixture: one run of an R script for a module's tests."""

import hashlib
import json
import os
import shlex
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pytest

from parity.base.atomic_write import PathLike
from parity.base.confinement import confined
from parity.base.errors import DataError, RError, did_you_mean
from parity.base.hiding import Secrets
from parity.check.plugin.recording import FOLDER
from parity.check.report.facts import shown_path
from parity.check.validate.file_values import file_value
from parity.check.validate.forms import python_form
from parity.check.validate.pipeline import Pipeline, Script, keep_recording
from parity.check.validate.recording import StaleError
from parity.check.validate.results import Result
from parity.check.validate.running import ScriptError
from parity.rlang.serial.r_bytes import from_bytes


@dataclass(frozen=True, eq=False, repr=False)
class ScriptRun(Mapping[str, Any]):
    """The variables that an R script left, by name. Each look-up gives a fresh value."""

    #: The bytes of each variable and of each written file, or why there are none.
    _variables: dict[str, bytes | str]
    _files: dict[str, bytes | str]
    #: What the script printed, and its warnings.
    output: str
    warnings: list[str]
    versions: dict[str, str]
    inputs: set[Path]

    def __getitem__(self, name: str) -> Any:
        return python_form(from_bytes(_content(self._variables, name, "variable")))

    def __iter__(self) -> Iterator[str]:
        return iter(self._variables)

    def __len__(self) -> int:
        return len(self._variables)

    def file(self, name: str) -> Any:
        """Return the table, the model or the data in a file that it wrote, or else its text."""
        return file_value(name, _content(self._files, name, "file"))


def _content(contents: dict[str, bytes | str], name: str, kind: str) -> bytes:
    if name not in contents:
        raise KeyError(f"the R script left no {kind} {name}.{did_you_mean(name, contents)}")
    if isinstance(content := contents[name], str):
        raise DataError(f"the {kind} {name} has no value: {content}")
    return content


def _run(pipeline: Pipeline, scratch: Path, say: Any) -> tuple[ScriptRun, bytes | None]:
    def contents(results: dict[str, Result]) -> dict[str, bytes | str]:
        return {k: v.value.read_bytes() if v.value else v.reason for k, v in results.items()}

    secrets = Secrets(os.environ.items(), pipeline.arguments)
    try:
        side, recording = pipeline.run(scratch, (), secrets, lambda name: False)
    except ScriptError as error:
        raise RError(f"{pipeline.script.path.name}: {secrets.hidden(str(error))}") from None
    values, warnings = (
        map(contents, (side.variables, side.files)),
        [w.reason for w in side.warnings],
    )
    run = ScriptRun(next(values), next(values), side.printed, warnings, side.versions, side.inputs)
    return run, recording


class ScriptRunner:
    """Runs each script once for a module, with each list of arguments."""

    def __init__(self, module: Path, mode: str, timeout: float | None, total: Counter[str]) -> None:
        self._module, self._mode, self._timeout, self._total = module, mode, timeout, total
        self._runs: dict[str, ScriptRun] = {}
        #: As a `FixtureSession` has them, for the report.
        self.answers: Counter[str] = Counter()
        self.inputs: set[Path] = set()
        self.made_with: dict[str, str] = {}

    def __call__(self, path: PathLike, *arguments: str, root: PathLike | None = None) -> ScriptRun:
        """Run a script as ``parity validate`` does. Paths start from the test file's folder."""
        __tracebackhide__ = True
        folder = self._module.parent.resolve()
        script = Script.found(folder / path, ".r", None if root is None else folder / root, None)
        words = [*map(str, arguments)]
        key = json.dumps([shown_path(x, folder) for x in (script.path, script.folder)] + words)
        if key not in self._runs:
            name = f"{script.path.stem}-{hashlib.sha256(key.encode()).hexdigest()[:8]}.zip"
            file = None if self._mode == "live" else folder / FOLDER / self._module.stem / name
            replays = self._mode == "replay"
            pipeline = Pipeline(script, words, self._timeout, None, file, replays)
            self._runs[key] = run = self._ran(pipeline)
            counted = ["replayed"] if replays else ["live", "recorded"] if file else ["live"]
            self.answers.update(counted)
            self._total.update(counted)
            self.inputs |= run.inputs
            self.made_with |= run.versions
        return self._runs[key]

    def _ran(self, pipeline: Pipeline) -> ScriptRun:
        __tracebackhide__ = True
        try:
            run, recording = confined(partial(_run, pipeline))
        except StaleError as error:
            fault = str(error)
        else:
            keep_recording(pipeline.recording, recording)
            return run
        module = shlex.quote(shown_path(self._module, Path.cwd()))
        pytest.fail(
            f"{fault[0].upper()}{fault[1:]}.\nTo record it, on a machine with R "
            f"(`parity r install`), run:\n  pytest --r=record {module}",
            pytrace=False,
        )
