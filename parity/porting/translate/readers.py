"""Readers for the arguments that R does not simply evaluate, and the types that rows share."""

from collections.abc import Callable

from parity.porting import rlike
from parity.porting.translate.code import (
    NUMBERS,
    TABLE,
    UNKNOWN,
    Cells,
    Code,
    Type,
    function_of,
    literal,
    variable,
)
from parity.porting.translate.lab_syntax import as_written
from parity.porting.translate.rule_table import Context, Reader, invoke
from parity.porting.translate.translator import Translator
from parity.rlang.syntax.deparse import deparse
from parity.rlang.syntax.expression import Constant, Name, Node, operands_of

_OPTIONS = ("row_names", "check_names", "strings_as_factors")
_TABLE_NAMES = ("d", "df", "tbl")


def over_columns(t: Translator, node: Node, table: Type) -> Code:
    """Return code that sees a table's columns, as a function of that table."""
    name = t.names.spare(*(f"{wish}{t.depth or ''}" for wish in _TABLE_NAMES))
    with t.columns_of(variable(name, table)), t.collecting(None):
        code = t.expression(node)
    return function_of([name], code)


def masked(t: Translator, node: Node, context: Context) -> Code:
    """Read an argument in which names mean the columns of the first."""
    assert context.first is not None
    if isinstance(node, Constant):
        return t.expression(node)
    return over_columns(t, node, context.first.type)


def with_text(t: Translator, node: Node, context: Context) -> Code:
    """Read an unnamed argument whose text in R may become a column's name."""
    code = t.expression(node)
    if code.type.shape == "table":
        return code
    text = deparse(as_written(node), 500).split("\n")[0]
    return invoke(rlike.Unnamed, literal(text), code, gives=code.type)


def titled(t: Translator, node: Node, context: Context) -> Code:
    """Read one of the dots as `with_text` does. A vector's own name can be a plain keyword."""
    if not isinstance(node, Name) or node.name in _OPTIONS or not t.is_flat(node):
        return with_text(t, node, context)
    code = t.expression(node)
    return invoke(rlike.named, literal(node.name), code, gives=code.type)


def evaluated(t: Translator, node: Node, context: Context) -> Code:
    return t.expression(node)


#: The readers of the dots of ``data.frame`` and its kin.
TITLED: dict[str, Reader] = {"...": titled, "named": evaluated}


def _place(t: Translator, node: Node, folders: set[str]) -> Code:
    while inner := operands_of(node, "url", "file"):
        node = inner[0]
    code = t.expression(node)
    if t.is_project:
        given = code.constant
        stays = isinstance(given, str) and t.places.get(given, rlike.in_port(given)) == given
        return code if stays or str(given).startswith("/dev/") else invoke(rlike.located, code)
    if isinstance(given := code.constant, str):
        if given in t.places or given.startswith("/dev/") or rlike.in_port(given) == given:
            return literal(t.places.get(given, given))
        if not folders:  # R has not come to this path, which leads out of the port.
            return literal(rlike.in_port(given))
    # Even a path that stayed inside the port may lead out of it in another run.
    return invoke(rlike.in_port, code, *map(literal, sorted(folders)))


def path(t: Translator, node: Node, context: Context | None = None) -> Code:
    """Read the name of a file to read. Its place in the port need not be the author's."""
    folders = {place.rpartition("/")[0] for given, place in t.places.items() if given != place}
    return _place(t, node, (folders | ({"data"} if len(t.scopes) > 1 else set())) - {""})


def target(t: Translator, node: Node, context: Context | None = None) -> Code:
    """Read the name of a file to write."""
    return _place(t, node, set())


def elementwise(cells: Cells) -> Callable[[list[Type]], Type]:
    """The type of a result with an element for each of the first argument's."""

    def gives(types: list[Type]) -> Type:
        others = all(type.shape == "scalar" for type in types[1:])
        first = types[0]
        if first.shape == "vector" and others:
            return Type("vector", cells)
        # A logical scalar may be NA, so it is no flag.
        is_scalar = first.shape == "scalar" and others and cells == "number"
        return Type("scalar" if is_scalar else None, cells)

    return gives


def same_rows(types: list[Type]) -> Type:
    """The type of some of a table's rows."""
    return types[0] if types[0].shape == "table" else UNKNOWN


def verb_rows(types: list[Type]) -> Type:
    """The same for a function that takes nothing but tables."""
    return types[0] if types[0].shape == "table" else TABLE


def same_cells(types: list[Type]) -> Type:
    """The type of some of a vector's elements."""
    return NUMBERS if types and types[0].cells == "number" else UNKNOWN
