"""One pass over a lab's expressions: it finds their facts, and tries the rewrites."""

from __future__ import annotations

import ast
import copy
import itertools
import math
from collections import ChainMap
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from parity.porting.plain.calls import Arguments, bound_arguments, names_in, unfolded
from parity.porting.plain.exact import DRAWING, gaps_passed_on, gaps_taken, result_of
from parity.porting.plain.facts import (
    ALWAYS,
    CARRIED,
    UNKNOWN,
    Assumption,
    Cells,
    Debt,
    Facts,
    Gap,
    Rows,
)
from parity.porting.plain.table import REWRITES, Match, Unproved, Value, filled_in, subscripted

_SUBSCRIPTING = ("at", "rows", "set_at")
#: A single number among their arguments is a size or a position, and its type goes no further.
_SIZING = ("at", "head", "matrix", "numeric", "rep", "rnorm", "rows", "runif", "sample", "tail")
_BY_PLACE = ("number", "logical")
_ARITHMETIC = ("add", "subtract", "multiply", "sum", "cumsum")
_TYPE_TELLING = ("class_", "identical", "is_double", "is_integer", "typeof")
_VERBS = (
    "arrange",
    "count",
    "filter",
    "group_by",
    "mutate",
    "subset",
    "summarise",
    "transmute",
    "with",
)


@dataclass
class Learned:
    """What earlier passes found. It only grows, so the passes come to an end."""

    #: The site and the number of each rewrite that is withdrawn.
    withdrawn: set[tuple[int, int]] = field(default_factory=set)
    #: Those of them that gave classes. As a factor, these allow other rewrites than they did.
    of_classes: set[tuple[int, int]] = field(default_factory=set)
    #: The functions that are passed around, and the variables that such code reads, at any time.
    escaped: set[int] = field(default_factory=set)
    exposed: set[str] = field(default_factory=set)
    built: dict[tuple[int, int], ast.expr] = field(default_factory=dict)

    @property
    def size(self) -> int:
        return len(self.withdrawn) + len(self.escaped) + len(self.exposed)


class Walker:
    def __init__(self, learned: Learned, any_data: bool, used: set[str]) -> None:
        self.learned, self.any_data = learned, any_data
        #: The functions of `rlike` that the lab calls: anywhere, up to here, and after this.
        self.used, self.so_far, self.following = used, set[str](), list[str]()
        #: The next statement, and the site of a call in it whose work is already done.
        self.next: ast.stmt | None = None
        self.done: int | None = None
        self.variables: ChainMap[str, Facts] = ChainMap()
        self.relied: set[Assumption] = set()
        #: Whether rewrites are tried, and whether the code that they give is the final one.
        self.rewriting = self.final = True
        #: Whether the statement at hand prints an overview in pandas' own words.
        self.overview = False
        #: Whether it prints lines without R's last blank, and one line as if that were a value.
        self.trims = self.says = False
        self._tokens: dict[Hashable, int] = {}
        self._counter = itertools.count(1)
        #: For each site, what an earlier call of its function made of it.
        self._decided: dict[int, tuple[int, str]] = {}
        self._conflicts = 0
        self._chart = UNKNOWN

    def token(self, *key: Hashable) -> Hashable:
        fresh = next(self._counter)
        return "t", self._tokens.setdefault(key, fresh) if key else fresh

    def refuse(self, debts: Iterable[Debt], but: Iterable[Gap] = ()) -> None:
        """Withdraw the rewrites behind these gaps. The lab is then walked again."""
        for debt in debts:
            if debt.gap is Gap.SMALL or debt.gap in but:
                continue
            if debt.unless is None:
                self.learned.withdrawn.add((debt.site, debt.rewrite))
                if debt.gap is Gap.CLASSES:
                    self.learned.of_classes.add((debt.site, debt.rewrite))
            elif self.final:
                self.relied |= debt.unless or ALWAYS

    def decide(self, site: int, number: int, code: Sequence[ast.AST], conflicts: int) -> None:
        """A function has one text for all its calls, so a form that only some allow must go."""
        if self.final:
            now = number, "".join(map(ast.dump, code))
            before = self._decided.setdefault(site, now)
            if before[1] != now[1] and conflicts == self._conflicts:
                self.learned.withdrawn.add((site, min(before[0], number)))
                self._conflicts += 1

    def built(self, site: int, key: ast.AST, template: str, **parts: ast.expr) -> ast.expr:
        """Return new exact code, as the same object in every pass, since that names its site."""
        return self.learned.built.setdefault((site, id(key)), filled_in(template, **parts))

    def own_call(self, function: Facts, node: ast.Call) -> Value:
        raise NotImplementedError

    def value(self, node: ast.expr, target: str | None = None, use: str | None = None) -> Value:
        match node:
            case ast.Name(name):
                return self._variable(node, name)
            case ast.Call(
                ast.Attribute(ast.Call(ast.Name("globals")), "get"), [ast.Constant(name)]
            ):
                return Value(node, self.variables.maps[-1].get(str(name), UNKNOWN), borrowed=True)
            case ast.Call(ast.Name("globals")):
                for name in self.variables.maps[-1]:
                    facts = self._variable(ast.Name(name), name).facts
                    self.refuse(facts.all_debts, gaps_taken("expect_unchanged"))
                return Value(node)
            case ast.Call(ast.Name(name)) if self.variables.get(name, UNKNOWN).shape == "function":
                return self.own_call(self.variables[name], node)
            case ast.Call(ast.Lambda() as function, [table], []):
                return self.rewritten(
                    "with", node, [("x", table), ("fun", function)], _with, target, use
                )
            case ast.Call():
                return self._call(node, target, use)
            case ast.Subscript(table, ast.Constant(str(name))):
                x = self.value(table)
                if (column := x.facts.column(name)) is None:
                    self.refuse(x.facts.all_debts, CARRIED)
                    column = Facts(debts=x.facts.all_debts)
                return Value(subscripted(x, ast.Constant(name)), column)
            case ast.List(items) if items:
                return self._list([self.value(item) for item in items])
            case ast.Dict(keys, values) if keys and all(isinstance(x, ast.Constant) for x in keys):
                parts = [self.value(x) for x in values]
                debts = frozenset[Debt]().union(*(part.facts.all_debts for part in parts))
                self.refuse(debts, {Gap.LABELS})
                named = dict(zip(map(ast.literal_eval, filter(None, keys)), parts, strict=True))
                tree = ast.Dict(keys, [part.tree for part in parts])
                return Value(tree, Facts(identity=self.token(), debts=debts), made=("list", named))
        constant = self._constant(node)
        return self._other(node) if constant is None else Value(node, constant)

    def _variable(self, node: ast.Name, name: str) -> Value:
        facts = self.variables.get(name, UNKNOWN)
        if facts.shape == "function":
            self.learned.escaped.add(id(facts.about))
        return Value(node, facts, borrowed=True)

    def _constant(self, node: ast.expr) -> Facts | None:
        value: Any
        match node:
            case ast.Constant(value):
                pass
            case ast.Attribute(ast.Name("np"), "pi" | "nan" | "inf" as name):
                value = getattr(math, name)
            case ast.UnaryOp(ast.USub(), ast.Constant(int(number) | float(number))):
                value = -number
            case ast.Attribute(ast.Name("pd"), "NA"):
                return Facts("scalar", kind="NA", identity="NA")
            case _:
                return None
        if value is None or value is ...:
            return Facts(value=value)
        cells: Cells = (
            "text" if isinstance(value, str) else "logical" if isinstance(value, bool) else "number"
        )
        facts = Facts("scalar", cells, repr(value), ALWAYS, ALWAYS, value=value, native=True)
        if cells != "number":
            return facts
        filled = ALWAYS if math.isfinite(value) else None
        return facts.but(dtype="int" if isinstance(value, int) else "float", filled=filled)

    def _list(self, items: list[Value]) -> Value:
        tree, first = ast.List([item.tree for item in items]), items[0].facts
        debts = frozenset[Debt]().union(*(item.facts.all_debts for item in items))
        self.refuse(debts, CARRIED)
        if any((item.facts.shape, item.facts.cells) != ("scalar", first.cells) for item in items):
            return Value(tree, Facts(debts=debts))
        values, count = [item.facts.value for item in items], len(items)
        filled = [item.facts.filled for item in items]
        facts = Facts(
            "list",
            first.cells,
            self.token(*(item.facts.identity or self.token() for item in items)),
            None if None in filled else ALWAYS.union(*filter(None, filled)),
            rows=Rows(self.token(), count, some=ALWAYS, count=(count, ALWAYS)),
            value=... if ... in values else values,
            dtype=first.dtype if all(item.facts.dtype == first.dtype for item in items) else None,
            debts=debts,
        )
        return Value(tree, facts)

    def _other(self, node: ast.expr) -> Value:
        """Rewrite the parts of an expression of which nothing is known."""
        if isinstance(node, ast.Lambda):
            return self.escaping(node, UNKNOWN)
        match node:  # The exact form looks for a variable, where the table lacks such a column.
            case ast.Call(
                ast.Attribute(ast.Name("gg"), "computed"), [ast.Constant(str(name)), own]
            ):
                if self.rewriting and _looked_up(own) == name and name in self._chart.columns:
                    return Value(node.args[0])
        is_chart = "gg" in names_in(node)
        debts: set[Debt] = set()

        def part(child: Any) -> Any:
            if isinstance(child, list):
                return [*map(part, child)]
            if isinstance(child, ast.keyword):
                return ast.keyword(child.arg, part(child.value))
            if not isinstance(child, ast.expr):
                return child
            if is_chart and isinstance(child, ast.Lambda):
                return self.escaping(child, self._chart).tree
            found = self.value(child)
            self.refuse(found.facts.all_debts, DRAWING if is_chart else ())
            debts.update(found.facts.all_debts)
            return found.tree

        around, new = self._chart, copy.copy(node)
        if is_chart and isinstance(node, ast.Call):
            given = [*node.args, *(word.value for word in node.keywords)]
            tables = [self.variables.get(x.id, UNKNOWN) for x in given if isinstance(x, ast.Name)]
            has_other = any(word.arg == "data" for word in node.keywords)
            self._chart = next((x for x in tables if x.columns), UNKNOWN if has_other else around)
        for name, child in ast.iter_fields(node):
            setattr(new, name, part(child))
        if not (isinstance(node, ast.Call) and ast.unparse(node.func) == "gg.ggplot"):
            self._chart = around
        match node:
            case ast.Call(ast.Attribute(ast.Name("np"), "int64"), [inner]):
                value = inner.value if isinstance(inner, ast.Constant) else ...
                return Value(
                    new, Facts("scalar", "number", self.token(), ALWAYS, dtype="int", value=value)
                )
        return Value(new, Facts(identity=self.token()))

    def lambda_body(self, node: ast.Lambda, arguments: Sequence[Facts]) -> Value:
        """Return the body of a lambda that is called at once."""
        around = self.variables
        given = itertools.zip_longest(
            node.args.args, arguments[: len(node.args.args)], fillvalue=UNKNOWN
        )
        self.variables = around.new_child({name.arg: facts for name, facts in given})  # type: ignore[union-attr]
        try:
            return self.value(node.body)
        finally:
            self.variables = around

    def escaping(self, node: ast.Lambda, table: Facts) -> Value:
        """Return a lambda that may be called when the variables around it have changed."""
        free = names_in(node.body) - {parameter.arg for parameter in node.args.args}
        for name in free:
            self.refuse(self._variable(ast.Name(name), name).facts.all_debts)
        self.learned.exposed |= free
        around, self.variables = self.variables, ChainMap()
        try:
            return self._closed(node, table)
        finally:
            self.variables = around

    def _closed(self, node: ast.Lambda, table: Facts, takes: Iterable[Gap] = ()) -> Value:
        """Return a lambda as exact code calls it, perhaps on some of this table's rows."""
        columns = {name: x.but(identity=self.token()) for name, x in table.columns.items()}
        debts = frozenset(debt for debt in table.debts if debt.gap is not Gap.GROUPS)
        seen = Facts(columns=columns, rows=Rows(self.token(), self.token()), debts=debts)
        body = self.lambda_body(node, [seen if table.kind != "frame or empty" else UNKNOWN])
        self.refuse(body.facts.all_debts, takes)
        return Value(ast.Lambda(node.args, body.tree), Facts(debts=body.facts.all_debts))

    def _call(self, node: ast.Call, target: str | None, use: str | None) -> Value:
        if (parts := unfolded(node)) is None:
            return self._other(node)
        name, arguments, rebuild = parts
        return self.rewritten(name, node, arguments, rebuild, target, use)

    def rewritten(
        self,
        name: str,
        node: ast.expr,
        arguments: Arguments,
        rebuild: Callable[[list[ast.expr]], ast.expr],
        target: str | None = None,
        use: str | None = None,
    ) -> Value:
        """Return the first plain form of a call that can be proved, or else the exact one."""
        conflicts = self._conflicts
        given = [
            (key, Value(x) if isinstance(x, ast.Lambda) else self.value(x)) for key, x in arguments
        ]
        debts = frozenset[Debt]().union(*(x.facts.debts for _, x in given))
        bound, told = bound_arguments(name, given), None
        for number, rewrite in enumerate(REWRITES.get(name, ())):
            is_open = self.rewriting or not rewrite.changes
            is_open = is_open and (id(node), number) not in self.learned.withdrawn
            if bound is None or not is_open or not rewrite.accepts(bound):
                continue
            match = Match(self, name, id(node), number, debts, target, use)
            before = (
                set(self.relied),
                dict(self._decided),
                self._conflicts,
                set(self.learned.withdrawn),
            )
            try:
                result = rewrite.function(match, **bound)
            except Unproved:
                self.relied, self._decided, self._conflicts, self.learned.withdrawn = before
                continue
            if not rewrite.changes:
                self.relied, self._decided, self._conflicts, self.learned.withdrawn = before
                told = told or result.facts
                continue
            self.refuse(debts, rewrite.takes)
            self.refuse(match.refused)
            self.relied |= match.relied if self.final else set()
            self.decide(id(node), number, result.writes or [result.tree], conflicts)
            return result if result.made[0] else result.but(made=(name, bound))
        usual = result_of(name)
        is_vague = told is not None and told.shape is None and not (told.kind or told.positions)
        told = told.but(kind=usual.kind) if told and is_vague else told
        result = self._exact(name, given, rebuild, told or usual)
        self.decide(id(node), len(REWRITES.get(name, ())), [result.tree], conflicts)
        return result.but(made=(name, bound or {}))

    def _exact(
        self,
        name: str,
        given: list[tuple[str | None, Value]],
        rebuild: Callable[[list[ast.expr]], ast.expr],
        facts: Facts,
    ) -> Value:
        takes, trees, debts = set(gaps_taken(name)), [], set[Debt]()
        constants = {key: x.constant for key, x in given}
        if name in ("write_csv", "write_table") and constants.get("row_names") is False:
            takes.add(Gap.LABELS)
        if name in ("at", "item") and all(x.facts.cells in _BY_PLACE for _, x in given[1:]):
            takes.add(Gap.LABELS)
        table = given[0][1].facts if given and name in _VERBS else UNKNOWN
        has_double = name in _ARITHMETIC and any(x.constant is not ... for _, x in given)
        for at, (key, x) in enumerate(given):
            if name in (*_ARITHMETIC, *_TYPE_TELLING) and not has_double:
                x = x.but(facts=x.facts.grown())
            if isinstance(x.tree, ast.Lambda):
                x = self._closed(x.tree, table, takes)
            elif (
                x.facts.owes(Gap.FROM_0)
                and x.facts.shape == "array"
                and (key == "subset" or (at and key is None and name in _SUBSCRIPTING))
            ):
                kept = frozenset(debt for debt in x.facts.debts if debt.gap is not Gap.FROM_0)
                x = Value(from_1(x), x.facts.but(debts=kept))
            if at:  # A later argument of a verb sees the columns that this one makes.
                left = {column: x for column, x in table.columns.items() if key and column != key}
                table = table.but(columns=left)
            self.refuse(x.facts.all_debts, takes)
            is_size = name in _SIZING and (at or name not in ("matrix", "rep"))
            is_size = is_size or (name == "set_at" and at > 0 and key is None)
            if not (is_size and x.facts.shape == "scalar"):
                debts |= x.facts.debts if facts.columns else x.facts.all_debts
            trees.append(x.tree)
        passed_on = gaps_passed_on(name)
        carried = frozenset(debt for debt in debts if debt.gap in passed_on)
        identity = facts.identity or self.token()
        return Value(rebuild(trees), facts.but(identity=identity, debts=facts.debts | carried))


def _looked_up(function: ast.expr) -> object:
    match function:
        case ast.Lambda(_, ast.Call(ast.Attribute(ast.Name(), "get"), [ast.Constant(name), _])):
            return name
    return None


def _with(trees: list[ast.expr]) -> ast.expr:
    table, function = trees
    return ast.Call(function, [table], [])


def from_1(x: Value) -> ast.expr:
    """Return positions as R counts them."""
    match x.tree:
        case ast.UnaryOp(ast.USub(), positions) if x.facts.negated:
            return filled_in("-X", X=from_1(Value(positions)))
        case ast.BinOp(positions, ast.Sub(), ast.Constant(1)):
            return positions
    return filled_in("X + 1", X=x)
