"""One try at a statement: translate it, run it, and compare its effects with R's."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np

from parity.base.errors import ParityError
from parity.porting.rules.text import show
from parity.porting.translate.code import Code, Untranslatable, tidy
from parity.porting.translate.forms import need
from parity.porting.translate.lab_syntax import called_in
from parity.porting.translate.statements import drop, statement
from parity.porting.translate.translator import Draft, Snapshot, Translator
from parity.porting.verify.checks import Expected, mismatches, observe
from parity.porting.verify.fallback import is_our_stream
from parity.porting.verify.matching import Matcher, reference
from parity.porting.verify.trace import Effects
from parity.rlang.rng import get_state
from parity.rlang.syntax.expression import Node
from parity.tree.faults import Fault


@dataclass
class Attempt:
    draft: Draft
    python: list[str] = field(default_factory=list)
    expected: Expected = field(default_factory=Expected)
    #: Why there is no translation, if there is none.
    obstacle: str = ""
    differences: list[str] = field(default_factory=list)
    #: R's names of the variables that equal R's within the tolerance, but not to the bit.
    inexact: list[str] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)

    @property
    def agrees(self) -> bool:
        return not self.obstacle and not self.differences


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    """A wrong translation of a loop need not end."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return

    def stop(*signalled: object) -> None:
        raise TimeoutError(f"no result after {seconds:g} s")

    before = signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


def attempt(
    t: Translator, node: Node, effects: Effects, start: Snapshot, draft: Draft, seconds: float
) -> Attempt:
    """Leave the translator in the state after the translation, or in any state if that fails."""
    result, t.draft = Attempt(draft), draft

    def printed(value: Code) -> list[str]:
        return drop(value) if value.value is None and value.text != "None" else show(t, value)

    try:
        with _time_limit(seconds):
            need(not effects.moved or is_our_stream(effects.stream), "this random number generator")
            t.restore(start)
            lines = statement(t, node, printed if effects.visible else drop)
            t.restore(start)
            source = tidy("\n".join(lines))
            result.python = [*map(tidy, draft.prelude), *filter(None, [source])]
            observed = observe([compile(source, "<lab>", "exec")], t.namespace)
            result.expected = _expected(t, node, effects)
            match = Matcher()
            result.differences = mismatches(result.expected, observed, t.namespace, match)
            result.faults = match.faults
            if not result.differences and not match.faults:
                result.inexact = [
                    name
                    for name, value in effects.changed.items()
                    if Matcher(exact=True)(t.namespace[t.names[name]], reference(value), name)
                ]
    except (Untranslatable, ParityError) as error:
        result.obstacle = str(error).split("\n")[0]
    except TimeoutError as error:
        result.obstacle, result.python = f"its translation gave {error}", []
    # A rule can meet values that it was not written for, and the port must go on.
    except Exception as error:
        cause = str(error).split("\n")[0]
        result.obstacle = f"no rule for these values: {type(error).__name__}: {cause:.100}"
    return result


def _expected(t: Translator, node: Node, effects: Effects) -> Expected:
    outputs = t.draft.outputs
    shown = [value for value in effects.shown if value.type != "NULL" or "value" in outputs]
    if "overview" in outputs or outputs == {"plot"}:
        shown = []
    if "tree text" in outputs:
        shown = [value for value in shown if "rpart" not in value.classes]
    printing = outputs - {"plot"} if effects.usual_printing else set()
    # Some of R's plots draw random numbers, which matplotlib's do not.
    drew = "plot" in outputs and effects.moved and not effects.changed
    drew = drew and not np.array_equal(get_state(), effects.stream.data)
    seeded = effects.moved or "set.seed" in called_in(node)
    return Expected(
        variables={t.names[name]: value for name, value in effects.changed.items()},
        shown=shown,
        tree_text=effects.output if printing and printing <= {"tree", "tree text"} else None,
        numerals=effects.output if printing == {"text"} else None,
        files={path: content.decode() for path, content in effects.files.items()},
        stream=effects.stream if seeded and not drew else None,
        watch_stream=not drew,
    )
