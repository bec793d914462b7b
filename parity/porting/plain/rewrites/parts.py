"""The parts of models and scores, which R takes by ``$``, and the cells of those."""

from typing import Any

from parity.models.rpart.model import CP_COLUMNS
from parity.porting.plain.facts import ALWAYS, CARRIED, KEPT, Facts, Gap, Rows
from parity.porting.plain.rewrites.subscripts import need_within
from parity.porting.plain.rewrites.tables import titled_values
from parity.porting.plain.table import HARMLESS, Match, Value, known, need, rewrite

_OVERALL = (
    "Accuracy", "Kappa", "AccuracyLower", "AccuracyUpper", "AccuracyNull", "AccuracyPValue",
    "McnemarPValue",
)  # fmt: skip
Part = tuple[str, Facts, list[Gap]]


def _same(attribute: str, facts: Facts | None = None) -> Part:
    return attribute, facts or Facts(), []


def _shown(attribute: str, facts: Facts | None = None) -> Part:
    """A part that R has as a matrix, with other labels, or on some data not at all."""
    return attribute, facts or Facts(), [Gap.FORM]


_NUMBER = Facts("scalar", "number", dtype="float", native=True)
#: Numbers under names. No rewrite for vectors may take them, since it would lose those.
_NAMED = Facts(kind="named")
_COEFFICIENTS = {name: _same("coefficients", _NAMED) for name in ("coefficients", "coef")}
_TESTS = {name: _shown("coefficients") for name in _COEFFICIENTS}
#: By the kind of a value and R's name of its part: the attribute, its facts and its gaps.
_PARTS: dict[str | None, dict[str, Part]] = {
    "rpart": {"frame": _shown("frame"), "variable.importance": _shown("variable_importance")},
    "lm": _COEFFICIENTS,
    "glm": _COEFFICIENTS
    | {
        name: _same(name.replace(".", "_"), _NUMBER)
        for name in ("deviance", "null.deviance", "aic")
    },
    "lm summary": _TESTS
    | {n: _same(n.replace(".", "_"), _NUMBER) for n in ("r.squared", "adj.r.squared", "sigma")},
    "glm summary": _TESTS,
    "forest": {"importance": _shown("importance(scale=False)")},
    "forest of classes": {
        "confusion": _shown("confusion"),
        "err.rate": _shown("err_rate", Facts(kind="by tree", about=2)),
    },
    "forest of numbers": {
        name: _shown(name, Facts(kind="by tree", about=1)) for name in ("mse", "rsq")
    },
    "tree": {"frame": _shown("frame")},
    "tree summary": {
        "size": _same("size", _NUMBER.but(dtype="int", filled=ALWAYS)),
        "df": _same("df", _NUMBER),
        "dev": _same("dev", _NUMBER),
    },
    "gbm": {
        name: _shown(name.replace(".", "_"), Facts(kind="by tree", about=1))
        for name in ("train.error", "valid.error", "oobag.improve")
    },
    "train": {"results": _same("results"), "resample": _same("resample")},
    "importances": {"importance": _same("importance")},
    "confusion": {
        "table": _shown("table", Facts("counts", about=2)),
        "overall": _same("overall", _NAMED.but(about=_OVERALL)),
        "byClass": _shown("by_class", Facts(kind="by class")),
    },
}


@rewrite("field", takes=KEPT)
def part(m: Match, x: Value, name: Value) -> Value:
    parts = _PARTS.get(x.facts.kind, {})
    if x.facts.kind == "forest" and (fit := known(x.facts.about).fit).classifies is not None:
        parts = parts | _PARTS["forest of classes" if fit.classifies else "forest of numbers"]
    attribute, facts, owes = known(parts.get(name.constant))
    return m.plain(f"X.{attribute}", facts, owes, CARRIED, X=x)


@rewrite("coef", takes=KEPT)
def coefficients(m: Match, model: Value) -> Value:
    return part(m, model, m.plain("'coefficients'"))


@rewrite("field", "fitted", "residuals", takes=KEPT)
def per_row(
    m: Match, x: Value | None = None, name: Value | None = None, model: Value | None = None
) -> Value:
    model = known(x or model)
    wanted = known(name).constant if m.name == "field" else f"{m.name}()"
    if model.facts.kind in ("lm", "glm"):
        is_residual = wanted == "residuals()" or (model.facts.kind, wanted) == ("lm", "residuals")
        need(is_residual or wanted in ("fitted()", "fitted", "fitted.values"))
        template = "M.residuals()" if is_residual else "M.fitted()"
    else:
        need(model.facts.kind == "rpart" and wanted in ("residuals()", "where"))
        template = "M.where" if wanted == "where" else "M.residuals()"
    rows = known(model.facts.about).rows or m.new_rows()
    facts = Facts("series", "number", rows=rows, dtype="int" if wanted == "where" else "float")
    facts = facts.but(
        filled=None if (model.facts.kind, wanted) == ("rpart", "residuals()") else ALWAYS
    )
    return m.plain(template, facts, [Gap.LABELS], CARRIED, M=model)


@rewrite("at", takes=KEPT)
def after_trees(m: Match, x: Value, subscripts: tuple[Value, ...]) -> Value:
    """Beyond the last tree R gives NA, and pandas stops."""
    need((x.facts.kind, x.facts.about) == ("by tree", len(subscripts)))
    number, *column = subscripts
    need(type(number.facts.value) is int and number.facts.value > 0)
    need(all(key.constant in (1, "OOB") for key in column))
    m.may_stop()
    facts = Facts("scalar", "number", dtype="float")
    template = "X.loc[N, 'OOB']" if column else "X.loc[N]"
    return m.plain(template, facts, [Gap.LABELS] * len(column), CARRIED, X=x, N=number)


def _name_of(m: Match, x: Value, key: Value) -> Any:
    """Return the name of the number that a literal takes. For any other R gives NA."""
    names, given = x.facts.about, key.constant
    need(x.facts.kind in ("named", "by class"))
    if names is None:
        need(isinstance(given, str))
        m.may_stop()
        return given
    need(given in names or (type(given) is int and 1 <= given <= len(names)))
    return given if isinstance(given, str) else names[given - 1]


@rewrite("at", "item", takes=KEPT)
def named_number(
    m: Match, x: Value, subscripts: tuple[Value, ...] = (), which: Value | None = None
) -> Value:
    keys = [key for key in (*subscripts, which) if key]
    need(len(keys) == 1)
    # Of more than two classes, R has no such number, and plain brackets would take a column.
    template = "X.loc[N]" if x.facts.kind == "by class" else "X[N]"
    facts = Facts(kind="unnamed") if subscripts else Facts("scalar", "number", dtype="float")
    owes = [Gap.FORM] * bool(subscripts)
    return m.plain(template, facts, owes, CARRIED, X=x, N=_name_of(m, x, keys[0]))


@rewrite("at", takes=HARMLESS)
def number_with_name(m: Match, x: Value, subscripts: tuple[Value, ...]) -> Value:
    """R carries the name on, into what is computed from the number."""
    need(x.facts.kind == "named" and len(subscripts) == 1)
    return m.plain("X[[N]]", X=x, N=_name_of(m, x, subscripts[0]))


@rewrite("as_numeric", "unname", takes=KEPT)
def without_name(m: Match, **given: Value) -> Value:
    need([x.facts.kind for x in given.values()] == ["unnamed"])
    return m.plain("X", Facts("scalar", "number", dtype="float"), X=next(iter(given.values())))


@rewrite("field", takes=KEPT)
def cptable(m: Match, x: Value, name: Value) -> Value:
    need(x.facts.kind == "rpart" and name.constant in ("cptable", "cp"))
    size = m.token("cptable", x.facts.identity or m.token())
    rows = Rows(size, size, numbered=True, unique=True, start=1, some=ALWAYS)
    facts = Facts(kind="cptable", identity=size, rows=rows)
    return m.plain("M.cptable", facts, [Gap.FORM], CARRIED, M=x)


def _cp_column(m: Match, table: Facts, key: Any) -> tuple[str, Facts]:
    need(table.kind == "cptable" and (key in CP_COLUMNS or key in range(1, len(CP_COLUMNS) + 1)))
    name = key if isinstance(key, str) else CP_COLUMNS[int(key) - 1]
    facts = Facts(cells="number", identity=m.token(table.identity or m.token(), name))
    if name == "nsplit":
        return name, facts.but(dtype="int", filled=ALWAYS, debts=m.owed(Gap.TYPE))
    return name, facts.but(dtype="float", filled=None if name == "xstd" else ALWAYS)


@rewrite("columns", takes=KEPT)
def cp_column(m: Match, x: Value, which: Value) -> Value:
    name, facts = _cp_column(m, x.facts, which.constant)
    facts = facts.but(shape="series", rows=x.facts.rows, owned=True)
    return m.plain("X[N]", facts, [Gap.LABELS], X=x, N=name)


@rewrite("as_data_frame", takes=KEPT)
def cp_frame(m: Match, x: Value) -> Value:
    [(_, x)] = titled_values((x,), {})
    columns = dict(_cp_column(m, x.facts, name) for name in CP_COLUMNS)
    m.may_stop()  # Without cross-validation the last two are not there.
    facts = Facts("table", kind="frame", columns=columns, rows=x.facts.rows, owned=True)
    return m.plain("X.copy()" if x.borrowed else "X", facts, [Gap.LABELS], X=x)


@rewrite("which_min", "which_max", takes=HARMLESS)
def best_row(m: Match, x: Value) -> Value:
    """Labels that count from 1 are R's positions."""
    rows = known(x.facts.rows)
    need((x.facts.shape, x.facts.cells, rows.start) == ("series", "number", 1))
    m.rely(rows.some)
    m.rely(rows.needs)
    if not m.can_rely(x.facts.filled):
        m.may_stop()
    identity = m.token(m.name, x.facts.identity or m.token())
    facts = Facts("scalar", "number", identity, ALWAYS, dtype="int", within=rows)
    return m.plain(f"X.idx{m.name[-3:]}()", facts, [Gap.LABELS], CARRIED, X=x)


@rewrite("at", takes=KEPT)
def cp_cell(m: Match, x: Value, subscripts: tuple[Value, ...]) -> Value:
    need(len(subscripts) == 2 and known(x.facts.rows).start == 1)
    row, key = subscripts
    if x.facts.kind == "frame":
        name, facts = key.constant, m.read(known(x.facts.column(key.constant)), HARMLESS)
        need(facts.dtype == "float")
    else:
        name, facts = _cp_column(m, x.facts, key.constant)
    need((m.read(row.facts, HARMLESS).shape, row.facts.dtype) == ("scalar", "int"))
    need_within(m, x.facts.rows, row.facts)
    identity = m.token(facts.identity or m.token(), row.facts.identity or m.token())
    facts = facts.as_column().but(shape="scalar", identity=identity)
    return m.plain("X.loc[I, N]", facts, settles=CARRIED, X=x, I=row, N=name)


def least_error_cp(m: Match, tree: Facts) -> Any:
    """Return the identity of ``fit$cptable[which.min(fit$cptable[, "xerror"]), "CP"]``."""
    table = m.token("cptable", tree.identity or m.token())
    return m.token(m.token(table, "CP"), m.token("which_min", m.token(table, "xerror")))
