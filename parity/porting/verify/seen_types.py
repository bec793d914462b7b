"""What R's value of a variable tells the translator."""

from parity.porting.translate.code import FORMULA, Cells, Type
from parity.rlang.values.robject import RObject

_CELLS: dict[str, Cells] = {"integer": "number", "double": "number", "character": "text"}


def model_class(value: RObject) -> str | None:
    """Return R's class of a model. R's `portable` says which values are models."""
    return (value.attr("port_model").data or [None])[0]


def type_of(value: RObject) -> Type:
    """Return what R's value shows of the variable's type: a table's columns, a model's class."""
    if "port_formula" in value.attributes:
        return FORMULA
    if "data.frame" not in value.classes:
        return Type(kind=model_class(value))
    columns = {
        name or "": None if column.classes else _CELLS.get(column.type)
        for name, column in value.items()
        if value.names.count(name) == 1
    }
    closed = len(columns) == len(value.names)
    kind = "data.table" if "data.table" in value.classes else None
    return Type("table", columns=columns, closed=closed, kind=kind)
