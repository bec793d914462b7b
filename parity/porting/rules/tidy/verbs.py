"""dplyr."""

import ast

from parity.porting import rlike
from parity.porting.translate.code import NUMBER, NUMBERS, TABLE, Code, Type, literal, need, python
from parity.porting.translate.functions import function
from parity.porting.translate.lab_syntax import bare
from parity.porting.translate.readers import masked, over_columns, verb_rows
from parity.porting.translate.rule_table import Context, Rule, invoke, matched, rows, special
from parity.porting.translate.translator import Translator
from parity.rlang.syntax.deparse import deparse
from parity.rlang.syntax.expression import Call, Constant, Name, Node, operands_of


def selection(t: Translator, node: Node, context: Context) -> Code:
    """Read tidyselect's language, in which a bare name is a column's."""
    node, table = bare(node), context.first.type if context.first else TABLE
    if isinstance(node, Name):
        if node.name in table.columns or not t.is_variable(node.name):
            return literal(node.name)
        need(table.closed, "a name that may be a column or a variable")
        return t.variable(node.name)
    if len(parts := operands_of(node, "-", "!")) == 1:
        inside = operands_of(bare(parts[0]), "c") or parts
        return invoke(rlike.without, *(selection(t, part, context) for part in inside))
    if parts := operands_of(node, ":"):
        return invoke(rlike.through, *(selection(t, part, context) for part in parts))
    if isinstance(node, Call) and node.name == "c" and not any(name for name, _ in node.arguments):
        return Code(ast.List([selection(t, part, context).tree for part in node.operands]))
    return t.expression((operands_of(node, "all_of") or [node])[0])


def key(t: Translator, node: Node, context: Context) -> Code:
    """Read a column's name, or else what is computed from the columns."""
    need(not operands_of(node, "across"), "across() as a key")
    return literal(node.name) if isinstance(node, Name) else masked(t, node, context)


def _title(node: Node) -> str | None:
    return None if operands_of(node, "across") else deparse(node)


def _key_title(node: Node) -> str | None:
    return None if isinstance(node, Name) else deparse(node)


def _same_columns(types: list[Type]) -> Type:
    """Computed keys add columns, of which nothing is known."""
    is_plain = all(type.kind != "function" for type in types[1:])
    return verb_rows(types) if is_plain else TABLE


def _making(rule: Rule, keeps: bool) -> None:
    """Enter a verb whose arguments see the columns that those before them have made."""

    @special(*rule.names.split())
    def translate(t: Translator, call: Call) -> Code:
        need(
            not any(
                (name or "").startswith(".") and name != ".groups" for name, _ in call.arguments
            ),
            f"this {call.name}()",
        )
        made = {name or _title(node): node for name, node in call.arguments[1:]}
        after: list[Type] = []

        def read(t: Translator, node: Node, context: Context) -> Code:
            assert context.first is not None
            table = after[-1] if after else verb_rows([context.first.type])
            # A summary is a scalar, where the column of its name was a vector.
            seen = table if keeps else table.but(shape=None if after else table.shape)
            code = t.expression(node) if isinstance(node, Constant) else over_columns(t, node, seen)
            name = next((name for name, given in made.items() if given is node), None)
            if name is None:
                after.append(table.but(columns=dict.fromkeys(table.columns)))
            elif node == Constant("NULL", None):
                after.append(
                    table.but(columns={n: c for n, c in table.columns.items() if n != name})
                )
            else:
                after.append(table.but(columns={**table.columns, name: None}))
            return code

        code = Rule(rule.names, rule.function, reads={"...": read}, titles=_title, verb=True)(
            t, call
        )
        return Code(code.tree, after[-1] if keeps and after else TABLE)


_making(Rule("mutate", rlike.mutate), keeps=True)
_making(Rule("summarise summarize", rlike.summarise), keeps=False)
_KEYS = {"...": key, "named": masked}
_JOIN = ["relationship"]

rows(
    Rule("filter", rlike.filter, verb_rows, reads={"...": masked}, verb=True),
    Rule("slice", rlike.slice, verb_rows, reads={"...": masked}, verb=True),
    Rule("arrange", rlike.arrange, verb_rows, reads={"...": key}, verb=True),
    Rule("group_by", rlike.group_by, _same_columns, reads=_KEYS, titles=_key_title, verb=True),
    Rule("count", rlike.count, TABLE, reads=_KEYS, titles=_key_title, verb=True),
    Rule("distinct", rlike.distinct, TABLE, reads=_KEYS, titles=_key_title, verb=True),
    Rule("ungroup", rlike.ungroup, verb_rows, verb=True),
    Rule("select", rlike.select, TABLE, reads={"...": selection}, verb=True),
    Rule("rename", rlike.rename, TABLE, reads={"...": selection}, verb=True),
    Rule(
        "pull",
        rlike.pull,
        reads={
            "var": lambda t, node, c: (
                selection(t, node, c) if isinstance(node, Name) else t.expression(node)
            )
        },
        verb=True,
    ),
    Rule("select_if", rlike.select_if, TABLE, reads={"predicate": function}, verb=True),
    Rule(
        "mutate_if",
        rlike.mutate_if,
        TABLE,
        reads={"predicate": function, "funs": function},
        verb=True,
    ),
    Rule("sample_n", rlike.sample_n, verb_rows, verb=True),
    Rule("sample_frac", rlike.sample_frac, verb_rows, verb=True),
    Rule("slice_sample", rlike.slice_sample, verb_rows, verb=True),
    Rule("left_join", rlike.left_join, TABLE, ignored=_JOIN, verb=True),
    Rule("inner_join", rlike.inner_join, TABLE, ignored=_JOIN, verb=True),
    Rule("semi_join", rlike.semi_join, verb_rows, verb=True),
    Rule("anti_join", rlike.anti_join, verb_rows, verb=True),
    Rule("bind_rows", rlike.bind_rows, TABLE),
    Rule("as_tibble", rlike.as_tibble, TABLE),
    Rule("desc", rlike.desc),
    Rule("if_else", rlike.if_else),
    Rule("between", rlike.between),
    Rule("n_distinct", rlike.n_distinct, NUMBER),
    Rule("everything", rlike.everything),
    Rule("where", rlike.where, reads={"fn": function}),
    Rule("starts_with", rlike.starts_with),
    Rule("ends_with", rlike.ends_with),
    Rule("contains", rlike.contains),
)


@special("n")
def group_size(t: Translator, call: Call) -> Code:
    return python("np.int64(len(X))", NUMBER, X=t.table)


@special("row_number")
def row_number(t: Translator, call: Call) -> Code:
    need(not call.arguments, "row_number() of a vector")
    return python("rlike.seq_len(len(X))", NUMBERS, X=t.table)


@special("across")
def across(t: Translator, call: Call) -> Code:
    given, passed = matched(call, ".cols", ".fns", "...")
    need(len(given) == 2 and ".names" not in dict(passed), "this across()")
    columns = selection(t, given[".cols"], Context(t.table))
    return invoke(
        rlike.across, t.table, columns, function(t, given[".fns"], Context(passed=passed))
    )


@special("case_when")
def case_when(t: Translator, call: Call) -> Code:
    given, cases = matched(call, "...", ".default")
    need(all(len(operands_of(case, "~")) == 2 for _, case in cases), "this case_when()")
    pairs = [ast.Tuple([t.expression(x).tree for x in operands_of(case, "~")]) for _, case in cases]
    return invoke(rlike.case_when, *pairs, _default=t.optional(given.get(".default")))
