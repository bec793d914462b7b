"""The phases of a port: translate, check on other data, write, and check what is written."""

import time
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from parity.base.confinement import Tell
from parity.porting.answers import ANSWERS_FILE
from parity.porting.job import Begun, Job
from parity.porting.output.afresh import FreshPython, run_afresh
from parity.porting.output.data_sets import DataSets
from parity.porting.output.kernel import can_run, executed
from parity.porting.output.notebook import notebook_of, prose_about_r, without_hidden
from parity.porting.output.writer import Section, Writer, module_name
from parity.porting.values.invocation import ARGUMENTS, invoked
from parity.porting.verify.checks import working_in
from parity.porting.verify.disturb import DISTURBANCES
from parity.porting.verify.failures import suggest_old_r
from parity.porting.verify.pieces import Statement
from parity.porting.verify.porter import Porter
from parity.porting.verify.preload import preload
from parity.porting.verify.progress import Progress
from parity.porting.verify.rewriting import Rewriter
from parity.porting.verify.script import is_document
from parity.porting.verify.steps import Report, Step
from parity.porting.verify.trace import PATIENCE, SUPPLIED_SEED
from parity.porting.verify.trials import Run, replay, run_disturbed


def ported(
    job: Job, begun: Begun, scratch: Path, tell: Tell, with_r: ExitStack, fresh: FreshPython
) -> tuple[dict[str, bytes | Path], Report]:
    """Return the port's files and its report. `with_r` ends R, and `fresh` runs the script."""
    source, timeout, quick = job.source, job.timeout, job.quick
    tracer, parts, statements = begun.tracer, begun.parts, begun.statements
    with with_r, working_in(scratch, job.invocation):
        kinds = [] if quick else [*DISTURBANCES]
        phases = 2 + 3 * len(kinds) + (job.text is not None)
        progress, started = Progress(tell, statements, phases), time.monotonic()
        progress.begin("translating")
        Path(scratch, "python").mkdir()
        with working_in(Path(scratch, "python"), job.invocation):
            preload(job.libraries)
            fresh.start()
            porter = Porter(tracer, statements, timeout)
            steps = porter.port(begun.traces, progress)
        versions, seconds = begun.r.versions(), time.monotonic() - started
        rewriter, runs = Rewriter(steps, porter, job.any_data), list[Run]()
        if kinds:
            promises = rewriter.apply()
            rewriter.undo()
        for number, what in enumerate(kinds, 1):
            progress.begin(f"disturbed data {number}")
            done = run_disturbed(what, porter, tracer, steps, promises, timeout, progress)
            runs += filter(None, [done])
        suggest_old_r(tracer, steps, porter, timeout, progress)

    trials = []
    for number, run in enumerate(runs, 1):
        progress.begin(f"disturbed data {number}")
        trial, differences = replay(run, porter, steps, timeout, {}, progress)
        trials.append(trial)
        for step, difference in differences.items():
            step.differs(difference)

    in_order = iter(steps)
    sections = [
        Section(
            block, [next(in_order) if isinstance(piece, Statement) else piece for piece in part]
        )
        for block, part in parts
    ]
    seed, name = SUPPLIED_SEED if porter.needs_seed else None, module_name(source.stem)
    data_sets, patience = DataSets(porter.data_sets, porter.files), PATIENCE * (seconds + timeout)

    invocation = job.invocation.only(porter.asked)

    def written() -> tuple[Writer, dict[str, bytes | Path]]:
        read = data_sets.files(rewriter.files)
        made = [path for path, content in read.items() if isinstance(content, bytes)]
        kind = job.defaults.sample_kind
        writer = Writer(
            source.name, sections, seed, read, kind, made if tracer.is_project else None
        )
        own = {f"{name}.py": writer.script(), ANSWERS_FILE: writer.answers(versions, invocation)}
        return writer, own | {path: content for path, content in read.items() if path not in own}

    passed: list[tuple[Writer, dict[str, bytes | Path]]] = []

    def check() -> dict[Step, str]:
        """Return how each step differs, in the finished script or on disturbed data."""
        progress.begin("finished script")
        with data_sets.rewritten(steps):
            found = run_afresh(fresh, *(tried := written()), f"{name}.py", patience, progress)
        for number, run in enumerate(runs if rewriter.restatements else (), 1):
            progress.begin(f"disturbed data {number} again")
            found = replay(run, porter, steps, timeout, rewriter.restatements, progress)[1] | found
        passed[:] = [] if found else [tried]
        return found

    rewriter.settle(check)
    data_sets.rewrite(steps)
    writer, files = passed[0] if passed else written()
    trials = [replace(trial, tables=[*map(data_sets.path_of, trial.tables)]) for trial in trials]
    report, labs = (
        Report(
            steps,
            [],
            seed,
            None if quick else trials,
            invocation=invocation,
            is_project=tracer.is_project,
        ),
        {f"{name}.py": files[f"{name}.py"]},
    )
    if job.text is not None:
        given = [invocation.script, *invocation.arguments]
        settings = [f"sys.argv = {given!r}"] * (ARGUMENTS in porter.asked) + writer.settings
        book = notebook_of(sections, settings, not is_document(source))
        progress.begin("running the notebook")
        with invoked(job.invocation):  # Its outputs must show no secret either.
            book = without_hidden(executed(book, files, patience)) if can_run() else book
        labs[f"{name}.ipynb"] = book
        report = replace(report, prose=prose_about_r(sections, job.text), is_unrun=not can_run())
    test = {f"test_{name.replace('.', '_')}.py": writer.test([*labs])}
    return labs | test | {n: c for n, c in files.items() if n not in labs | test}, report
