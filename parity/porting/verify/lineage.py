"""What each variable of a lab comes from: input files, stored results, and failed statements."""

from dataclasses import dataclass

from parity.porting.translate.lab_syntax import assigned_in, read_in
from parity.porting.verify.trace import Effects
from parity.rlang.syntax.expression import Function, Node, operands_of, walk

_STREAM = ".Random.seed"
#: These reach variables that the code does not name.
_BY_TEXT = {"get", "get0", "mget", "eval", "source", "sys.source", "save.image"}


@dataclass(frozen=True)
class Sources:
    #: Paths in the port.
    files: frozenset[str] = frozenset()
    #: The lines whose results were loaded from R, and those that failed there.
    stored: frozenset[int] = frozenset()
    failed: frozenset[int] = frozenset()

    def __or__(self, other: "Sources") -> "Sources":
        return Sources(
            self.files | other.files, self.stored | other.stored, self.failed | other.failed
        )


class Lineage:
    def __init__(self) -> None:
        #: By a variable's name, or a written file's path after a slash.
        self._sources: dict[str, Sources] = {}
        #: The names that a function reads when it is called.
        self._reads: dict[str, set[str]] = {}

    def names_read(self, node: Node) -> set[str]:
        """Return the names that a statement reads, itself or through the lab's functions."""
        names, waiting = set[str](), read_in(node)
        while waiting:
            names |= waiting
            waiting = {inner for name in waiting for inner in self._reads.get(name, ())} - names
        return names

    def of(self, node: Node, effects: Effects) -> Sources:
        """Return what a statement's results come from."""
        names = self.names_read(node) | {f"/{place}" for place in effects.read}
        if names & _BY_TEXT:
            names |= self._sources.keys()
        if effects.moved and not operands_of(node, "set.seed"):
            names.add(_STREAM)
        result = Sources()
        for name in names:
            result |= self._sources.get(name, Sources())
        return result

    def enter(self, name: str, sources: Sources) -> None:
        self._sources[name] = sources

    def note(self, node: Node, effects: Effects, sources: Sources) -> None:
        """Note where all that a statement has set comes from."""
        names = [*effects.changed, *(f"/{path}" for path in effects.files)]
        for name in effects.removed:
            self._sources.pop(name, None)
        for name in assigned_in(node) if effects.error is not None else ():
            self._sources[name] = self._sources.get(name, Sources()) | sources
        self._sources |= dict.fromkeys([*names, _STREAM] if effects.moved else names, sources)
        functions = [part for part in walk(node, False) if isinstance(part, Function)]
        for name, value in effects.changed.items():
            is_function = "port_opaque" in value.classes and value.data == ["function"]
            self._reads[name] = {
                read
                for function in (functions if is_function else ())
                for read in read_in(function.body) - dict(function.parameters).keys()
            }
