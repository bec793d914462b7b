"""The columns of a model that did not record them: one from R, or from a version-1 file."""

import re
from collections.abc import Iterable, Iterator, Mapping

from parity.models.common.parts import Variable
from parity.rlang.formula.evaluate import BUILT_IN, column_name
from parity.rlang.formula.terms import Term
from parity.rlang.reading.expected import Column, ColumnType
from parity.rlang.syntax.expression import Call, Constant, Node, operands_of

_R_CLASSES: dict[str, ColumnType] = {"numeric": "number", "logical": "logical", "other": "moment"}
_LABELLING = ("factor", "as.factor", "ordered", "as.ordered", "as.character")
_DATE = re.compile(r"\d{4}[-/]\d")


def assumed_columns(
    terms: Iterable[Term], variables: Iterable[Variable], classes: Mapping[str, str]
) -> tuple[Column, ...]:
    """Describe each column as far as its uses show. `classes` is R's dataClasses."""
    by_name = {variable.name: variable for variable in variables}
    alone: dict[str, Column] = {}
    # The labels that a column is matched with inside terms; None once it is used otherwise.
    labels: dict[str, list[str] | None] = {}
    for term in terms:
        variable = by_name.get(term.name, Variable(term.name, "numeric"))
        if not column_name(term.node):
            if term.depends_on_rows:  # It can only be given as a column.
                alone[term.name] = Column(term.name, "unknown")
            for name, texts in _uses(term.node, variable.levels):
                known = labels.get(name, [])
                labels[name] = None if known is None or texts is None else known + texts
        elif variable.kind == "numeric":
            type = _R_CLASSES.get(classes.get(term.name, ""), "unknown")
            alone[term.columns[0]] = Column(term.columns[0], type)
        else:
            alone[term.columns[0]] = Column(term.columns[0], variable.kind, levels=variable.levels)
    for name, texts in labels.items():
        if name not in alone:
            levels = tuple(dict.fromkeys(texts or ()))
            alone[name] = Column(name, "text" if levels else "unknown", levels=levels)
        elif alone[name].labelled and classes.get(name) == "character":
            alone[name] = Column(name, "text", levels=alone[name].levels)
    return tuple(alone.values())


def _uses(root: Node, levels: tuple[str, ...]) -> Iterator[tuple[str, list[str] | None]]:
    """Yield each column that is read, with the labels that it is matched with, if it is."""
    plain = operands_of(root, *_LABELLING)
    if len(plain) == 1 and (name := column_name(plain[0])):
        yield name.name, list(levels)
        return
    pending = [root]
    while pending:
        node = pending.pop()
        compared = operands_of(node, "==", "!=", "%in%")
        if name := column_name(node):
            if name.name and name.name not in BUILT_IN:
                yield name.name, None
        elif compared and (name := column_name(compared[0])) and (texts := _texts(compared[1])):
            yield name.name, texts
        elif isinstance(node, Call):
            pending += node.operands


def _texts(node: Node) -> list[str]:
    parts = operands_of(node, "c") or [node]
    texts = [p.value for p in parts if isinstance(p, Constant) and isinstance(p.value, str)]
    return texts if len(texts) == len(parts) and not any(map(_DATE.match, texts)) else []
