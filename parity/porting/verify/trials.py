"""Run R and the finished Python on disturbed copies of a lab's tables, and compare them again."""

import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from parity.porting.plain.plan import Promises
from parity.porting.translate.lab_syntax import assigned_in, names_in, read_in
from parity.porting.translate.setup_lines import is_setup
from parity.porting.values.forms import has_form
from parity.porting.values.stored import value_file
from parity.porting.verify.checks import working_in
from parity.porting.verify.disturb import DISTURBANCES, disturbed_file, disturbed_frame, keeping
from parity.porting.verify.expected import Expected
from parity.porting.verify.porter import PYTHON_PATIENCE, Porter
from parity.porting.verify.progress import Progress
from parity.porting.verify.steps import Status, Step, Trial
from parity.porting.verify.trace import PATIENCE, Effects, Tracer
from parity.porting.verify.workspace import Workspace
from parity.rlang.syntax.expression import operands_of, walk
from parity.rlang.values.robject import RObject

Restate = Callable[[Expected], Expected]


def _responses(steps: list[Step]) -> set[str]:
    parts = (part for step in steps if step.statement.node for part in walk(step.statement.node))
    sides = (operands_of(part, "~") for part in parts)
    return {name for side in sides if len(side) == 2 for name in names_in(side[0])}


@dataclass(frozen=True)
class Run:
    """What R did on a disturbed copy of the tables."""

    what: str
    tables: list[str]
    files: dict[str, bytes]
    #: Without the statements that would show nothing here.
    effects: dict[Step, Effects]


def run_disturbed(
    what: str,
    porter: Porter,
    tracer: Tracer,
    steps: list[Step],
    promises: Promises,
    timeout: float,
    progress: Progress,
) -> Run | None:
    """Run the lab in R under one of the `DISTURBANCES`. None if it has no table."""
    how, responses = (
        keeping(DISTURBANCES[what], promises.columns, promises.sizes),
        _responses(steps),
    )
    files = {p: c.read_bytes() if isinstance(c, Path) else c for p, c in porter.inputs.items()}
    changed, data_sets = dict[str, bytes](), dict[str, RObject]()
    names = [porter.data_sets[path][0] for path in files if path in porter.data_sets]
    for path, content in files.items():
        if path not in porter.data_sets:
            copy = disturbed_file(path, content, how, responses)
        else:
            name, value = porter.data_sets[path]
            is_plain = "::" not in name and names.count(name) == 1
            frame = disturbed_frame(value, how, responses) if is_plain else None
            copy = None if frame is None else value_file(frame)
            data_sets |= {} if frame is None else {name: frame}
        changed |= {} if copy is None else {path: copy}
    if not changed:
        return None
    files |= changed
    tracer.restart({path: files[path] for path in files if path not in porter.data_sets}, data_sets)
    effects = {}
    for step in steps:
        if (node := step.statement.node) is None or step.status is Status.SKIPPED:
            continue
        if step.has_effects or is_setup(node) or _is_compared(step):
            progress.at(step.statement, "R")
            effects[step] = tracer.run(step.statement, min(timeout, 1 + PATIENCE * step.seconds))
    return Run(what, sorted(changed), files, effects)


def replay(
    run: Run,
    porter: Porter,
    steps: list[Step],
    timeout: float,
    plain: Mapping[Step, Restate],
    progress: Progress,
) -> tuple[Trial, dict[Step, str]]:
    """Run the Python beside what R did, and return how each step differs that does.

    The plain form of a step rests on all that came before it. So where R's value has taken the
    place of Python's, as after an error in R, only exact code goes on being compared.
    """
    compared = failed = 0
    found: dict[Step, str] = {}
    #: The variables for which Python has no value that a comparison could go on from.
    unknown: set[str] = set()
    made: set[str] = set()
    with tempfile.TemporaryDirectory() as scratch, working_in(Path(scratch), porter.invocation):
        for path, content in run.files.items():
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            Path(path).write_bytes(content)
        workspace = Workspace(porter.names, PYTHON_PATIENCE * timeout, porter.sample_kind)
        for step in steps:
            progress.at(step.statement, "Python")
            node, effects = step.statement.node, run.effects.get(step)
            if node is None or effects is None:
                workspace.run(step.preparation)
                continue
            is_ours = step.is_translated or (step.status is Status.SETUP and bool(step.python))
            failed += step.is_translated and effects.error is not None
            made |= effects.changed.keys()
            if effects.error is not None:  # R may go on with a package's object of that name.
                unknown |= set(assigned_in(node)) - made
            read = porter.names_read(node) if plain else read_in(node)
            if is_ours and effects.error is None and not unknown & read:
                verdict = workspace.judge(step, effects, plain.get(step))
                compared += step.is_translated and not verdict.refused
                faults = (
                    [f"Python stops: {verdict.error}"] if verdict.error else verdict.differences
                )
                if not faults or step.status is Status.SETUP:
                    workspace.follow_stream(effects)
                    unknown -= effects.changed.keys()
                    continue
                if not verdict.refused:
                    found[step] = f"with {run.what}: {'; '.join(faults[:3])}"
            workspace.run(step.preparation)
            workspace.adopt(step, effects)
            unknown -= effects.changed.keys()
            unknown |= {name for name, value in effects.changed.items() if not has_form(value)}
            if plain and (is_ours or effects.error is not None):
                unknown |= {*effects.changed, *assigned_in(node), *step.notes.data}
            if effects.error is not None and effects.stream.type == "NULL":  # R itself was lost.
                unknown |= set(assigned_in(node))
        for step, difference in workspace.drifted():
            found.setdefault(step, f"with {run.what}: {difference}")
    return Trial(run.what, run.tables, compared, failed), found


def _is_compared(step: Step) -> bool:
    """A picture or an overview that changes nothing takes time, and would show nothing here."""
    is_watched = step.expected is not None and bool(step.expected.watched)
    return step.status is Status.CHECKED or (step.status is Status.UNCHECKED and is_watched)
