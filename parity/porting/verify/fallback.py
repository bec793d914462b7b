"""Python that loads what R computed, for a statement that has no translation."""

import re
from contextlib import suppress
from pathlib import Path

import numpy as np

from parity.porting import rlike
from parity.porting.translate.code import Code, assignment, lines, literal, source, variable
from parity.porting.translate.names import Names
from parity.porting.translate.rule_table import invoke
from parity.porting.values.forms import has_form
from parity.porting.values.stored import value_file
from parity.porting.verify.expected import Expected
from parity.porting.verify.pieces import Place
from parity.porting.verify.trace import Effects
from parity.porting.verify.workspace import is_our_stream
from parity.rlang.values.robject import RObject, strings

FOLDER = "r_values"


def _identical(a: RObject, b: RObject) -> bool:
    if a.type != b.type or a.attributes.keys() != b.attributes.keys():
        return False
    if not all(_identical(a.attributes[key], b.attributes[key]) for key in a.attributes):
        return False
    if isinstance(a.data, np.ndarray):
        return a.data.tobytes() == b.data.tobytes()
    if a.type == "list":
        return len(a.data) == len(b.data) and all(map(_identical, a.data, b.data))
    return bool(a.data == b.data)


def new_columns(old: RObject | None, new: RObject) -> dict[str, RObject] | None:
    """Return the columns by which a table differs from an earlier one, if it keeps any."""
    if old is None or "data.frame" not in new.classes or old.names != new.names[: len(old.names)]:
        return None
    same_rows = all(
        _identical(old.attr(k), new.attr(k)) for k in ("class", "row.names", "port_groups")
    )
    if not same_rows or not all(new.names) or len(set(new.names)) < len(new.names):
        return None
    changed = {name or "": x for name, x in new.items() if not _identical(old.get(name or ""), x)}
    is_plain = all(x.type != "list" and "dim" not in x.attributes for x in changed.values())
    return changed if is_plain and len(changed) < len(new.names) else None


def _printed_alone(effects: Effects) -> list[RObject]:
    """Return the value that is all of a statement's output, if Python can hold it."""
    alone = len(effects.shown) == len(effects.text) == 1 and effects.shown[0].type != "NULL"
    return effects.shown if alone and has_form(effects.shown[0]) else []


class Fallback:
    """Keeps R's values as files, and writes the lines that load them."""

    def __init__(self, names: Names) -> None:
        self._names = names
        #: The contents of the files, by their paths in the port.
        self.files: dict[str, bytes] = {}
        #: The line of the statement at hand.
        self.line = Place("", 0)

    def variables(self, effects: Effects, tables: dict[str, RObject]) -> list[str]:
        """Load each variable or, where it is one of `tables` with other columns, only those."""
        statements = []
        for name, value in effects.changed.items():
            if not has_form(value):
                continue
            target = self._names[name]
            found = ((old, new_columns(table, value)) for old, table in tables.items())
            old, columns = min(
                ((old, columns) for old, columns in found if columns is not None),
                key=lambda pair: (len(pair[1]), pair[0] != name),
                default=("", None),
            )
            if columns is None:
                statements.append(assignment(target, self._load(target, value)))
                continue
            loads = [
                (key, self._load(f"{target}_{self._names[key]}", x)) for key, x in columns.items()
            ]
            table = variable(self._names[old])
            if loads or old != name:
                statements.append(
                    assignment(target, invoke(rlike.assign, table, dots=loads) if loads else table)
                )
        return source(statements)

    def files_written(self, effects: Effects) -> list[str]:
        statements = []
        for path, content in effects.files.items():
            kept = Path(self.keep(self.line, Path(path).stem, Path(path).suffix, content))
            about = self._value(f"{kept.stem.partition('_')[2]}_file", strings(kept.name))
            statements += lines("rlike.restore_file(A, B)", A=about, B=literal(path))
        return source(statements)

    def output(self, effects: Effects) -> list[str]:
        if not effects.output.strip():
            return []
        [value] = _printed_alone(effects) or [strings(effects.output.rstrip())]
        return source(lines("print(X)", X=self._load("printed", value)))

    def expected(self, effects: Effects) -> Expected:
        """Return the loaded effects that other Python could have too. R's own wording is none."""
        files = {}
        for path, content in effects.files.items():
            with suppress(UnicodeError):
                files[path] = content.decode()
        variables = {self._names[n]: x for n, x in effects.changed.items() if has_form(x)}
        stream = effects.stream if effects.moved and is_our_stream(effects.stream) else None
        return Expected(variables, _printed_alone(effects), files=files, stream=stream)

    def stream(self, stream: RObject, line: Place) -> list[str]:
        """This is asked for later than the rest, once it is known that something draws again."""
        if not is_our_stream(stream):
            return []
        path = self.keep(line, "stream", ".json", value_file(stream))
        return source(lines("rlike.restore_stream(X)", X=literal(path)))

    def _load(self, stem: str, value: RObject) -> Code:
        return invoke(rlike.load, self._value(stem, value))

    def _value(self, stem: str, value: RObject) -> Code:
        return literal(self.keep(self.line, stem, ".json", value_file(value)))

    def keep(self, line: Place, stem: str, suffix: str, content: bytes) -> str:
        taken, number = {path.lower() for path in self.files}, 1
        script = re.sub(r"[^A-Za-z0-9]", "", Path(line.file).stem)[:40]
        start = f"{FOLDER}/{script}{'-' * bool(script)}line{line.line}_{stem[:40]}"
        path = f"{start}{suffix}"
        while path.lower() in taken:
            path = f"{start}_{(number := number + 1)}{suffix}"
        self.files[path] = content
        return path
