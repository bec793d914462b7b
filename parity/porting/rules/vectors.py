"""Making vectors, and functions that work on them element by element."""

import math

import numpy as np

from parity.porting.translate.code import MATRIX, Code, listed, shifted
from parity.porting.translate.forms import (
    array,
    cells,
    condition,
    count,
    need,
    numbers,
    series,
    single,
    text,
)
from parity.porting.translate.lab_syntax import word
from parity.porting.translate.rule_registry import RULES, Dots, Rule, Vector, rule
from parity.porting.translate.translator import Translator
from parity.porting.translate.values import has_labels, is_empty, is_grid, is_vector
from parity.rlang.syntax.expression import EMPTY, Node


@rule("c")
def combine(t: Translator, dots: Dots) -> str:
    parts = [t.expression(node) for _, node in dots if node != EMPTY]
    need(all(p.is_scalar or is_vector(p.value) for p in parts), "c() of tables or lists")
    kinds = {p.kind for p in parts if not is_empty(p.value) and p.text != "np.nan"}
    need("factor" not in kinds, "c() of factors")
    if "text" in kinds:
        parts = [p if p.text == "np.nan" or is_empty(p.value) else text(t, p) for p in parts]
    elif len(kinds) > 1 and "logical" in kinds:
        parts = [t.code(f"{array(t, p)} * 1") if p.kind == "logical" else p for p in parts]
    if any(name for name, _ in dots):
        need(all(name for name, _ in dots), "c() with only some names")
        pairs = (f"{name!r}: {single(t, p)}" for (name, _), p in zip(dots, parts, strict=True))
        return f"pd.Series({{{', '.join(pairs)}}})"
    if len(parts) == 1:
        return parts[0].text
    if parts and all(has_labels(part.value) for part in parts):
        return f"pd.concat({listed(parts)})"
    return listed(part if part.is_scalar else f"*{part}" for part in parts)


@rule(":")
def colon(t: Translator, from_: Code, to: Code) -> str:
    first, last = single(t, from_), single(t, to)
    step = 1 if first.value <= last.value else -1
    if first.kind != "integer" or last.kind != "integer":
        return f"rlike.seq({first}, {last}{', -1' * (step < 0)})"
    return f"np.arange({first}, {shifted(last.text, step)}{', -1' * (step < 0)})"


@rule("seq", "seq.int")
def seq(
    t: Translator,
    from_: Code | None = None,
    to: Code | None = None,
    by: Code | None = None,
    length_out: Code | None = None,
) -> Code | str:
    first = from_ or t.code("1")
    if length_out is not None:
        size = count(t, length_out)
        if to is None:
            return f"{first} + np.arange({size}) * {by or 1}"
        need(by is None, "seq() with by and length.out")
        return f"np.linspace({first}, {to}, {size})"
    if to is None:
        need(by is None, "seq() without an end")
        return colon(t, t.code("1"), first if first.is_scalar else t.code(f"len({first})"))
    if by is None:
        return colon(t, first, to)
    if all(x.kind == "integer" for x in (first, to, by)):
        return f"np.arange({first}, {shifted(to.text, 1 if by.value > 0 else -1)}, {by})"
    return f"rlike.seq({single(t, first)}, {single(t, to)}, {single(t, by)})"


@rule("seq_len")
def seq_len(t: Translator, length_out: Code) -> str:
    return f"np.arange(1, {shifted(count(t, length_out).text, 1)})"


@rule("seq_along")
def seq_along(t: Translator, along_with: Code) -> str:
    return f"np.arange(1, {length(t, along_with)} + 1)"


@rule("rep")
def rep(
    t: Translator,
    x: Vector,
    times: Code | None = None,
    length_out: Code | None = None,
    each: Code | None = None,
) -> str:
    need(x.kind != "factor" and not has_labels(x.value), "rep() of a factor or of names")
    if x.is_scalar and times is not None and times.is_scalar and not (each or length_out):
        dtype = {"text": ", dtype=object", "integer": ", dtype=float"}.get(x.kind, "")
        size = count(t, times)
        return f"np.zeros({size})" if x.text == "0" else f"np.full({size}, {x}{dtype})"
    result = f"np.repeat({x}, {count(t, each)})" if each else f"{x}"
    if length_out is not None:
        return f"np.resize({result}, {count(t, length_out)})"
    if times is None:
        return result
    return (
        f"np.tile({result}, {count(t, times)})"
        if times.is_scalar
        else f"np.repeat({result}, {times})"
    )


@rule("rep_len")
def rep_len(t: Translator, x: Vector, length_out: Code) -> str:
    return rep(t, x, length_out=length_out)


@rule("numeric", "double", "integer")
def zeros(t: Translator, length: Code | None = None) -> str:
    return "[]" if length is None or length.text == "0" else f"np.zeros({count(t, length)})"


@rule("character")
def blanks(t: Translator, length: Code | None = None) -> str:
    return "[]" if length is None else f"np.full({count(t, length)}, '', dtype=object)"


@rule("vector")
def vector(t: Translator, mode: Node | None = None, length: Code | None = None) -> Code | str:
    if length is None or word(mode) in ("numeric", "double", "integer"):
        return zeros(t, length)
    need(word(mode) == "list", "this mode of vector()")
    return f"[None] * {count(t, length)}"


@rule("list")
def list_of(t: Translator, dots: Dots) -> str:
    if not any(name for name, _ in dots):
        return listed(t.expression(node) for _, node in dots)
    need(all(name for name, _ in dots), "list() with only some names")
    return "{" + ", ".join(f"{name!r}: {t.expression(node)}" for name, node in dots) + "}"


@rule("matrix")
def matrix(
    t: Translator,
    data: Code | None = None,
    nrow: Code | None = None,
    ncol: Code | None = None,
    byrow: bool = False,
) -> Code:
    rows, columns = (count(t, size).text if size else "-1" for size in (nrow, ncol))
    if data is None or data.is_scalar:
        need(nrow and ncol, "matrix() without its size")
        return t.code(f"np.full(({rows}, {columns}), {data or 'np.nan'}, dtype=float)", MATRIX)
    shape = f"({rows}, {columns if nrow or ncol else 1})"
    return t.code(
        f"np.reshape(np.array({data}), {shape}{'' if byrow else ', order=' + repr('F')})", MATRIX
    )


@rule("length")
def length(t: Translator, x: Code) -> str:
    if is_grid(x.value):
        return f"{x}.size" if x.traits.matrix else f"{x}.shape[1]"
    return f"np.size({x})" if x.is_scalar else f"len({x})"


def _elementwise(numpy: str, libm: bool = False) -> Rule:
    def translate(t: Translator, x: Code) -> Code:
        need(numpy != "cumsum" or is_vector(x.value), "cumsum() of a table")
        if (
            libm
            and t.draft.style != "plain"
            and not np.isinf(t.code(f"np.{numpy}({x})").value).any(axis=None)
        ):
            return t.code(f"rlike.each(math.{numpy}, {array(t, x)})", x.traits)
        return t.code(f"np.{numpy}({numbers(t, x)})", x.traits)

    return translate


for _r, _numpy in {"sqrt": "sqrt", "abs": "abs", "sign": "sign", "cumsum": "cumsum"}.items():
    RULES[_r] = _elementwise(_numpy)
for _r in ("exp", "log2", "log10", "log1p", "sin", "cos", "tan"):
    RULES[_r] = _elementwise(_r, libm=True)


def _rounding(name: str) -> Rule:
    def translate(t: Translator, x: Code) -> Code:
        finite = x.is_scalar and math.isfinite(x.value)
        return t.code(f"{'math' if finite else 'np'}.{name}({x})", x.traits)

    return translate


RULES["floor"], RULES["ceiling"], RULES["trunc"] = map(_rounding, ("floor", "ceil", "trunc"))


@rule("log")
def log(t: Translator, x: Code, base: Code | None = None) -> Code | str:
    if base is not None and base.text in ("2", "10"):
        return RULES[f"log{base.text}"](t, x)  # type: ignore[return-value]
    natural = _elementwise("log", libm=True)(t, x)
    return natural if base is None else f"{natural} / np.log({base})"  # type: ignore[return-value]


@rule("round")
def round_(t: Translator, x: Code, digits: Code | None = None) -> Code:
    places = f", {count(t, digits)}" if digits else ""
    plain = f"round({x}{places})" if x.is_scalar else f"{numbers(t, x)}.round({places[2:]})"
    return t.prefer(plain, f"rlike.round({array(t, x)}{places})", x.traits)


@rule("pmin")
def pmin(t: Translator, x: Vector, y: Vector) -> str:
    return f"np.minimum({x}, {y})"


@rule("pmax")
def pmax(t: Translator, x: Vector, y: Vector) -> str:
    return f"np.maximum({x}, {y})"


@rule("diff")
def diff(t: Translator, x: Vector) -> str:
    return f"np.diff({x})"


@rule("rev")
def rev(t: Translator, x: Code) -> str:
    need(is_vector(x.value), "rev() of a table")
    return f"{x}{'.iloc' * x.is_series}[::-1]"


@rule("sort")
def sort(t: Translator, x: Vector, decreasing: bool = False) -> Code:
    order = "ascending=False, " * decreasing
    plain = (
        f"{x}.sort_values({order}kind='stable')"
        if x.is_series
        else f"np.sort({x}){'[::-1]' * decreasing}"
    )
    return t.prefer(plain, f"rlike.sort({x}{', decreasing=True' * decreasing})")


@rule("order")
def order(t: Translator, dots: Dots, decreasing: bool = False) -> str:
    keys = [t.expression(node) for _, node in dots]
    need(
        all(is_vector(key.value) for key in keys) and not dict(dots).keys() - {None}, "this order()"
    )
    if len(keys) == 1 and keys[0].kind in ("integer", "double"):
        return f"np.argsort({'-' * decreasing}np.asarray({keys[0]}), kind='stable') + 1"
    return f"rlike.order({', '.join(key.text for key in keys)}{', decreasing=True' * decreasing})"


@rule("signif")
def signif(t: Translator, x: Code, digits: Code | None = None) -> Code:
    return t.code(f"rlike.signif({array(t, x)}, {digits or 6})", x.traits)


@rule("unique")
def unique(t: Translator, x: Code) -> Code:
    need(not isinstance(x.value, dict), "unique() of a list")
    if x.is_frame:
        return t.code(f"{x}.drop_duplicates()", x.traits)
    return t.code(f"{series(t, x)}.drop_duplicates()")


@rule("duplicated")
def duplicated(t: Translator, x: Code) -> str:
    return f"{x if x.is_frame else series(t, x)}.duplicated()"


@rule("setdiff")
def setdiff(t: Translator, x: Code, y: Code) -> Code | str:
    if x.is_frame:
        need(y.is_frame and not has_labels(x.value), "setdiff() of these tables")
        rest = f"{x}.merge({y}, how='left_anti').drop_duplicates(ignore_index=True)"
        return t.code(rest, x.traits)
    need(is_vector(x.value) and x.kind != "factor", "setdiff() of this value")
    others = f"[{y}]" if y.is_scalar else f"{y}"
    rest = f"pd.Index({x}).difference({others}, sort=False)"
    return f"{rest}.tolist()" if x.kind == "text" else f"{rest}.to_numpy()"


@rule("which")
def which(t: Translator, x: Code, arr_ind: bool = False) -> str:
    need(is_vector(x.value), "which() of a table")
    need(not (arr_ind and has_labels(x.value)), "which() with arr.ind=")
    mask = condition(t, x)
    if has_labels(mask.value) and mask.value.index.dtype.kind not in "iu":
        return f"pd.Series(np.arange(len({mask})), {mask}.index)[{mask}] + 1"
    return f"np.flatnonzero({mask}) + 1"


def _extreme(name: str) -> Rule:
    def translate(t: Translator, x: Code) -> str:
        need(is_vector(x.value), f"which.{name}() of a table")
        found = f"{x}.arg{name}()" if x.is_series else f"np.{'nan' * x.has_missing}arg{name}({x})"
        return f"{found} + 1"

    return translate


RULES["which.min"], RULES["which.max"] = _extreme("min"), _extreme("max")


@rule("as.numeric", "as.double")
def as_numeric(t: Translator, x: Code) -> Code | str:
    if is_grid(x.value):
        flat = t.code(f"np.ravel({x}, order='F')")
        return single(t, x) if np.size(x.value) == 1 else f"{flat}.astype(float)"
    if x.kind == "factor":
        return f"({x}.cat.codes.astype(int) + 1){f'.where({x}.notna())' * x.has_missing}"
    if x.kind == "text":
        return f"pd.to_numeric({x if x.is_scalar else series(t, x)}, errors='coerce')"
    if x.is_scalar:
        return f"float({x})"
    return f"{x}.to_numpy(float)" if has_labels(x.value) else f"{array(t, x)}.astype(float)"


@rule("as.integer")
def as_integer(t: Translator, x: Code) -> Code | str:
    if x.kind in ("factor", "text") or is_grid(x.value):
        converted = as_numeric(t, x)
        number = t.code(converted) if isinstance(converted, str) else converted
    else:
        number = array(t, x)
    if number.kind == "integer":
        return number
    if number.has_missing:
        return f"np.trunc({numbers(t, number)})"
    return f"int({number})" if number.is_scalar else f"{number}.astype(int)"


@rule("as.logical")
def as_logical(t: Translator, x: Vector) -> str:
    need(x.kind in ("logical", "integer", "double") and not x.has_missing, "this as.logical()")
    return f"{array(t, x)} != 0"


@rule("as.vector", "unname")
def as_vector(t: Translator, x: Code) -> Code | str:
    if x.kind == "factor":
        return text(t, x)
    need(x.is_scalar or is_vector(x.value), "dropping the labels of a table")
    return f"{x}.to_numpy()" if x.is_series else x


@rule("unlist")
def unlist(t: Translator, x: Code) -> Code | str:
    if isinstance(x.value, dict):
        need(all(np.ndim(item) == 0 for item in x.value.values()), "unlist() of vectors")
        return f"pd.Series({x})"
    if x.is_frame:
        need(len(x.value) == 1, "unlist() of a table")
        return f"{x}.iloc[0]"
    return f"np.hstack({x})" if isinstance(x.value, list) else x


@rule("diag")
def diag(t: Translator, x: Code) -> str:
    need(is_grid(x.value), "diag() of a vector")
    if x.is_frame and all(str(a) == str(b) for a, b in zip(x.value.index, x.value, strict=False)):
        shorter = "index" if len(x.value) <= x.value.shape[1] else "columns"
        return f"pd.Series(np.diag({x}), {x}.{shorter})"
    return f"np.diag({cells(t, x)})"


@rule("t")
def transpose(t: Translator, x: Code) -> Code:
    need(is_grid(x.value), "t() of a vector")
    return t.code(f"{x}.T", MATRIX)
