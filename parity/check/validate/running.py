"""Run a script's process in its scratch copy."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass

from parity.base.confinement import explained
from parity.base.errors import ParityError
from parity.check.validate.scratch import Scratch

_LAST_OUTPUT = 1000


class ScriptError(ParityError):
    """A script failed or did not end."""


@dataclass(frozen=True)
class Ended:
    status: int
    printed: str
    #: What went to the standard error.
    messages: str

    def fate(self, language: str) -> str:
        last = (self.messages.strip() or self.printed.strip())[-_LAST_OUTPUT:]
        ended = f"{language} ended with status {self.status}"
        return f"{ended}. Its last output:\n{last}" if last else ended


def failure(scratch: Scratch, message: str) -> ScriptError:
    if "it may not write" in explained(message):
        message = f"{explained(message)}. If that is a cache, name it with --writable."
    elif "../" in message:
        message += "\nOnly the script's own folder is copied; --root names a larger one."
    return ScriptError(message.replace(str(scratch.mirror), ""))


def run(
    language: str,
    command: list[str],
    environment: dict[str, str],
    scratch: Scratch,
    timeout: float | None,
) -> Ended:
    """Run a command, and end whatever it leaves running."""
    logs = scratch.notes / "printed", scratch.notes / "messages"
    with (
        logs[0].open("wb") as printed,
        logs[1].open("wb") as messages,
        subprocess.Popen(
            command,
            cwd=scratch.start,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=printed,
            stderr=messages,
            start_new_session=True,
        ) as process,
    ):
        try:
            process.wait(timeout)
        except subprocess.TimeoutExpired:
            raise ScriptError(f"{language} timed out after {timeout:g} s") from None
        finally:
            process.kill()
            if sys.platform != "win32":
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
    texts = (log.read_text("utf-8", "replace").replace(str(scratch.mirror), "") for log in logs)
    return Ended(process.returncode, *texts)
