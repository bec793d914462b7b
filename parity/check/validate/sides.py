"""Run each script in its scratch copy, and fetch its values."""

import os
import pickle
import signal
import subprocess
import sys
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from parity.base.confinement import DENIED, explained, writable
from parity.base.errors import DataError, ParityError
from parity.bridge.messages import Request
from parity.bridge.results import result_value
from parity.bridge.session import R
from parity.check.report.facts import python_versions
from parity.check.validate.python_child import Answer, Job, Opaque
from parity.check.validate.scratch import Scratch
from parity.rlang.values.to_r import to_r

_CHILD = "from parity.check.validate.python_child import main; main()"
_LAST_OUTPUT = 1000


class ScriptError(ParityError):
    """A script failed or did not end."""

    def __init__(self, scratch: Scratch, message: str) -> None:
        self.script = scratch.original(scratch.script)
        if "it may not write" in explained(message):
            message = f"{explained(message)}. If that is a cache, name it with --writable."
        elif "../" in message:
            message += "\nOnly the script's own folder is copied; --root names a larger one."
        super().__init__(message.replace(str(scratch.mirror), ""))


class RSide:
    """The R script after its run, in an R that stays open."""

    def __init__(self, r: R, scratch: Scratch, timeout: float) -> None:
        self._r, self._timeout = r, timeout
        text, values = (str(scratch.script), str(scratch.mirror)), {"room": writable()}
        reply = r.exchange(Request("script", text, to_r(values), watch=True), timeout)
        if reply.error is not None:
            # What a session adds about its next call does not apply.
            message = reply.error.partition(". The next call")[0].removeprefix("Error: ")
            denials = (warning for warning in reply.warnings if DENIED in warning)
            raise ScriptError(scratch, "; ".join([message, *islice(denials, 1)]))
        for touch in reply.touched:
            if touch.how == "update" and Path(touch.path).is_relative_to(scratch.folder):
                raise ScriptError(scratch, f"it changed {touch.path!r}, outside the copy")
        self.names: list[str] = list(result_value(reply.value))
        seen = (Path(touch.path) for touch in reply.touched if touch.how in ("read", "update"))
        self.inputs, self.written = scratch.inputs(seen), scratch.written()
        self.versions = result_value(r.exchange(Request("stamp"), timeout).value)

    def variable(self, name: str) -> Any:
        return self._value(Request("call", ("::", "base", "get"), to_r({"x": name, "pos": 1})))

    def expression(self, code: str) -> Any:
        return self._value(Request("eval", (code,)))

    def _value(self, request: Request) -> Any:
        reply = self._r.exchange(request, self._timeout)
        if reply.error is not None:
            return Opaque(f"R says {reply.error}")
        try:
            return result_value(reply.value, reply.r_class)
        except DataError as error:
            return Opaque(str(error))


class PythonSide:
    """The Python script after its run, with those of its values that were asked for."""

    def __init__(
        self, scratch: Scratch, names: list[str], expressions: list[str], timeout: float
    ) -> None:
        file = scratch.mirror.with_name("answer")
        job = Job(scratch.script, scratch.mirror, names, expressions, file)
        self._answer = _run(job, scratch, timeout)
        self.names = self._answer.names
        self.inputs, self.written = scratch.inputs(self._answer.read), scratch.written()
        self.versions = python_versions(self._answer.modules)

    def value(self, expression: str) -> Any:
        try:
            return pickle.loads(self._answer.values[expression])
        except (AttributeError, ImportError):
            return Opaque("Python's holds objects of the script's own classes")


def _run(job: Job, scratch: Scratch, timeout: float) -> Answer:
    log = job.answer.with_name("output")
    settings = {"MPLBACKEND": "agg", "PYTHONUNBUFFERED": "1"}
    with (
        log.open("wb") as output,
        subprocess.Popen(
            [sys.executable, "-P", "-c", _CHILD],
            cwd=job.script.parent,
            env=os.environ | settings,
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            start_new_session=True,
        ) as process,
    ):
        try:
            process.communicate(pickle.dumps(job), timeout)
        except subprocess.TimeoutExpired:
            raise ScriptError(scratch, f"Python timed out after {timeout:g} s") from None
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
    if process.returncode or not job.answer.is_file():
        last = log.read_bytes()[-_LAST_OUTPUT:].decode(errors="replace").strip()
        ended = f"Python ended with status {process.returncode}"
        raise ScriptError(scratch, f"{ended}. Its last output:\n{last}" if last else ended)
    answer = pickle.loads(job.answer.read_bytes())
    if isinstance(answer, str):
        raise ScriptError(scratch, answer)
    return answer
