"""Make a Tree from the list that R's rpart returns. The list may come from any file."""

import json
import warnings
from dataclasses import fields, replace
from typing import Any, get_args

import numpy as np

from parity.base.errors import FormulaError, ModelFileError, ParityWarning
from parity.models.common.inputs.remembered import Inputs
from parity.models.common.json_values import typed
from parity.models.common.members import Members
from parity.models.common.parts import Floats, Ints, Variable
from parity.models.common.r_fields import (
    as_ints,
    as_matrix,
    as_number,
    as_numbers,
    as_texts,
    as_whole,
    data_classes,
    kept,
    removed_from,
    row_index,
)
from parity.models.rpart.consistency import validate
from parity.models.rpart.model import Tree
from parity.models.rpart.parts import (
    ClassParms,
    Control,
    Method,
    Nodes,
    RateParms,
    Splits,
    Training,
    class_count,
)
from parity.models.rpart.predict import assumed_inputs
from parity.rlang.formula.predvars import saved_terms
from parity.rlang.formula.terms import parse_formula, parse_term
from parity.rlang.syntax.deparse import binds_loosely, deparse
from parity.rlang.syntax.language import from_language
from parity.rlang.text.names import quote_name
from parity.rlang.values.columns import MAX_INTEGER
from parity.rlang.values.robject import NULL, RObject, logicals, strings

#: The line length, in bytes, past which R breaks the call that it echoes.
_CALL_CUTOFF = 60
#: The columns of the frame that no prediction reads.
_FIGURES = ("wt", "dev", "complexity")


def tree_from_r(fit: RObject) -> Tree:
    """Return the Tree of an rpart fit, or raise ModelFileError. Nothing in the fit is run.

    Examples
    --------
    >>> import parity
    >>> from parity.models.rpart.files.r_fit_writer import tree_to_r
    >>> fit = parity.rpart("medv ~ rm", parity.load_dataset("boston"), xval=0)
    >>> str(tree_from_r(tree_to_r(fit))) == str(fit)
    True
    """
    method: Any = "".join(as_texts(kept(fit.get("method")), "method")) or _plain_method(fit)
    if method not in get_args(Method):
        raise ModelFileError(
            f"the fit's method is {method!r}; user-written methods cannot be read, "
            "only anova, class, poisson and exp"
        )
    variables = _variables(fit)
    ylevels = as_texts(fit.attr("ylevels"), "classes") if method == "class" else ()
    removed = _removed(fit, method)
    parms = None if "parms" in removed else _parms(fit.get("parms"), method)
    importance = kept(fit.get("variable.importance"))
    worths = as_numbers(importance, "variable.importance").tolist() if importance.names else []
    tree = Tree(
        method=method,
        formula=_formula(fit.get("terms"), variables),
        call=deparse(from_language(fit.get("call")), _CALL_CUTOFF),
        variables=variables,
        ylevels=ylevels,
        nodes=_nodes(fit.get("frame"), method, parms, len(ylevels)),
        split_rows=_splits(fit, variables),
        control=_control(fit.get("control")),
        parms=parms,
        cost=_cost(fit, len(variables)),
        cp_rows=None if "cptable" in removed else as_matrix(fit.get("cptable"), "cptable"),
        importance=tuple(
            zip(as_texts(importance.attr("names"), "importance"), worths, strict=False)
        ),
        training=_training(fit, method),
        deleted=len(_omitted(fit)),
        removed=removed,
    )
    primaries = as_texts(fit.get("frame").get("var"), "frame$var")
    if validate(tree).frame["var"].tolist() != list(primaries):
        raise ModelFileError("the fit's frame and splits name different variables")
    if fit.attr("parity").type == "character":
        return validate(_with_own_notes(tree, "".join(as_texts(fit.attr("parity"), "notes"))))
    return replace(tree, inputs=_inputs(tree, fit))


def _plain_method(fit: RObject) -> Method:
    """Return a method that predicts as this fit does. Poisson and exp predict alike."""
    if fit.attr("ylevels") is not NULL:
        return "class"
    return "anova" if fit.get("frame").get("yval2") is NULL else "poisson"


def _removed(fit: RObject, method: Method) -> tuple[str, ...]:
    parms = {"anova": (), "class": ("prior", "loss", "split")}.get(method, ("shrink", "method"))
    lacks_parms = kept(fit.get("parms")) is NULL or (
        fit.get("parms").type == "list" and removed_from(fit.get("parms"), *parms)
    )
    details = () if method == "anova" else ("yval2",)
    lacks_control = removed_from(fit.get("control"), *(field.name for field in fields(Control)))
    return (
        *(["control"] if lacks_control else []),
        *(["parms"] if parms and lacks_parms else []),
        *removed_from(fit, "cptable"),
        *(removed_from(fit, "variable.importance") if kept(fit.get("splits")) is not NULL else ()),
        *(f"frame${key}" for key in removed_from(fit.get("frame"), *_FIGURES, *details)),
    )


def _with_own_notes(tree: Tree, text: str) -> Tree:
    """Add what `tree_for_file` noted."""
    try:
        notes = dict(json.loads(text))
        saved = Members(notes, typed(notes.get("version", 2), int))
    except (ValueError, TypeError, RecursionError):
        raise ModelFileError("the fit's attribute 'parity' is damaged") from None
    hints = {"inputs": Inputs, "seed": int | None, "sample_kind": str | None}
    return replace(
        tree, **{k: saved.read(k, hint) for k, hint in hints.items()}
    ).with_sound_classes()


def _inputs(tree: Tree, fit: RObject) -> Inputs:
    """R's ``predvars`` have what ``scale`` and ``poly`` learned."""
    saved = filter(None, saved_terms(fit.get("terms")).values())
    texts = {column.name: column.text for term in saved for column in term.split()}
    terms = parse_formula(tree.formula).terms().predictors
    learned = tuple(
        (term.text, texts[variable.name])
        for term, variable in zip(terms, tree.variables, strict=True)
        if texts.get(variable.name, term.text) != term.text
    )
    return replace(assumed_inputs(tree, data_classes(fit.get("terms"))), learned=learned)


def _matrix_columns(terms: RObject) -> dict[str, list[str]]:
    """Return the names of the columns of each matrix term that formulas can compute."""
    known = {name: term.split() for name, term in saved_terms(terms).items() if term}
    return {name: [c.name for c in columns] for name, columns in known.items() if columns[1:]}


def _omitted(fit: RObject) -> Ints:
    omitted = kept(fit.get("na.action"))
    return np.empty(0, np.int32) if omitted.type == "NULL" else as_whole(omitted, "na.action")


def _row_names(matrix: RObject) -> RObject:
    return next((names for _, names in matrix.attr("dimnames").items()), NULL)


def _term_text(expression: RObject, name: str) -> str:
    """Return a term as code or, if we cannot compute it, as the name of a column."""
    if expression.type != "language":
        return quote_name(name)
    text = deparse(from_language(expression), exact=True)
    try:
        parse_term(text)
    except FormulaError:
        return quote_name(name)
    return text


def _formula(terms: RObject, variables: tuple[Variable, ...]) -> str:
    expressions = [value for _, value in terms.attr("variables").items()[1:]]
    names = as_texts(terms.attr("dataClasses").attr("names"), "dataClasses")
    if not 0 < len(expressions) <= len(names):
        raise ModelFileError("the fit's terms are missing or damaged")
    others = dict(zip(names[1:], expressions[1:], strict=False))
    predictors, foreign = [], []
    whole = {column: name for name, columns in _matrix_columns(terms).items() for column in columns}
    for name in dict.fromkeys(whole.get(variable.name, variable.name) for variable in variables):
        expression = others.pop(name, NULL)  # The columns of a foreign matrix have none.
        text = _term_text(expression, name)
        if expression.type != "symbol" and text == quote_name(name):
            foreign.append(name)
        # R's terms have lost the parentheses around a term such as (x > 1).
        predictors.append(
            f"({text})"
            if binds_loosely(from_language(expression)) and name not in foreign
            else text
        )
    if foreign:
        listed = ", ".join(map(repr, foreign[:5])) + (", ..." if len(foreign) > 5 else "")
        warnings.warn(
            f"parity cannot compute {listed}; to predict, give each as a column of that name",
            ParityWarning,
            stacklevel=3,
        )
    offsets, removed = [], []
    for name, expression in others.items():
        text = _term_text(expression, name)
        if text.startswith("offset("):
            offsets.append(text)
        elif name.startswith("offset("):
            offsets.append(f"offset({quote_name(name[7:-1] or name)})")
        elif expression.type == "symbol" or text != quote_name(name):
            removed.append(f"({text})" if binds_loosely(from_language(expression)) else text)
    right = " - ".join([" + ".join(predictors + offsets), *removed])
    return f"{_term_text(expressions[0], names[0])} ~ {right}"


def _ordered_by_terms(fit: RObject) -> RObject:
    """Return the fit's list of its predictors, which says whether each is ordered."""
    terms = fit.get("terms")
    classes, matrices = data_classes(terms), _matrix_columns(terms)
    uses = as_matrix(terms.attr("factors"), "terms")
    whole = (name for name, row in zip(classes, uses, strict=False) if row.any())
    names = [column for name in whole for column in matrices.get(name, [name])]
    return logicals([classes.get(name) == "ordered" for name in names], names=strings(names))


def _variables(fit: RObject) -> tuple[Variable, ...]:
    classes = data_classes(fit.get("terms"))
    listed = _ordered_by_terms(fit) if kept(fit.get("ordered")) is NULL else fit.get("ordered")
    names = as_texts(listed.attr("names"), "predictors")
    ordered = as_numbers(listed, "list of ordered predictors") == 1
    response = next(iter(classes), None)
    levels = dict(fit.attr("xlevels").items())
    # This list numbers a matrix's columns, where the splits name them.
    matrices = _matrix_columns(fit.get("terms")).items()
    renamed = {f"{name}{k}": own for name, columns in matrices for k, own in enumerate(columns, 1)}
    variables = []
    for name, is_ordered in zip((renamed.get(n, n) for n in names), ordered, strict=False):
        if name == response:
            continue  # R drops a response that is repeated as a predictor, but not from this list.
        if name in levels:
            labels = as_texts(levels[name], f"levels of {name!r}")
            variables.append(Variable(name, "ordered" if is_ordered else "factor", labels))
        else:
            is_logical = classes.get(name) == "logical"
            variables.append(Variable(name, "logical" if is_logical else "numeric"))
    return tuple(variables)


def _yval2(value: RObject, parms: ClassParms | RateParms | None) -> Floats:
    yval2 = as_matrix(value, "frame$yval2")
    columns = class_count(yval2)
    if isinstance(parms, ClassParms) and len(parms.prior) < columns:
        # Drop the columns that `tree_to_r` adds for unused last classes.
        unused = np.arange(len(parms.prior), columns) + 1
        return np.ascontiguousarray(np.delete(yval2, [*unused, *(unused + columns)], axis=1))
    return yval2


def _nodes(
    frame: RObject, method: Method, parms: ClassParms | RateParms | None, classes: int
) -> Nodes:
    names = frame.attr("row.names")
    if names.type == "character" and all(s and s.isdecimal() and len(s) < 11 for s in names.data):
        numbers = [int(name) for name in names.data]
    elif names.type == "integer" and len(names.data) == 2 and names.is_na()[0]:
        # R's short form of 1:n. In preorder, only a root or a stump is numbered so.
        numbers = [1, 2, 3][: abs(int(names.data[1]))]
    else:
        numbers = as_whole(names, "node numbers").tolist()
    positions = {number: position for position, number in enumerate(numbers)}
    if numbers[:1] != [1]:
        raise ModelFileError("the fit's frame does not start with the root")
    columns: dict[str, Any] = {}
    for key in ("n", "ncompete", "nsurrogate"):
        columns[key] = as_whole(frame.get(key), f"frame${key}")
    columns |= {key: np.full(len(numbers), np.nan) for key in removed_from(frame, *_FIGURES)}
    is_detailed = method != "anova" and not removed_from(frame, "yval2")
    yval2 = _yval2(frame.get("yval2"), parms) if is_detailed else None
    if yval2 is not None and yval2.size and removed_from(frame, "yval"):
        columns["yval"] = yval2[:, 0].copy()
    for key in sorted({"yval", *_FIGURES} - set(columns)):
        columns[key] = as_numbers(frame.get(key), f"frame${key}")
    if yval2 is None and method != "anova":
        seen = len(parms.prior) if isinstance(parms, ClassParms) else classes
        unknown = np.full((len(columns["yval"]), 2 * seen + 1), np.nan)
        yval2 = np.column_stack([columns["yval"], unknown])
    return Nodes(
        left=np.array([positions.get(2 * number, -1) for number in numbers], np.int32),
        right=np.array([positions.get(2 * number + 1, -1) for number in numbers], np.int32),
        yval2=yval2,
        **columns,
    )


def _splits(fit: RObject, variables: tuple[Variable, ...]) -> Splits:
    splits, csplit = fit.get("splits"), fit.get("csplit")
    table = np.empty((0, 5)) if splits.type == "NULL" else as_matrix(splits, "splits")
    if table.shape[1] != 5:
        raise ModelFileError("the fit's splits should have five columns")
    codes = np.empty((0, 0)) if csplit.type == "NULL" else as_matrix(csplit, "csplit")
    positions = {variable.name: position for position, variable in enumerate(variables)}
    names = as_texts(_row_names(splits), "names of splits")
    count, ncat, improve, index, adj = (np.ascontiguousarray(column) for column in table.T)
    return Splits(
        var=np.array([positions.get(name, -1) for name in names], np.int32),
        count=as_ints(count, "counts of splits"),
        ncat=as_ints(ncat, "ncat of splits"),
        improve=improve,
        index=index,
        adj=adj,
        csplit=as_ints(codes if codes.size else np.empty((0, 0)), "csplit"),
    )


def _control(control: RObject) -> Control:
    values: dict[str, Any] = {}
    for name in (field.name for field in fields(Control)):
        given = control.get(name)
        if name != "usesurrogate" and kept(given) is NULL:
            continue
        if name == "xval" and len(folds := as_numbers(given, "xval")) > 1:
            values[name] = len(np.unique(folds))
        elif name == "cp":
            values[name] = as_number(given, name)
        else:
            count = np.trunc(np.clip([as_number(given, name)], -MAX_INTEGER, MAX_INTEGER))
            values[name] = int(as_ints(count, name)[0])
    return Control(**values)


def _choice(code: float, choices: tuple[str, str], name: str) -> Any:
    if code not in (1, 2):
        raise ModelFileError(f"the fit's parms${name} is {code:g}, not 1 or 2")
    return choices[int(code) - 1]


def _parms(parms: RObject, method: Method) -> ClassParms | RateParms | None:
    if method == "anova":
        return None
    if method == "class":
        split = parms.get("split")
        # R takes an unknown name of a split, which it stores as NA, to mean gini.
        code = np.nan_to_num(as_number(split, "parms$split"), nan=1)
        return ClassParms(
            prior=as_numbers(parms.get("prior"), "prior"),
            loss=as_matrix(parms.get("loss"), "loss"),
            split=_choice(code, ("gini", "information"), "split"),
        )
    numbers = as_numbers(parms, "parms").tolist()
    if len(numbers) != 2:
        raise ModelFileError("the fit's parms should be shrink and method")
    return RateParms(numbers[0], _choice(numbers[1], ("deviance", "sqrt"), "method"))


def _cost(fit: RObject, count: int) -> Floats | None:
    """R keeps the costs only in the call, so they are known only if it spells them out."""
    given = fit.get("cost") if "cost" in fit.names else fit.get("call").get("cost")
    parts = [value for _, value in given.items()]
    if given.type != "language" or parts[0].type != "symbol" or parts.pop(0).data != "c":
        parts = [given]
    if not parts or any(part.type not in ("double", "integer") for part in parts):
        return None
    cost = np.concatenate([as_numbers(part, "cost") for part in parts])
    return cost if len(cost) == count else None


def _training(fit: RObject, method: Method) -> Training | None:
    where, y = kept(fit.get("where")), kept(fit.get("y"))
    if where.type == "NULL":
        return None
    positions = as_whole(where, "where")
    dropped = _omitted(fit)
    # Pruning loses the names of `where`, which may survive elsewhere.
    candidates = (
        where.attr("names"),
        y.attr("names"),
        _row_names(y),
        _row_names(fit.get("x")),
        fit.get("model").attr("row.names"),
    )
    names = next((names for names in candidates if names.type == "character"), NULL)
    read_y = as_matrix if method in ("poisson", "exp") else as_numbers
    weights = kept(fit.get("model").get("(weights)"))
    # With x = TRUE, R keeps `wt` even if it was given no weights.
    if "wt" in fit.names and ("x" not in fit.names or "weights" in fit.get("call").names):
        weights = kept(fit.get("wt"))
    return Training(
        index=row_index(names, len(positions), dropped),
        where=positions,
        y=None if y.type == "NULL" else read_y(y, "y"),
        weights=None if weights.type == "NULL" else as_numbers(weights, "weights"),
        dropped=dropped,
    )
