"""How predictions are scored, through parity's own functions."""

from parity.porting.plain.facts import ALWAYS, CARRIED, KEPT, Facts, Gap, both
from parity.porting.plain.rewrites.models import need_own_page, scalars
from parity.porting.plain.table import HARMLESS, Match, Value, need, rewrite

_WHOLE = HARMLESS - {Gap.BLANK}
_SCORES = {"rmse": "RMSE", "mae": "MAE", "r2": "Rsquared"}


def _paired(m: Match, x: Value, y: Value) -> Value:
    """Return `y` so that it is paired with `x` by position. The two may not differ in labels."""
    need(x.facts.is_vector and y.facts.is_vector)
    is_paired = x.facts.shape == "array" or m.same_rows(x.facts.rows, y.facts.rows)
    return y if is_paired else m.unlabelled(y)


@rewrite("confusion_matrix", takes={Gap.LABELS, Gap.CLASSES})
def confusion_matrix(m: Match, data: Value, reference: Value, **options: Value) -> Value:
    need(data.facts.cells == reference.facts.cells == "factor")
    m.read(reference.facts, {Gap.LABELS})  # Its levels are the table's.
    need(options.keys() <= {"positive", "mode"})
    need(all(isinstance(x.constant, str) for x in options.values()))
    facts, truth = Facts("model", kind="confusion"), _paired(m, data, reference)
    template = "parity.confusion_matrix(X, Y, **K)"
    return m.plain(template, facts, settles=CARRIED, X=data, Y=truth, K=options)


@rewrite("post_resample", takes=_WHOLE)
def post_resample(m: Match, pred: Value, obs: Value) -> Value:
    need(pred.facts.cells == obs.facts.cells in ("number", "factor"))
    names = ("RMSE", "Rsquared", "MAE") if obs.facts.cells == "number" else ("Accuracy", "Kappa")
    facts, truth = Facts(kind="named", about=names), _paired(m, pred, obs)
    return m.plain("parity.post_resample(X, Y)", facts, settles=CARRIED, X=pred, Y=truth)


@rewrite(*_SCORES, takes=_WHOLE)
def one_score(m: Match, pred: Value, obs: Value) -> Value:
    need(pred.facts.cells == obs.facts.cells == "number")
    need(m.same_size(pred.facts.rows, obs.facts.rows))
    m.rely(both(pred.facts.filled, obs.facts.filled))
    facts, truth = Facts("scalar", "number", dtype="float"), _paired(m, pred, obs)
    template = "parity.post_resample(X, Y)[N]"
    return m.plain(template, facts, settles=CARRIED, X=pred, Y=truth, N=_SCORES[m.name])


@rewrite("roc", takes={Gap.LABELS})
def roc(m: Match, response: Value, predictor: Value) -> Value:
    need(response.facts.cells is not None and predictor.facts.cells == "number")
    m.may_stop()  # Of more than two classes, R takes the first two.
    score = _paired(m, response, predictor)
    template = "parity.roc(X, Y, direction='auto')"
    return m.plain(template, Facts("model", kind="roc"), [Gap.FORM], CARRIED, X=response, Y=score)


@rewrite("auc", takes=KEPT)
def area(m: Match, response: Value) -> Value:
    need(response.facts.kind == "roc" and response.name)
    facts = Facts("scalar", "number", filled=ALWAYS, dtype="float", native=True)
    return m.plain("X.auc", facts, settles=CARRIED, X=response)


@rewrite("plot", takes=KEPT)
def plot_curve(m: Match, x: Value, options: dict[str, Value] | None = None) -> Value:
    need_own_page(m)
    given = {name: value for name, value in (options or {}).items() if name != "xname"}
    need(x.facts.kind == "roc" and given.keys() <= {"main"})
    return m.plain("X.plot(**K)", X=x, K=scalars(m, given))
