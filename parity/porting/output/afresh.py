"""Run the finished script in a process of its own, against R's answers."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import parity
from parity.base.errors import ParityError
from parity.porting.output.folder import write_folder
from parity.porting.output.writer import Writer
from parity.porting.verify.steps import Step


def run_afresh(
    writer: Writer, files: dict[str, bytes | Path], lab: str, seconds: float
) -> dict[Step, str]:
    """Return how each step differs that does."""
    home = str(Path(parity.__file__).parent.parent)
    paths = os.pathsep.join(filter(None, [home, os.environ.get("PYTHONPATH")]))
    with tempfile.TemporaryDirectory(prefix="parity-port-") as scratch:
        write_folder(Path(scratch), files)
        command = [sys.executable, "-P", "-m", "parity.porting.answers", str(Path(scratch, lab))]
        try:
            done = subprocess.run(
                command,
                capture_output=True,
                timeout=seconds,
                env=os.environ | {"PYTHONPATH": paths},
            )
            output, errors = done.stdout, done.stderr if done.returncode else b""
        except subprocess.TimeoutExpired as late:
            output, errors = late.stdout or b"", f"no result after {seconds:.0f} s".encode()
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
