"""The trees of R's package tree, through parity's own functions."""

from typing import Any

from parity.porting.plain.facts import ALWAYS, CARRIED, KEPT, Facts, Gap, Rows
from parity.porting.plain.rewrites.models import (
    asked,
    fit_of,
    fitted_rows,
    has_own_levels,
    labels_next,
    model_of,
    new_rows,
    on_page,
    predicted,
    scalars,
)
from parity.porting.plain.rewrites.subscripts import ANY
from parity.porting.plain.table import HARMLESS, Match, Value, known, need, rewrite, tells

_WORDS = {"split": ("deviance", "gini"), "method": ("deviance", "misclass")}
_SEQUENCE = "tree sequence"
#: The arguments of R's ``text`` that `DevianceTree.plot` reads alike.
_LABELS: dict[str, Any] = {
    "pretty": range(100),
    "digits": range(1, 16),
    "cex": [size / 20 for size in range(2, 61)],
    "label": ("yval", "n", "dev"),
    "all": (True, False),
    "splits": (True, False),
}


def _settings(m: Match, given: dict[str, Value]) -> dict[str, Any]:
    """Return options that are each one number, or a whole word."""
    for name, x in scalars(m, given).items():
        need(x.constant in _WORDS[name] if name in _WORDS else x.facts.cells == "number")
    return given


@rewrite("tree", takes=ANY)
def tree(
    m: Match,
    formula: Value,
    data: Value,
    subset: Value | None = None,
    split: Value | None = None,
    controls: dict[str, Value] | None = None,
) -> Value:
    given = _settings(m, ({"split": split} if split else {}) | (controls or {}))
    data = fitted_rows(m, formula, data, subset)
    fit = fit_of(m, formula, data, True)
    if subset is not None:
        # R's folds have each row of a subset only once, and text has the whole table's levels.
        need(known(data.facts.rows).unique)
        columns = [fit.response, *(data.facts.columns[name] for name in known(fit.predictors))]
        need(all(x.cells in ("number", "logical", "factor") for x in columns))
    facts = model_of(m, "tree", fit, data)
    return m.plain("parity.tree(F, D, **K)", facts, settles=CARRIED, F=formula, D=data, K=given)


@tells("tree", "snip_tree", "prune_tree")
def exact_tree(m: Match, tree: Value | None = None, **others: Any) -> Value:
    need(m.name != "prune_tree" or (others.keys() & {"best", "k"}) == {"best"})
    return m.exact(Facts("model", kind="tree", about=tree and tree.facts.about))


@rewrite("prune_tree", takes=KEPT)
def pruned_tree(m: Match, tree: Value, **options: Value) -> Value:
    need(tree.facts.kind == "tree" and options.keys() <= {"k", "best", "method"})
    given = _settings(m, dict(sorted(options.items())))
    is_one = bool(given.keys() & {"k", "best"})
    facts = tree.facts.but(identity=None) if is_one else Facts(kind=_SEQUENCE)
    return m.plain("T.prune(**K)", facts, settles=CARRIED, T=tree, K=given)


@rewrite("cv_tree", takes=KEPT)
def cross_validated(m: Match, object: Value, **options: Value) -> Value:
    need(object.facts.kind == "tree" and options.keys() <= {"k", "method"})
    facts = Facts(kind=_SEQUENCE, identity=m.token())
    return m.plain("T.cv(**K)", facts, settles=CARRIED, T=object, K=_settings(m, options))


@rewrite("snip_tree", takes=KEPT)
def snipped(m: Match, tree: Value, nodes: Value) -> Value:
    need(tree.facts.kind == "tree" and nodes.facts.shape in ("scalar", "list"))
    need(m.read(nodes.facts, HARMLESS).cells == "number")
    return m.plain("T.snip(N)", tree.facts.but(identity=None), settles=CARRIED, T=tree, N=nodes)


@rewrite("field", takes=KEPT)
def along_sequence(m: Match, x: Value, name: Value) -> Value:
    need(x.facts.kind == _SEQUENCE and name.constant in ("size", "dev", "k"))
    steps = m.token(_SEQUENCE, x.facts.identity or m.token())
    facts = Facts(
        "array",
        "number",
        filled=None if name.constant == "k" else ALWAYS,  # The first k is minus infinity.
        rows=Rows(steps, steps, some=ALWAYS),
        dtype="int" if name.constant == "size" else "float",
    )
    return m.plain(f"X.{name.constant}", facts, X=x)


@rewrite("names", takes=KEPT)
def names_of_sequence(m: Match, x: Value) -> Value:
    need(x.facts.kind == _SEQUENCE)
    return m.plain("list(vars(X))", X=x)


@rewrite("summary", takes=KEPT)
def tree_summary(m: Match, x: Value) -> Value:
    need(x.facts.kind == "tree")
    # Only the exact summary knows the variables that are not used.
    return m.plain("T.summary()", Facts(kind="tree summary"), [Gap.FORM], CARRIED, T=x)


@rewrite("deviance", "misclass_tree", takes=KEPT)
def training_cost(m: Match, object: Value | None = None, tree: Value | None = None) -> Value:
    need((fit := known(object or tree)).facts.kind == "tree")
    facts = Facts("scalar", "number", filled=ALWAYS, dtype="float", native=True)
    return m.plain(f"T.{m.name.removesuffix('_tree')}()", facts, settles=CARRIED, T=fit)


@rewrite("predict", takes=ANY)
def tree_predict(
    m: Match,
    model: Value,
    arguments: tuple[Value, ...] = (),
    options: dict[str, Value] | None = None,
) -> Value:
    need(model.facts.kind == "tree")
    fit, (data, type) = known(model.facts.about), asked(arguments, options)
    usual = "prob" if known(fit.classifies) else "number"
    need(type in (None, "vector") or (type == "class" and fit.classifies))
    given = {"type": "class"} if type == "class" else {}
    given |= {} if data is None or has_own_levels(fit, data.facts) else {"unseen": "missing"}
    facts = predicted(m, model, fit, given.get("type", usual), new_rows(m, fit, data)[0], ALWAYS)
    template = f"M.predict({'D, ' if data else ''}**K)"
    return m.plain(template, facts, settles=CARRIED, M=model, D=data, K=given)


@rewrite("plot", takes=KEPT)
def tree_picture(
    m: Match, x: Value, type: Value | None = None, options: dict[str, Value] | None = None
) -> Value:
    given = {name: value for name, value in (options or {}).items() if name != "xname"}
    need(x.facts.kind in ("tree", _SEQUENCE) and given.keys() <= {"main"})
    words: dict[str, Any] = {**scalars(m, given)}
    if x.facts.kind == _SEQUENCE:
        need(type is None)
        return m.plain("X.plot(**K)", X=x, K=words | on_page(m))
    if type is not None:
        need(isinstance(type.constant, str) and "uniform".startswith(type.constant or " "))
        words["type"] = "uniform"
    page = on_page(m, skips=1)
    words |= {
        key: value for key, value in labels_next(m, x, _LABELS).items() if value or key != "pretty"
    }
    return m.plain("X.plot(**K)", X=x, K=words | page)


@rewrite("partition_tree", takes=KEPT)
def partition(m: Match, tree: Value, main: Value | None = None) -> Value:
    need(tree.facts.kind == "tree")
    given = scalars(m, {"main": main} if main else {}) | on_page(m)
    return m.plain("T.partition(**K)", T=tree, K=given)
