"""Why a statement failed in R, where R's message does not say."""

from pathlib import Path

from parity.porting.translate.lab_syntax import called_in, names_in
from parity.porting.translate.setup_lines import is_setup
from parity.porting.verify.steps import Status, Step
from parity.porting.verify.trace import PATIENCE, Effects, Tracer
from parity.rlang.syntax.expression import Node, operands_of, walk
from parity.rlang.values.robject import RObject

_WANTS_FACTOR = (
    "it runs if text becomes factors, as before R 4.0: port with --as-of 3.6, "
    "or with --as-of 3.5 for the old sampler too"
)


def whereabouts(node: Node, effects: Effects, lacking: list[str], assigned: set[str]) -> str:
    """Return what is known of a name that R could not find, or nothing."""
    name = effects.unfound
    if not name or name in assigned:
        return ""
    # A name in a formula means a column.
    is_term = any(name in names_in(part) for part in walk(node) if operands_of(part, "~"))
    if is_term and name not in called_in(node):
        return ""
    if effects.unfound_homes:
        return "".join(f"; the package {home} has that name" for home in effects.unfound_homes)
    return f"; no installed package has it, and R lacks {', '.join(lacking)}" if lacking else ""


def has_text(value: RObject) -> bool:
    """Tell whether a value has text, which an earlier R might have made a factor."""
    return value.type == "character" or (value.type == "list" and any(map(has_text, value.data)))


def suggest_old_r(
    tracer: Tracer, steps: list[Step], inputs: dict[str, bytes | Path], timeout: float
) -> None:
    """Run the lab again with R's old factors, and note each failure that this mends."""
    suspects = [step for step in steps if step.may_want_factor and not step.sources.failed]
    if not suspects:
        return
    files = {p: c.read_bytes() for p, c in inputs.items() if isinstance(c, Path)}
    tracer.restart(files, {}, factors=True)
    for step in steps[: steps.index(suspects[-1]) + 1]:
        if (node := step.statement.node) is None or step.status is Status.SKIPPED:
            continue
        if step in suspects:
            if tracer.run(step.statement).error is None:
                step.note += f"; {_WANTS_FACTOR}"
        elif step.has_effects or is_setup(node) or step.status is Status.FAILED:
            tracer.run(step.statement, min(timeout, 1 + PATIENCE * step.seconds))
