"""Run R and the finished Python on disturbed copies of a lab's tables, and compare them again."""

from pathlib import Path

from parity.porting.translate.lab_syntax import assigned_in, names_in, read_in
from parity.porting.translate.setup_lines import is_setup
from parity.porting.values.forms import has_form
from parity.porting.values.stored import value_file
from parity.porting.verify.checks import working_in
from parity.porting.verify.disturb import DISTURBANCES, disturbed_file, disturbed_frame
from parity.porting.verify.porter import PYTHON_PATIENCE, Porter
from parity.porting.verify.steps import Status, Step, Trial
from parity.porting.verify.trace import PATIENCE, Tracer
from parity.porting.verify.workspace import Workspace
from parity.rlang.syntax.expression import operands_of, walk
from parity.rlang.values.robject import RObject


def _responses(steps: list[Step]) -> set[str]:
    parts = (part for step in steps if step.statement.node for part in walk(step.statement.node))
    sides = (operands_of(part, "~") for part in parts)
    return {name for side in sides if len(side) == 2 for name in names_in(side[0])}


def try_disturbed(
    what: str, porter: Porter, tracer: Tracer, steps: list[Step], scratch: Path, timeout: float
) -> Trial | None:
    """Mark the steps that differ under one of the `DISTURBANCES`. None if the lab has no table."""
    how, responses = DISTURBANCES[what], _responses(steps)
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
    for path, content in files.items():
        (scratch / path).parent.mkdir(parents=True, exist_ok=True)
        (scratch / path).write_bytes(content)
    tracer.restart({path: files[path] for path in files if path not in porter.data_sets}, data_sets)
    with working_in(scratch):
        workspace = Workspace(porter.names, PYTHON_PATIENCE * timeout)
        compared, failed = _replay(what, workspace, tracer, steps, timeout)
    return Trial(what, sorted(changed), compared, failed)


def _replay(
    what: str, workspace: Workspace, tracer: Tracer, steps: list[Step], timeout: float
) -> tuple[int, int]:
    compared = failed = 0
    #: The variables of which R has a value that Python cannot take over.
    unknown: set[str] = set()
    for step in steps:
        node = step.statement.node
        if node is None or step.status is Status.SKIPPED:
            continue
        if not (step.has_effects or is_setup(node) or _is_compared(step)):
            workspace.run(step.preparation)
            continue
        effects = tracer.run(step.statement, min(timeout, 1 + PATIENCE * step.seconds))
        is_ours = step.is_translated or (step.status is Status.SETUP and bool(step.python))
        failed += step.is_translated and effects.error is not None
        if is_ours and effects.error is None and not unknown & read_in(node):
            verdict = workspace.judge(step, effects)
            compared += step.is_translated
            found = [f"Python stops: {verdict.error}"] if verdict.error else verdict.differences
            if not found or step.status is Status.SETUP:
                workspace.follow_stream(effects)
                unknown -= effects.changed.keys()
                continue
            step.differs(f"with {what}: {'; '.join(found[:3])}")
        workspace.run(step.preparation)
        workspace.adopt(step, effects)
        unknown -= effects.changed.keys()
        unknown |= {name for name, value in effects.changed.items() if not has_form(value)}
        if effects.error is not None and effects.stream.type == "NULL":  # R itself was lost.
            unknown |= set(assigned_in(node))
    for step, difference in workspace.drifted():
        step.differs(f"with {what}: {difference}")
    return compared, failed


def _is_compared(step: Step) -> bool:
    """A picture or an overview that changes nothing takes time, and would show nothing here."""
    is_watched = step.expected is not None and bool(step.expected.watched)
    return step.status is Status.CHECKED or (step.status is Status.UNCHECKED and is_watched)
