"""Run the finished script in a process of its own, against R's answers."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from parity.base.errors import ParityError
from parity.base.shipped import import_path
from parity.porting.output.folder import write_folder
from parity.porting.verify.progress import Progress
from parity.porting.verify.steps import Step

if TYPE_CHECKING:  # The process may start before pandas is loaded.
    from parity.porting.output.writer import Writer

Python = subprocess.Popen[bytes]
_GLANCE_SECONDS = 0.25


class FreshPython:
    """A process that imports some libraries, and then waits to be given one lab."""

    def __init__(self, libraries: list[str]) -> None:
        self._command = [sys.executable, "-P", "-m", "parity.porting.answers", *libraries]
        self._environment = os.environ | {"PYTHONPATH": import_path()}
        self._python: Python | None = None
        self._lock = threading.Lock()

    def start(self) -> Python:
        """Start it, unless it is waiting already."""
        with self._lock:
            if self._python is None or self._python.poll() is not None:
                self.close()
                pipe, home = subprocess.PIPE, tempfile.gettempdir()
                self._python = subprocess.Popen(
                    self._command,
                    stdin=pipe,
                    stdout=pipe,
                    stderr=pipe,
                    env=self._environment,
                    cwd=home,
                )
            return self._python

    def close(self) -> None:
        """End it. The next `start` makes another."""
        python, self._python = self._python, None
        if python is not None:
            with python:
                python.kill()


def run_afresh(
    fresh: FreshPython,
    writer: Writer,
    files: dict[str, bytes | Path],
    lab: str,
    seconds: float,
    progress: Progress,
) -> dict[Step, str]:
    """Return how each step differs that does."""
    with tempfile.TemporaryDirectory(prefix="parity-port-") as scratch, closing(fresh):
        write_folder(Path(scratch), files)
        steps = [*writer.named.values()]
        output, errors = _results(fresh.start(), Path(scratch, lab), seconds, steps, progress)
    results = dict(json.loads(line) for line in output.splitlines())
    cause = (errors.decode(errors="replace").strip().splitlines() or [""])[-1]
    found = {}
    for name, step in writer.named.items():
        if results.get(name):
            found[step] = f"in the finished script: {'; '.join(results[name][:3])}"
        elif name not in results:
            found[step] = f"the finished script stops here or just before: {cause}" if cause else ""
            cause = ""
    if cause:
        raise ParityError(f"the ported lab stops at its end, which is a fault of parity: {cause}")
    return found


def _results(
    python: Python, lab: Path, seconds: float, steps: list[Step], progress: Progress
) -> tuple[bytes, bytes]:
    """Return the output, which has a line for each step that is done, and why it stopped."""
    deadline, output = time.monotonic() + seconds, b""
    assert python.stdin is not None
    with suppress(BrokenPipeError):  # It has failed already, and will say why.
        os.write(python.stdin.fileno(), os.fsencode(lab))
    while time.monotonic() < deadline:
        for step in steps[output.count(b"\n") :][:1]:
            progress.at(step.statement, "Python")
        try:
            output, errors = python.communicate(timeout=_GLANCE_SECONDS)
        except subprocess.TimeoutExpired as late:
            output = late.stdout or b""
        else:
            return output, errors if python.returncode else b""
    python.kill()
    python.wait()
    return output, f"no result after {seconds:.0f} s".encode()
