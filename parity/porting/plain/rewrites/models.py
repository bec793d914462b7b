"""What the plain forms of all models share: their formulas, predictions and pictures."""

import ast
import re
from collections.abc import Container, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from parity.base.errors import FormulaError
from parity.porting.plain.calls import rlike_name
from parity.porting.plain.facts import ALWAYS, CARRIED, KEPT, UNKNOWN, Facts, Gap, Needs, Rows, both
from parity.porting.plain.rewrites.subscripts import ANY, from_0, need_within, take
from parity.porting.plain.table import (
    HARMLESS,
    REWRITES,
    Match,
    Unproved,
    Value,
    filled_in,
    known,
    need,
    rewrite,
    tells,
)
from parity.rlang.formula.evaluate import names_in
from parity.rlang.syntax.expression import Call, Name, operands_of, walk
from parity.rlang.syntax.parser import parse_sides

#: The calls in a formula that make a gap only of a gap, and learn nothing from the other rows.
_SAFE = {"+", "-", "*", ":", "(", "factor", "as.factor"}
#: What R's ``predict`` passes over, and labs give it.
_PASSED_OVER = ("method", "data")
#: After these, or on a shared page, a picture must be drawn through the port's own devices.
_PAGES = {"par", "layout", "open_device", "close_device", "dev_off", "png", "pdf", "jpeg"}
_OVERLAYS = {
    "title",
    "text",
    "mtext",
    "legend",
    "abline",
    "lines",
    "points",
    "axis",
    "replace_picture",
    "dev_copy",
}
_PLOTS = ("hist", "barplot", "boxplot", "show_picture")


@dataclass(frozen=True)
class Fit:
    """What a model's predictions are like."""

    #: The columns that it reads, and whether its terms have no gaps where those have none.
    predictors: tuple[str, ...] | None = None
    is_simple: bool = False
    #: The response as a column. Whether it predicts classes is None if that is not known.
    response: Facts = UNKNOWN
    classifies: bool | None = None
    #: The rows that it was fitted on.
    rows: Rows | None = None
    #: For each factor, what is equal for those with the same levels.
    levels: tuple[tuple[str, Any], ...] = ()


def levels_in(table: Facts) -> tuple[tuple[str, Any], ...]:
    factors = ((name, x.levels) for name, x in table.columns.items() if x.cells == "factor")
    return tuple(pair for pair in factors if pair[1] is not None)


def has_own_levels(fit: Fit, table: Facts) -> bool:
    """Tell whether new rows surely have no text, and no factor with other levels than the fit's."""
    columns = {name: table.columns.get(name, UNKNOWN) for name in fit.predictors or ()}
    return fit.predictors is not None and all(
        x.cells in ("number", "logical") or (name, x.levels) in fit.levels
        for name, x in columns.items()
    )


def fit_of(m: Match, formula: Value, data: Value, drops_gaps: bool, classes: bool = False) -> Fit:
    """Read a formula on a table, and refuse the gaps that would change the fit."""
    need(data.facts.shape == "table" and formula.facts.shape == "scalar")
    table, text = data.facts, formula.facts.value
    try:
        left, right = parse_sides(text) if isinstance(text, str) else (None, None)
    except FormulaError:
        left = right = None
    if left is None or right is None:
        m.read(table, {Gap.LABELS})
        return Fit()
    inner = [*operands_of(left, "factor", "as.factor"), left][0]
    named = {name.name for name in names_in(right)}
    own = {name.name for name in names_in(left)}
    predictors = tuple(
        name for name in table.columns if name in named or ("." in named and name not in own)
    )
    as_levels = classes or "factor(" in text
    for name in (*predictors, *(own & table.columns.keys())):
        m.read(table.columns[name], HARMLESS - {Gap.BLANK} - ({Gap.TYPE} if as_levels else set()))
    response = (table.column(inner.name) if isinstance(inner, Name) else None) or Facts()
    is_known = table.closed if "." in named else named <= table.columns.keys()
    is_simple = all(x.name in _SAFE for x in walk(right) if isinstance(x, Call))
    classifies = (
        None
        if response.cells is None
        else inner is not left or response.cells in ("text", "factor")
    )
    # A tree drops a row only if it lacks the response, or every predictor.
    gaps = [table.columns[name].filled for name in predictors]
    some = next((needs for needs in gaps if needs is not None), None)
    whole = (
        both(response.filled, *(gaps if drops_gaps else [some])) if is_known and is_simple else None
    )
    rows = (
        table.rows.but(needs=table.rows.needs | whole) if table.rows and whole is not None else None
    )
    return Fit(
        predictors if is_known else None,
        is_simple,
        response.as_column(),
        classes or classifies,
        rows,
        levels_in(table),
    )


def model_of(m: Match, kind: str, about: Any, data: Value) -> Facts:
    """A model holds its table, which code that is not plain may come to read."""
    return Facts("model", kind=kind, identity=m.token(), about=about, debts=data.facts.all_debts)


def fitted_rows(m: Match, formula: Value, data: Value, subset: Value | None) -> Value:
    """Return the rows to fit. Only a term that learns nothing cannot tell them from all."""
    if subset is None:
        return data
    need(data.facts.is_table and fit_of(m, formula, data, True).is_simple)
    need("factor(" not in formula.facts.value)
    return take(m, data, subset)


def scalars(m: Match, options: dict[str, Value]) -> dict[str, Value]:
    """Return options that are each one value, and R's own to the last bit."""
    need(all(m.read(x.facts, HARMLESS).shape == "scalar" for x in options.values()))
    return options


@rewrite("as_formula")
def as_formula(m: Match, **given: Value) -> Value:
    [text] = given.values()
    need(isinstance(text.facts.value, str) and re.fullmatch(r"[\w. ]+~[\w.+ ]+", text.facts.value))
    return Value(text.tree, text.facts)


def new_rows(m: Match, fit: Fit, data: Value | None) -> tuple[Rows, Needs | None]:
    """Return the rows of a prediction, and when its predictors have no gaps."""
    if data is None:
        return fit.rows or m.new_rows(), ALWAYS
    need(data.facts.shape == "table")
    columns = data.facts.columns
    for name in columns if fit.predictors is None else columns.keys() & fit.predictors:
        m.read(columns[name], HARMLESS - {Gap.BLANK})
    gaps = (columns[name].filled if name in columns else None for name in fit.predictors or ())
    filled = both(*gaps) if fit.predictors is not None and fit.is_simple else None
    return data.facts.rows or m.new_rows(), filled


def predicted(
    m: Match, model: Value, fit: Fit, kind: str, rows: Rows, filled: Needs | None
) -> Facts:
    """Return the facts of numbers, classes or probabilities for these rows."""
    series = Facts(
        "series", "number", m.token(), filled, rows=rows, owned=True, debts=m.owed(Gap.LABELS)
    )
    if kind == "number":
        return series.but(dtype="float")
    if kind == "prob":
        return Facts(
            kind="probabilities",
            identity=m.token(),
            rows=rows,
            filled=filled,
            debts=m.owed(Gap.LABELS, Gap.FORM),
        )
    response = fit.response
    if response.cells in ("text", "factor"):
        labels = "text" if response.cells == "text" else response.labels
        return series.but(cells="factor", labels=labels, levels=response.levels or m.token())
    need(response.cells in ("number", "logical"))
    debts = series.debts | m.owed(Gap.CLASSES)
    about = (model.name, model.facts.identity) if model.name else None
    return series.but(cells="factor", labels=response.cells, debts=debts, about=about)


def asked(
    arguments: tuple[Value, ...], options: dict[str, Value] | None
) -> tuple[Value | None, Any]:
    """Return the new rows and the type of a call of ``predict``."""
    given = {name: x for name, x in (options or {}).items() if name not in _PASSED_OVER}
    need(len(arguments) <= 1 and given.keys() <= {"type"})
    need(all(isinstance(x.constant, str) for x in given.values()))
    return next(iter(arguments), None), given["type"].constant if given else None


@rewrite("predict", takes=ANY)
def predict(
    m: Match,
    model: Value,
    arguments: tuple[Value, ...] = (),
    options: dict[str, Value] | None = None,
) -> Value:
    data, type = asked(arguments, options)
    need(model.facts.kind in ("rpart", "lm", "glm"))
    fit: Fit = known(model.facts.about)
    rows, filled = new_rows(m, fit, data)
    if model.facts.kind == "rpart":
        kinds = (
            {None: "prob", "prob": "prob", "class": "class"}
            if known(fit.classifies)
            else {None: "number", "vector": "number"}
        )
        kind, filled = known(kinds.get(type)), ALWAYS
    else:
        need(type in (None, "response", "link") and fit.predictors != ())
        need(type != "link" or model.facts.kind == "glm")
        kind = "number"
    facts = predicted(m, model, fit, kind, rows, filled)
    given = {"type": type} if type and type != "vector" else {}
    return m.plain(
        f"M.predict({'D, ' if data else ''}**K)", facts, settles=CARRIED, M=model, D=data, K=given
    )


@tells("predict")
def exact_prediction(m: Match, **given: Any) -> Value:
    """It is like the plain one, but its classes are always a factor of text."""
    for other in (each for each in REWRITES["predict"] if each.changes):
        with suppress(Unproved):
            facts = other.function(m, **given).facts
            need(facts.shape == "series")
            rows = known(facts.rows).but(needs=known(facts.rows).needs | m.relied)
            if facts.cells == "factor" and facts.labels != "text":
                facts = facts.but(labels="text", levels=m.token(), about=None)
            return m.exact(facts.but(rows=rows, debts=m.owed(Gap.LABELS)))
    raise Unproved


@rewrite("columns", "field", takes=KEPT)
def probability(m: Match, x: Value, which: Value | None = None, name: Value | None = None) -> Value:
    if name is not None:  # R also takes the start of a name.
        m.may_stop()
    which = known(which or name)
    need(
        x.facts.kind == "probabilities"
        and (isinstance(which.constant, str) or which.constant in range(1, 1000))
    )
    facts = Facts(
        "series", "number", filled=x.facts.filled, rows=x.facts.rows, dtype="float", owned=True
    )
    is_name = isinstance(which.constant, str)
    return m.plain(
        "X[C]" if is_name else "X.iloc[:, C]",
        facts,
        [Gap.LABELS],
        X=x,
        C=which if is_name else which.constant - 1,
    )


@rewrite("at", takes=KEPT)
def one_probability(m: Match, x: Value, subscripts: tuple[Value, ...]) -> Value:
    need(x.facts.kind == "probabilities" and len(subscripts) == 2)
    row, column = subscripts
    need(row.facts.shape == "scalar" and type(column.constant) is int and column.constant > 0)
    need_within(m, x.facts.rows, row.facts)
    facts = Facts("scalar", "number", filled=x.facts.filled, dtype="float")
    return m.plain(
        "X.iloc[I, J]", facts, [Gap.LABELS], X=x, I=from_0(m, row), J=column.constant - 1
    )


def need_own_page(
    m: Match, uses: Container[str | None] = ("top", "nothing"), skips: int = 0
) -> None:
    need(not on_page(m, uses, skips))


def on_page(
    m: Match, uses: Container[str | None] = ("top", "nothing"), skips: int = 0
) -> dict[str, Any]:
    """Return the argument that puts a picture on the port's device, if it has to be there."""
    need(m.use in uses)
    # A function may be called at any later time.
    before = m.walker.used if m.walker.variables.maps[1:] else m.walker.so_far
    drawn = (
        name
        for name in m.walker.following[skips:]
        if name in _OVERLAYS or name.startswith("plot") or name in _PLOTS
    )
    is_shared = before & _PAGES or next(drawn, None) in _OVERLAYS
    return {"ax": filled_in("rlike.new_axes()")} if is_shared else {}


def labels_next(m: Match, tree: Value, allowed: Mapping[Any, Container[Any]]) -> dict[Any, Any]:
    """Take over the next statement, if it is ``text`` of this tree, and return its constants.

    R draws a tree in two statements, and parity in one. A rewrite calls this last.
    """
    match m.walker.next:
        case ast.Expr(ast.Call(function, [x], words) as call) if rlike_name(function) == "text":
            need(m.use == "top" and tree.name and ast.unparse(x) == tree.name)
            given = {word.arg: Value(word.value).constant for word in words}
            need(all(value in allowed.get(name, ()) for name, value in given.items()))
            m.walker.done = id(call)
            return given
    raise Unproved
