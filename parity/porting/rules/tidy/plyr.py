"""plyr, which hides dplyr's verbs if it is attached later; reshape2; and single helpers."""

import ast

from parity.porting import rlike
from parity.porting.rules.tidy.columns import applied, listed
from parity.porting.rules.tidy.verbs import descending
from parity.porting.translate.code import TABLE, Code, function_of, literal, need
from parity.porting.translate.formulas import terms_of
from parity.porting.translate.functions import function
from parity.porting.translate.lab_syntax import word
from parity.porting.translate.packages import from_package, home
from parity.porting.translate.readers import verb_rows
from parity.porting.translate.rule_table import RULES, Context, Rule, invoke, matched, rows, special
from parity.porting.translate.translator import Translator
from parity.rlang.syntax.expression import Call, Constant, Name, Node, call, operands_of

_PLYR = from_package("plyr", "dplyr")
_DOTTED = {".data": "data", ".variables": "variables", ".fun": "fun"}
#: How knitr and DT lay a table out.
_LOOKS = ["format", "align", "booktabs", "row.names", "rownames", "options", "escape", "filter"]


def _names(nodes: list[Node]) -> Code:
    need(all(map(word, nodes)), "a computed variable in this place")
    return listed([literal(word(node)) for node in nodes])


def _variables(t: Translator, node: Node, context: Context) -> Code:
    """Read the names of columns, as ``.(a, b)``, as ``~ a + b`` or as text."""
    if sides := operands_of(node, "~"):
        return _names([term for side in sides for term in terms_of(side)])
    if isinstance(node, Call) and node.name == ".":
        need(not any(name for name, _ in node.arguments), "variables with new names")
        return _names(node.operands)
    return t.expression(node)


def _for_elements(t: Translator, node: Node, context: Context) -> Code:
    """Read the function of ``ldply``. It passes each element as the code ``X[[i]]``."""
    if node == Name("data.frame") and not context.passed:
        element = invoke(rlike.Unnamed, literal("X[[i]]"), Code(ast.Name("x")))
        return function_of(["x"], invoke(rlike.data_frame, element))
    return applied(t, node, context)


@special("summarise", "summarize", when=_PLYR)
def summarise(t: Translator, node: Call) -> Code:
    (_, data), *rest = node.arguments
    need(all(name for name, _ in rest), "plyr's summarise() without names")
    return RULES[node.name](t, Call(node.function, ((None, call("as.data.frame", data)), *rest)))


@special("mutate", when=_PLYR)
def mutate(t: Translator, node: Call) -> Code:
    named = [pair for pair in node.arguments[1:] if pair[0]]
    whole = ".by", call("character", Constant("double", 0.0))
    return RULES["mutate"](t, Call(node.function, (node.arguments[0], *named, whole)))


@special("dcast")
def dcast(t: Translator, call: Call) -> Code:
    given, passed = matched(call, "data", "formula", "fun.aggregate", "...", "value.var", "fill")
    need(not {"margins", "subset", "drop", "sep"} & dict(passed).keys(), "this dcast()")
    need(len(sides := operands_of(given["formula"], "~")) == 2, "dcast() with a computed formula")
    need(not {Name("..."), Name(".")} & {*terms_of(sides[0])}, "dcast() with dots")
    keys = [_names([] if side == Name(".") else terms_of(side)) for side in sides]
    fun = given.get("fun.aggregate")
    return invoke(
        rlike.dcast,
        t.expression(given["data"]),
        *keys,
        fun=None if fun is None else function(t, fun, Context(passed=passed)),
        value_var=t.optional(given.get("value.var")),
        fill=t.optional(given.get("fill")),
        gives=TABLE,
    )


@special("CrossTable")
def cross_table(t: Translator, call: Call) -> Code:
    shares = ["prop.r", "prop.c", "prop.t", "prop.chisq", "digits", "format"]
    t.unchecked("a table that R lays out for a page", prints_otherwise=True)
    return Rule("CrossTable", rlike.cross_table, looks=shares, visible=False)(t, call)


_APPLIES = {"variables": _variables, "fun": applied}

rows(
    Rule("rename", rlike.plyr_rename, ignored=["warn_missing"], when=_PLYR),
    Rule("arrange", rlike.plyr_arrange, verb_rows, reads={"...": descending}, when=_PLYR),
    Rule("count", rlike.plyr_count, TABLE, reads={"vars": _variables}, when=_PLYR),
    Rule("join", rlike.plyr_join, TABLE),
    Rule("rbind.fill", rlike.rbind_fill, TABLE),
    Rule("ddply", rlike.ddply, TABLE, _DOTTED, reads=_APPLIES, passes=True),
    Rule("ldply", rlike.ldply, TABLE, _DOTTED, reads={"fun": _for_elements}, passes=True),
    Rule(
        "llply", rlike.map, renamed={".data": "x", ".fun": "f"}, reads={"f": applied}, passes=True
    ),
    Rule("melt", rlike.melt, TABLE, when=lambda t, call: home(t, call, "reshape") != "reshape"),
    Rule("recode", rlike.car_recode, when=from_package("car", "dplyr")),
    Rule("Recode", rlike.car_recode),
    Rule("kable kbl datatable pander", rlike.kable, renamed={"data": "x"}, looks=_LOOKS),
    Rule("describe skim", rlike.overview),
)
