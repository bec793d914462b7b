"""caret's splits and ``train``, through parity's own functions."""

from dataclasses import dataclass
from typing import Any

from parity.base.errors import ParityError
from parity.porting.plain.facts import ALWAYS, CARRIED, KEPT, Facts, Gap, both
from parity.porting.plain.rewrites import boosting
from parity.porting.plain.rewrites.forests import Grown, fit_of_columns, settings
from parity.porting.plain.rewrites.models import (
    Fit,
    asked,
    fit_of,
    model_of,
    need_own_page,
    new_rows,
    predicted,
    scalars,
)
from parity.porting.plain.rewrites.subscripts import ANY
from parity.porting.plain.rewrites.tables import data_frame
from parity.porting.plain.rewrites.trees import tree_parms
from parity.porting.plain.table import (
    HARMLESS,
    Match,
    Unproved,
    Value,
    known,
    need,
    rewrite,
    statements,
)
from parity.porting.rlike.models.training import is_grid
from parity.rlang.formula.crossing import cross
from parity.tuning import metrics
from parity.tuning.training.methods import LEARNERS

#: For each way of resampling, the arguments of ``trainControl`` that it heeds.
_SCHEMES = {
    "boot": {"number"},
    "cv": {"number"},
    "repeatedcv": {"number", "repeats"},
    "LGOCV": {"number", "p"},
    "LOOCV": set(),
    "none": set(),
}
#: The types of the arguments that `parity.train` takes as R does.
_LITERALS = {
    "class_probs": bool, "maximize": bool, "p": float, "sampling": str, "selection_function": str,
    "summary_function": str, "metric": str,
}  # fmt: skip
_METRICS = (*metrics.CLASS_METRICS, *metrics.NUMBER_METRICS, *metrics.TWO_CLASS_METRICS)
#: Up to this length, a default grid has distinct candidates for any forest that is wide enough.
_SHORT_GRID = 10


@dataclass(frozen=True)
class Tuned:
    fit: Fit
    method: str


def _alike(m: Match, options: dict[str, Value]) -> dict[str, Value]:
    for name, x in scalars(m, options).items():
        is_count = name in ("number", "repeats", "tune_length") and x.facts.dtype == "int"
        need(is_count or type(x.constant) is _LITERALS.get(name))
    return options


def _resampling(m: Match, options: dict[str, Value], drops: bool) -> dict[str, Any]:
    """Return ``trainControl``'s arguments as those of `parity.train`."""
    given = dict(options)
    scheme = given.pop("method").constant if "method" in given else "boot"
    need(isinstance(scheme, str) and scheme in _SCHEMES)
    for name, usual in (("verbose_iter", False), ("search", "grid"), ("return_resamp", "final")):
        need(name not in given or given.pop(name).constant == usual)
    for name in given.keys() & {"number", "repeats", "p"} - _SCHEMES[scheme]:
        need(drops and given.pop(name).constant is not ...)
    return {"resampling": scheme, **_alike(m, given)}


@rewrite("train_control", takes=HARMLESS)
def train_control(m: Match, **options: Value) -> Value:
    need(m.target is not None)
    given = _resampling(m, options, drops=False)
    return m.plain("D", Facts(kind="train control"), [Gap.FORM], CARRIED, D=given)


@rewrite("expand_grid", takes=HARMLESS)
def one_setting(m: Match, named: dict[str, Value]) -> Value:
    need([(x.facts.cells, x.facts.shape is None) for x in named.values()] == [("number", False)])
    return data_frame(m, (), named)


@rewrite("expand_grid", takes=HARMLESS)
def crossed_settings(m: Match, named: dict[str, Value]) -> Value:
    """For `parity.train`, a dict stands for every combination."""
    need(m.target is not None and is_grid(named))
    need(all(x.facts.cells == "number" and x.facts.shape is not None for x in named.values()))
    return m.plain("D", Facts(kind="grid"), [Gap.FORM], CARRIED, D=named)


def _grid(m: Match, grid: Value) -> Any:
    if grid.facts.kind == "grid":
        return grid
    m.read(grid.facts, HARMLESS)
    function, given = grid.made
    if function not in ("expand_grid", "data_frame") or given.keys() != {"named"}:
        need(grid.facts.is_table)
        return grid
    columns = [x.facts for x in given["named"].values()]
    need(all(x.cells == "number" for x in columns))
    if function == "data_frame" and sum(x.shape != "scalar" for x in columns) > 1:
        need(grid.facts.is_table)
        return grid
    return {name.removeprefix("."): x for name, x in given["named"].items()}


def _passed_on(m: Match, method: str, given: dict[str, Value]) -> dict[str, Any]:
    """Return the arguments that reach every fit."""
    if method == "rf":
        need(given.keys() <= {*LEARNERS[method].accepts} - {"n_perm"})
        return settings(m, given)
    if method == "gbm":
        given = {name.replace(".", "_"): x for name, x in given.items()}
        need(given.keys() <= {*LEARNERS[method].accepts})
        words: dict[str, Any] = {**boosting.settings(m, given)}
        if "verbose" in words and words["verbose"].constant is False:
            del words["verbose"]
            return words
        return {"verbose": True} | words  # That is R's default.
    if method == "glm":
        need(given.keys() <= {"family"})
        return scalars(m, given)
    need(given.keys() <= ({"parms"} if method.startswith("rpart") else set()))
    return {name: tree_parms(parms) for name, parms in given.items()}


def _need_whole_grid(method: str, x: Value, data: Value, length: Value | None) -> None:
    """R writes a note if the data gives fewer candidates than were asked for."""
    need(method != "rpart2")
    if method == "rf":
        wanted, columns = length.constant if length else 3, [*data.facts.columns]
        try:
            terms = columns if x is data else cross(x.facts.value, columns).terms
        except ParityError:
            raise Unproved from None
        need(wanted in range(1, min(len(terms), _SHORT_GRID + 1)))


@rewrite("train", takes=ANY)
def train(
    m: Match,
    x: Value,
    y: Value,
    method: Value | None = None,
    tr_control: Value | None = None,
    tune_grid: Value | None = None,
    pre_process: Value | None = None,
    na_action: Value | None = None,
    arguments: dict[str, Value] | None = None,
    **options: Value,
) -> Value:
    name = method.constant if method else "rf"
    need(isinstance(name, str) and name in LEARNERS)
    need(options.keys() <= {"metric", "maximize", "tune_length"})
    need("metric" not in options or options["metric"].constant in _METRICS)
    given: dict[Any, Any] = {"method": name, **_alike(m, options)}
    if x.facts.shape == "table":
        (fit, y), data, template = fit_of_columns(m, x, y), x, "parity.train(x=X, y=Y, **K)"
        m.rely(both(fit.response.filled, *(each.filled for each in x.facts.columns.values())))
        # A forest would rank the new rows' text afresh.
        need(name != "rf" or all(each.cells == "number" for each in x.facts.columns.values()))
        need(na_action is None)
    else:
        fit, data, template = fit_of(m, x, y, True), y, "parity.train(X, Y, **K)"
        need(fit.predictors is not None and fit.response.cells in ("number", "text", "factor"))
    if tune_grid is None:
        _need_whole_grid(name, x, data, options.get("tune_length"))
    else:
        need("tune_length" not in options)
        given["tune_grid"] = _grid(m, tune_grid)
    if pre_process is not None:
        need(pre_process.facts.cells == "text" and pre_process.constant is not ...)
        given["pre_process"] = pre_process
    if na_action is not None:
        need(na_action.constant in ("na.fail", "na.omit", "na.pass"))
        given["na_action"] = na_action.constant.removeprefix("na.")
    given |= _passed_on(m, name, arguments or {})
    if tr_control is not None and tr_control.made[0] == "train_control":
        given |= _resampling(m, tr_control.made[1], drops=True)
    elif tr_control is not None:
        need(tr_control.facts.kind == "train control")
        given[None] = tr_control
    # Only the exact model remembers the columns that its formula leaves out.
    owes = [Gap.FORM] * (x is not data and "-" in x.facts.value)
    facts = model_of(m, "train", Tuned(fit, name), data)
    return m.plain(template, facts, owes, CARRIED, X=x, Y=y, K=given)


@rewrite("predict", takes=ANY)
def tuned_predict(
    m: Match,
    model: Value,
    arguments: tuple[Value, ...] = (),
    options: dict[str, Value] | None = None,
) -> Value:
    need(model.facts.kind == "train")
    tuned: Tuned = known(model.facts.about)
    data, type = asked(arguments, options)
    need(type in (None, "raw") or (type == "prob" and tuned.fit.classifies))
    kind = "prob" if type == "prob" else "class" if tuned.fit.classifies else "number"
    rows, filled = new_rows(m, tuned.fit, known(data))
    m.rely(filled)  # R drops a row that has a gap.
    given = {"type": "prob"} if kind == "prob" else {}
    given |= {"ties": "shared"} if tuned.method == "rf" and kind != "number" else {}
    facts = predicted(m, model, tuned.fit, kind, rows, filled)
    return m.plain("M.predict(D, **K)", facts, settles=CARRIED, M=model, D=data, K=given)


@rewrite("field", takes=KEPT)
def final_model(m: Match, x: Value, name: Value) -> Value:
    need(x.facts.kind == "train" and name.constant == "finalModel")
    method = known(x.facts.about).method
    kind = "rpart" if method.startswith("rpart") else {"rf": "forest"}.get(method, method)
    facts = Facts("model", kind=kind, about=Grown(Fit()) if method == "rf" else None)
    return m.plain("M.final_model", facts, M=x)


@rewrite("summary", takes=KEPT)
def final_summary(m: Match, x: Value) -> Value:
    need(x.facts.kind == "train" and (method := known(x.facts.about).method) in ("lm", "glm"))
    return m.plain("M.final_model.summary()", Facts(kind=f"{method} summary"), M=x)


@rewrite("field", takes=KEPT)
def best_value(m: Match, x: Value, name: Value) -> Value:
    need(x.facts.kind == "best tune" and name.constant == x.facts.about)
    need(name.constant in ("cp", "mtry", "maxdepth"))
    facts = Facts("scalar", "number", filled=ALWAYS, native=True)
    return m.plain("X[N]", facts, [Gap.TYPE], CARRIED, X=x, N=name)


@rewrite("field", takes=KEPT)
def best_tune(m: Match, x: Value, name: Value) -> Value:
    need(x.facts.kind == "train" and name.constant == "bestTune")
    parameter, *others = LEARNERS[known(x.facts.about).method].parameters
    need(not others)
    facts = Facts(kind="best tune", about=parameter)
    return m.plain("M.best_tune", facts, [Gap.FORM], CARRIED, M=x)


@rewrite("var_imp", takes=KEPT)
def var_imp(m: Match, object: Value, **options: Value) -> Value:
    need(all(isinstance(x.constant, bool) for x in options.values()))
    if object.facts.kind == "train":
        given = {**options, "ties": "shared"}
        facts = Facts(kind="importances")
        return m.plain("M.var_imp(**K)", facts, settles=CARRIED, M=object, K=given)
    need(object.facts.kind in ("rpart", "forest", "lm", "glm") and "scale" not in options)
    return m.plain("parity.var_imp(M, **K)", settles=CARRIED, M=object, K=options)


@rewrite("plot", takes=KEPT)
def plot_tuning(m: Match, x: Value, options: dict[str, Value] | None = None) -> Value:
    need(x.facts.kind == "train" and (options or {}).keys() <= {"xname"})
    need_own_page(m, uses=["print"])
    m.walker.overview = True  # R draws it by printing it.
    return m.plain("M.plot()", M=x).but(writes=statements("M.plot()", M=x))
