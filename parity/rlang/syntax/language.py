"""An expression tree to and from R's own form of it, a value of the type ``language``."""

from parity.rlang.syntax.expression import Call, Constant, Embedded, Function, Name, Node
from parity.rlang.values.nesting import Nested, unnest
from parity.rlang.values.robject import DTYPES, NA_INTEGER, NA_REAL, NULL, RObject, strings, symbol

_MAX_DEPTH = 400_000


def from_language(code: RObject) -> Node:
    """Return the tree of a call, a name or any other value."""
    return unnest(_node(code), _MAX_DEPTH)


def to_language(node: Node) -> RObject:
    """Return the code as R holds it."""
    return unnest(_language(node), _MAX_DEPTH)


def _node(code: RObject) -> Nested[Node]:
    if code.type == "symbol":
        return Name(code.data)
    if code.type == "NULL":
        return Constant("NULL", None)
    if code.type != "language":
        plain = code.type in ("logical", "integer", "double", "character") and not code.classes
        if not plain or len(code.data) != 1:
            return Embedded(code)
        value = code.data[0] if code.type == "character" else code.data[0].item()
        value = bool(value) if code.type == "logical" else value
        return Constant(code.type, None if code.is_na()[0] else value)
    (_, head), *rest = code.data
    defines = head.type == "symbol" and head.data == "function" and len(rest) > 1
    parts = []
    for name, part in rest[0][1].items() if defines else rest:
        parts.append((name or None, (yield _node(part))))
    if defines:
        return Function(tuple((k or "", v) for k, v in parts), (yield _node(rest[1][1])))
    return Call((yield _node(head)), tuple(parts))


def _language(node: Node) -> Nested[RObject]:
    if isinstance(node, Name):
        return symbol(node.name)
    if isinstance(node, Embedded):
        return node.value
    if isinstance(node, Constant):
        if node.type in ("NULL", "character"):
            return NULL if node.type == "NULL" else strings([node.value])
        missing = NA_REAL if node.type == "double" else NA_INTEGER
        value = missing if node.value is None else node.value
        return RObject(node.type, DTYPES[node.type](value).reshape(1))
    parts = []
    for name, part in node.arguments if isinstance(node, Call) else node.parameters:
        parts.append((name, (yield _language(part))))
    if isinstance(node, Call):
        return RObject("language", [(None, (yield _language(node.function))), *parts])
    formals = RObject("pairlist", parts) if parts else NULL
    cells = (symbol("function"), formals, (yield _language(node.body)), NULL)
    return RObject("language", [(None, cell) for cell in cells])
