"""Facts flow through a lab's assignments, branches, loops and functions."""

import ast
import copy
from collections import ChainMap
from collections.abc import Hashable, Iterable, MutableMapping
from typing import Any

from parity.porting.plain.calls import names_in
from parity.porting.plain.facts import CARRIED, KEPT, UNKNOWN, Facts, Gap, join
from parity.porting.plain.table import Value, filled_in
from parity.porting.plain.walker import Learned, Walker
from parity.porting.translate.code import assignment

State = MutableMapping[str, Facts]
#: Stands after a statement in the place of its comment, which a syntax tree cannot hold.
FROM_1 = "__from_1__"
#: What may be printed. The checker sees through classes only where a statement prints one value.
_SHOWN = KEPT - {Gap.FROM_0, Gap.CLASSES, Gap.EMPTY} | {Gap.SPELLING}
#: A loop through at most this many names is followed for each.
_FOLLOWED = 60


def assigned_in(nodes: Iterable[ast.AST]) -> set[str]:
    parts = [part for node in nodes for part in ast.walk(node)]
    stored = {x.id for x in parts if isinstance(x, ast.Name) and isinstance(x.ctx, ast.Store)}
    return stored | {x.name for x in parts if isinstance(x, ast.FunctionDef)}


class Flow(Walker):
    def __init__(
        self, learned: Learned, any_data: bool, used: set[str], unsteady: set[str]
    ) -> None:
        super().__init__(learned, any_data, used)
        #: The variables that a function or a failing ``try`` may change at any time.
        self._unsteady = unsteady
        #: The facts of what the statement printed, if it is one ``print``.
        self.shown: Facts | None = None
        #: The new definition of each function. Its body is filled in when it is called.
        self._written: dict[int, tuple[ast.FunctionDef, ast.FunctionDef]] = {}
        self._calling: list[ast.FunctionDef] = []
        self._results: list[Value] = []
        self._jumps: list[State] = []

    def top_level(self, node: ast.stmt) -> list[ast.stmt]:
        match node:
            case ast.Expr(ast.Call(ast.Name("print"), [x], [])):
                shown = self.value(x, use="print")
                self.refuse(shown.facts.all_debts, _SHOWN | {Gap.CLASSES})
                self.shown = shown.facts
                return shown.writes or [ast.Expr(filled_in("print(X)", X=shown))]
            case ast.Expr(x):
                return self._dropped(x, "top")
        return self._statement(node)

    def finish(self) -> None:
        """Write the functions that no translated statement calls."""
        for old, new in list(self._written.values()):
            if not new.body:
                self._unknown_call(old)

    def block(self, nodes: list[ast.stmt]) -> list[ast.stmt]:
        return [new for node in nodes for new in self._statement(node)] or [
            ast.Pass() for _ in nodes[:1]
        ]

    def _dropped(self, node: ast.expr, use: str) -> list[ast.stmt]:
        result = self.value(node, use=use)
        return [ast.Expr(result.tree)] if result.writes is None else result.writes

    def _statement(self, node: ast.stmt) -> list[ast.stmt]:
        match node:
            case ast.Assign([ast.Name(name)], x):
                return self._assign(node, name, x)
            case ast.Expr(ast.Call(ast.Name("print"), [x], [])):
                shown = self.value(x)
                self.refuse(shown.facts.all_debts, _SHOWN)
                return [ast.Expr(filled_in("print(X)", X=shown))]
            case ast.Expr(x):
                return self._dropped(x, "nothing")
            case ast.Return(x) if x is not None:
                result = self.value(x)
                is_own = result.name in self.variables.maps[0] and result.facts.owned
                self._results.append(result.but(borrowed=result.borrowed and not is_own))
                return [ast.Return(result.tree)]
            case ast.Return():
                self._results.append(Value(ast.Constant(None)))
            case ast.If(test, then, otherwise):
                return [self._branch(test, then, otherwise)]
            case ast.For(ast.Name()) | ast.While():
                return [self._loop(node)]
            case ast.Break() | ast.Continue():
                self._jumps.append(dict(self.variables.maps[0]))
            case ast.FunctionDef():
                return [self._define(node)]
        return [self._parts(node)]

    def _parts(self, node: Any) -> Any:
        """Rewrite the expressions and the blocks of any other statement."""
        new = copy.copy(node)
        for name, child in ast.iter_fields(node):
            if isinstance(child, ast.expr):
                found = self.value(child)
                self.refuse(found.facts.all_debts)
                setattr(new, name, found.tree)
            elif isinstance(child, list) and child and isinstance(child[0], ast.stmt):
                setattr(new, name, self.block(child))
            elif isinstance(child, list) and child and isinstance(child[0], ast.ExceptHandler):
                setattr(new, name, [*map(self._parts, child)])
        for name in assigned_in([node]):
            self.variables[name] = UNKNOWN
        return new

    def bind(self, name: str, facts: Facts) -> None:
        is_watched = name in self._unsteady or name in self.learned.exposed
        self.refuse(facts.all_debts, () if is_watched else KEPT | {Gap.GROUPS})
        if facts.shape == "function" and is_watched:
            self.learned.escaped.add(id(facts.about))
        if facts.negated:
            self.refuse(facts.debts, CARRIED)
        facts = facts.but(
            identity=facts.identity or self.token(),
            negated=False,
            within=None if facts.negated else facts.within,
            owned=facts.owned and not is_watched,
        )
        self.variables[name] = UNKNOWN if name in self._unsteady else facts

    def _assign(self, node: ast.stmt, name: str, x: ast.expr) -> list[ast.stmt]:
        conflicts = self._conflicts
        if isinstance(x, ast.Constant) and x.value is None:
            result = self.rewritten("nothing", x, [], lambda _: x, name)
        else:
            result = self.value(x, target=name)
        facts, tree = result.facts, result.tree
        is_data = facts.is_vector or facts.shape in ("table", "counts")
        if result.borrowed and is_data and facts.kind != "data.table" and result.name != name:
            # A function has one text, so there it is copied only if every call needs that.
            if (id(node), 0) not in self.learned.withdrawn and not _is_inherited(x):
                tree, facts = filled_in("X.copy()", X=tree), facts.but(owned=True)
            else:
                facts = facts.but(owned=False)
        elif result.borrowed:
            facts = facts.but(owned=False)
        if facts.shape not in ("scalar", "model"):
            self._share(
                tree,
                facts.shape is None or ((result.borrowed or facts.is_table) and not facts.owned),
            )
        self.bind(name, facts)
        written = [assignment(name, tree)] if result.writes is None else result.writes
        self.decide(id(node), int(tree is result.tree), written, conflicts)
        is_marked = facts.positions and not facts.negated and not facts.owes(Gap.FROM_0)
        return [*written, *([ast.Expr(ast.Name(FROM_1))] if is_marked else [])]

    def _share(self, tree: ast.expr, everything: bool) -> None:
        """Note that a new value may hold the variables that it was made of, or an array's cells."""
        parts = list(ast.walk(tree))
        cut = {id(x.value) for x in parts if isinstance(x, ast.Subscript | ast.Attribute)}
        for part in (part for part in parts if isinstance(part, ast.Name)):
            facts = self.variables.get(part.id, UNKNOWN)
            if facts.owned and (facts.shape == "array" or (everything and id(part) not in cut)):
                home = next(scope for scope in self.variables.maps if part.id in scope)
                home[part.id] = facts.but(owned=False)

    def _joined(self, states: list[State], visit: Hashable) -> State:
        result = dict(states[0])
        for state in states[1:]:
            for name, facts in state.items():
                result[name] = self._either(result.get(name, facts), facts, visit, name)
        return result

    def _either(self, a: Facts, b: Facts, *key: Hashable) -> Facts:
        result, lost = join(a, b, lambda part: self.token(*key, part))
        self.refuse(lost)
        if a != b:
            self.learned.escaped |= {id(x.about) for x in (a, b) if x.shape == "function"}
        return result if result.about is not None or result.shape != "function" else UNKNOWN

    def _run(self, nodes: list[ast.stmt], state: State) -> tuple[list[ast.stmt], State]:
        self.variables.maps[0] = dict(state)
        return self.block(nodes), self.variables.maps[0]

    def _test(self, node: ast.expr) -> ast.expr:
        test = self.value(node)
        self.refuse(test.facts.all_debts, {Gap.UNDECIDED, Gap.LABELS, Gap.TYPE, Gap.WIDE})
        return test.tree

    def _branch(self, test: ast.expr, then: list[ast.stmt], otherwise: list[ast.stmt]) -> ast.stmt:
        condition, entry = self._test(test), self.variables.maps[0]
        (yes, first), (no, second) = self._run(then, entry), self._run(otherwise, entry)
        self.variables.maps[0] = self._joined([first, second], self.token())
        return ast.If(condition, yes, no)

    def _loop(self, node: ast.For | ast.While) -> ast.stmt:
        """Walk the body until the facts at its start hold in every round, and then once more."""
        new, items = copy.copy(node), None
        if isinstance(node, ast.For) and isinstance(new, ast.For):
            items = self.value(node.iter, use="loop")
            new.iter = items.tree
            if items.made[0] != "elements":
                self.refuse(items.facts.all_debts)
            if (names := _names_of(node, items.facts)) and items.made[0] == "elements":
                for name in names:
                    facts = items.facts.but(
                        identity=repr(name), value=name, choices=None, about=None
                    )
                    self.bind(node.target.id, facts)  # type: ignore[attr-defined]
                    new.body = self.block(node.body)
                return new
        entry, visit = self.variables.maps[0], self.token()
        head: State = dict(entry)
        final, jumps = self.final, self._jumps

        def once() -> list[State]:
            self._jumps, self.variables.maps[0] = [], dict(head)
            if isinstance(node, ast.While) and isinstance(new, ast.While):
                new.test = self._test(node.test)
            elif items is not None and isinstance(node.target, ast.Name):  # type: ignore[union-attr]
                element = items.facts if items.made[0] == "elements" else UNKNOWN
                self.bind(node.target.id, element.but(identity=None))  # type: ignore[union-attr]
            new.body = self.block(node.body)
            return [self.variables.maps[0], *self._jumps]

        self.final = False
        while (later := self._joined([head, *once()], visit)) != head:
            head = later
        self.final = final
        ends = once()
        is_run = (
            items is not None
            and items.facts.rows is not None
            and items.facts.rows.some == frozenset()
        )
        self.variables.maps[0] = self._joined(ends if is_run else [entry, *ends], self.token())
        self._jumps = jumps
        return new

    def _define(self, node: ast.FunctionDef) -> ast.stmt:
        if id(node) not in self._written:
            self._written[id(node)] = node, copy.copy(node)
            self._written[id(node)][1].body = []
        if len(self.variables.maps) > 1:
            self.learned.escaped.add(id(node))
        is_escaped = id(node) in self.learned.escaped
        self.bind(node.name, UNKNOWN if is_escaped else Facts("function", about=node))
        if is_escaped:
            self._unknown_call(node)
        return self._written[id(node)][1]

    def _unknown_call(self, node: ast.FunctionDef) -> None:
        """Walk a function that may be called with anything, at any time."""
        if id(node) in self.learned.escaped:
            texts = {x.value for x in ast.walk(node) if isinstance(x, ast.Constant)}
            own = assigned_in(node.body) - texts | {x.arg for x in node.args.args}
            self.learned.exposed |= names_in(node) - own
        self.refuse(self._body(node, ChainMap({}, {})).facts.all_debts)

    def _body(self, node: ast.FunctionDef, variables: ChainMap[str, Facts]) -> Value:
        around = self.variables, self._results, self._jumps
        self.variables, self._results, self._jumps = variables, [], []
        self._calling.append(node)
        body = self.block(node.body)
        self._calling.pop()
        results = self._results + [Value(ast.Constant(None))] * (
            not isinstance(body[-1], ast.Return)
        )
        self.variables, self._results, self._jumps = around
        if self.final:
            self._written[id(node)][1].body = body
        facts, visit = results[0].facts, self.token()
        for result in results[1:]:
            facts = self._either(facts, result.facts, visit)
        return Value(ast.Constant(None), facts, any(result.borrowed for result in results))

    def own_call(self, function: Facts, node: ast.Call) -> Value:
        """Walk the function's body with the facts of these arguments."""
        definition: ast.FunctionDef = function.about
        unnamed = [self.value(x) for x in node.args]
        named = {word.arg: self.value(word.value) for word in node.keywords}
        words = [ast.keyword(name, x.tree) for name, x in named.items()]
        tree = ast.Call(node.func, [x.tree for x in unnamed], words)
        if definition in self._calling or None in named:
            self.learned.escaped.add(id(definition))
            return Value(tree)
        parameters = [x.arg for x in definition.args.args]
        defaults = zip(parameters[::-1], definition.args.defaults[::-1], strict=False)
        given = {name: self.value(x) for name, x in defaults} | dict(
            zip(parameters, unnamed, strict=False)
        )
        own = dict.fromkeys([*parameters, *assigned_in(definition.body)], UNKNOWN)
        for name, x in (*given.items(), *named.items()):
            self.refuse(x.facts.all_debts, CARRIED - {Gap.NOISE} if x.facts.negated else KEPT)
            own[str(name)] = x.facts.but(
                owned=False, negated=False, within=None if x.facts.negated else x.facts.within
            )
        for name in own.keys() & (self._unsteady | self.learned.exposed):
            self.refuse(own[name].all_debts)
            own[name] = UNKNOWN
        return self._body(definition, ChainMap(own, self.variables.maps[-1])).but(tree=tree)


def _names_of(loop: ast.For, element: Facts) -> list[str]:
    """Return the few texts that a loop goes through, if it never cuts a round short."""
    names = element.about if element.cells == "text" and isinstance(element.about, list) else []
    jumps = (isinstance(x, ast.Break | ast.Continue | ast.Return) for x in ast.walk(loop))
    return [] if len(names) > _FOLLOWED or any(jumps) else names


def _is_inherited(node: ast.expr) -> bool:
    """A function starts so with a variable that it may read before it sets it."""
    return ast.unparse(node).startswith("globals().get(")
