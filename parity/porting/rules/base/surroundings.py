"""A script's arguments, environment, date and folders, and how it ends."""

import ast

from parity.porting import rlike
from parity.porting.translate.code import DONE, FLAG, TEXT, Code, lines, literal, need, python
from parity.porting.translate.readers import path
from parity.porting.translate.rule_table import Rule, invoke, matched, rows, special
from parity.porting.translate.statements import form
from parity.porting.translate.translator import Sink, Translator
from parity.rlang.syntax.expression import Call, Constant, call

_YAML = {"fileEncoding": "encoding", "input": "file"}


def _in_project(t: Translator, call: Call) -> bool:
    return t.is_project


rows(
    Rule("Sys.Date", rlike.sys_date),
    Rule("getwd", rlike.getwd, TEXT, when=_in_project),
    Rule("normalizePath", rlike.normalize_path, ignored=["mustWork", "winslash"], when=_in_project),
    Rule("dirname", rlike.dirname),
    Rule("file.exists", rlike.file_exists),
    Rule("dir.exists", rlike.dir_exists),
    Rule("list.files dir", rlike.list_files),
    Rule("read_yaml yaml.load_file", rlike.read_yaml, renamed=_YAML, reads={"file": path}),
    Rule("yaml.load", rlike.yaml_load),
)


@special("commandArgs")
def arguments(t: Translator, call: Call) -> Code:
    given, _ = matched(call, "trailingOnly")
    return invoke(rlike.command_args, trailing_only=t.optional(given.get("trailingOnly")))


@special("Sys.getenv")
def getenv(t: Translator, call: Call) -> Code:
    given, _ = matched(call, "x", "unset")
    need("x" in given, "all of the environment")
    name, unset = t.expression(given["x"]), t.optional(given.get("unset"))
    otherwise = unset or literal("")
    if isinstance(name.constant, str) and isinstance(otherwise.constant, str):
        return python("os.environ.get(N, U)", TEXT, N=name, U=otherwise)
    return invoke(rlike.sys_getenv, name, unset=unset)


@special("Sys.setenv", when=lambda t, call: "Sys.getenv" in t.names)
def setenv(t: Translator, call: Call) -> Code:
    for name, node in call.arguments:
        value = t.expression(node)
        value = value if value.type == TEXT else invoke(rlike.as_character, value)
        t.emit(lines("os.environ[N] = X", N=literal(name), X=value))
    return DONE


@special("interactive")
def interactive(t: Translator, call: Call) -> Code:
    return literal(False)


def _asks_if_main(t: Translator, node: Call) -> bool:
    left, right = [*node.operands, None][:2]
    return left == call("sys.nframe") and isinstance(right, Constant) and right.value == 0


@special("==", when=_asks_if_main)
def is_main(t: Translator, call: Call) -> Code:
    need(len(t.scopes) == 1, "sys.nframe() in a function")
    return literal(False) if t.is_sourced else python("__name__ == '__main__'", FLAG)


@form("q", "quit")
def leave(t: Translator, call: Call, sink: Sink) -> list[ast.stmt]:
    """A lab is ported whole, so it goes on."""
    if not t.is_project:
        return sink(DONE)
    status = t.optional(matched(call, "save", "status", "runLast")[0].get("status")) or literal(0)
    whole = literal(status.constant) if status.constant is not ... else python("int(X)", X=status)
    return lines("sys.exit(X)", X=whole)
