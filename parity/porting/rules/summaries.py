"""Sums, means and tables."""

import numpy as np

from parity.porting.translate.code import MATRIX, Code, keywords, listed
from parity.porting.translate.forms import (
    array,
    by_position,
    cells,
    condition,
    is_name,
    need,
    paired,
    series,
)
from parity.porting.translate.lab_syntax import word
from parity.porting.translate.rule_registry import RULES, Dots, Rule, Vector, rule
from parity.porting.translate.translator import Translator
from parity.porting.translate.values import is_grid
from parity.rlang.syntax.expression import Name, Node, operands_of

#: R's summaries of one vector that are methods of a Series, and their names there.
METHODS = {"mean": "mean", "sum": "sum", "median": "median", "min": "min", "max": "max"}
METHODS |= {"sd": "std", "var": "var", "prod": "prod", "any": "any", "all": "all"}


def _summary(t: Translator, function: str, x: Code, na_rm: bool) -> str:
    need(x.kind in ("logical", "integer", "double"), f"{function}() of what is not numbers")
    need(function != "var" or not is_grid(x.value), "var() of a table")
    method = METHODS[function]
    if function in ("mean", "sd") and t.draft.style != "plain" and x.kind != "logical":
        return f"rlike.{function}({x}{', skipna=True' * na_rm})"
    if function == "sum" and x.kind == "logical" and na_rm:
        x = condition(t, x)
    if x.is_series:
        strict = not na_rm and (x.has_missing or t.draft.style == "careful")
        return f"{x}.{method}({'skipna=False' * strict})"
    lenient = "nan" * (na_rm and method not in ("any", "all"))
    values = cells(t, x) if x.is_frame else x
    return f"np.{lenient}{method}({values}{', ddof=1' * (method in ('std', 'var'))})"


def _of_one(function: str) -> Rule:
    def translate(t: Translator, x: Code, dots: Dots, na_rm: bool = False) -> str:
        need(not dots, f"{function}() with more arguments")
        return _summary(t, function, x, na_rm)

    return translate


def _of_any(function: str) -> Rule:
    def translate(t: Translator, dots: Dots, na_rm: bool = False) -> str:
        need(dots and not any(name for name, _ in dots), f"{function}() with these arguments")
        parts = [t.expression(node) for _, node in dots]
        diagonal = operands_of(dots[0][1], "diag")
        if function == "sum" and len(parts) == len(diagonal) == 1:
            return f"np.trace({t.expression(diagonal[0])})"
        joined = listed(part if part.is_scalar else f"*{part}" for part in parts)
        return _summary(t, function, parts[0] if len(parts) == 1 else t.code(joined), na_rm)

    return translate


for _r in METHODS:
    RULES[_r] = (_of_one if _r in ("mean", "median", "sd", "var") else _of_any)(_r)


@rule("range")
def range_(t: Translator, x: Code, na_rm: bool = False) -> str:
    return listed(_summary(t, end, x, na_rm) for end in ("min", "max"))


@rule("quantile")
def quantile(t: Translator, x: Vector, probs: Code | None = None, na_rm: bool = False) -> str:
    found = f"{series(t, x)}.quantile({probs or [0, 0.25, 0.5, 0.75, 1]})"
    return found if probs and probs.is_scalar else found + ".rename(lambda p: f'{100 * p:.7g}%')"


@rule("cor")
def cor(t: Translator, x: Code, y: Code | None = None) -> Code:
    need(not x.has_missing and not (y and y.has_missing), "cor() with missing values")
    if y is None:
        return t.code(f"{x}.corr()", MATRIX)
    need(not is_grid(x.value) and not is_grid(y.value), "cor() of a table and a vector")
    return t.code(f"np.corrcoef({x}, {y})[0, 1]")


@rule("anyNA")
def any_na(t: Translator, x: Code) -> str:
    return f"np.any(pd.isna({x}))"


def _margin(method: str, axis: int) -> Rule:
    def translate(t: Translator, x: Code, na_rm: bool = False) -> str:
        need(x.is_frame or not na_rm, "na.rm on a matrix")
        strict = ", skipna=False" * (x.is_frame and not na_rm and x.has_missing)
        return f"{x}.{method}(axis={axis}{strict})"

    return translate


RULES["colSums"], RULES["rowSums"] = _margin("sum", 0), _margin("sum", 1)
RULES["colMeans"], RULES["rowMeans"] = _margin("mean", 0), _margin("mean", 1)


@rule("table")
def table(t: Translator, dots: Dots, dnn: Code | None = None) -> Code:
    options = {"useNA", "exclude", "deparse.level"} & {name for name, _ in dots}
    need(len(dots) in (1, 2) and not options, "table() with these arguments")
    parts = [t.expression(node) for _, node in dots]
    if len(parts) == 1 and parts[0].is_frame and not parts[0].traits.matrix:
        with t.columns_of(parts[0]):
            return table(t, [(None, Name(name)) for name in parts[0].value], dnn)
    need(not any(is_grid(part.value) for part in parts), "table() of a table")
    titles = [name or (node.name if isinstance(node, Name) else "") for name, node in dots]
    titles = list(np.atleast_1d(t.code(dnn.text).value).tolist()) if dnn else titles
    names = repr(titles) if any(titles) else None
    faithful = f"rlike.table({', '.join(p.text for p in parts)}{keywords(names=names)})"
    if len(parts) == 1:
        plain = f"{series(t, parts[0])}.value_counts().sort_index()"
        unnamed = t.code(plain).value.index.name is None
        return t.prefer(plain + f".rename_axis({titles[0]!r})" * unnamed, faithful)
    rows, columns = paired(t, *parts)
    if any(titles):
        names = keywords(rownames=repr(titles[:1]), colnames=repr(titles[1:]))
    return t.prefer(f"pd.crosstab({rows}, {columns}{names or ''})", faithful, MATRIX)


@rule("xtabs")
def xtabs(t: Translator, formula: Node, data: Code) -> Code:
    sides = operands_of(formula, "~")
    need(len(sides) == 1, "xtabs() with a response")
    with t.columns_of(data):
        return table(t, [(None, node) for node in operands_of(sides[0], "+") or sides])


@rule("prop.table", "proportions")
def prop_table(t: Translator, x: Code, margin: Node | None = None) -> Code:
    if margin is None and is_name(x):
        return t.code(f"{array(t, x)} / {cells(t, x)}.sum()", x.traits)
    name = t.names.spare("counts", "tally")
    if margin is None:
        total = f"{name}{'.to_numpy()' * x.is_frame}.sum()"
        return t.code(
            f"{x if x.is_frame else series(t, x)}.pipe(lambda {name}: {name} / {total})", x.traits
        )
    need(x.is_frame and t.constant(margin) in (1, 2), "this margin")
    axis = 2 - int(t.constant(margin))
    return t.code(f"{x}.apply(lambda {name}: {name} / {name}.sum(), axis={axis})", MATRIX)


@rule("addmargins")
def addmargins(t: Translator, A: Code) -> Code:
    need(A.is_frame, "addmargins() of this value")
    return t.code(f"rlike.add_margins({A})", MATRIX)


@rule("scale")
def scale(t: Translator, x: Code) -> Code:
    need(x.is_frame and x.kind in ("integer", "double"), "scale() of this value")
    name = t.names.spare("column")
    centred = (
        f"({name} - rlike.mean({name}, skipna=True))"
        if t.draft.style != "plain"
        else f"({name} - {name}.mean())"
    )
    return t.code(f"{x}.apply(lambda {name}: {centred} / {name}.std())", MATRIX)


@rule("tapply")
def tapply(
    t: Translator, X: Vector, INDEX: Vector, FUN: Node, dots: Dots, na_rm: bool = False
) -> str:
    method = {**METHODS, "length": "size"}.get(word(FUN) or "")
    need(method and not dots and word(FUN) not in t.functions, "tapply() of this function")
    need(INDEX.kind != "factor" or INDEX.value.value_counts().all(), "tapply() with an empty group")
    values = series(t, X)
    groups = by_position(t, t.code(f"rlike.factor({INDEX})"), values.value.index)
    strict = "skipna=False" * (X.has_missing and not na_rm and method != "size")
    return f"{values}.groupby({groups}).{method}({strict})"


@rule("aggregate")
def aggregate(t: Translator, x: Node, data: Code, FUN: Node) -> str:
    sides, method = operands_of(x, "~"), METHODS.get(word(FUN) or "")
    need(len(sides) == 2 and method, "this aggregate()")
    names = [word(node) for node in (sides[0], *(operands_of(sides[1], "+") or sides[1:]))]
    need(all(name in data.value for name in names), "this aggregate()")
    value, *keys = names
    grouped = f"{data}.dropna(subset={names!r}).groupby({keys[::-1]!r}, as_index=False)"
    return f"{grouped}[{value!r}].{method}()" + f"[{[*keys, value]!r}]" * (len(keys) > 1)
