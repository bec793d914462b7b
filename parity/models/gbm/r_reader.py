"""Make BoostedTrees from the list that R's gbm returns. The list may come from any file."""

from typing import Any

import numpy as np

from parity.base.errors import FormulaError, ModelFileError
from parity.engine.gbm.records import LEAF, Longs
from parity.models.common.inputs.remembered import Inputs
from parity.models.common.parts import Floats, Variable
from parity.models.common.r_fields import (
    any_numbers,
    as_ints,
    as_number,
    as_numbers,
    as_texts,
    as_whole,
    data_classes,
    kept,
    removed_from,
    row_index,
)
from parity.models.gbm.consistency import check_trees, need, validate
from parity.models.gbm.model import ERRORS, BoostedTrees
from parity.models.gbm.parts import (
    BINARY,
    DECILES,
    DISTRIBUTIONS,
    PerRow,
    Trees,
    level_counts,
    links_of,
)
from parity.models.gbm.r_call import call_text
from parity.rlang.formula.predvars import saved_terms
from parity.rlang.formula.terms import Term, parse_term
from parity.rlang.text.names import quote_name
from parity.rlang.values.robject import NULL, RObject


def boosted_from_r(fit: RObject) -> BoostedTrees:
    """Return the model of a gbm fit, or raise ModelFileError. Nothing in it is run."""
    distribution: Any = "".join(as_texts(fit.get("distribution").get("name"), "distribution"))
    if distribution not in DISTRIBUTIONS:
        raise ModelFileError(
            f"the gbm's distribution is {distribution[:40]!r}, and parity has only "
            + ", ".join(DISTRIBUTIONS)
        )
    if lost := removed_from(fit, "initF", "trees", "var.names", "var.type", "var.levels"):
        raise ModelFileError(f"the gbm lacks {', '.join(lost)}, so R cannot predict with it either")
    levels: tuple[str, ...] = ("0", "1") if distribution in BINARY else ()
    if distribution == "multinomial":
        levels = as_texts(fit.get("classes"), "classes")
    width = len(levels) if distribution == "multinomial" else 1
    need(width > 0, "classes are missing")
    labels = as_texts(fit.get("var.names"), "var.names")
    counts = as_whole(fit.get("var.type"), "var.type")
    response, terms = _terms(fit, labels, len(counts))
    variables, deciles = _variables(fit, terms, counts.tolist())
    trees = _trees(fit, level_counts(variables))
    iterations = len(trees.sizes) // width
    need(_setting(fit, "n.trees", iterations) == iterations, "n.trees is not its number of trees")

    fraction, folds = _setting(fit, "train.fraction", 1), _count(fit, "cv.folds")
    has_cv = not removed_from(fit, "cv.error")
    removed = removed_from(fit, ERRORS[0], *ERRORS[1:2] * (fraction < 1), ERRORS[2])
    marks, names = data_classes(fit.get("Terms")), fit.get("data").get("y").attr("names")
    model = BoostedTrees(
        call=call_text(fit.get("call")),
        response=response,
        variables=variables,
        terms=tuple(term.text for term in terms),
        labels=labels,
        distribution=distribution,
        levels=levels,
        init_f=as_number(fit.get("initF"), "initF"),
        trees=trees,
        deciles=deciles,
        interaction_depth=_count(fit, "interaction.depth"),
        n_minobsinnode=_count(fit, "n.minobsinnode"),
        shrinkage=_setting(fit, "shrinkage", np.nan),
        bag_fraction=_setting(fit, "bag.fraction", np.nan),
        train_fraction=fraction,
        cv_folds=max(folds, 2) if has_cv else 0,
        has_offset=_has_offset(fit),
        errors=np.column_stack([_curve(fit, name, iterations) for name in ERRORS]),
        cv_errors=_curve(fit, "cv.error", iterations) if has_cv else None,
        inputs=Inputs.assumed(terms, variables, marks),
        removed=removed,
        scores=_per_row(fit, "fit", width, names),
        held_out=_per_row(fit, "cv.fitted", width, names),
        data=_per_row(fit.get("data"), "x", len(variables), names),
    )
    return validate(model)


def _setting(fit: RObject, name: str, default: float) -> float:
    return default if removed_from(fit, name) else as_number(fit.get(name), name)


def _count(fit: RObject, name: str) -> int:
    return int(as_ints(np.trunc([_setting(fit, name, 0)]), name)[0])


def _curve(fit: RObject, name: str, length: int) -> Floats:
    if removed_from(fit, name):
        return np.full(length, np.nan)
    return any_numbers(fit.get(name), name, length)


def _has_offset(fit: RObject) -> bool:
    if (stored := kept(fit.get("data").get("offset"))) is not NULL:
        return bool(np.nan_to_num(as_numbers(stored, "offset")).any())
    return not fit.get("data").items() and fit.get("Terms").attr("offset") is not NULL


def _terms(fit: RObject, labels: tuple[str, ...], count: int) -> tuple[str, list[Term]]:
    """Return the response's name, and the terms. One that cannot be computed must be a column."""
    need(count <= len(labels), "var.names are too few; give each variable a term of its own")
    stored = kept(fit.get("Terms"))
    saved = (
        {} if fit.get("Terms").attr("variables").type == "NULL" else saved_terms(fit.get("Terms"))
    )
    # The names of gbm.fit are those of columns. Those of a formula are R code.
    from_formula = bool(saved) or stored is not NULL or "cv.folds" in fit.names
    orders = any_numbers(fit.get("Terms").attr("order"), "terms")[:count]
    need((orders == 1).all(), "formula has a variable only inside an interaction")
    terms = []
    for label in labels[:count]:
        try:
            terms.append(_term(label, saved) if from_formula else parse_term(quote_name(label)))
        except FormulaError as error:
            raise ModelFileError(f"the gbm's names cannot be read: {error}") from None
    return next(iter(saved or as_texts(fit.get("response.name"), "response.name")), "y"), terms


def _term(label: str, saved: dict[str, Term | None]) -> Term:
    if label in saved:
        return saved[label] or parse_term(quote_name(label))
    return parse_term(label)


def _variables(
    fit: RObject, terms: list[Term], counts: list[int]
) -> tuple[tuple[Variable, ...], Floats]:
    stored = [value for _, value in fit.get("var.levels").items()]
    need(len(stored) == len(counts), "var.levels and var.type differ in length")
    variables, deciles = [], np.full((len(counts), len(DECILES)), np.nan)
    for at, (term, count, known) in enumerate(zip(terms, counts, stored, strict=True)):
        labels = as_texts(known, "var.levels") if known.type == "character" else ()
        need(count in (0, len(labels)), f"var.type and var.levels disagree about {term.name!r}")
        kind: Any = "factor" if count else "ordered" if labels else "numeric"
        variables.append(Variable(term.name, kind, labels))
        if not labels and kept(known) is not NULL:
            deciles[at] = any_numbers(known, "var.levels", len(DECILES))
    return tuple(variables), deciles


def _trees(fit: RObject, levels: Longs) -> Trees:
    tables = [
        [as_numbers(part, "trees") for _, part in tree.items()]
        for _, tree in fit.get("trees").items()
    ]
    sound = all(len(parts) == 8 and len(set(map(len, parts))) == 1 for parts in tables)
    need(tables and sound, "trees should be lists of eight vectors of one length")
    sizes = np.array([len(parts[0]) for parts in tables], np.int32)
    variable, code, left, right, missing, gain, weight, value = np.hstack(tables)
    column = as_ints(variable, "trees")
    inner = column != LEAF
    by_level = inner & (levels.take(column, mode="clip") > 0)
    stored = [as_whole(sides, "c.splits") for _, sides in fit.get("c.splits").items()]
    need(np.isin(code[by_level], range(len(stored))).all(), "splits of factors are missing")
    chosen = [stored[int(at)] for at in code[by_level]]
    widths = levels.take(column[by_level], mode="clip")
    need([*map(len, chosen)] == widths.tolist(), "c.splits and var.type disagree")
    cut, sides = np.where(inner & ~by_level, code, 0), np.concatenate([sizes[:0], *chosen])
    trees = Trees(sizes, column, cut, gain, weight, np.where(inner, value, code), sides)
    check_trees(trees, levels)
    links = links_of(trees.nodes, levels)
    following = np.arange(len(column)) - np.repeat(links.starts[:-1], sizes) + 1
    ordered = (left == following) & (right == links.right) & (missing == links.missing)
    need(ordered[inner].all(), "nodes are not numbered depth first")
    return trees


def _per_row(holder: RObject, name: str, width: int, names: RObject) -> PerRow | None:
    if removed_from(holder, name):
        return None
    numbers = as_numbers(holder.get(name), name)
    need(len(numbers) % width == 0, f"{name} should have {width} columns")
    values = numbers.reshape(width, -1).T
    named = names.type == "character" and len(names.data) >= len(values)
    index = row_index(names if named else NULL, len(values), np.empty(0, np.int32))
    return PerRow(index[: len(values)], values)
