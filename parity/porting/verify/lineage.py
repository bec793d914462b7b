"""What each variable of a lab comes from: input files, stored results, and failed statements."""

import re
from dataclasses import dataclass

from parity.porting.translate.lab_syntax import assigned_in, read_in
from parity.porting.verify.pieces import Place
from parity.porting.verify.trace import Effects
from parity.rlang.syntax.expression import Constant, Function, Node, operands_of, walk
from parity.rlang.values.robject import RObject

_STREAM = ".Random.seed"
#: These reach variables that the code does not name.
_BY_TEXT = {
    *("get", "get0", "mget", "exists", "ls", "objects", "ls.str", "match.fun", "do.call", "exec"),
    *("eval", "evalq", "eval.parent", "eval_tidy", "parse", "str2lang", "str2expression", "call"),
    *("as.name", "as.symbol", "sym", "syms", "parse_expr", "as.formula", "formula", "reformulate"),
    *("globalenv", ".GlobalEnv", "environment", "parent.frame", "sys.frame", "as.environment"),
    *("source", "sys.source", "save", "save.image", "dump", "knit", "render"),
    *("glue", "str_glue", "str_interp", "sqldf"),
}  # fmt: skip
_FORMULA_TEXT = re.compile(r"~\s*($|[\w.(`-])")


@dataclass(frozen=True)
class Used:
    """What one statement may have read."""

    names: set[str]
    #: Whether that cannot be told, so that the names are all that there are.
    everything: bool
    #: Paths in the port, and those that the lab has written itself.
    files: list[str]
    written: set[str]
    stream: bool
    #: What it asked of its `Invocation`.
    asked: list[str]


@dataclass(frozen=True)
class Sources:
    #: Paths in the port.
    files: frozenset[str] = frozenset()
    #: The lines whose results were loaded from R, and those that failed there.
    stored: frozenset[Place] = frozenset()
    failed: frozenset[Place] = frozenset()
    #: The lines at which a document does what a port cannot follow.
    unfollowed: frozenset[Place] = frozenset()
    #: Whether the arguments, the environment or the date have a say.
    is_given: bool = False

    def __or__(self, other: "Sources") -> "Sources":
        return Sources(
            self.files | other.files,
            self.stored | other.stored,
            self.failed | other.failed,
            self.unfollowed | other.unfollowed,
            self.is_given or other.is_given,
        )


class Lineage:
    def __init__(self) -> None:
        #: By a variable's name, or a written file's path after a slash.
        self._sources: dict[str, Sources] = {}
        #: The names that a function reads when it is called.
        self._reads: dict[str, set[str]] = {}
        #: Those that R may look up whenever a formula, a model or the like is used.
        self._looks_up: dict[str, set[str]] = {}
        self._written: set[str] = set()
        #: What may have had a say in every later statement, and in every file that is read.
        self._behind_all = self._behind_files = Sources()

    def names_read(self, node: Node) -> set[str]:
        """Return the names that a statement reads, itself or through the lab's functions."""
        return _reached(self._named(node), self._reads)

    def _named(self, node: Node) -> set[str]:
        """Text can name a function, as in ``sapply(x, "f")``, or be a formula."""
        parts = (part for part in walk(node) if isinstance(part, Constant))
        texts = {part.value for part in parts if isinstance(part.value, str)}
        formulas = {"as.formula" for text in texts if _FORMULA_TEXT.search(text)}
        return read_in(node) | (texts & self._reads.keys()) | formulas

    def _within_reach(self, node: Node) -> set[str]:
        """Return all that R may read for a statement, also through the lab's methods."""
        links = self._reads | self._looks_up
        names = _reached(self._named(node), links)
        methods = {name for name in self._reads if name.partition(".")[0] in {"print", *names}}
        return _reached(names | methods, links)

    def used(self, node: Node, effects: Effects, only_in_r: bool = True) -> Used:
        """A translated statement is known to read no more than it names."""
        names = self._within_reach(node) if only_in_r else self.names_read(node)
        everything = only_in_r and bool((names - self._sources.keys()) & _BY_TEXT)
        variables = {name for name in self._sources if name[:1] != "/" and name != _STREAM}
        stream = effects.moved and not operands_of(node, "set.seed")
        written = self._written.intersection(effects.read)
        return Used(
            variables if everything else variables & names,
            everything,
            effects.read,
            written,
            stream,
            effects.asked,
        )

    def of(self, used: Used) -> Sources:
        """Return what a statement's results come from."""
        result = self._behind_all | (self._behind_files if used.files else Sources())
        result |= Sources(is_given=bool(used.asked))
        for name in (*used.names, *(f"/{place}" for place in used.files), *[_STREAM] * used.stream):
            result |= self._sources.get(name, Sources())
        return result

    def enter(self, name: str, sources: Sources) -> None:
        self._sources[name] = sources

    def doubt(self, line: Place, names: tuple[str, ...] | None) -> None:
        """Note that something may have written files and set these variables, or any at all."""
        doubt = Sources(unfollowed=frozenset([line]))
        self._behind_files |= doubt
        if names is None:
            self._behind_all |= doubt
        for name in names or ():
            self._sources[name] = self._sources.get(name, Sources()) | doubt

    def note(self, node: Node, effects: Effects, sources: Sources) -> None:
        """Note where all that a statement has set comes from."""
        names = [*effects.changed, *(f"/{path}" for path in effects.files)]
        for name in effects.removed:
            self._sources.pop(name, None)
        for name in assigned_in(node) if effects.error is not None else ():
            self._sources[name] = self._sources.get(name, Sources()) | sources
        self._sources |= dict.fromkeys([*names, _STREAM] if effects.moved else names, sources)
        self._written |= effects.files.keys()
        functions = [part for part in walk(node, False) if isinstance(part, Function)]
        own = {name for f in functions for name in self._named(f.body) - dict(f.parameters).keys()}
        is_definition = any(isinstance(part, Function) for part in operands_of(node, "<-"))
        reach = self._within_reach(node)
        for name, value in effects.changed.items():
            self._reads.pop(name, None)
            self._looks_up.pop(name, None)
            if is_function(value):
                self._reads[name] = own
            if _holds_code(value) and not is_definition:
                self._looks_up[name] = reach


def _reached(start: set[str], links: dict[str, set[str]]) -> set[str]:
    names, waiting = set[str](), start
    while waiting:
        names |= waiting
        waiting = {inner for name in waiting for inner in links.get(name, ())} - names
    return names


def is_function(value: RObject) -> bool:
    return "port_opaque" in value.classes and value.data == ["function"]


def _holds_code(value: RObject) -> bool:
    """Say whether R may look up variables when a value is used, as for a formula or a model."""
    if value.attributes.keys() & {"port_formula", "port_model"} or "port_opaque" in value.classes:
        return True
    if value.type == "character":
        return any(_FORMULA_TEXT.search(text or "") for text in value.data[:100])
    is_list = value.type == "list" and "data.frame" not in value.classes
    return is_list and any(map(_holds_code, value.data))
