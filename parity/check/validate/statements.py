"""A Python script's statements: what each names, and a copy of the script that announces them."""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

#: The function that is called with a statement's number before it, and with None as main ends.
ANNOUNCE = "__parity__"
_FUNCTIONS = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
_EXITS = ("exit", "quit", "SystemExit")


@dataclass(frozen=True)
class Statement:
    line: int
    last_line: int
    #: The variables that it reads, and those that it may change, in the order of the source.
    reads: frozenset[str]
    stores: tuple[str, ...]
    #: Those that it surely gives a whole new value.
    binds: frozenset[str]
    #: The names of attributes and keywords, which tell what it calls.
    words: frozenset[str]
    #: The number of the ``if`` or ``try`` that it is in.
    guard: int | None


class Outline:
    """Numbers the statements of the script and of its main function, but not those in loops."""

    def __init__(self, tree: ast.Module) -> None:
        self.statements: list[Statement] = []
        #: By the name of a function or a class of the script's, what it reads, changes and calls.
        self.bodies: dict[str, Statement] = {}
        own = {node.name: node for node in tree.body if isinstance(node, ast.FunctionDef)}
        self._main = own.get("main") or own.get(_started_by(tree.body[-1]) if tree.body else "")
        self.has_main = "main" in own
        self.arguments = _arguments(self._main) if self._main else set()
        tree.body = self._announced(tree.body, None)
        self.tree = ast.fix_missing_locations(tree)

    def _announced(self, body: list[ast.stmt], guard: int | None) -> list[ast.stmt]:
        announced: list[ast.stmt] = []
        for node in body:
            is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
            if not (is_text or getattr(node, "module", None) == "__future__"):
                announced.append(ast.copy_location(_announce(len(self.statements)), node))
                self._add(node, guard)
            announced.append(node)
        return announced

    def _add(self, node: ast.stmt, guard: int | None) -> None:
        number = len(self.statements)
        if node is self._main:
            self.statements.append(described(node, guard, []))
            start = 0 if ast.get_docstring(node) is None else 1
            body = self._announced(node.body[start:], None) or [ast.Pass()]
            node.body[start:] = [ast.Try(body, [], [], [_announce(None)])]
        elif isinstance(node, ast.If | ast.Try):
            self.statements.append(
                described(node, guard, [node.test] if isinstance(node, ast.If) else [])
            )
            for part in (node, *getattr(node, "handlers", ())):
                for name in ("body", "orelse", "finalbody"):
                    if getattr(part, name, None):
                        setattr(part, name, self._announced(getattr(part, name), number))
        else:
            self.statements.append(statement := described(node, guard, [node]))
            if any(isinstance(part, _FUNCTIONS) for part in ast.walk(node)):
                self.bodies |= dict.fromkeys(statement.binds, statement)

    def reached(self, statement: Statement) -> list[Statement]:
        """Return a statement, and the definitions of the script's functions that it may call."""
        found = [statement]
        for each in found:
            called = (self.bodies[name] for name in each.reads & self.bodies.keys())
            found += [body for body in set(called) if body not in found]
        return found


def described(node: ast.stmt | ast.expr, guard: int | None, read: Iterable[ast.AST]) -> Statement:
    """Describe a statement, of which the parts in `read` run before the next is announced."""
    parts = list(read)
    inner = [part for each in parts for part in ast.walk(each)]
    reads = {name.id for each in parts for name in _free(each) if isinstance(name.ctx, ast.Load)}
    for part in inner:
        if isinstance(part, ast.AugAssign) and isinstance(part.target, ast.Name):
            reads.add(part.target.id)
    changed = [name for name in _free(node) if not isinstance(name.ctx, ast.Load)]
    for part in ast.walk(node):
        if isinstance(part, ast.Subscript | ast.Attribute) and not isinstance(part.ctx, ast.Load):
            while isinstance(part, ast.Subscript | ast.Attribute):
                part = part.value
            changed += [part] if isinstance(part, ast.Name) else []
    stores = [name.id for name in sorted(changed, key=lambda name: (name.lineno, name.col_offset))]
    binds = _bound(node)
    words = {getattr(part, "attr", None) or getattr(part, "arg", None) or "" for part in inner}
    lines = node.lineno, node.end_lineno or node.lineno
    stores = list(dict.fromkeys([*stores, *sorted(binds)]))
    return Statement(*lines, frozenset(reads), tuple(stores), binds, frozenset(words), guard)


def _bound(node: ast.AST) -> frozenset[str]:
    if isinstance(node, ast.Assign | ast.AnnAssign):
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        flat = (part for target in targets for part in getattr(target, "elts", [target]))
        return frozenset(part.id for part in flat if isinstance(part, ast.Name))
    if isinstance(node, ast.Import | ast.ImportFrom):
        return frozenset(alias.asname or alias.name.partition(".")[0] for alias in node.names)
    return frozenset([node.name] if isinstance(node, ast.FunctionDef | ast.ClassDef) else [])


def _arguments(function: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> set[str]:
    return {part.arg for part in ast.walk(function.args) if isinstance(part, ast.arg)}


def _free(node: ast.AST) -> Iterator[ast.Name]:
    """Yield the names in some code, but for the local ones of the functions in it."""
    if isinstance(node, ast.Name):
        yield node
    names = [name for child in ast.iter_child_nodes(node) for name in _free(child)]
    own: set[str] = set()
    if isinstance(node, _FUNCTIONS):
        own = _arguments(node) | {name.id for name in names if isinstance(name.ctx, ast.Store)}
        own -= {n for part in ast.walk(node) if isinstance(part, ast.Global) for n in part.names}
        yield from _free(node.args)  # A default is computed outside.
    yield from (name for name in names if name.id not in own)


def _announce(number: int | None) -> ast.stmt:
    return ast.Expr(ast.Call(ast.Name(ANNOUNCE, ast.Load()), [ast.Constant(number)], []))


def _started_by(node: ast.AST | None, guarded: bool = False) -> str:
    """Name the function that a last statement calls: under a condition, or with no arguments."""
    if isinstance(node, ast.If):
        return _started_by(node.body[-1], True)
    if isinstance(node, ast.Expr | ast.Raise):
        return _started_by(node.value if isinstance(node, ast.Expr) else node.exc, guarded)
    if not isinstance(node, ast.Call):
        return ""
    name = getattr(node.func, "id", "")
    if (name or getattr(node.func, "attr", "")) in _EXITS and node.args:
        return _started_by(node.args[0], guarded)
    return name if guarded or not (node.args or node.keywords) else ""
