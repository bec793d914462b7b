"""Factors."""

from parity.porting.translate.code import Code, keywords
from parity.porting.translate.forms import need, series, text
from parity.porting.translate.rule_registry import Vector, rule
from parity.porting.translate.translator import Translator
from parity.porting.translate.values import is_grid


@rule("factor")
def factor(
    t: Translator,
    x: Vector,
    levels: Code | None = None,
    labels: Code | None = None,
    exclude: Code | None = None,
    ordered: bool = False,
) -> Code:
    need(exclude is None and not is_grid(x.value), "this factor()")
    options = keywords(levels=levels, labels=labels, ordered="True" if ordered else None)
    faithful = f"rlike.factor({x}{options})"
    if options or x.kind != "text":
        return t.code(faithful)
    return t.prefer(f"{series(t, x)}.astype('category')", faithful)


@rule("as.factor")
def as_factor(t: Translator, x: Vector) -> Code:
    return x if x.kind == "factor" else factor(t, x)


@rule("ordered", "as.ordered")
def ordered(
    t: Translator, x: Vector, levels: Code | None = None, labels: Code | None = None
) -> Code:
    return factor(t, x, levels, labels, ordered=True)


@rule("cut")
def cut(
    t: Translator,
    x: Vector,
    breaks: Code,
    labels: Code | None = None,
    include_lowest: Code | None = None,
    right: Code | None = None,
    dig_lab: Code | None = None,
    ordered_result: Code | None = None,
) -> str:
    options = keywords(labels=labels, include_lowest=include_lowest, right=right, dig_lab=dig_lab)
    return f"rlike.cut({x}, {breaks}{options}{keywords(ordered_result=ordered_result)})"


@rule("levels")
def levels(t: Translator, x: Code) -> str:
    return f"{x}.cat.categories.tolist()" if x.kind == "factor" else "None"


@rule("nlevels")
def nlevels(t: Translator, x: Code) -> str:
    need(x.kind == "factor", "nlevels() of what is not a factor")
    return f"len({x}.cat.categories)"


@rule("droplevels")
def droplevels(t: Translator, x: Code) -> Code:
    if not x.is_frame:
        return t.code(f"{x}.cat.remove_unused_categories()")
    dropped = "column.cat.remove_unused_categories() if column.dtype == 'category' else column"
    return t.code(f"{x}.apply(lambda column: {dropped})", x.traits)


@rule("relevel")
def relevel(t: Translator, x: Vector, ref: Code) -> str:
    need(ref.kind == "text", "relevel() by position")
    return f"{x}.cat.reorder_categories([{ref}, *{x}.cat.categories.drop({ref})])"


@rule("as.character")
def as_character(t: Translator, x: Code) -> Code:
    need(x.kind != "other" and not is_grid(x.value), "as.character() of this value")
    return text(t, x)


@rule("is.factor")
def is_factor(t: Translator, x: Code) -> str:
    return f"{series(t, x)}.dtype == 'category'"


@rule("is.numeric")
def is_numeric(t: Translator, x: Code) -> str:
    return f"{series(t, x)}.dtype.kind in 'if'"


@rule("is.character")
def is_character(t: Translator, x: Code) -> str:
    return f"{series(t, x)}.dtype == 'str'"
