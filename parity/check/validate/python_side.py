"""Run the Python script in a process of its own."""

import os
import pickle
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from parity.check.report.facts import python_versions
from parity.check.validate.python_child import Answer, Job
from parity.check.validate.results import Result, Side
from parity.check.validate.running import failure, run
from parity.check.validate.scratch import Scratch

_CHILD = "from parity.check.validate.python_child import main; main()"
_SETTINGS = {"MPLBACKEND": "agg", "PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8"}


def run_python(
    scratch: Scratch,
    arguments: Sequence[str],
    expressions: list[str],
    timeout: float | None,
    r: Side,
) -> Side:
    """Run the script, or raise ScriptError. `r` tells which of the files hold R's results."""
    names = {path.name for path in r.inputs}, {x.name for x in (*map(Path, r.files), *r.outside)}
    command = [scratch.command, *arguments]
    job = Job(scratch.script, command, scratch.mirror, scratch.notes, expressions, *names)
    asked, answered = scratch.notes / "job", scratch.notes / "answer"
    asked.write_bytes(pickle.dumps(job))
    child = [sys.executable, "-P", "-c", _CHILD, str(asked)]
    ended = run("Python", child, os.environ | _SETTINGS, scratch, timeout)
    if ended.status or not answered.is_file():
        raise failure(scratch, ended.fate("Python"))
    answer: Answer | str = pickle.loads(answered.read_bytes())
    if isinstance(answer, str):
        raise failure(scratch, answer)
    side = Side(
        variables=answer.variables,
        expressions=answer.expressions,
        functions=answer.functions,
        idle_main=answer.idle_main,
        inputs=scratch.inputs(answer.read),
        outside=set(filter(scratch.is_outside, answer.written)),
        printed=ended.printed,
        versions=python_versions(answer.modules),
        from_r=answer.from_r,
    )
    # Compiled code and other programs read and write unseen, so there is no telling when.
    for name, path in scratch.written().items():
        side.files[name] = replace(answer.written.get(path, Result(from_r=side.from_r)), value=path)
    if any(map(job.is_rs_result, side.inputs - set(map(scratch.original, answer.read)))):
        side.from_r = True
        for result in (side.variables | side.expressions | side.files).values():
            result.from_r = True
    return side
