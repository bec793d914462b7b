"""Reading and writing files."""

import ast
from typing import Any

from parity.porting import rlike
from parity.porting.rlike.saving import saved_objects
from parity.porting.translate.code import DONE, NOTHING, TABLE, UNKNOWN, Code, literal, need, python
from parity.porting.translate.lab_syntax import word
from parity.porting.translate.readers import path, target
from parity.porting.translate.rule_table import Context, Rule, invoke, matched, rows, special
from parity.porting.translate.statements import form
from parity.porting.translate.translator import Sink, Translator
from parity.rlang.syntax.expression import Call, Node

_FILE = {"file": "path", "fileEncoding": "encoding"}
# R's write.csv() sets these itself, whatever it is told.
_OVERRULED = ["append", "col.names", "sep", "dec", "qmethod"]


def _written(t: Translator, node: Node, context: Context) -> Code:
    code = t.expression(node)
    return code if code.type.shape == "table" else invoke(rlike.unlabelled, code)


def _reader(name: str, function: Any, **preset: Any) -> Rule:
    return Rule(
        name, function, TABLE, _FILE, (), {"path": path}, preset=preset, like=rlike.read_table
    )


def _writer(name: str, function: Any, ignored: list[str], **preset: Any) -> Rule:
    reads: Any = {"path": target, "data": _written}
    return Rule(
        name, function, NOTHING, _FILE | {"x": "data"}, ignored, reads, preset=preset, verb=True
    )


rows(
    _reader("read.table", rlike.read_table),
    _reader("read.csv", rlike.read_csv),
    _reader("read.csv2", rlike.read_csv, sep=";", dec=","),
    _reader("read.delim", rlike.read_csv, sep="\t"),
    _writer("write.table", rlike.write_table, []),
    _writer("write.csv", rlike.write_csv, _OVERRULED),
    _writer("write.csv2", rlike.write_csv, _OVERRULED, sep=";", dec=","),
    Rule("readLines", rlike.read_lines, reads={"con": path}, ignored=["warn"]),
    Rule("readRDS", rlike.read_rds, reads={"file": path}),
    Rule("saveRDS", rlike.save_rds, NOTHING, reads={"file": target}, ignored=["compress"]),
    Rule("file.path", rlike.file_path),
)


@special("file.choose")
def chosen_file(t: Translator, call: Call) -> Code:
    need("file.choose()" in t.places, "file.choose() that has not run")
    return literal(t.places["file.choose()"])


@form("load")
def load(t: Translator, call: Call, sink: Sink) -> list[ast.stmt]:
    """The names in the file are to the lab what a table's columns are, so the Python has them."""
    file = path(t, matched(call, "file")[0]["file"])
    need(file.constant is not ... and len(t.scopes) == 1, "load() of a computed file")
    names = sorted(saved_objects(file.constant))
    need(".Random.seed" not in names, "load() of the random stream")
    targets: list[ast.expr] = [ast.Name(t.bind(name, UNKNOWN)) for name in names]
    values = invoke(rlike.read_rdata, file, *map(literal, names))
    need(not sink(Code(ast.Name("_"), visible=False)), "the value of load()")
    return [ast.Assign([ast.Tuple(targets) if len(names) != 1 else targets[0]], values.tree)]


@special("save")
def save(t: Translator, call: Call) -> Code:
    given, rest = matched(call, "...", "file", "compress")
    need("file" in given and all(not key and word(node) for key, node in rest), "this save()")
    objects = [(name, t.variable(name)) for _, node in rest if (name := word(node))]
    return invoke(rlike.save_rdata, target(t, given["file"]), dots=objects, gives=NOTHING)


@special("dir.create")
def make_folder(t: Translator, call: Call) -> Code:
    given, _ = matched(call, "path", "showWarnings", "recursive")
    t.emit([ast.Expr(python("os.makedirs(P, exist_ok=True)", P=target(t, given["path"])).tree)])
    return DONE
