"""Make a whole lab plain, and state what that assumes of its tables."""

import ast
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib import import_module
from pkgutil import iter_modules

import numpy as np

from parity.porting.plain import rewrites
from parity.porting.plain.calls import rlike_name
from parity.porting.plain.facts import UNKNOWN, Facts, Gap
from parity.porting.plain.flow import FROM_1, Flow, assigned_in
from parity.porting.plain.sources import Sources
from parity.porting.plain.walker import Learned
from parity.porting.translate.code import source
from parity.rlang.values.robject import NA_INTEGER, NA_REAL, RObject, doubles, integers, logicals

for _module in iter_modules(rewrites.__path__, f"{rewrites.__name__}."):
    import_module(_module.name)

_READS = re.compile(r"rlike\.(read_\w+|fread|load)\b")
_OTHER_DIGITS = re.compile(r"rlike\.options\((?!(digits=7)?\))")
_UNLIKE_R = {Gap.FROM_0, Gap.CLASSES, Gap.INTERVALS, Gap.FORM}
#: The new statements for each of the lab's, with the number of that.
Numbered = list[tuple[int, list[ast.stmt]]]


@dataclass(frozen=True)
class Exact:
    """One of the lab's statements, as it was translated and checked."""

    python: list[str]
    #: R's values of the tables that it sets, by their names in Python.
    tables: Mapping[str, RObject] = field(default_factory=dict)
    #: The lines after it that load R's results, and the variables that they set.
    loading: Sequence[str] = ()
    loaded: Iterable[str] = ()
    #: Whether it must stay as it is.
    is_kept: bool = False
    #: R's values of the other variables that it sets.
    others: Mapping[str, RObject] = field(default_factory=dict)


@dataclass(frozen=True)
class Plain:
    python: list[str]
    loading: list[str]
    #: The facts of the variables afterwards, and of the one value that it prints.
    variables: Mapping[str, Facts]
    shown: Facts | None
    #: Whether it prints an overview in pandas' own words.
    overview: bool
    #: Whether it prints lines without R's last blank, and one line as if that were a value.
    trims: bool = False
    says: bool = False


@dataclass(frozen=True)
class Promises:
    """What the disturbed copies of the tables must keep."""

    columns: frozenset[str] = frozenset()
    #: The numbers of rows of the tables that may lose none.
    sizes: frozenset[int] = frozenset()


def make_plain(
    lab: Sequence[Exact], data_sets: Mapping[str, RObject], any_data: bool, as_in_r: bool = False
) -> tuple[list[Plain], Promises]:
    """Return each statement in its plain form. `data_sets` are R's own, by their paths.

    With `as_in_r` every variable keeps R's own values, so that `validate` can compare them.

    A pass tries every rewrite that is not withdrawn, and withdraws those whose gaps reach code that
    minds. The pass that withdraws none is the result.
    """
    code = [[ast.parse("\n".join(lines)).body for lines in (s.python, s.loading)] for s in lab]
    nodes = [node for own, loading in code for node in (*own, *loading)]
    parts = [part for node in nodes for part in ast.walk(node)]
    unsteady = assigned_in(x for x in parts if isinstance(x, ast.Try))
    unsteady |= {n for x in parts if isinstance(x, ast.Global | ast.Nonlocal) for n in x.names}
    calls = [[name for part in ast.walk(node) if (name := rlike_name(part))] for node in nodes]
    used = {name for names in calls for name in names} | {*filter(None, map(_appending, parts))}
    if any(_OTHER_DIGITS.search(line) for step in lab for line in step.python):
        used.add("other digits")
    learned, size, sources = Learned(), -1, Sources(any_data)
    while size != learned.size:
        size, flow = learned.size, Flow(learned, any_data, used, unsteady)
        before = set(learned.withdrawn)
        one = _Pass(flow, sources, data_sets, nodes, calls, _UNLIKE_R if as_in_r else set())
        walked = [one.walk(step, *trees) for step, trees in zip(lab, code, strict=True)]
        flow.finish()
        if first := learned.withdrawn & learned.of_classes - before:
            learned.withdrawn = before | first  # The others get another try.
    checks = sources.checks(flow.relied)

    def text(numbered: Numbered) -> list[str]:
        found = "\0".join(source([x for at, new in numbered for x in (*new, *checks[at])]))
        found = re.sub(rf"[\0\n] *{FROM_1}", "  # Counts from 1, as in R.", found)
        return found.split("\0") if found else []

    plain = [
        replace(facts, python=text(own), loading=text(loading)) for own, loading, facts in walked
    ]
    columns = frozenset[str]().union(
        *(
            sources.origins_of(str(each.value))
            for each in flow.relied
            if each.what in ("column", "not_empty")
        )
    )
    sizes = frozenset[int]().union(
        *(sources.sizes_behind(each) for each in flow.relied if each.what.endswith("rows"))
    )
    return plain, Promises(columns, sizes)


def _appending(node: ast.AST) -> str | None:
    match node:
        case ast.Assign([ast.Name(name)], ast.Call(function, [ast.Name(first), _])):
            if name == first and rlike_name(function) in ("c", "append"):
                return f"append to {name}"
    return None


@dataclass
class _Pass:
    flow: Flow
    sources: Sources
    data_sets: Mapping[str, RObject]
    #: The Python statements, the functions of `rlike` that each calls, and the one at hand.
    nodes: list[ast.stmt]
    calls: list[list[str]]
    #: The gaps that no variable may keep.
    barred: set[Gap]
    number: int = 0

    def walk(
        self, step: Exact, own: list[ast.stmt], loading: list[ast.stmt]
    ) -> tuple[Numbered, Numbered, Plain]:
        flow = self.flow
        flow.shown, flow.rewriting = None, not step.is_kept
        flow.overview = flow.trims = flow.says = False
        written = self._statements(own)
        self.sources.trace(own, step.tables)
        shown = flow.shown if sum(line.count("print(") for line in step.python) == 1 else None
        is_read = (
            bool(own) and isinstance(own[-1], ast.Assign) and bool(_READS.search(step.python[-1]))
        )
        for name, table in step.tables.items() if own and not step.loaded else ():
            self.sources.look_at(flow, self.number, name, table, is_read)
        for name, vector in step.others.items() if own and not step.loaded else ():
            self.sources.look_at_vector(flow, self.number, name, vector)
        for name in assigned_in(own):  # Nothing has checked these.
            facts = flow.variables.get(name, UNKNOWN)
            barred = self.barred - ({Gap.FORM} if facts.shape == "counts" else set())
            flow.refuse(facts.all_debts, set(Gap) - {Gap.EMPTY} - barred)
        flow.rewriting = False
        loaded = self._statements(loading)
        flow.rewriting = True
        for name in step.loaded:  # On other data these come from R, as they are.
            flow.refuse(flow.variables.get(name, UNKNOWN).all_debts)
            flow.bind(name, Facts(kind="runtime"))
            if name in step.tables:
                self.sources.look_at(flow, None, name, step.tables[name], False)
            elif name in step.others and loading:
                self.sources.look_at_vector(flow, self.number, name, step.others[name])
        output = flow.overview, flow.trims, flow.says
        return written, loaded, Plain([], [], dict(flow.variables), shown, *output)

    def _statements(self, nodes: list[ast.stmt]) -> Numbered:
        written = []
        for node in nodes:
            self.flow.so_far.update(self.calls[self.number])
            self.number += 1
            self.flow.following = [name for x in self.calls[self.number :][:50] for name in x]
            self.flow.next = next(iter(self.nodes[self.number :]), None)
            written.append((self.number, self.flow.top_level(node)))
            match node:
                case ast.Assign([ast.Name(name)], ast.Call(function, [ast.Constant(str(path))])):
                    if rlike_name(function) == "load" and path in self.data_sets:
                        self.sources.look_at(
                            self.flow, self.number, name, self.data_sets[path], True
                        )
        return written


def _without(attributes: Mapping[str, RObject], name: str) -> dict[str, RObject]:
    return {key: value for key, value in attributes.items() if key != name}


def restated(value: RObject, facts: Facts) -> RObject:
    """Return R's value as the plain lab has it: positions from 0, and classes in their own type."""
    if facts.kind == "unnamed":
        return RObject(value.type, value.data)
    if facts.drops_names:
        value = RObject(value.type, value.data, _without(value.attributes, "names"))
    if facts.kind == "best tune":
        return RObject("list", value.data, {"names": value.attr("names")})
    if "data.frame" in value.classes:
        parts = [restated(x, facts.columns.get(name or "", UNKNOWN)) for name, x in value.items()]
        return RObject("list", parts, value.attributes)
    if facts.owes(Gap.FROM_0) and value.type in ("integer", "double"):
        return integers(value.data - 1)
    if not facts.owes(Gap.CLASSES) or "factor" not in value.classes:
        return value
    levels, is_truth = value.attr("levels").data, facts.labels == "logical"
    classes = [level == "TRUE" if is_truth else float(level) for level in levels]
    cells = np.take(classes, value.data - 1, mode="clip")
    cells = np.where(value.is_na(), NA_INTEGER if is_truth else NA_REAL, cells)
    names = {key: x for key, x in value.attributes.items() if key == "names"}
    return (logicals if is_truth else doubles)(cells, **names)
