"""What R's values show of a lab's tables, and the lines that state what is assumed of them."""

import ast
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from parity.porting.plain.facts import UNKNOWN, Assumption, Facts, Gap, Needs, Rows
from parity.porting.plain.flow import Flow, assigned_in
from parity.porting.plain.table import filled_in
from parity.porting.values.forms import has_form, python_form
from parity.porting.values.plainness import fault_of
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
        #: By a table's id, which of its columns are plain, and its number of rows.
        self._seen: dict[int, tuple[dict[str, bool], int]] = {}
        #: By the number of a statement and a variable, the table that it left there.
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

    def _about(self, table: RObject) -> tuple[dict[str, bool], int]:
        if id(table) not in self._seen:
            frame = python_form(table) if has_form(table) else None
            frame = frame if isinstance(frame, pd.DataFrame) else pd.DataFrame()
            plain = {str(name): not fault_of(column) for name, column in frame.items()}
            self._seen[id(table)] = plain, len(frame)
        return self._seen[id(table)]

    def sizes_behind(self, assumption: Assumption) -> set[int]:
        """Return the sizes of the inputs that must keep their rows, for a table to have enough."""
        size = self._about(self._tables[assumption[:2]])[1]
        if int(assumption.value) <= size / 2:
            return set()
        return {size} & self._sizes or self._sizes

    def look_at(
        self, flow: Flow, number: int | None, name: str, table: RObject, is_read: bool
    ) -> None:
        """Add the types of a table's columns to its facts, and what may be assumed of them.

        `number` is that of the statement after which it is checked; None if nothing may be assumed.
        """
        (plain, size), before = self._about(table), flow.variables.get(name, UNKNOWN)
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
            if plain[key] and (needs := assumed("column", key)):
                facts = facts if facts.filled is not None else facts.but(filled=needs)
                if facts.cells == "text" and facts.sorts is None:
                    facts = facts.but(sorts=needs.union(facts.filled or ()))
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

    def checks(self, relied: set[Assumption]) -> dict[int, list[ast.stmt]]:
        """Return the calls of `parity.expect_plain`, by the statement that they follow."""
        checks: dict[int, list[ast.stmt]] = defaultdict(list)
        for number, name in sorted({assumption[:2] for assumption in relied}):
            own = [(each.what, each.value) for each in relied if each[:2] == (number, name)]
            every = self._tables[number, name].names
            columns = [key for key in every if ("column", key) in own]
            least = max((int(value) for what, value in own if what == "min_rows"), default=1)
            sizes: dict[str, Any] = {what: value for what, value in own if what == "rows"}
            sizes = sizes or ({"min_rows": least} if least > 1 else {})
            call: Any = filled_in("parity.expect_plain(D, **K)", D=ast.Name(name), K=sizes)
            if len(columns) == len(every) > _LISTED:
                call.args.append(ast.Starred(filled_in("D.columns", D=ast.Name(name))))
            else:
                call.args += map(ast.Constant, columns)
            checks[number].append(ast.Expr(call))
        return checks


def _type_of(column: RObject, is_read: bool) -> Facts:
    if "dim" in column.attributes or (column.type == "logical" and column.is_na().all()):
        return UNKNOWN
    if column.classes == ["factor"]:
        return Facts(cells="factor", labels="text" if is_read else None)
    return UNKNOWN if column.classes else _TYPES.get(column.type, UNKNOWN)
