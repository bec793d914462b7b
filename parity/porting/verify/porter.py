"""Decide what becomes of each statement, given what it did in R."""

import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from parity.porting.answers import close_figures
from parity.porting.output.stored_values import value_file
from parity.porting.translate.lab_syntax import assigned_in, called_in, names_in, word
from parity.porting.translate.names import Names
from parity.porting.translate.setup_lines import DEVICES, is_setup, is_skipped
from parity.porting.translate.translator import Definition, Draft, Snapshot, Style, Translator
from parity.porting.verify.attempt import Attempt, attempt
from parity.porting.verify.checks import Expected
from parity.porting.verify.fallback import Fallback, has_form
from parity.porting.verify.steps import Status, Step
from parity.porting.verify.trace import SUPPLIED_SEED, Effects, Statement, Tracer
from parity.rlang.rng import set_seed
from parity.rlang.syntax.expression import EMPTY, Call, Function, Node, operands_of
from parity.rlang.values.robject import RObject
from parity.tree.faults import UNUSED_LAST_CLASS, Fault, r_faults
from parity.tree.model import Tree

#: Python gets this many times R's time limit, since its first tree may have to be compiled.
_PATIENCE = 5
_NOT_COMPARED = {"plot": "a plot", "overview": "pandas' own overview"}


def needed_by_trees(statements: list[Statement]) -> list[set[str]]:
    """Return for each statement the variables that a later tree is grown from."""
    nodes = [statement.node or EMPTY for statement in statements]
    growers = {"rpart"}
    for node in nodes:
        if growers & called_in(node):
            growers |= set(assigned_in(node))
    needed: list[set[str]] = [set()]
    for node in reversed(nodes):
        feeds = growers & called_in(node) or needed[-1] & set(assigned_in(node))
        needed.append(needed[-1] | set(names_in(node)) if feeds else needed[-1])
    return needed[-2::-1]


class Porter:
    """Takes a lab's statements in order. It works in the current folder, which must be scratch."""

    def __init__(self, tracer: Tracer, statements: list[Statement], timeout: float) -> None:
        self._tracer, self._statements, self._seconds = tracer, statements, _PATIENCE * timeout
        self._t = Translator(Names(n for s in statements if s.node for n in names_in(s.node)))
        self._fallback = Fallback(self._t)
        self._definitions: list[tuple[Definition, Step]] = []
        self._data: dict[str, bytes | Path] = {}
        # By R's name: R's value where ours is not it to the bit, the fault of R that spoils a
        # variable, and the line that failed to set one.
        self._inexact: dict[str, RObject] = {}
        self._spoiled: dict[str, Fault] = {}
        self._unset: dict[str, int] = {}
        self._missing_packages: list[str] = []
        #: None until the stream is first touched; then whether that was not by set.seed().
        self.needs_seed: bool | None = None

    @property
    def files(self) -> dict[str, bytes | Path]:
        """What the Python lab reads: the contents or the user's file, by its path in the port."""
        return self._data | self._fallback.files

    def port(self, progress: Callable[[float], None]) -> list[Step]:
        set_seed(SUPPLIED_SEED)
        pairs = zip(self._statements, needed_by_trees(self._statements), strict=True)
        steps = []
        for statement, needed in pairs:
            steps.append(self._step(statement, needed))
            progress(len(steps) / len(self._statements))
        for definition, step in self._definitions:
            if definition.python is None:
                step.note = definition.obstacle
            else:
                step.python = [definition.python]
                step.status = Status.CHECKED if definition.checked else Status.UNCHECKED
        return steps

    def _step(self, statement: Statement, needed: set[str]) -> Step:
        node = statement.node
        if node is None:
            return Step(statement, Status.FAILED, statement.error)
        if is_skipped(node):
            return Step(statement, Status.SKIPPED)
        effects = self._tracer.run(statement)
        self._follow(node, effects)
        if effects.error is not None:
            step = self._loaded(statement, effects, Status.FAILED, self._cause(node, effects.error))
            self._unset |= dict.fromkeys(assigned_in(node), statement.first_line)
            return step
        if is_setup(node):
            if isinstance(node, Call) and node.name in DEVICES:
                self._t.device, self._t.charted = self._device_file(node), False
            return self._loaded(
                statement, effects, Status.SETUP, self._advice(effects.missing_packages)
            )
        if (sides := operands_of(node, "<-")) and isinstance(sides[1], Function) and word(sides[0]):
            step = self._loaded(statement, effects, Status.LOADED, "")
            self._t.functions[word(sides[0]) or ""] = definition = Definition(sides[1])
            self._definitions.append((definition, step))
            return step
        try:
            return self._translated(statement, node, effects, needed)
        finally:
            close_figures(keep_last=True)

    def _follow(self, node: Node, effects: Effects) -> None:
        """Take over the files and the data that R has found."""
        self._t.outside, self._t.places = self._tracer.outside, self._tracer.places
        for place, origin in self._tracer.origins.items():
            if place not in self._data:
                Path(place).parent.mkdir(parents=True, exist_ok=True)
                self._data[place] = Path(origin)
                shutil.copyfile(origin, place)
        for name in effects.outside:
            self._t.variables.pop(name, None)
        if operands_of(node, "data"):
            self._t.outside |= {name: (value, "") for name, value in effects.changed.items()}
        self._missing_packages += effects.missing_packages
        seeds = "set.seed" in called_in(node) and not operands_of(node, "<-", "for", "if")
        if self.needs_seed is None and (effects.moved or seeds):
            self.needs_seed = not seeds and not called_in(node) & {"RNGkind", "RNGversion"}

    def _device_file(self, node: Call) -> str | None:
        given = next((word(part) for part in node.operands if word(part) in self._t.places), None)
        name = self._t.places[given].rpartition("/")[2] if given else ""
        return name if name.lower().endswith((".png", ".pdf", ".svg", ".jpg", ".jpeg")) else None

    def _loaded(self, statement: Statement, effects: Effects, status: Status, note: str) -> Step:
        printing = status is Status.LOADED
        lines = self._fallback.everything(statement.first_line, effects, printing)
        self._t.run(lines)
        self._settle(effects, translated=False)
        return Step(statement, status, note, loading=lines)

    def _settle(self, effects: Effects, translated: bool) -> None:
        self._fallback.settle(effects, translated)
        for name in (*effects.changed, *effects.removed):
            for record in (self._inexact, self._spoiled, self._unset):
                record.pop(name, None)

    def _translated(
        self, statement: Statement, node: Node, effects: Effects, needed: set[str]
    ) -> Step:
        t, start = self._t, self._t.snapshot()
        absent, charted = set(t.absent), t.charted
        best, note = self._best(statement, node, effects, start, needed)
        spoiled = (self._spoiled[name] for name in names_in(node) if name in self._spoiled)
        fault = (
            next(spoiled, best.draft.fault) if best.differences else next(iter(best.faults), None)
        )
        if best.obstacle:
            t.draft, t.absent, t.charted = (
                Draft(),
                absent,
                charted and "plot" not in called_in(node),
            )
            t.restore(start)
            return self._loaded(statement, effects, Status.LOADED, best.obstacle)

        self._data |= {path: value_file(value) for path, value in best.draft.data.items()}
        if best.differences and fault is not None:
            best.expected = Expected()
        for name, python in best.draft.functions.items():
            t.functions[name].python = t.functions[name].python or python
            t.functions[name].current = python
            t.functions[name].checked |= best.agrees and bool(best.expected)
        step = Step(statement, Status.CHECKED, note, best.python, best.expected)
        if best.differences and fault is None:
            # R's results are put in place, so that what follows is judged on its own.
            step.status, step.note = Status.DIFFERING, "; ".join(best.differences[:3])
            step.loading = self._loaded(
                statement, replace(effects, files={}, moved=True), step.status, ""
            ).loading
            return step
        if not best.expected.watch_stream:
            step.loading = self._fallback.stream(statement.first_line, effects)
            t.run(step.loading)
        self._settle(effects, translated=True)
        self._inexact |= {
            n: effects.changed[n] for n in best.inexact if has_form(effects.changed[n])
        }
        if not best.expected:
            step.status = Status.UNCHECKED
            step.note = next(
                (why for kind, why in _NOT_COMPARED.items() if kind in best.draft.outputs), ""
            )
        if fault is not None:
            step.note = f"R's fault {fault.name}: {fault.explanation}"
            self._spoiled |= dict.fromkeys(effects.changed, fault)
        return step

    def _best(
        self, statement: Statement, node: Node, effects: Effects, start: Snapshot, needed: set[str]
    ) -> tuple[Attempt, str]:
        """Return the plainest translation that agrees with R, or else the plainest one."""
        t, absent = self._t, set(self._t.absent)

        def tried(
            style: Style, prelude: list[str] | None = None, redefine: bool = False
        ) -> Attempt:
            t.absent = set(absent)
            return attempt(
                t,
                node,
                effects,
                start,
                Draft(style, list(prelude or ()), redefine=redefine),
                self._seconds,
            )

        plain = tried("plain")
        if plain.agrees and not (needed & set(plain.inexact)):
            return plain, ""
        if (
            plain.draft.misfit
            and not plain.agrees
            and (anew := tried("plain", redefine=True)).agrees
        ):
            return anew, ""
        if plain.obstacle and not plain.python:
            return plain, ""
        exact = tried("exact")
        if exact.agrees and not (plain.agrees and len(exact.inexact) >= len(plain.inexact)):
            return exact, ""
        if not plain.agrees and (careful := tried("careful")).agrees:
            return careful, ""
        # A difference in the last bit of the data can move a tie, and always moves a tree's bits.
        read = {
            *names_in(node),
            *(n for f in plain.draft.functions for n in names_in(t.functions[f].node)),
        }
        rough = {name: value for name, value in self._inexact.items() if name in read}
        if plain.differences and rough:
            refined = tried("plain", self._fallback.variables(statement.first_line, rough))
            if refined.agrees:
                self._inexact = {n: v for n, v in self._inexact.items() if n not in rough}
                return refined, f"on R's {', '.join(rough)}, which Python had to within rounding"
        # The translator must be left in the state of the attempt that is kept.
        return plain if plain.obstacle else tried("plain"), ""

    def _cause(self, node: Node, error: str) -> str:
        """Return R's message, with what is known of its cause."""
        cause = " ".join(error.split())
        for name in names_in(node):
            if name in self._unset and name in cause:
                return f"{cause}, since line {self._unset[name]} failed"
            tree = self._t.namespace.get(self._t.names[name]) if name in self._t.variables else None
            if (
                isinstance(tree, Tree)
                and "predict" in called_in(node)
                and UNUSED_LAST_CLASS in r_faults(tree)
            ):
                return (
                    f"{cause}; R's fault {UNUSED_LAST_CLASS.name}: {UNUSED_LAST_CLASS.explanation}"
                )
        if "no package called" in cause:
            return f"{cause}; {self._advice(self._missing_packages[-1:])}"
        if self._missing_packages and ("could not find function" in cause or "not found" in cause):
            return f"{cause}; {self._advice(self._missing_packages)}"
        return cause

    @staticmethod
    def _advice(packages: list[str]) -> str:
        options = "".join(f" --with {name}" for name in dict.fromkeys(packages))
        return f"try: parity r install{options}" if packages else ""
