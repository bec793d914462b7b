"""Reading and writing tables."""

from parity.porting.translate.code import Action, Code, keywords
from parity.porting.translate.forms import as_list, count, need
from parity.porting.translate.rule_registry import RULES, Dots, Rule, rule
from parity.porting.translate.translator import Translator
from parity.porting.translate.values import is_grid, kind_of
from parity.rlang.syntax.expression import Node, operands_of

_OPTIONS = {
    "header": "header",
    "sep": "sep",
    "dec": "dec",
    "na.strings": "na_strings",
    "stringsAsFactors": "strings_as_factors",
    "col.names": "col_names",
    "row.names": "row_names",
    "check.names": "check_names",
    "strip.white": "strip_white",
    "skip": "skip",
    "nrows": "nrows",
    "fileEncoding": "encoding",
}


def _path(t: Translator, node: Node) -> Code:
    """Return where the file is in the port, which need not be where it was for the author."""
    while inner := operands_of(node, "url", "file"):
        node = inner[0]
    path = t.expression(node)
    need(isinstance(path.value, str), "this file")
    place = t.places.get(path.value, path.value)
    if place == path.value:
        return path
    need(path.is_literal or not t.within, "a computed path that leads outside the lab's folder")
    return t.code(repr(place))


@rule("file.choose")
def file_choose(t: Translator) -> str:
    return repr(t.places["file.choose()"])


@rule("file.path")
def file_path(t: Translator, dots: Dots) -> str:
    return f"'/'.join([{', '.join(t.expression(node).text for _, node in dots)}])"


def _reader(function: str, **defaults: str) -> Rule:
    def translate(
        t: Translator,
        file: Node,
        header: Code | None = None,
        sep: Code | None = None,
        *,
        dots: Dots,
    ) -> str:
        options = dict(defaults)
        for name, node in dots:
            near = [full for full in (*_OPTIONS, "as.is") if name and full.startswith(name)]
            need(len(near) == 1, f"reading a file with {name}=")
            value = t.expression(node)
            if near[0] == "as.is":
                need(value.is_scalar and value.kind == "logical", "as.is= for some columns")
                options["strings_as_factors"] = repr(not value.value)
            elif near[0] == "fileEncoding":
                options["encoding"] = repr(value.value.replace("-BOM", "-sig"))
            else:
                value = as_list(t, value) if near[0] == "col.names" else value
                options[_OPTIONS[near[0]]] = (
                    count(t, value).text if value.kind == "double" else value.text
                )
        options |= {name: code.text for name, code in (("header", header), ("sep", sep)) if code}
        usual = {("strings_as_factors", "False")}
        usual |= {("header", "True"), ("sep", "','")} if function == "read_csv" else set()
        given = {name: value for name, value in options.items() if (name, value) not in usual}
        return f"rlike.{function}({_path(t, file)}{keywords(**given)})"

    return translate


RULES["read.csv"], RULES["read.table"] = _reader("read_csv"), _reader("read_table")
RULES["read.csv2"] = _reader("read_csv", sep="';'", dec="','")
RULES["read.delim"] = _reader("read_csv", sep="'\\t'")


@rule("write.csv")
def write_csv(
    t: Translator,
    x: Code,
    file: Node,
    dots: Dots,
    row_names: bool = True,
    quote: bool = True,
    na: Code | None = None,
) -> Action:
    need(not dots, "write.csv() with these options")
    need(is_grid(x.value) or x.kind != "other", "write.csv() of this value")
    need(
        getattr(getattr(x.value, "index", None), "name", None) in (None, "node"), "writing a table"
    )
    need(x.is_frame or not is_grid(x.value), "writing a matrix")
    path = _path(t, file)
    folder = path.value.rpartition("/")[0]
    lines = [f"os.makedirs({folder!r}, exist_ok=True)"] if folder else []
    kinds = {kind_of(column) for _, column in x.value.items()} if x.is_frame else {"other"}
    if row_names or kinds & {"logical", "other"} or t.draft.style == "careful":
        flags = keywords(row_names=None if row_names else "False", quote=None if quote else "False")
        return Action([*lines, f"rlike.write_csv({x}, {path}{flags}{keywords(na=na)})"])
    missing = (na or "'NA'") if x.has_missing else None
    options = keywords(na_rep=missing, float_format="'%.15g'" if "double" in kinds else None)
    return Action([*lines, f"{x}.to_csv({path}, index=False{options})"])
