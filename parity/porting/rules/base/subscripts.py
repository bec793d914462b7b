"""``[``, ``[[`` and ``$``, and assignments to them."""

from parity.porting import rlike
from parity.porting.translate.code import NUMBERS, UNKNOWN, Code, Type, literal, need, python
from parity.porting.translate.lab_syntax import word
from parity.porting.translate.readers import same_cells, same_rows
from parity.porting.translate.rule_table import Rule, invoke, rows, special
from parity.porting.translate.translator import Translator, column
from parity.rlang.syntax.expression import EMPTY, Call, Name


def _parts(t: Translator, call: Call, *options: str) -> tuple[Code, list[Code], dict[str, Code]]:
    named = {name: t.expression(node) for name, node in call.arguments if name in options}
    need(all(name is None or name in named for name, _ in call.arguments), "a named subscript")
    first, *subscripts = (node for name, node in call.arguments if name is None)
    x = t.expression(first)
    need(x.type.kind != "formula", "a part of a formula")
    return x, [python("...") if node == EMPTY else t.expression(node) for node in subscripts], named


def _is_empty(call: Call, at: int) -> bool:
    return [node for name, node in call.arguments if name is None][at + 1] == EMPTY


def _known_column(x: Code, key: object) -> bool:
    return x.type.shape == "table" and isinstance(key, str) and key in x.type.columns


@special("[")
def subscript(t: Translator, call: Call) -> Code:
    x, keys, options = _parts(t, call, "drop")
    if len(keys) == 2 and _is_empty(call, 1) and not _is_empty(call, 0):
        stays = x.type.shape == "table" and len(x.type.columns) > 1 and not options
        gives = x.type if stays else UNKNOWN
        return invoke(rlike.rows, x, keys[0], dots=options.items(), gives=gives)
    if len(keys) == 2 and _is_empty(call, 0) and not _is_empty(call, 1):
        return invoke(rlike.columns, x, keys[1], dots=options.items())
    return invoke(rlike.at, x, *keys, dots=options.items(), gives=same_cells([x.type]))


@special("[[")
def item(t: Translator, call: Call) -> Code:
    x, keys, _ = _parts(t, call)
    if len(keys) == 1 and _known_column(x, keys[0].constant):
        return column(x, keys[0].constant)
    return invoke(rlike.item, x, *keys)


@special("$")
def dollar(t: Translator, call: Call) -> Code:
    owner, name = call.operands[0], word(call.operands[1]) or ""
    if owner == Name(".data") and t.depth:
        return column(t.table, name)
    x = t.expression(owner)
    return column(x, name) if _known_column(x, name) else invoke(rlike.field, x, literal(name))


def _with_column(table: Type, name: object, value: Code) -> Type:
    """Return the type of a table after an assignment to a column, whose name may be unknown."""
    if table.shape != "table":
        return UNKNOWN
    if not isinstance(name, str):
        may_remove = value.type.cells is None and value.type.shape is None
        return table.but(columns={} if may_remove else dict.fromkeys(table.columns), closed=False)
    others = {other: cells for other, cells in table.columns.items() if other != name}
    if value.constant is None:
        return table.but(columns=others)
    if value.type.cells is None and value.type.shape is None:  # It may be NULL.
        return table.but(columns=others, closed=False)
    return table.but(columns=others | {name: value.type.cells})


@special("$<-")
def set_field(t: Translator, call: Call) -> Code:
    x, value = t.expression(call.operands[0]), t.expression(call.operands[2])
    name = word(call.operands[1]) or ""
    return invoke(rlike.assign, x, dots=[(name, value)], gives=_with_column(x.type, name, value))


@special("[<-", "[[<-")
def set_part(t: Translator, call: Call) -> Code:
    x, keys, options = _parts(t, call, "value")
    value, is_owned = options["value"], word(call.operands[0]) in t.owned
    if x.type.shape == "table":
        gives = _with_column(x.type, ..., value)
    elif x.type.shape == "vector" and value.type.cells == x.type.cells == "number":
        gives = NUMBERS
    else:
        gives = UNKNOWN
    function = rlike.set_at if call.name == "[<-" else rlike.set_item
    return invoke(
        function, x, *keys, value=value, in_place=literal(True) if is_owned else None, gives=gives
    )


rows(
    Rule("head", rlike.head, same_rows),
    Rule("tail", rlike.tail, same_rows),
    Rule("which", rlike.which, NUMBERS),
)
