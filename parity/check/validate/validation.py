"""Run an R script and a Python script, and report on what they leave."""

import os
import shlex
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from parity.base.confinement import confined
from parity.base.errors import ControlError
from parity.base.hiding import Secrets
from parity.check.report.facts import Fingerprint, Note, Report, python_versions, shown_path
from parity.check.same.platforms import replaying_from
from parity.check.same.rules import RTOL, Rules, make_rules
from parity.check.validate.comparer import Comparer
from parity.check.validate.leaving_out import Ignored
from parity.check.validate.lockfile import LOCKFILE, departures
from parity.check.validate.pairing import tidy
from parity.check.validate.pipeline import Pipeline, Script, keep_recording
from parity.check.validate.python_side import run_python
from parity.check.validate.r_side import RSide
from parity.check.validate.recording import StaleError
from parity.check.validate.results import Side
from parity.check.validate.running import ScriptError


def validate(
    r_script: Path,
    python_script: Path,
    rules: Rules | None = None,
    *,
    arguments: Sequence[str] = (),
    pairs: Sequence[tuple[str, str]] = (),
    ignore: Collection[str] = (),
    root: Path | None = None,
    workdir: Path | None = None,
    writable: Sequence[Path] = (),
    timeout: float = 600,
    rscript: Path | None = None,
    record: Path | None = None,
    replay: Path | None = None,
    say: Callable[[str], None] = lambda line: None,
) -> Report:
    """Run both scripts, each in a copy of its folder or of `root`, and compare their results.

    The arguments are the options of ``parity validate``. Each of `pairs` is a file, a variable or
    an expression of R's, and Python's counterpart. A stale recording raises `StaleError`.
    """
    rules = rules or make_rules({}, {}, "exact", None)
    if replay and (record or rscript):
        raise ControlError("--replay runs no R, so it goes with neither --record nor --rscript")
    theirs = Script.found(r_script, ".r", root, workdir)
    ours = Script.found(python_script, ".py", root, workdir)
    if (folder := record or replay) and folder.exists() and not folder.is_dir():
        raise ControlError(f"a recording is kept in a folder, and {str(folder)!r} is a file")
    file = folder.resolve() / f"{r_script.name}.zip" if folder else None
    pipeline = Pipeline(theirs, list(arguments), timeout, rscript, file, replay is not None)
    paths = {
        "root": root,
        "workdir": workdir,
        "rscript": rscript,
        "record": record,
        "replay": replay,
    }
    options = [
        *(("pair", f"{a}={b}") for a, b in pairs),
        *(("ignore", name) for name in ignore),
        *_options(rules),
        *((name, path) for name, path in paths.items() if path),
        *(("writable", path) for path in writable),
    ]
    words = [word for name, value in options for word in (f"--{name}", str(value))]
    command = ["parity", "validate", str(r_script), str(python_script), *words]
    command += ["--", *arguments] if arguments else []
    job = _Job(pipeline, ours, rules, pairs, Ignored(ignore), command)
    try:
        report, recording = confined(job.run, say, writable)
    except StaleError as error:
        raise StaleError(
            f"{error}. Make it again, with --record in the place of --replay."
        ) from None
    keep_recording(file, recording)
    return report


def _options(rules: Rules) -> Iterator[tuple[str, object]]:
    yield from (("key", key) for key in rules.keys)
    yield from [("labels", rules.labels)] if rules.labels != "exact" else []
    for name, general, default, named in (
        ("rtol", rules.rtol, RTOL, rules.rtols),
        ("atol", rules.atol, 0, rules.atols),
    ):
        yield from [(name, general)] if general != default else []
        yield from ((name, f"{what}={limit}") for what, limit in named.items())


@dataclass(frozen=True)
class _Job:
    pipeline: Pipeline
    python: Script
    rules: Rules
    pairs: Sequence[tuple[str, str]]
    ignored: Ignored
    command: list[str]

    def run(self, scratch: Path, say: Callable[[str], None]) -> tuple[Report, bytes | None]:
        pipeline, scripts = self.pipeline, (self.pipeline.script, self.python)
        start = Path(os.path.commonpath([script.folder for script in scripts]))
        report = Report(" and ".join(shown_path(script.path, start) for script in scripts))
        report.python, read = python_versions(()), {script.path for script in scripts}
        secrets, recording = Secrets(os.environ.items(), pipeline.arguments), None
        running = pipeline.script
        try:
            say(f"{'Replaying' if pipeline.replays else 'Running'} {running.path.name}")
            expressions = [a for a, _ in self.pairs]
            theirs, recording = pipeline.run(scratch, expressions, secrets, self.ignored.has)
            report.r, report.warnings = theirs.versions, theirs.warnings
            read |= theirs.inputs | self._set_up(theirs, report)
            running = self.python
            say(f"Running {running.path.name}")
            copy = running.copied(scratch / "python", pipeline.recording)
            expressions = [b for a, b in self.pairs if tidy(a) not in theirs.files]
            ours = run_python(copy, pipeline.arguments, expressions, pipeline.timeout, theirs)
            report.python, read = ours.versions, read | ours.inputs
        except ScriptError as error:
            report.problems.append(Note(shown_path(running.path, start), str(error)))
        else:
            say("Comparing")
            replaying_from(theirs.versions["platform"] if theirs.recorded else None)
            try:
                Comparer(ours, theirs, self.rules, self.ignored, report).everything(self.pairs)
            finally:
                replaying_from(None)
            report.outputs = [*_outputs("R", theirs), *_outputs("Python", ours)]
        files = (Fingerprint.of(path, start) for path in read)
        report.files = sorted(files, key=lambda file: (file.role != "script", file.path))
        report.command = shlex.join(map(secrets.hidden, self.command))
        return _without_secrets(report, secrets), recording

    def _set_up(self, theirs: RSide, report: Report) -> set[Path]:
        """Note how R was set up. Return the lockfile, if there is one."""
        script = self.pipeline.script
        if theirs.recorded:
            report.set_up.append(Note("recording", f"R ran on {theirs.recorded[:10]}"))
        report.set_up += theirs.start_up
        folders = (
            f for f in (script.start, *script.start.parents) if f.is_relative_to(script.folder)
        )
        lock = next((f / LOCKFILE for f in folders if (f / LOCKFILE).is_file()), None)
        if lock is None:
            return set()
        report.set_up += departures(lock, theirs.versions)
        return {lock}


def _outputs(role: str, side: Side) -> Iterator[Fingerprint]:
    for name, result in side.files.items():
        if result.value is not None:
            yield replace(Fingerprint.of(result.value, result.value.parent), role=role, path=name)


def _without_secrets(report: Report, secrets: Secrets) -> Report:
    checks = report.comparisons
    checks[:] = [replace(check, message=secrets.hidden(check.message)) for check in checks]
    for notes in (report.not_compared, report.problems, report.warnings):
        notes[:] = [replace(note, reason=secrets.hidden(note.reason)) for note in notes]
    return report
