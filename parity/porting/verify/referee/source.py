"""A user's script as statements: what each reads and sets, and whether the port had it."""

import ast
import symtable
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from types import CodeType

#: The function that a script is made to call after each of its statements.
HOOK = "__after_statement__"
_LOOPS = ast.For, ast.While
_BLOCKS = "body", "orelse", "finalbody"


@dataclass(frozen=True)
class Statement:
    """A statement that is in no loop. A whole loop is one."""

    line: int
    last_line: int
    #: With what the script's functions read, if it calls them.
    reads: frozenset[str]
    sets: frozenset[str]
    #: Whether it assigns to a part of something.
    in_place: bool
    #: Its place among the port's statements, if it is one of those; there may be several.
    places: tuple[int, ...]
    #: The lines of it and of the functions that it calls which the port lacks, with what each sets.
    edits: dict[int, frozenset[str]]


def names_set(node: ast.AST) -> frozenset[str]:
    """Return the variables that a statement assigns to, in whole or in part."""
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return frozenset([node.name])
    if isinstance(node, ast.Lambda | ast.comprehension):
        return frozenset()
    if isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
        root = node
        while isinstance(root, ast.Subscript | ast.Attribute):
            root = root.value
        if isinstance(root, ast.Name):
            return frozenset([root.id])
    return frozenset().union(*map(names_set, ast.iter_child_nodes(node)))


def loop_variables(statements: list[ast.stmt]) -> tuple[set[str], set[str]]:
    """Return the counters of loops, and the other variables that only loops set."""
    counters, inside, outside = set[str](), set[str](), set[str]()
    for statement in statements:
        loops = [node for node in ast.walk(statement) if isinstance(node, _LOOPS)]
        if loops and not isinstance(statement, ast.FunctionDef):
            counters.update(*(names_set(x.target) for x in loops if isinstance(x, ast.For)))
            inside |= names_set(statement)
        else:
            counters -= names_set(statement)
            outside |= names_set(statement)
    return counters, inside - outside


def _heads(node: ast.AST) -> Iterator[tuple[ast.stmt, str]]:
    """Yield each statement in a tree with its text, less that of the statements inside it."""
    for part in ast.walk(node):
        if isinstance(part, ast.stmt):
            yield part, ast.unparse(part).partition("\n")[0]


class Script:
    """A script, compiled so that it calls `HOOK` with the number of each statement it has run."""

    def __init__(self, path: Path, ported: list[ast.stmt]) -> None:
        self.path, self.statements = path, list[Statement]()
        tree = ast.parse(path.read_bytes(), path)
        self._places: dict[str, list[int]] = {}
        for place, node in enumerate(ported):
            self._places.setdefault(ast.dump(node), []).append(place)
        self._heads = {head for node in ported for _, head in _heads(node)}
        self._own = {node.name for node in ported if isinstance(node, ast.FunctionDef)}
        self._functions = {
            node.name: node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)
        }
        table = symtable.symtable(ast.unparse(tree), str(path), "exec")
        #: The variables of the module. A function's own of the same name are not the lab's.
        self.shared = {x.get_name() for x in table.get_symbols() if x.is_local()}
        hooked = ast.parse(path.read_bytes(), path)
        hooked.body = self._hooked(hooked.body)
        self.code: CodeType = compile(ast.fix_missing_locations(hooked), path, "exec")

    def at(self, line: int) -> Statement | None:
        """Return the innermost statement that has a line."""
        around = (x for x in self.statements if x.line <= line <= x.last_line)
        return min(around, key=lambda x: x.last_line - x.line, default=None)

    def _hooked(self, body: list[ast.stmt]) -> list[ast.stmt]:
        result = []
        for node in body:
            result.append(node)
            if isinstance(node, ast.ImportFrom) and node.module == "__future__":
                continue
            if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
                continue
            statement = self._described(node)
            is_own = statement.places or getattr(node, "name", "") in self._own
            if not is_own and not isinstance(node, (*_LOOPS, ast.ClassDef)):
                for holder in (node, *getattr(node, "handlers", ())):
                    for block in _BLOCKS:
                        if inner := getattr(holder, block, None):
                            setattr(holder, block, self._hooked(inner))
                            statement = replace(statement, sets=frozenset())
            call = ast.Call(ast.Name(HOOK, ast.Load()), [ast.Constant(len(self.statements))], [])
            result.append(ast.copy_location(ast.Expr(call), node))
            self.statements.append(statement)
        return result

    def _described(self, node: ast.stmt) -> Statement:
        reads, parts = set[str](), [] if isinstance(node, ast.FunctionDef) else [node]
        for part in parts:
            names = {x.id for x in ast.walk(part) if isinstance(x, ast.Name) and _is_read(x, part)}
            parts += [self._functions[name] for name in (names - reads) & self._functions.keys()]
            reads |= names
        edits = {
            x.lineno: frozenset() if hasattr(x, "body") else names_set(x)
            for part in parts
            for x, head in _heads(part)
            if head not in self._heads and not isinstance(x, ast.FunctionDef)
        }
        in_place = any(
            isinstance(x, ast.AugAssign)
            or (isinstance(x, ast.Subscript | ast.Attribute) and isinstance(x.ctx, ast.Store))
            for x in ast.walk(node)
        )
        places = tuple(self._places.get(ast.dump(node), ()))
        last = node.end_lineno or node.lineno
        return Statement(
            node.lineno, last, frozenset(reads), names_set(node), in_place, places, edits
        )


def _is_read(name: ast.Name, statement: ast.AST) -> bool:
    return isinstance(name.ctx, ast.Load) or isinstance(statement, (ast.AugAssign, *_LOOPS))
