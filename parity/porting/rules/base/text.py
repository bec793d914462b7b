"""Text, and what a lab prints."""

import ast
from collections.abc import Callable

from parity.porting import rlike
from parity.porting.translate.code import DONE, NOTHING, Code, lines, need, python, variable
from parity.porting.translate.readers import target
from parity.porting.translate.rule_table import Rule, invoke, matched, rows, snake, special
from parity.porting.translate.statements import drop, form, statement
from parity.porting.translate.translator import Sink, Translator
from parity.rlang.syntax.deparse import deparse
from parity.rlang.syntax.expression import Call

_LAYOUT = ["give.attr", "vec.len", "max.level", "list.len", "strict.width", "width", "give.head"]
_ATTRIBUTES: dict[str, Callable[..., object]] = {
    "match.length": rlike.match_lengths,
    "levels": rlike.levels,
    "names": rlike.names,
}

rows(
    Rule("paste", rlike.paste),
    Rule("paste0", rlike.paste0),
    Rule("sprintf", rlike.sprintf),
    Rule("format", rlike.format),
    Rule("tolower", rlike.tolower),
    Rule("toupper", rlike.toupper),
    Rule("trimws", rlike.trimws),
    Rule("nchar", rlike.nchar),
    Rule("substr", rlike.substr),
    Rule("grepl", rlike.grepl),
    Rule("grep", rlike.grep),
    Rule("sub", rlike.sub),
    Rule("gsub", rlike.gsub),
    Rule("strsplit", rlike.strsplit),
    Rule("regexpr", rlike.regexpr),
    Rule("gregexpr", rlike.gregexpr),
    Rule("regexec", rlike.regexec),
    Rule("regmatches", rlike.regmatches),
    Rule("substring", rlike.substring),
    Rule("substr<- substring<-", rlike.set_substr, renamed={"first": "start", "last": "stop"}),
    Rule("startsWith", rlike.starts_with_text),
    Rule("endsWith", rlike.ends_with_text),
    Rule("nzchar", rlike.nzchar),
    Rule("chartr", rlike.chartr),
    Rule("strrep", rlike.strrep),
    Rule("toString", rlike.to_string),
    Rule("basename", rlike.basename),
    Rule("make.names", rlike.make_names),
    Rule("make.unique", rlike.make_unique),
    Rule("abbreviate", rlike.abbreviate),
    Rule("formatC", rlike.format_c),
    Rule("prettyNum", rlike.pretty_num),
    Rule("as.Date", rlike.as_date),
    Rule("weekdays", rlike.weekdays),
    Rule("months", rlike.months),
    Rule("difftime", rlike.difftime),
    Rule("warning", rlike.warning, ignored=["call."], visible=False),
    Rule("cat", rlike.cat, NOTHING, reads={"file": target}),
    Rule("message", rlike.message, NOTHING),
    Rule("writeLines", rlike.write_lines, NOTHING, reads={"con": target}),
    Rule("str", rlike.describe, NOTHING, renamed={"object": "x"}, looks=_LAYOUT),
    Rule("glimpse", rlike.describe, visible=False),
)


@special("attr")
def attribute(t: Translator, call: Call) -> Code:
    given, _ = matched(call, "x", "which")
    name = t.expression(given["which"]).constant
    need(name in _ATTRIBUTES, "this attr()")
    return invoke(_ATTRIBUTES[name], t.expression(given["x"]))


@special("summary")
def summary(t: Translator, call: Call) -> Code:
    given, rest = matched(call, "object", "...")
    options = [(name and snake(name), t.expression(node)) for name, node in rest]
    x = t.expression(given["object"])
    # A tree's summary prints itself.
    return Code(invoke(rlike.summary, x, dots=options).tree, visible=x.type.kind != "rpart")


def _printed(t: Translator, call: Call) -> Code:
    """Python prints a value in its own way, so the options of R's ``print`` are left out."""
    given, options = matched(call, "x", "...")
    need("x" in given, "print() of nothing")
    t.leave_out(*(f"{name}=" if name else deparse(node) for name, node in options))
    return t.expression(given["x"])


@special("print")
def print_inside(t: Translator, call: Call) -> Code:
    x = _printed(t, call)
    return Code(invoke(rlike.show, x).tree, x.type, visible=False)


@form("print")
def print_statement(t: Translator, call: Call, sink: Sink) -> list[ast.stmt]:
    x = _printed(t, call)
    if isinstance(x.tree, ast.Name):
        return lines("print(X)", X=x) + sink(Code(x.tree, x.type, visible=False))
    is_unused = not sink(Code(ast.Name("_"), visible=False))
    return lines("print(X)", X=x) if is_unused else sink(print_inside(t, call))


@special("options")
def options(t: Translator, call: Call) -> Code:
    given = {name: node for name, node in call.arguments if name in ("digits", "scipen")}
    t.leave_out(*(f"{name}=" for name, _ in call.arguments if name and name not in given))
    pairs = [(name, t.expression(node)) for name, node in given.items()]
    return invoke(rlike.options, dots=pairs, gives=NOTHING) if pairs else DONE


@form("system.time")
def timed(t: Translator, call: Call, sink: Sink) -> list[ast.stmt]:
    t.unchecked("a time", prints_otherwise=True)
    start = variable(t.names.spare("started"))
    before = lines("S = time.perf_counter()", S=start)
    inside = statement(t, call.operands[0], drop)
    return [*before, *inside, *sink(python("time.perf_counter() - S", S=start))]
