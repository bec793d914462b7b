"""dplyr and tibble."""

import ast
import inspect
from dataclasses import replace

from parity.porting import rlike
from parity.porting.rules.tidy.columns import by_name, key, listed, selection
from parity.porting.translate.code import (
    FLAG,
    NUMBER,
    NUMBERS,
    TABLE,
    Code,
    Type,
    literal,
    need,
    python,
)
from parity.porting.translate.functions import function
from parity.porting.translate.lab_syntax import as_written, names_in, word
from parity.porting.translate.packages import from_package
from parity.porting.translate.readers import masked, over_columns, verb_rows
from parity.porting.translate.rule_table import Context, Rule, invoke, matched, rows, special
from parity.porting.translate.translator import Translator
from parity.rlang.syntax.deparse import deparse
from parity.rlang.syntax.expression import Call, Constant, Name, Node, operands_of

_PLACES = {"_by": selection, "by": selection, "_before": selection, "_after": selection}


def _title(node: Node) -> str | None:
    node = as_written(node)
    if isinstance(node, Name):
        return node.name
    return None if operands_of(node, "across") else deparse(node)


def _key_title(node: Node) -> str | None:
    return None if isinstance(node, Name) or operands_of(node, "across", "pick") else deparse(node)


def _same_columns(types: list[Type]) -> Type:
    """Computed keys add columns, of which nothing is known."""
    is_plain = all(type.kind != "function" for type in types[1:])
    return verb_rows(types).but(kind=None) if is_plain else TABLE


def _verb(rule: Rule) -> None:
    """Enter a verb with R's dots, in which an option that it lacks must not become a column."""

    @special(*rule.names.split())
    def translate(t: Translator, call: Call) -> Code:
        _need_known(rule, call)
        return rule(t, call)


def _need_known(rule: Rule, call: Call) -> None:
    for name, node in call.arguments:
        is_option = (name or "").startswith(".")
        known = inspect.unwrap(rule.function).__kwdefaults__ or {}
        need(not is_option or str(name).replace(".", "_") in known, f"{call.name}() with {name}=")
        need(not operands_of(node, ":="), f"{call.name}() with :=")


def _making(rule: Rule, summarises: bool = False, keeps: bool = False) -> None:
    """Enter a verb whose arguments see the columns that those before them have made."""

    @special(*rule.names.split())
    def translate(t: Translator, call: Call) -> Code:
        _need_known(rule, call)
        names = {id(node): name or _title(node) for name, node in call.arguments}
        after: list[Type] = []

        def read(t: Translator, node: Node, context: Context) -> Code:
            assert context.first is not None
            table = after[-1] if after else verb_rows([context.first.type])
            # A summary is a scalar, where the column of its name was a vector.
            seen = table.but(shape=None) if summarises and after else table
            code = t.expression(node) if isinstance(node, Constant) else over_columns(t, node, seen)
            if (name := names[id(node)]) is None:
                after.append(table.but(columns=dict.fromkeys(table.columns), closed=False))
            elif node == Constant("NULL", None):
                columns = {other: x for other, x in table.columns.items() if other != name}
                after.append(table.but(columns=columns))
            else:
                after.append(table.but(columns={**table.columns, name: None}))
            return code

        code = replace(rule, reads={"...": read, **_PLACES}, titles=_title, verb=True)(t, call)
        return Code(code.tree, after[-1] if keeps and after else TABLE)


def descending(t: Translator, node: Node, context: Context) -> Code:
    """Read a key to sort by."""
    if inside := operands_of(node, "desc"):
        return invoke(rlike.Descending, key(t, inside[0], context))
    return key(t, node, context)


def _pulled(t: Translator, node: Node, context: Context) -> Code:
    return t.expression(node) if operands_of(node, "-") else selection(t, node, context)


def _typed(t: Translator, node: Node, context: Context) -> Code:
    """Read a value for which it matters whether a number is an integer."""
    code = t.expression(node)
    is_integer = isinstance(node, Constant) and node.type == "integer" and node.value is not None
    return python("np.int64(X)", NUMBER, X=code) if is_integer else code


def _keys(t: Translator, node: Node, context: Context) -> Code:
    """Read the ``by`` of a join, which ``join_by`` may give."""
    if not (parts := operands_of(node, "join_by")):
        return t.expression(node)
    pairs = [[word(side) for side in operands_of(part, "==") or [part, part]] for part in parts]
    need(all(map(all, pairs)), "this join_by()")
    return by_name([(str(left), literal(right)) for left, right in pairs])


_making(Rule("mutate", rlike.mutate), keeps=True)
_making(Rule("transmute", rlike.transmute))
_making(Rule("summarise summarize", rlike.summarise), summarises=True)
_KEYS = {"...": key, "named": masked, "wt": masked}
_CHOICES = {"...": selection, **_PLACES}
_MASKED = {"...": masked, "order_by": masked, "wt": masked, "weight": masked, **_PLACES}

_verb(Rule("group_by", rlike.group_by, _same_columns, reads=_KEYS, titles=_key_title, verb=True))
_verb(Rule("count", rlike.count, TABLE, reads=_KEYS, titles=_key_title, verb=True))
_verb(
    Rule("add_count add_tally", rlike.add_count, TABLE, reads=_KEYS, titles=_key_title, verb=True)
)
_verb(Rule("distinct", rlike.distinct, TABLE, reads=_KEYS, titles=_key_title, verb=True))
_verb(Rule("select", rlike.select, TABLE, reads=_CHOICES, verb=True))
_verb(Rule("rename", rlike.rename, TABLE, reads=_CHOICES, verb=True))
_verb(Rule("bind_rows", rlike.bind_rows, TABLE))
_verb(Rule("bind_cols", rlike.bind_cols, TABLE))

_ANY_RELATIONSHIP = ("relationship", Constant("character", "many-to-many"))

rows(
    Rule("filter", rlike.filter, verb_rows, reads=_MASKED, verb=True),
    Rule("slice", rlike.slice, verb_rows, reads=_MASKED, verb=True),
    Rule("slice_head", rlike.slice_head, verb_rows, reads=_MASKED, verb=True),
    Rule("slice_tail", rlike.slice_tail, verb_rows, reads=_MASKED, verb=True),
    Rule("slice_min", rlike.slice_min, verb_rows, reads=_MASKED, verb=True),
    Rule("slice_max", rlike.slice_max, verb_rows, reads=_MASKED, verb=True, like=rlike.slice_min),
    Rule("slice_sample", rlike.slice_sample, verb_rows, reads={"weight_by": masked}, verb=True),
    Rule("sample_n", rlike.sample_n, verb_rows, reads=_MASKED, verb=True),
    Rule("sample_frac", rlike.sample_frac, verb_rows, reads=_MASKED, verb=True),
    Rule("top_n", rlike.top_n, verb_rows, reads=_MASKED, verb=True),
    Rule("arrange", rlike.arrange, verb_rows, reads={"...": descending}, verb=True),
    Rule("tally", rlike.tally, TABLE, reads=_MASKED, verb=True),
    Rule("ungroup", rlike.ungroup, verb_rows, reads=_CHOICES, verb=True),
    Rule("rowwise", rlike.rowwise, verb_rows, verb=True),
    Rule("group_vars", rlike.group_vars),
    Rule("group_size", rlike.group_size, NUMBERS),
    Rule("n_groups", rlike.n_groups, NUMBER),
    Rule("relocate", rlike.relocate, verb_rows, reads=_CHOICES, verb=True),
    Rule("pull", rlike.pull, reads={"var": _pulled}, verb=True),
    Rule(
        "rename_with",
        rlike.rename_with,
        TABLE,
        {".fn": "fn", ".cols": "cols"},
        reads={"fn": function, "cols": selection},
        passes=True,
        verb=True,
    ),
    *(
        Rule(name, getattr(rlike, name), TABLE, reads={"by": _keys}, verb=True)
        for name in ("left_join", "inner_join", "right_join", "full_join")
    ),
    Rule("semi_join", rlike.semi_join, verb_rows, reads={"by": _keys}, verb=True),
    Rule("anti_join", rlike.anti_join, verb_rows, reads={"by": _keys}, verb=True),
    # Vectors.
    Rule("desc", rlike.desc),
    Rule("if_else", rlike.if_else),
    Rule("between", rlike.between),
    Rule("near", rlike.near),
    Rule("coalesce", rlike.coalesce),
    Rule("na_if", rlike.na_if),
    Rule("recode", rlike.recode, reads={"...": _typed}),
    Rule("recode_factor", rlike.recode_factor, reads={"...": _typed}),
    Rule("n_distinct", rlike.n_distinct, NUMBER),
    Rule("lag", rlike.lag, when=from_package("dplyr", "stats")),
    *(
        Rule(name, getattr(rlike, name), renamed={"na_rm": "skipna"})
        for name in ("lead", "first", "last", "nth", "cumall", "cumany")
    ),
    *(
        Rule(name, getattr(rlike, name), NUMBERS)
        for name in ("min_rank", "dense_rank", "percent_rank", "cume_dist", "ntile", "cummean")
    ),
    # tibble.
    Rule("as_tibble as.tibble as_data_frame", rlike.as_tibble, TABLE),
    Rule("is_tibble", rlike.is_tibble, FLAG),
    Rule("enframe", rlike.enframe, TABLE),
    Rule("deframe", rlike.deframe),
    *(
        Rule(name, getattr(rlike, name), TABLE, verb=True)
        for name in ("rownames_to_column", "rowid_to_column", "column_to_rownames")
    ),
    Rule("remove_rownames", rlike.remove_rownames, TABLE, verb=True),
)


@special("tibble", "data_frame", "add_column", "add_row")
def tibble(t: Translator, call: Call) -> Code:
    """A new column sees those before it, and no others."""
    adds = call.name.startswith("add_")
    given, columns = matched(call, *([".data"] if adds else []), "...", ".before", ".after")
    data = [t.expression(given.pop(".data"))] if adds else []
    made: list[str] = []
    pairs = []
    for name, node in columns:
        need(not (name or "").startswith(".") and not operands_of(node, ":="), "this tibble")
        if set(made) & set(names_in(node)):
            code = over_columns(t, node, Type(columns=dict.fromkeys(made), closed=True))
        else:
            code = t.expression(node)
        is_table = name is None and code.type.shape == "table"
        pairs.append((None if is_table else name or _title(node), code))
        made += [str(pairs[-1][0])]
        made += code.type.columns if is_table else []
    places = {f"_{name[1:]}": t.expression(node) for name, node in given.items()}
    head = getattr(rlike, call.name) if adds else rlike.tibble
    return invoke(head, *data, dots=[*pairs, *places.items()], gives=TABLE)


@special("tribble")
def tribble(t: Translator, call: Call) -> Code:
    _, cells = matched(call, "...")
    names = [literal(word(x[0])) for _, node in cells if (x := operands_of(node, "~"))]
    values = [t.expression(node) for _, node in cells[len(names) :]]
    return invoke(rlike.tribble, listed(names), *values, gives=TABLE)


@special("n")
def group_size(t: Translator, call: Call) -> Code:
    return python("np.int64(len(X))", NUMBER, X=t.table)


@special("row_number")
def row_number(t: Translator, call: Call) -> Code:
    if call.arguments:
        return invoke(rlike.row_number, t.expression(call.operands[0]), gives=NUMBERS)
    return python("rlike.seq_len(len(X))", NUMBERS, X=t.table)


@special("case_when", "case_match")
def case_when(t: Translator, call: Call) -> Code:
    given, cases = matched(call, *([".x"] if call.name == "case_match" else []), "...", ".default")
    need(all(len(operands_of(case, "~")) == 2 for _, case in cases), f"this {call.name}()")
    first = [t.expression(given[".x"])] if ".x" in given else []
    pairs = [ast.Tuple([t.expression(x).tree for x in operands_of(case, "~")]) for _, case in cases]
    default = t.optional(given.get(".default"))
    return invoke(getattr(rlike, call.name), *first, *pairs, _default=default)


@special(
    "left_join", "inner_join", "right_join", "full_join",
    when=lambda t, call: _ANY_RELATIONSHIP in call.arguments,
)  # fmt: skip
def unchecked_join(t: Translator, call: Call) -> Code:
    """Any other relationship is a check of the keys, which the runtime does not make."""
    arguments = tuple(pair for pair in call.arguments if pair != _ANY_RELATIONSHIP)
    return t.expression(Call(call.function, arguments))
