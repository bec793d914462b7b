"""Formulas, linear models, and the functions that all models share."""

from parity.porting.rlike.models import LinearModel, ModelSummary
from parity.porting.rules.verbs import assigned
from parity.porting.translate.code import Code, Traits, keywords
from parity.porting.translate.forms import by_position, need
from parity.porting.translate.lab_syntax import word
from parity.porting.translate.rule_registry import Dots, rule
from parity.porting.translate.translator import Translator
from parity.porting.translate.values import is_vector
from parity.rlang.syntax.deparse import deparse
from parity.rlang.syntax.expression import Call, Constant, Name, Node, operands_of, walk
from parity.tree.faults import RATE_RESIDUALS
from parity.tree.model import Tree


@rule("~")
def formula_text(t: Translator, left: Node, right: Node) -> str:
    return repr(deparse(Call(Name("~"), ((None, left), (None, right)))))


@rule("as.formula", "formula")
def as_formula(t: Translator, object: Code) -> Code:
    need(isinstance(object.value, str), "formula() of a model")
    return object


@rule("reformulate")
def reformulate(t: Translator, termlabels: Code, response: Code) -> str:
    terms = termlabels if termlabels.is_scalar else f"' + '.join({termlabels})"
    return f"{response} + ' ~ ' + {terms}"


def _without_table(node: Node, data: Node | None) -> Node:
    """Write the response ``d$y`` as ``y``, if ``d`` is the data."""
    if (parts := operands_of(node, "$")) and parts[0] == data:
        return Name(word(parts[1]) or "")
    if isinstance(node, Call):
        return Call(node.function, tuple((k, _without_table(v, data)) for k, v in node.arguments))
    return node


def _named(node: Node, taken: dict[str, Node]) -> Node:
    """Replace each subscripted value by a name, and keep in `taken` what it stands for."""
    if operands_of(node, "$", "[", "[["):
        taken[deparse(node)] = node
        return Name(deparse(node))
    if isinstance(node, Call):
        return Call(node.function, tuple((k, _named(v, taken)) for k, v in node.arguments))
    return node


def model_inputs(t: Translator, formula: Node, data: Node | None) -> tuple[Code, Code]:
    """Return the formula as text, and a table that has all of its variables."""
    table = None if data is None else t.expression(data)
    need(table is None or table.is_frame, "data that is not a table")
    if len(sides := operands_of(formula, "~")) != 2:
        text = t.expression(formula)
        need(table and isinstance(text.value, str), "this formula")
        assert table is not None
        return text, table
    # R names a variable such as d$x by its text, and so does the table that is built here.
    taken: dict[str, Node] = {}
    response, right = _named(_without_table(sides[0], data), taken), _named(sides[1], taken)
    parts = [*walk(response), *walk(right)]
    functions = {id(part.function) for part in parts if isinstance(part, Call)}
    functions |= {id(n) for part in parts for n in operands_of(part, "::")}
    used = [part.name for part in parts if isinstance(part, Name) and id(part) not in functions]
    inside = {".", "T", "F", *(table.value if table else ())}
    outer = {name: t.expression(taken.get(name, Name(name))) for name in used if name not in inside}
    text = t.code(formula_text(t, response, right))
    need(all(is_vector(code.value) for code in outer.values()), "a formula with such a variable")
    if taken.keys() & outer.keys():
        hidden = {
            getattr(n, "name", "")
            for term in _terms(right)
            if isinstance(term, Call)
            for n in walk(term)
        }
        need(
            not hidden & taken.keys() and ("." not in used or "$" not in "".join(taken)),
            "$ in this formula",
        )
    if table is not None and not outer:
        return text, table
    index = table.value.index if table else next(iter(outer.values())).value
    index = index if table else getattr(index, "index", None)
    columns = {name: f"{by_position(t, code, index)}" for name, code in outer.items()}
    if table is None:
        cells = ", ".join(f"{name!r}: {code}" for name, code in columns.items())
        return text, t.code(f"pd.DataFrame({{{cells}}})")
    need(
        "." not in used or outer.keys() <= {getattr(n, "name", "") for n in walk(response)},
        "this formula",
    )
    return text, t.code(f"{table}.assign({assigned(columns)})")


@rule("lm")
def lm(t: Translator, formula: Node, data: Node | None = None) -> str:
    _check_terms(formula)
    return "rlike.lm({}, {})".format(*model_inputs(t, formula, data))


@rule("glm")
def glm(t: Translator, formula: Node, family: Node | None = None, data: Node | None = None) -> str:
    _check_terms(formula)
    name, links = (family.name, family.operands) if isinstance(family, Call) else (word(family), [])
    need(name == "binomial" and all(word(link) == "logit" for link in links), "this family")
    return "rlike.glm({}, {})".format(*model_inputs(t, formula, data))


def _terms(side: Node) -> list[Node]:
    parts = operands_of(side, "+", "-", "(")
    return [term for part in parts for term in _terms(part)] if parts else [side]


def _check_terms(formula: Node) -> None:
    for side in operands_of(formula, "~")[1:]:
        for term in _terms(side):
            need(not operands_of(term, "*", ":", "^", "/"), "an interaction")
            need(not isinstance(term, Constant) and not operands_of(term, "offset"), "this term")
            need(not operands_of(term, "$", "[", "[["), "$ or [ ] in a linear model")


@rule("predict", "predict.rpart")
def predict(
    t: Translator,
    object: Code,
    newdata: Code | None = None,
    type: Code | None = None,
    *,
    dots: Dots,
) -> Code:
    # R passes over arguments that it does not know, such as the common slip data=.
    known = {"na.action", "interval", "se.fit", "terms", None} & {name for name, _ in dots}
    need(isinstance(object.value, Tree | LinearModel) and not known, "this predict()")
    if isinstance(object.value, LinearModel) and type is not None:
        need(type.value in ("link", "response"), "this type of prediction")
    if newdata is not None and isinstance(newdata.value, dict):
        newdata = t.code(f"pd.DataFrame([{newdata}])")
    arguments = f"{newdata or ''}{keywords(type=type)}".removeprefix(", ")
    result = t.code(f"{object}.predict({arguments})")
    return t.code(result.text, Traits(matrix=result.is_frame))


@rule("coef", "coefficients")
def coef(t: Translator, object: Code) -> Code:
    need(isinstance(object.value, LinearModel | ModelSummary), "coef() of this value")
    return t.code(f"{object}.coefficients", Traits(matrix=isinstance(object.value, ModelSummary)))


@rule("fitted")
def fitted(t: Translator, object: Code) -> str:
    need(isinstance(object.value, LinearModel), "fitted() of this value")
    return f"{object}.fitted_values"


@rule("residuals", "resid")
def residuals(t: Translator, object: Code, type: Code | None = None) -> str:
    if isinstance(object.value, LinearModel):
        need(type is None and not object.value.logistic, "these residuals")
        return f"{object}.residuals"
    if object.value.method in ("poisson", "exp") and type is not None and type.value != "usual":
        t.draft.fault = RATE_RESIDUALS
    return f"{object}.residuals({type or ''})"
