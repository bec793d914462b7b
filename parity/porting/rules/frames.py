"""Data frames in base R."""

import pandas as pd

from parity.porting.rules.factors import factor
from parity.porting.rules.vectors import list_of
from parity.porting.rules.verbs import assigned, chosen_columns, filtered, joined
from parity.porting.translate.code import MATRIX, Action, Code, Traits, listed, shifted
from parity.porting.translate.forms import by_position, count, need, series, single, single_if_one
from parity.porting.translate.lab_syntax import word
from parity.porting.translate.rule_registry import RULES, Dots, Rule, rule
from parity.porting.translate.translator import Translator, traits_of
from parity.porting.translate.values import has_labels, is_empty, is_grid, is_scalar, is_vector
from parity.rlang.syntax.deparse import deparse
from parity.rlang.syntax.expression import EMPTY, Name, Node, operands_of
from parity.rlang.text.names import make_name


def _side_by_side(t: Translator, parts: list[tuple[str, Code]], traits: Traits) -> Code:
    """Join tables and named vectors."""
    pieces = (f"{code}" if code.is_frame else f"{{{name!r}: {code}}}" for name, code in parts)
    faithful = f"rlike.cbind({', '.join(pieces)})"
    need(all(c.is_frame or c.is_scalar or is_vector(c.value) for _, c in parts), "joining a matrix")
    tables = [code for _, code in parts if code.is_frame]
    if len(tables) == len(parts):
        return (
            t.prefer(f"pd.concat({listed(tables)}, axis=1)", faithful, traits)
            if parts[1:]
            else t.code(tables[0].text, traits)
        )
    rest = [(name, code) for name, code in parts if not code.is_frame]
    if tables:
        if len(tables) > 1 or not parts[0][1].is_frame:
            return t.code(faithful, traits)
        index = tables[0].value.index
        new = assigned({name: f"{by_position(t, code, index)}" for name, code in rest})
        return t.prefer(f"{tables[0]}.assign({new})", faithful, traits)
    if all(code.is_scalar for _, code in rest):
        columns = [f"{name!r}: [{code}]" for name, code in rest]
    else:
        longest = max(len(code.value) for _, code in rest if not code.is_scalar)
        rest = [(name, single_if_one(t, code) if longest > 1 else code) for name, code in rest]
        first = next((code for _, code in rest if code.is_series), None)
        index = first.value.index if first else None
        columns = [f"{n!r}: {c if c is first else by_position(t, c, index)}" for n, c in rest]
    return t.code(f"pd.DataFrame({{{', '.join(columns)}}})", traits)


@rule("data.frame")
def data_frame(
    t: Translator, dots: Dots, stringsAsFactors: bool = False, check_names: bool = True
) -> Code:
    parts = []
    for name, node in dots:
        if node == EMPTY or (code := t.expression(node)).text == "None":
            continue
        need(name != "row.names", "data.frame() with row.names=")
        need(not _is_table(code), "data.frame() of a table")
        if isinstance(code.value, dict):
            code = t.code(f"pd.DataFrame({code})")
        if code.is_frame:
            need(not name and all(isinstance(n, str) for n in code.value), "these names of columns")
            mended = {n: make_name(n) for n in code.value if check_names and n != make_name(n)}
            code = t.code(f"{code}.rename(columns={mended!r})" if mended else code.text)
        if stringsAsFactors and code.kind == "text" and not code.is_frame:
            code = factor(t, code)
        label = name or deparse(node)
        parts.append((make_name(label) if check_names else label, code))
    labels = [name for name, code in parts if not code.is_frame]
    labels += [name for _, code in parts if code.is_frame for name in code.value]
    need(len(set(labels)) == len(labels), "data.frame() with a name twice")
    return _side_by_side(t, parts, Traits()) if parts else t.code("pd.DataFrame()")


@rule("tibble")
def tibble(t: Translator, dots: Dots) -> Code:
    return t.code(data_frame(t, dots, check_names=False).text, Traits(tibble=True))


@rule("as.data.frame")
def as_data_frame(t: Translator, x: Node) -> Code:
    value = t.expression(x)
    if isinstance(value.value, dict):
        return t.code(f"pd.DataFrame({value})")
    if is_vector(value.value):
        need(not _is_table(value), "as.data.frame() of a table")
        return t.code(f"pd.DataFrame({{{deparse(x)!r}: {value}}})")
    need(value.is_frame and not _is_table(value), "as.data.frame() of this value")
    return t.code(value.text)


def _is_table(x: Code) -> bool:
    """R turns a table of counts into a long data frame."""
    return (x.is_series or x.is_frame) and x.value.index.name not in (None, "node")


@rule("expand.grid")
def expand_grid(t: Translator, dots: Dots) -> str:
    need(all(name and name != "stringsAsFactors" for name, _ in dots), "this expand.grid()")
    return f"rlike.expand_grid({list_of(t, dots)})"


@rule("as_tibble")
def as_tibble(t: Translator, x: Node) -> Code:
    return t.code(f"{as_data_frame(t, x)}.reset_index(drop=True)", Traits(tibble=True))


@rule("as.matrix")
def as_matrix(t: Translator, x: Code) -> Code:
    need(is_grid(x.value) and x.kind in ("integer", "double"), "as.matrix() of this value")
    return t.code(x.text, MATRIX)


@rule("cbind", "bind_cols")
def cbind(t: Translator, dots: Dots) -> Code:
    codes = [t.expression(node) for _, node in dots]
    parts = [(name or deparse(node), code) for (name, node), code in zip(dots, codes, strict=True)]
    if any(code.is_frame and not code.traits.matrix for code in codes):
        return _side_by_side(t, parts, Traits())
    need(all(code.kind in ("integer", "double") for code in codes), "a matrix that is not numbers")
    named = [bool(name) or isinstance(node, Name) for name, node in dots]
    if all(
        code.is_frame or (is_named and not is_grid(code.value))
        for code, is_named in zip(codes, named, strict=True)
    ):
        need(not any(is_empty(code.value) for code in codes), "cbind() of nothing")
        return _side_by_side(t, parts, MATRIX)
    need(not any(named), "a matrix with only some names")
    return t.code(f"np.column_stack({listed(codes)})", MATRIX)


@rule("rbind", "bind_rows")
def rbind(t: Translator, dots: Dots) -> Code:
    parts = [t.expression(node) for _, node in dots]
    usable = (is_scalar, is_vector, is_grid, is_empty)
    need(all(any(test(part.value) for test in usable) for part in parts), "rbind() of a list")
    named = [
        n or (isinstance(v, Name) and is_vector(p.value) and len(p.value))
        for (n, v), p in zip(dots, parts, strict=True)
    ]
    need(not any(named), "rbind() with row names")
    frames = [part for part in parts if part.is_frame and not part.traits.matrix]
    faithful = f"rlike.rbind({', '.join(part.text for part in parts)})"
    if len(frames) < len(parts):
        need(not frames or all(p.kind != "text" or p.is_frame for p in parts), "a row of text")
        return t.code(faithful, frames[0].traits if frames else MATRIX)
    return t.prefer(f"pd.concat({listed(parts)}, ignore_index=True)", faithful, parts[0].traits)


@rule("nrow")
def nrow(t: Translator, x: Code) -> str:
    return f"len({x})" if is_grid(x.value) else "None"


@rule("NROW")
def rows_or_length(t: Translator, x: Code) -> str:
    return f"len({x})"


@rule("ncol")
def ncol(t: Translator, x: Code) -> str:
    return f"{x}.shape[1]" if is_grid(x.value) else "None"


@rule("dim")
def dim(t: Translator, x: Code) -> str:
    need(is_grid(x.value), "dim() of a vector")
    return f"list({x}.shape)"


def _labels(axis: str, value: pd.Index) -> str:
    need(
        value.dtype.kind in "iuO" or value.dtype == "str" or value.dtype == "category",
        "these names",
    )
    return f"{axis}{'.astype(str)' * (value.dtype.kind in 'iu')}.tolist()"


@rule("colnames")
def names(t: Translator, x: Code) -> str:
    if x.is_frame:
        return _labels(f"{x}.columns", x.value.columns)
    if isinstance(x.value, dict):
        return f"list({x})"
    need(x.is_series and has_labels(x.value), "names() of this value")
    return _labels(f"{x}.index", x.value.index)


@rule("names")
def names_of(t: Translator, x: Node) -> Code | str:
    """R's which.max keeps the name of what it finds, and pandas has idxmax for that."""
    for end in ("min", "max"):
        if inner := operands_of(x, f"which.{end}"):
            values = t.expression(inner[0])
            need(has_labels(values.value), "names() of this value")
            return f"str({values}.idx{end}())"
    return names(t, t.expression(x))


@rule("rownames", "row.names")
def rownames(t: Translator, x: Code) -> str:
    need(x.is_frame, "rownames() of this value")
    if has_labels(x.value):
        return _labels(f"{x}.index", x.value.index)
    need(x.value.index.is_unique and not x.traits.matrix, "the names of these rows")
    return f"({x}.index + 1).astype(str).tolist()"


def _end(method: str) -> Rule:
    def translate(t: Translator, x: Code, n: Code | None = None) -> Code:
        need(not isinstance(x.value, dict), f"{method}() of a list")
        table = (
            x if x.is_frame else t.code(f"pd.DataFrame({x})") if is_grid(x.value) else series(t, x)
        )
        return t.code(f"{table}.{method}({count(t, n) if n else 6})", x.traits)

    return translate


RULES["head"], RULES["tail"] = _end("head"), _end("tail")


@rule("na.omit", "drop_na")
def na_omit(t: Translator, object: Code) -> Code:
    return t.code(f"{object if object.is_frame else series(t, object)}.dropna()", object.traits)


@rule("complete.cases")
def complete_cases(t: Translator, x: Code) -> str:
    return f"{x}.notna().all(axis=1)" if x.is_frame else f"pd.notna({x})"


@rule("subset")
def subset(t: Translator, x: Code, subset: Node | None = None, select: Node | None = None) -> Code:
    need(x.is_frame and not x.traits.matrix, "subset() of this value")
    rows = x if subset is None else filtered(t, x, [subset])
    return rows if select is None else chosen_columns(t, rows, [(None, select)])


@rule("with")
def with_(t: Translator, data: Code, expr: Node) -> Code | Action:
    need(isinstance(data.value, pd.DataFrame | dict), "with() of this value")
    with t.columns_of(data):
        return t.translate(expr)


@rule("transform")
def transform(t: Translator, x: Code, dots: Dots) -> Code:
    with t.columns_of(x):
        index = x.value.index
        new = {name or "": f"{by_position(t, t.expression(node), index)}" for name, node in dots}
    return t.code(f"{x}.assign({assigned(new)})")


@rule("merge")
def merge(t: Translator, x: Code, y: Code, by: Code | None = None) -> Code:
    keys = [name for name in x.value if name in y.value] if by is None else [single(t, by).value]
    need(len(keys) == 1 and x.value[keys[0]].is_unique, "the order of rows in this merge()")
    merged = joined(t, x, y, "inner", {keys[0]: keys[0]})
    front = f"{merged}.set_index({keys[0]!r}).sort_index(kind='stable').reset_index()"
    need(y.value[keys[0]].is_unique, "the order of rows in this merge()")
    return t.code(front)


@rule("data")
def data(t: Translator, dots: Dots, package: Node | None = None) -> Action:
    need(not t.within and not any(name for name, _ in dots), "this data()")
    for _, node in dots:
        name = word(node) or ""
        t.absent.discard(name)
        t.provide(name)
    return Action([])


@rule("::")
def from_package(t: Translator, pkg: Node, name: Node) -> Code:
    key = f"{word(pkg)}::{word(name)}"
    need(key in t.outside, key)
    value = t.outside[key][0]
    return t.code(f"rlike.load({t.store(word(name) or '', value)!r})", traits_of(value))


@rule("max.col")
def max_col(t: Translator, m: Code, ties_method: Node) -> str:
    need(t.constant(ties_method) == "first", "ties that are broken at random")
    return shifted(f"np.argmax(np.asarray({m}), axis=1)", 1)
