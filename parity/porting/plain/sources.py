"""What R's values show of a lab's tables, and the lines that state what is assumed of them."""

import ast
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from parity.porting.plain.facts import UNKNOWN, Assumption, Debt, Facts, Gap, Needs, Rows
from parity.porting.plain.flow import Flow, assigned_in
from parity.porting.plain.table import filled_in
from parity.porting.values.forms import has_form, python_form
from parity.porting.values.plainness import empty_in, fault_of
from parity.rlang.values.robject import RObject

_TYPES = {
    "integer": Facts(cells="number", dtype="int here"),
    "double": Facts(cells="number", dtype="float here"),
    "character": Facts(cells="text"),
    "logical": Facts(cells="logical"),
}
_KINDS = {"data.table": "data.table", "tbl_df": "tibble"}
#: Of a table with more columns than this, all are not listed by name.
_LISTED = 4


class Sources:
    def __init__(self, any_data: bool) -> None:
        self._any_data = any_data
        #: By a value's id, its columns, and which of them are plain.
        self._seen: dict[int, tuple[pd.DataFrame, dict[str, bool]]] = {}
        #: By the number of a statement and a variable, the table or vector that it left there.
        self._tables: dict[tuple[int, str], RObject] = {}
        #: For a column or a variable, the columns of the lab's inputs that it may have come from.
        self._origins: dict[str, set[str]] = defaultdict(set)
        self._inputs: set[str] = set()
        self._sizes: set[int] = set()

    def trace(self, nodes: Iterable[ast.AST], tables: Mapping[str, RObject]) -> None:
        """Note that what a statement sets comes from all that it names. It sets these tables."""
        parts = [part for node in nodes for part in ast.walk(node)]
        words = {getattr(part, key, None) for part in parts for key in ("id", "arg")}
        words |= {part.value for part in parts if isinstance(part, ast.Constant)}
        named = {word for word in words if isinstance(word, str)}
        origins = (named & self._inputs).union(*(self._origins[word] for word in named))
        columns = {name for table in tables.values() for name in table.names}
        for name in (assigned_in(parts) - tables.keys()) | (named & columns):
            self._origins[name] |= origins if name not in self._inputs else set()

    def origins_of(self, column: str) -> set[str]:
        """Return the columns that the disturbed data must keep plain, for this one to be so."""
        return {column} | self._origins[column]

    def _about(self, value: RObject) -> tuple[pd.DataFrame, dict[str, bool]]:
        if id(value) not in self._seen:
            frame = python_form(value) if has_form(value) else None
            frame = frame.to_frame("") if isinstance(frame, pd.Series) else frame
            frame = frame if isinstance(frame, pd.DataFrame) else pd.DataFrame()
            plain = {str(name): not fault_of(column) for name, column in frame.items()}
            self._seen[id(value)] = frame, plain
        return self._seen[id(value)]

    def sizes_behind(self, assumption: Assumption) -> set[int]:
        """Return the sizes of the inputs that must keep their rows, for a table to have enough."""
        size = len(self._about(self._tables[assumption[:2]])[0])
        if int(assumption.value) <= size / 2:
            return set()
        return {size} & self._sizes or self._sizes

    def look_at(
        self, flow: Flow, number: int | None, name: str, table: RObject, is_read: bool
    ) -> None:
        """Add the types of a table's columns to its facts, and what may be assumed of them.

        `number` is that of the statement after which it is checked; None if nothing may be assumed.
        """
        (frame, plain), before = self._about(table), flow.variables.get(name, UNKNOWN)
        size = len(frame)
        has_groups = table.attr("port_groups").data or "port_rowwise" in table.attributes
        if "data.frame" not in table.classes or not plain or [*plain] != table.names or has_groups:
            return
        kind = next((_KINDS[each] for each in _KINDS if each in table.classes), "frame")
        if kind == "data.table":  # Any of its names can change it.
            flow.refuse(before.all_debts)
            return flow.bind(name, Facts("table", kind=kind))
        self._tables[number or 0, name] = table
        if is_read:
            self._inputs |= plain.keys()
            self._sizes.add(size)

        def assumed(what: Any, value: str | int) -> Needs | None:
            may_assume = number is not None and not self._any_data and size > 0
            return frozenset([Assumption(number or 0, name, what, value)]) if may_assume else None

        columns = {}
        for key, column in zip(plain, table.data, strict=True):
            facts = before.columns.get(key, UNKNOWN)
            if facts.cells is None:
                tokens = {"identity": flow.token(), "levels": flow.token()}
                facts = _type_of(column, is_read).but(debts=facts.debts, **tokens)
                if facts.cells == "number":
                    facts = facts.but(typed=assumed("numbers", key))
            if facts.owes(Gap.EMPTY) and not empty_in(frame[key]):
                facts = _settled(flow, facts, assumed("not_empty", key))
            if plain[key] and (needs := assumed("column", key)):
                facts = facts if facts.filled is not None else facts.but(filled=needs)
                if facts.cells == "text" and facts.sorts is None:
                    facts = facts.but(sorts=needs.union(facts.filled or ()))
            elif facts.cells == "text" and facts.filled is None and not empty_in(frame[key]):
                facts = facts.but(filled=assumed("not_empty", key))
            columns[key] = facts
        flow.refuse(d for key, x in before.columns.items() if key not in columns for d in x.debts)
        rows, labels = before.rows, table.attr("row.names")
        if rows is None:
            numbered = labels.type != "character" and not before.owes(Gap.LABELS)
            rows = Rows(flow.token(), flow.token(), numbered, unique=is_read)
            if is_read and numbered and labels.is_na().any():  # R's mark of 1 to n.
                rows = rows.but(start=0)
        # Another seed may give a computed table other rows, so only an input's are ever fixed.
        if rows.count is None and (exactly := assumed("rows" if is_read else "min_rows", size)):
            some = assumed("min_rows", 1) if rows.some is None else rows.some
            rows = rows.but(some=some, count=(size, exactly))
        facts = before.but(shape="table", cells=None, kind=kind, columns=columns, closed=True)
        flow.bind(name, facts.but(rows=rows, owned=before.owned or is_read))

    def look_at_vector(self, flow: Flow, number: int, name: str, vector: RObject) -> None:
        """Add what may be assumed of a vector. Its rows carry that it is one at all."""
        before, own = flow.variables.get(name, UNKNOWN), _type_of(vector, True)
        if before.kind == "settings" and not self._any_data:
            return flow.bind(name, before.but(about=_entries(vector)))
        is_unknown = before.shape is None and before.kind == "runtime"
        if self._any_data or own.cells is None or not (is_unknown or before.is_vector):
            return
        (frame, plain), site = self._about(vector), id(vector)
        if len(frame) < 2 or (site, 0) in flow.learned.withdrawn or before.owes(Gap.FROM_0):
            return
        self._tables[number, name] = vector
        is_plain = frozenset([Assumption(number, name, "column", name)])
        is_long, as_long = (
            frozenset([Assumption(number, name, "min_rows", size)]) for size in (1, len(frame))
        )
        facts, rows = before, before.rows
        if is_unknown:
            # pandas may drop R's names, so this is taken back if anything reads them.
            names = {Debt(Gap.LABELS, site, 0)} if vector.names else set()
            facts = own.but(
                shape="series",
                identity=before.identity,
                levels=flow.token(),
                labels="text" if own.cells == "factor" else None,
                debts=before.debts | names,
            )
            rows = Rows(flow.token(), flow.token(), frame.index.dtype.kind == "i", needs=is_long)
        rows = rows or Rows(flow.token(), flow.token())
        if rows.count is None:
            some = is_long if rows.some is None else rows.some
            rows = rows.but(some=some, count=(len(frame), as_long))
        if plain[""] and facts.filled is None:
            facts = facts.but(filled=is_plain)
        if plain[""] and facts.cells == "text" and facts.sorts is None:
            facts = facts.but(sorts=is_plain)
        flow.bind(name, facts.but(rows=rows))

    def checks(self, relied: set[Assumption]) -> dict[int, list[ast.stmt]]:
        """Return the calls of `parity.expect_plain`, by the statement that they follow."""
        checks: dict[int, list[ast.stmt]] = defaultdict(list)
        for number, name in sorted({assumption[:2] for assumption in relied}):
            own = [(each.what, each.value) for each in relied if each[:2] == (number, name)]
            value = self._tables[number, name]
            every = value.names if value.type == "list" else []
            columns = [key for key in every if ("column", key) in own]
            words: dict[str, Any] = {
                what: keys
                for what in ("numbers", "not_empty")
                if (keys := [key for key in every if (what, key) in own])
            }
            least = max((int(size) for what, size in own if what == "min_rows"), default=1)
            sizes: dict[str, Any] = {what: size for what, size in own if what == "rows"}
            words |= sizes or ({"min_rows": least} if least > 1 else {})
            words |= {} if every or ("column", name) in own else {"gaps": True}
            call: Any = filled_in("parity.expect_plain(D, **K)", D=ast.Name(name), K=words)
            if len(columns) == len(every) > _LISTED:
                call.args.append(ast.Starred(filled_in("D.columns", D=ast.Name(name))))
            else:
                call.args += map(ast.Constant, columns)
            checks[number].append(ast.Expr(call))
        return checks


def _entries(value: RObject) -> dict[str | None, Any]:
    """Return the names in a list, each with those within it."""
    return {name: _entries(part) for name, part in value.items()} if value.type == "list" else {}


def _settled(flow: Flow, column: Facts, needs: Needs | None) -> Facts:
    """Return the facts of pieces of text once it is checked that each has some."""
    if needs is None:
        return column
    flow.relied |= needs
    return column.but(filled=needs, debts=frozenset(d for d in column.debts if d.gap != Gap.EMPTY))


def _type_of(column: RObject, is_read: bool) -> Facts:
    if "dim" in column.attributes or (column.type == "logical" and column.is_na().all()):
        return UNKNOWN
    if column.classes == ["factor"]:
        return Facts(cells="factor", labels="text" if is_read else None)
    return UNKNOWN if column.classes else _TYPES.get(column.type, UNKNOWN)
