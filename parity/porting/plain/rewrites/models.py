"""Trees and linear models, through parity's own functions."""

import re
from dataclasses import dataclass
from typing import Any

from parity.base.errors import FormulaError
from parity.porting.plain.facts import ALWAYS, CARRIED, KEPT, UNKNOWN, Facts, Gap, Needs, Rows, both
from parity.porting.plain.rewrites.subscripts import ANY, from_0, need_within, take
from parity.porting.plain.table import HARMLESS, Match, Value, known, need, rewrite, tells
from parity.porting.rlike.models.trees import CONTROLS
from parity.rlang.formula.evaluate import names_in
from parity.rlang.syntax.expression import Call, Name, operands_of, walk
from parity.rlang.syntax.parser import parse_sides

#: The calls in a formula that make a gap only of a gap, and learn nothing from the other rows.
_SAFE = {"+", "-", "*", ":", "(", "factor", "as.factor"}
#: What R's ``predict`` passes over, and labs give it.
_PASSED_OVER = ("method", "data")
#: After these, or on a shared page, a picture must be drawn through the port's own devices.
_PAGES = {"par", "layout", "open_device", "close_device", "dev_off", "png", "pdf", "jpeg"}
_OVERLAYS = {"title", "text", "mtext", "legend", "abline", "lines", "points", "axis"}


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
    )


def _model(kind: str, fit: Fit, data: Value) -> Facts:
    """A model holds its table, which code that is not plain may come to read."""
    return Facts("model", kind=kind, about=fit, debts=data.facts.all_debts)


def _subset(m: Match, formula: Value, data: Value, subset: Value | None) -> Value:
    """Return the rows to fit. Only a term that learns nothing cannot tell them from all."""
    if subset is None:
        return data
    need(data.facts.is_table and fit_of(m, formula, data, True).is_simple)
    need("factor(" not in formula.facts.value)
    return take(m, data, subset)


@rewrite("rpart", takes=ANY)
def rpart(
    m: Match,
    formula: Value,
    data: Value,
    method: Value | None = None,
    subset: Value | None = None,
    parms: Value | None = None,
    control: Value | None = None,
    controls: dict[str, Value] | None = None,
) -> Value:
    options = ({"method": method} if method else {}) | (controls or {})
    need(options.keys() <= {"method", *CONTROLS})
    need(all(m.read(x.facts, HARMLESS).shape == "scalar" for x in options.values()))
    if parms is not None:
        need(isinstance(parms.constant, dict) and parms.constant.keys() == {"split"})
        options["parms"] = parms
    need(control is None)
    data = _subset(m, formula, data, subset)
    fit = fit_of(m, formula, data, False, classes=method is not None and method.constant != "anova")
    chosen = method.constant if method else None
    classifies = fit.classifies if chosen is None else {"class": True, "anova": False}.get(chosen)
    fit = Fit(fit.predictors, fit.is_simple, fit.response, classifies, fit.rows)
    facts = _model("rpart", fit, data).but(identity=m.token())
    return m.plain("parity.rpart(F, D, **K)", facts, settles=CARRIED, F=formula, D=data, K=options)


@rewrite("linear_model", takes=ANY)
def linear(
    m: Match, formula: Value, data: Value, family: Value | None = None, subset: Value | None = None
) -> Value:
    data = _subset(m, formula, data, subset)
    fit = fit_of(m, formula, data, True)
    facts = _model("glm" if family else "lm", fit, data)
    template = "parity.glm(F, D, family=G)" if family else "parity.lm(F, D)"
    return m.plain(template, facts, settles=CARRIED, F=formula, D=data, G=family)


@tells("rpart", "prune", "snip_rpart")
def exact_tree(m: Match, tree: Value | None = None, **others: Any) -> Value:
    return m.exact(Facts("model", kind="rpart", about=tree and tree.facts.about))


@tells("step")
def exact_step(m: Match, object: Value, **others: Any) -> Value:
    need(object.facts.kind in ("lm", "glm"))
    return m.exact(Facts("model", kind=object.facts.kind, about=Fit(classifies=False)))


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


def predicted(m: Match, model: Value, kind: str, rows: Rows, filled: Needs | None) -> Facts:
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
    response = model.facts.about.response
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
    return next(iter(arguments), None), given["type"].constant if given else None


@rewrite("predict", takes=ANY)
def predict(
    m: Match,
    model: Value,
    arguments: tuple[Value, ...] = (),
    options: dict[str, Value] | None = None,
) -> Value:
    data, type = asked(arguments, options)
    fit: Fit = known(model.facts.about)
    need(model.facts.kind in ("rpart", "lm", "glm"))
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
    facts = predicted(m, model, kind, rows, filled)
    given = {"type": type} if type and type != "vector" else {}
    return m.plain(
        f"M.predict({'D, ' if data else ''}**K)", facts, settles=CARRIED, M=model, D=data, K=given
    )


@rewrite("columns", takes=KEPT)
def probability(m: Match, x: Value, which: Value) -> Value:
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


@rewrite("prune", takes=KEPT)
def prune(m: Match, tree: Value, cp: Value) -> Value:
    need(tree.facts.kind == "rpart" and (cp.facts.shape, cp.facts.cells) == ("scalar", "number"))
    m.read(cp.facts, HARMLESS)
    return m.plain("T.prune(C)", tree.facts.but(identity=None), settles=CARRIED, T=tree, C=cp)


@rewrite("printcp", "summary", takes=KEPT)
def tree_text(m: Match, x: Value) -> Value:
    need(
        x.facts.kind == "rpart"
        and m.use in ("top", "nothing")
        and "other digits" not in m.walker.used
    )
    return m.plain("T.printcp()" if m.name == "printcp" else "print(T.summary())", T=x)


@rewrite("summary", takes=KEPT)
def linear_summary(m: Match, x: Value) -> Value:
    need(x.facts.kind in ("lm", "glm"))
    return m.plain("M.summary()", Facts(debts=x.facts.debts), M=x)


def need_own_page(m: Match) -> None:
    need(m.use in ("top", "nothing") and not m.walker.used & _PAGES)
    drawn = (
        name
        for name in m.walker.following
        if name in _OVERLAYS or name.startswith("plot") or name in ("hist", "barplot", "boxplot")
    )
    need(next(drawn, None) not in _OVERLAYS)


@rewrite("plot_tree", takes=KEPT)
def picture(m: Match, fit: Value, draw: Value, options: dict[str, Value] | None = None) -> Value:
    need_own_page(m)
    given = options or {}
    need(
        fit.facts.kind == "rpart"
        and "box_col" not in given
        and all(x.facts.shape == "scalar" for x in given.values())
    )
    return m.plain("F(T, **K)", F=draw, T=fit, K=given)


@rewrite("plotcp", takes=KEPT)
def plotcp(m: Match, x: Value, **options: Value) -> Value:
    need_own_page(m)
    need(
        x.facts.kind == "rpart"
        and all(option.facts.shape == "scalar" for option in options.values())
    )
    return m.plain("parity.plotcp(T, **K)", T=x, K=options)


@rewrite("sample_split", takes={Gap.LABELS})
def sample_split(m: Match, y: Value, **options: Value) -> Value:
    need(y.facts.shape == "series" and y.facts.cells is not None)
    need(all(option.facts.shape == "scalar" for option in options.values()))
    facts = Facts("array", "logical", m.token(), ALWAYS, rows=y.facts.rows)
    return m.plain("parity.sample_split(Y, **K)", facts, settles=CARRIED, Y=y, K=options)
