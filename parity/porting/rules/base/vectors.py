"""Vectors, lists, their types and their names."""

import ast

from parity.porting import rlike
from parity.porting.translate.code import (
    FLAG,
    FORMULA,
    NUMBER,
    NUMBERS,
    SEQUENCE,
    UNKNOWN,
    Code,
    Type,
    need,
    python,
)
from parity.porting.translate.functions import delayed, function
from parity.porting.translate.lab_syntax import DRAWS, called_in
from parity.porting.translate.readers import elementwise, same_cells
from parity.porting.translate.rule_table import Context, Rule, invoke, rows, special
from parity.porting.translate.translator import Translator
from parity.rlang.syntax.expression import EMPTY, Call, Node

_ENDS = {"from": "start", "to": "stop"}
_SAME_SIZE = Type("vector")
_EFFECTS = {"print", "cat", "message", "warning", "stop", *DRAWS}


def _numbers(types: list[Type]) -> Type:
    return NUMBERS if types and all(type.cells == "number" for type in types) else UNKNOWN


def _branch(t: Translator, node: Node, context: Context) -> Code:
    """R evaluates a branch of ``ifelse`` only if an element takes it, which an effect shows."""
    return delayed(t, node, context) if called_in(node) & _EFFECTS else t.expression(node)


def _renamed(types: list[Type]) -> Type:
    return Type("table") if types[0].shape == "table" else UNKNOWN


@special("c")
def combine(t: Translator, call: Call) -> Code:
    if not call.arguments:
        return python("None")
    need(not {"use.names", "recursive"} & dict(call.arguments).keys(), "c() with options")
    pairs = [(name, t.expression(node)) for name, node in call.arguments if node != EMPTY]
    types = [code.type for _, code in pairs]
    need(FORMULA not in types, "c() of formulas")
    kinds = {(type.shape, type.cells) for type in types}
    is_plain = len(kinds) == 1 and all(shape == "scalar" and cells for shape, cells in kinds)
    if is_plain and len(pairs) > 1 and not any(name for name, _ in pairs):
        return Code(ast.List([code.tree for _, code in pairs]))
    return invoke(rlike.c, dots=pairs, gives=_numbers(types))


@special("list")
def make_list(t: Translator, call: Call) -> Code:
    pairs = [(name, t.expression(node)) for name, node in call.arguments if node != EMPTY]
    names = [name for name, _ in pairs]
    if not names or not all(names) or len(set(names)) < len(names):
        return invoke(rlike.list, dots=pairs)
    return Code(ast.Dict([ast.Constant(name) for name in names], [x.tree for _, x in pairs]))


@special("nrow")
def row_count(t: Translator, call: Call) -> Code:
    x = t.expression(call.operands[0])
    return invoke(rlike.nrow, x, gives=NUMBER if x.type.shape == "table" else UNKNOWN)


@special(":")
def span(t: Translator, call: Call) -> Code:
    return invoke(rlike.seq, *map(t.expression, call.operands), gives=SEQUENCE)


rows(
    Rule("seq seq.int", rlike.seq, SEQUENCE, renamed=_ENDS),
    Rule("seq_len", rlike.seq_len, SEQUENCE),
    Rule("seq_along", rlike.seq_along, SEQUENCE),
    Rule("rep", rlike.rep, same_cells),
    Rule("rep.int", rlike.rep, same_cells),
    Rule("rep_len", rlike.rep_len, same_cells),
    Rule("replace", rlike.replace),
    Rule("lengths", rlike.lengths),
    Rule("anyDuplicated", rlike.any_duplicated, NUMBER),
    Rule("setequal", rlike.setequal, FLAG),
    Rule("rev", rlike.rev, same_cells),
    Rule("append", rlike.append),
    Rule("unlist", rlike.unlist),
    Rule("length", rlike.length, NUMBER),
    Rule("vector", rlike.vector),
    Rule("numeric double", rlike.numeric, NUMBERS),
    Rule("integer", rlike.integer, NUMBERS),
    Rule("logical", rlike.logical),
    Rule("character", rlike.character),
    Rule("diff", rlike.diff, NUMBERS),
    Rule("order", rlike.order, NUMBERS),
    Rule("sort", rlike.sort, same_cells),
    Rule("unique", rlike.unique),
    Rule("duplicated", rlike.duplicated),
    Rule("match", rlike.match, NUMBERS),
    Rule("setdiff", rlike.setdiff),
    Rule("intersect", rlike.intersect),
    Rule("union", rlike.union),
    Rule("ifelse", rlike.ifelse, reads={"yes": _branch, "no": _branch}),
    # Types.
    Rule("as.numeric as.double", rlike.as_numeric, elementwise("number")),
    Rule("as.integer", rlike.as_integer, elementwise("number")),
    Rule("as.logical", rlike.as_logical),
    Rule("as.character", rlike.as_character),
    Rule("as.vector", rlike.as_vector),
    Rule("as.list", rlike.as_list),
    Rule("class", rlike.class_),
    Rule("is.na", rlike.is_na, elementwise("logical")),
    Rule("is.nan", rlike.is_nan, elementwise("logical")),
    Rule("is.finite", rlike.is_finite, elementwise("logical")),
    Rule("is.infinite", rlike.is_infinite, elementwise("logical")),
    Rule("anyNA", rlike.any_na, FLAG),
    Rule("is.null", rlike.is_null, FLAG),
    Rule("is.numeric", rlike.is_numeric, FLAG),
    Rule("is.integer", rlike.is_integer, FLAG),
    Rule("is.double", rlike.is_double, FLAG),
    Rule("is.ordered", rlike.is_ordered, FLAG),
    Rule("is.vector", rlike.is_vector, FLAG),
    Rule("is.function", rlike.is_function, FLAG),
    Rule("is.na<-", rlike.set_missing),
    Rule("class<- mode<- storage.mode<-", rlike.set_mode),
    Rule("unclass", rlike.unclass),
    Rule("typeof", rlike.typeof),
    Rule("mode", rlike.mode),
    Rule("is.character", rlike.is_character, FLAG),
    Rule("is.factor", rlike.is_factor, FLAG),
    Rule("is.logical", rlike.is_logical, FLAG),
    Rule("is.list", rlike.is_list, FLAG),
    Rule("is.matrix", rlike.is_matrix, FLAG),
    Rule("is.data.frame", rlike.is_data_frame, FLAG),
    Rule("isTRUE", rlike.is_true, FLAG),
    Rule("isFALSE", rlike.is_false, FLAG),
    # Names and sizes.
    Rule("names", rlike.names),
    Rule("colnames", rlike.colnames),
    Rule("rownames row.names", rlike.rownames),
    Rule("names<-", rlike.set_names, _renamed),
    Rule("setNames", rlike.set_names, _renamed, renamed={"object": "x", "nm": "value"}),
    Rule("colnames<-", rlike.set_colnames, _renamed),
    Rule("rownames<- row.names<-", rlike.set_rownames),
    Rule("unname", rlike.unname),
    Rule("dim", rlike.dim),
    Rule("ncol", rlike.ncol),
    Rule("NROW", rlike.row_count, NUMBER),
    Rule("NCOL", rlike.column_count, NUMBER),
    # Factors.
    Rule("factor", rlike.factor, _SAME_SIZE, refused=["nmax"]),
    Rule("as.factor", rlike.as_factor, _SAME_SIZE),
    Rule("ordered", rlike.ordered, _SAME_SIZE),
    Rule("as.ordered", rlike.as_ordered, _SAME_SIZE),
    Rule("cut", rlike.cut, _SAME_SIZE),
    Rule("levels", rlike.levels),
    Rule("levels<-", rlike.set_levels, _SAME_SIZE),
    Rule("nlevels", rlike.nlevels, NUMBER),
    Rule("relevel", rlike.relevel, _SAME_SIZE),
    Rule("contrasts", rlike.contrasts),
    Rule("droplevels", rlike.droplevels),
    Rule("reorder", rlike.reorder, _SAME_SIZE, {"X": "by"}, reads={"fun": function}, passes=True),
    Rule("interaction", rlike.interaction, _SAME_SIZE),
    Rule("gl", rlike.gl, _SAME_SIZE),
    Rule("revalue", rlike.revalue, ignored=["warn_missing"]),
    Rule("mapvalues", rlike.mapvalues, ignored=["warn_missing"]),
    # Applying a function.
    Rule("lapply", rlike.lapply, reads={"fun": function}, passes=True),
    Rule("sapply", rlike.sapply, reads={"fun": function}, passes=True),
    Rule("apply", rlike.apply, reads={"fun": function}, passes=True),
    Rule("tapply", rlike.tapply, reads={"fun": function}, passes=True),
    Rule("vapply", rlike.vapply, reads={"fun": function}, passes=True),
    Rule("by", rlike.by, reads={"fun": function}, passes=True),
    Rule("ave", rlike.ave, reads={"fun": function}, ignored=["na.rm"]),
    Rule("replicate", rlike.replicate, reads={"expr": delayed}),
    Rule("split", rlike.split),
)
