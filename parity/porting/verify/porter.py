"""Decide what becomes of each statement, given what it did in R."""

import ast
import logging
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path

import parity.porting.rules  # noqa: F401
from parity.base.fingerprint import fingerprint
from parity.porting.translate.code import NOTHING, UNKNOWN, Code, Untranslatable, need, source
from parity.porting.translate.lab_syntax import assigned_in, called_in, names_in, read_in
from parity.porting.translate.names import Names
from parity.porting.translate.old_r import Defaults, changes_sampler
from parity.porting.translate.setup_lines import is_setup, only_chooses_generator, only_looks_around
from parity.porting.translate.statements import drop, show, statement as translated
from parity.porting.translate.translator import ABSENT, FUNCTION, Notes, Translator
from parity.porting.values.forms import has_form
from parity.porting.values.stored import value_file
from parity.porting.verify.comparing.charts import begins_plot
from parity.porting.verify.dependence import Dependence, Guard
from parity.porting.verify.failures import Failures
from parity.porting.verify.fallback import Fallback
from parity.porting.verify.lineage import Lineage, Sources, is_function
from parity.porting.verify.pictures import SKIP, Pictures
from parity.porting.verify.pieces import Place, Statement
from parity.porting.verify.progress import Progress
from parity.porting.verify.seen_types import model_class, type_of
from parity.porting.verify.sourcing import names_its_scripts
from parity.porting.verify.steps import Status, Step
from parity.porting.verify.trace import Effects, Trace, Tracer
from parity.porting.verify.workspace import Workspace, is_our_stream, sample_kind_of
from parity.rlang.syntax.expression import Node, operands_of
from parity.rlang.values.number_options import OPTIONS
from parity.rlang.values.robject import RObject

#: Python gets this many times R's time limit, since its first tree may have to be compiled.
PYTHON_PATIENCE = 5


def _for_effect(statements: list[ast.stmt]) -> list[ast.stmt]:
    """Return ``x = f()`` as ``f()``. Of anything more, only R's results will do."""
    match statements:
        case [ast.Assign(value=ast.Call() as call)]:
            return [ast.Expr(call)]
    return []


def _is_followed(step: Step) -> bool:
    """Say whether the translation leaves the random stream where R's is."""
    is_ours = step.is_translated or step.status is Status.DIFFERING
    return is_ours and step.expected is not None and step.expected.watch_stream


class Porter:
    """Takes a lab's statements in order. It works in the current folder, which must be scratch."""

    def __init__(self, tracer: Tracer, statements: list[Statement], timeout: float) -> None:
        self._statements = statements
        nodes = [statement.node for statement in statements if statement.node]
        self.names = Names(name for node in nodes for name in names_in(node))
        self._t = Translator(self.names, {name for node in nodes for name in assigned_in(node)})
        self._t.defaults, self.sample_kind = tracer.defaults, tracer.defaults.sample_kind
        self.is_project = self._t.is_project = tracer.is_project
        self.invocation = tracer.invocation
        #: All that the lab has asked of that.
        self.asked: set[str] = set()
        self._samplers = [node for node in nodes if changes_sampler(node)]
        self._workspace = Workspace(self.names, PYTHON_PATIENCE * timeout, self.sample_kind)
        self._fallback, self._lineage = Fallback(self.names), Lineage()
        #: The files that the lab reads, by their paths in the port: the user's, and R's data sets.
        self.inputs: dict[str, bytes | Path] = {}
        #: R's name and value of the data sets among them.
        self.data_sets: dict[str, tuple[str, RObject]] = {}
        self._dependence = Dependence(self.names, self._fallback)
        self._pictures = Pictures(self._fallback, tracer.picture)
        #: R's value of each table in the workspace, and the step that defines each function.
        self._tables: dict[str, RObject] = {}
        self._definitions: dict[str, Step] = {}
        self._failures = Failures(self._t.scope.assigned, tracer.defaults)
        #: For each step, R's values of the variables that it has set, by their names in Python.
        self.changed: dict[Step, dict[str, RObject]] = {}
        #: For each model or other value that only R has, the line that it goes back to.
        self._only_in_r: dict[str, Place] = {}
        #: What puts the stream where R's is, after a statement that drew only in R.
        self._unrestored: list[Guard] = []
        #: Whether the finished script has the stream that R has, once that is restored.
        self._has_stream = False
        #: None until the stream is first touched; then whether that was not by set.seed().
        self.needs_seed: bool | None = None
        #: The steps before that.
        self._unseeded: list[Step] = []

    @property
    def files(self) -> dict[str, bytes | Path]:
        """What the Python lab reads: the contents or the user's file, by its path in the port."""
        return self.inputs | self._fallback.files

    def names_read(self, node: Node) -> set[str]:
        return self._lineage.names_read(node)

    def port(self, traces: list[Future[Trace]], progress: Progress) -> list[Step]:
        """Return a step for each statement. It uses up their `traces`, in which R is ahead."""
        steps = []
        for statement in self._statements:
            progress.at(statement, "R")
            traced = traces.pop(0).result()
            progress.at(statement, "Python")
            steps.append(self._step(statement, traced))
        self._pictures.store(progress)
        for step, difference in self._workspace.drifted():
            step.differs(difference)
        for step in () if self.needs_seed else self._unseeded:
            # They chose a generator. With no seed before them, its state is chance.
            if step.expected and step.expected.stream:
                step.expected = replace(step.expected, stream=None, watch_stream=False)
        for step in steps:
            if step.sources.unfollowed and step.status is Status.CHECKED:
                step.status, step.note = Status.UNCHECKED, "it may rest on what was skipped"
        return steps

    def _step(self, statement: Statement, trace: Trace) -> Step:
        node = statement.node
        if gap := statement.unfollowed:
            self._lineage.doubt(statement.place, gap.sets)
            return Step(statement, Status.SKIPPED, gap.why)
        if node is None:
            return Step(statement, Status.FAILED, statement.error)
        if trace is None:
            return Step(statement, Status.SKIPPED)
        effects, seconds = trace
        step = Step(statement, Status.CHECKED, seconds=seconds)
        step.has_effects = bool(
            effects.changed or effects.removed or effects.files or effects.moved
        )
        step.shown, step.pages = effects.shown, effects.pages if effects.error is None else []
        self._follow(node, effects)
        self._unseeded += [step] * (self.needs_seed is None)
        self.changed[step] = {self.names[name]: value for name, value in effects.changed.items()}
        own = Sources()
        if effects.error is not None:
            failed = self._lineage.of(self._lineage.used(node, effects)).failed
            asked = names_in(node) if "predict" in called_in(node) else ()
            named = [self._workspace.namespace.get(self.names[name]) for name in asked]
            step.status = Status.FAILED
            step.note = self._failures.cause(node, effects, failed, named)
            step.may_want_factor = not failed and self._failures.may_want_factor(node, effects)
            own = Sources(failed=frozenset([statement.place]))
        elif statement.sources:
            self._inline(step, node, effects)
        else:
            self._translate(step, node, effects)
        step.sources = self._lineage.of(self._lineage.used(node, effects, not step.is_translated))
        self._fallback.line = statement.place
        if step.python:
            self._judge(step, node, effects)
        self._keep_settings(step, node, effects)
        is_stored = step.status in (Status.LOADED, Status.DIFFERING, Status.FAILED)
        guard = self._guard(step, node, effects, is_stored)
        self._keep_stream(step, node, effects, guard)
        if is_stored:
            self._load(step, node, effects, guard)
            if step.status is not Status.FAILED or step.loading:
                own |= Sources(stored=frozenset([statement.place]))
        self._pictures.note(step, guard)
        self._settle(step, node, effects, step.sources | own)
        return step

    def _inline(self, step: Step, node: Node, effects: Effects) -> None:
        """The scripts' statements follow. If other data may choose others, the port must stop."""
        behind = self._lineage.of(self._lineage.used(node, effects, only_in_r=False))
        step.status = Status.SETUP
        if (behind.files or behind.is_given) and not names_its_scripts(step.statement):
            step.status, step.note = Status.LOADED, "which scripts it runs depends on its input"

    def _keep_settings(self, step: Step, node: Node, effects: Effects) -> None:
        """Follow R's options and defaults, however the lab has set them."""
        apart = [f"{name}={x}" for name, x in effects.options.items() if OPTIONS[name] != x]
        if apart and not step.is_translated:
            step.python = [*step.python, f"rlike.options({', '.join(apart)})"]
            self._workspace.run(step.python[-1:])
        self._samplers = [other for other in self._samplers if other is not node]
        if is_our_stream(effects.stream):
            self._t.defaults = Defaults(effects.factors, sample_kind_of(effects.stream))

    def _guard(self, step: Step, node: Node, effects: Effects, is_stored: bool) -> Guard:
        """Note what the step used, if a stored result may come to rest on it."""
        binary = [path for path, content in effects.files.items() if b"\0" in content]
        guard = Guard(None, [])
        is_drawn_in_r = effects.moved and not _is_followed(step)
        if is_stored or binary or is_drawn_in_r or step.pages:
            is_rs = (is_stored or bool(binary) or is_drawn_in_r) and not step.statement.sources
            used = self._lineage.used(node, effects, is_rs)
            earlier = self._unrestored if used.stream else []
            used = replace(used, stream=used.stream and self._has_stream)
            guard = self._dependence.guard(step, used, self._workspace.namespace, *earlier)
        for name in (*effects.removed, *effects.changed):
            is_ours = not is_stored or name in effects.removed or has_form(effects.changed[name])
            self._dependence.made(name, None if is_ours else guard)
        for path in effects.files:
            self._dependence.made(f"/{path}", guard if is_stored or path in binary else None)
        is_silent = not (step.has_effects or effects.output or effects.watched)
        if step.status is Status.LOADED and is_silent and not step.statement.sources:
            self._dependence.had_hidden_effect(guard)
        if effects.moved or operands_of(node, "set.seed"):
            self._has_stream = is_our_stream(effects.stream)
        return guard

    def _keep_stream(self, step: Step, node: Node, effects: Effects, guard: Guard) -> None:
        """After a statement that drew only in R, load the stream, but only if Python draws next."""
        differs = step.status is Status.DIFFERING
        # A branch that was not taken may draw on other data.
        may_draw = effects.moved or bool({"set.seed", "if"} & self._lineage.names_read(node))
        if (step.is_translated or differs) and may_draw and (_is_followed(step) or effects.changed):
            for restoring in () if operands_of(node, "set.seed") else self._unrestored:
                restoring.need()
            self._unrestored = []
        if differs or (effects.moved and not _is_followed(step)):
            stream, line = effects.stream, step.statement.place
            restoring = Guard(
                lambda: step.loading.extend(self._fallback.stream(stream, line)), [guard]
            )
            self._unrestored = [restoring]
            self._workspace.follow_stream(effects)

    def _follow(self, node: Node, effects: Effects) -> None:
        """Take over the files and the data that R has found."""
        self._t.places = effects.places or self._t.places
        self.asked |= set(effects.asked)
        self.invocation.places = {a: b for a, b in self._t.places.items() if a != b}
        if self.is_project:
            self._dependence.given = {b: a for a, b in self.invocation.places.items()}
        if (
            effects.seen
            and not effects.is_astray
            and not only_looks_around(node, self._t.is_project)
        ):
            self.invocation.seen = sorted({*self.invocation.seen, *effects.seen})
            self.invocation.lay_out()
        self._t.packages = effects.packages or self._t.packages
        for place, origin in effects.origins.items():
            if place not in self.inputs:
                self._take_in(place, Path(origin))
                self._lineage.enter(f"/{place}", Sources(frozenset([place])))
        found = dict(effects.outside)
        if "data" in called_in(node):
            self._t.arrived = list(effects.changed) if operands_of(node, "data") else []
            found |= {name: (value, "package:") for name, value in effects.changed.items()}
        for name, (value, home) in found.items():
            if home.startswith("package:") and has_form(value):
                self._t.outside[name] = type_of(value), self._data_set(name, value)
                if name not in effects.changed:
                    self._t.scope.types.pop(name, None)
        self._failures.note(effects)
        seeds = "set.seed" in called_in(node) and not operands_of(node, "<-", "for", "if")
        draws = effects.moved and not only_chooses_generator(node)
        if self.needs_seed is None and (draws or seeds):
            self.needs_seed = not seeds
            self._has_stream = self.needs_seed

    def _data_set(self, name: str, value: RObject) -> str:
        """Return the path that one of R's data sets gets in the port, if the Python reads it."""
        stem, number = f"data/{self.names[name]}", 1
        path = f"{stem}.json"
        while path.lower() in {p.lower() for p in (*self.inputs, *self.data_sets)}:
            if path in self.data_sets and value_file(self.data_sets[path][1]) == value_file(value):
                return path
            path = f"{stem}_{(number := number + 1)}.json"
        self.data_sets[path] = name, value
        return path

    def _take_in(self, place: str, content: bytes | Path) -> None:
        self.inputs[place] = content
        data = content.read_bytes() if isinstance(content, Path) else content
        self._dependence.inputs[place] = fingerprint(data)
        Path(place).parent.mkdir(parents=True, exist_ok=True)
        Path(place).write_bytes(data)

    def _translate(self, step: Step, node: Node, effects: Effects) -> None:
        t = self._t
        t.notes = step.notes = Notes()
        t.flat -= set(assigned_in(node))
        t.keeps_sampler, t.is_sourced = not self._samplers, bool(step.statement.file)
        if changes_sampler(node):
            t.defaults = replace(t.defaults, sample_kind="Rejection")
        types, functions, memory = dict(t.scope.types), dict(t.scope.functions), dict(t.memory)

        def shown(code: Code) -> list[ast.stmt]:
            """Whether a call prints can depend on the class of its argument, and R has told."""
            if is_setup(node) or t.is_sourced:
                return drop(code)
            is_certain = not operands_of(node, "if", "{", "for", "while", "repeat")
            is_certain &= code.type != NOTHING or not t.notes.unchecked
            return show(replace(code, visible=effects.visible) if is_certain else code)

        try:
            need(not effects.moved or is_our_stream(effects.stream), "this random number generator")
            need(not (effects.is_astray or only_looks_around(node, t.is_project)), "this folder")
            statements = translated(t, node, shown)
            if self._lacks_value(effects):
                step.status, step.note = Status.LOADED, "no rule for the value that it keeps"
                statements = _for_effect(statements)
            step.python = source([*t.notes.prelude, *statements])
        except Untranslatable as error:
            step.status, step.note = Status.LOADED, str(error)
        # A rule can meet a call that it was not written for, and the port must go on.
        except Exception:
            logging.getLogger(__name__).debug("A rule stopped.", exc_info=True)
            step.status, step.note = Status.LOADED, "no rule for this call"
        if step.status is Status.LOADED and not step.python:
            t.scope.types, t.scope.functions, t.memory = types, functions, memory
            step.notes = Notes()
        for name, path in step.notes.data.items():
            self._take_in(path, value_file(self.data_sets[path][1]))
            self._lineage.enter(name, Sources(frozenset([path])))
        if is_setup(node) and not effects.changed:
            step.status, step.note = Status.SETUP, ""
        elif is_setup(node) and not step.python:
            step.status, step.note = Status.LOADED, step.note or "no rule for what it sets"
        elif step.status is Status.CHECKED and not step.python:
            step.python = ["pass"]

    def _lacks_value(self, effects: Effects) -> bool:
        """Tell whether R kept the result of a call that Python makes only for its effect."""
        kept = (name for name, value in effects.changed.items() if value.type != "NULL")
        return any(self._t.scope.types.get(name) == NOTHING for name in kept)

    def _judge(self, step: Step, node: Node, effects: Effects) -> None:
        if step.status is Status.LOADED:  # Its Python is there for an effect, such as a picture.
            verdict = self._workspace.judge(step, replace(effects, changed={}))
            if verdict.error or verdict.differences:
                step.python, step.notes.draws = step.preparation, False
                self._workspace.run(step.python)
            return
        if step.status is Status.SETUP:
            effects = replace(effects, shown=[], printed=[], text="", messages="", moved=False)
        verdict = self._workspace.judge(step, effects)
        step.python = [] if step.python == ["pass"] else step.python
        if verdict.error:
            # Only the loading of R's data sets is kept, since later statements count on it.
            step.python = step.preparation
            self._workspace.run(step.python)
            step.status, step.note = Status.LOADED, verdict.error
            return
        if step.status is Status.SETUP:
            return
        step.expected = verdict.expected
        if verdict.differences:
            step.differs("; ".join(verdict.differences[:3]))
        elif verdict.uncompared:
            step.status, step.note = Status.UNCHECKED, verdict.uncompared[0]
        elif any(map(is_function, effects.changed.values())):
            step.status, step.note = Status.UNCHECKED, "no checked statement calls it"
        else:
            for name in self._lineage.names_read(node) & self._definitions.keys():
                if (definition := self._definitions[name]).status is Status.UNCHECKED:
                    definition.status, definition.note = Status.CHECKED, ""
        if verdict.fault is not None:
            step.note = f"R's fault {verdict.fault.name}: {verdict.fault.explanation}"

    def _load(self, step: Step, node: Node, effects: Effects, guard: Guard) -> None:
        fallback, differs = self._fallback, step.status is Status.DIFFERING
        # What a translation that differs has done to a table is no base to build on.
        read = set() if differs or len(effects.changed) > 1 else self._lineage.names_read(node)
        tables = {name: table for name, table in self._tables.items() if name in read}
        step.loading = fallback.variables(effects, tables)
        step.stored = None if differs else fallback.expected(effects)
        step.loading += [] if differs else fallback.files_written(effects)
        step.loading += fallback.output(effects) if step.status is Status.LOADED else []
        # A table that R left as it was needs no line, and may not stay so on other data.
        if step.loading or step.statement.sources or any(map(has_form, effects.changed.values())):
            guard.need()
        if step.status is Status.LOADED and begins_plot(effects.watched) and not step.notes.draws:
            step.loading += [SKIP]
        self._workspace.adopt(step, effects)

    def _settle(self, step: Step, node: Node, effects: Effects, sources: Sources) -> None:
        """Bring the translator's idea of the workspace up to date with R's."""
        scope, is_ours = self._t.scope, step.is_translated or step.status is Status.DIFFERING
        if step.status is Status.LOADED:
            needed = self._only_in_r.keys() & read_in(node)
            step.follows = min((self._only_in_r[name] for name in needed), default=None)
        for name in (*effects.removed, *effects.changed):
            self._only_in_r.pop(name, None)
        for name in effects.removed:
            for record in (scope.types, scope.functions, self._tables, self._definitions):
                record.pop(name, None)
            self._t.flat.discard(name)
        for name, value in effects.changed.items():
            seen = type_of(value)
            self._tables.pop(name, None)
            self._definitions.pop(name, None)
            is_flat = value.type not in ("list", "NULL") and "dim" not in value.attributes
            (self._t.flat.add if is_flat else self._t.flat.discard)(name)
            if not has_form(value) and not is_ours:
                scope.types[name] = ABSENT
                scope.functions.pop(name, None)
                if not is_function(value):
                    self._only_in_r[name] = step.follows or step.statement.place
            elif is_function(value):
                scope.types[name], self._definitions[name] = FUNCTION, step
            elif seen != UNKNOWN or not step.is_translated or name not in scope.types:
                scope.types[name] = seen
            if seen.shape == "table":
                self._tables[name] = value
        if attached := operands_of(node, "attach"):
            for name in self._t.type_of(attached[0]).columns:
                self._lineage.enter(name, sources)
        self._lineage.note(node, effects, sources)
        step.models = [name for name, value in effects.changed.items() if model_class(value)]
        if "~" in called_in(node) and not step.models and any(map(model_class, effects.shown)):
            step.models = [""]
