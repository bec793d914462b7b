"""The columns of the terms that have several: ``poly(x, 2)`` and ``cbind(a, b)``."""

from parity.rlang.formula.evaluate import unwrapped
from parity.rlang.formula.term_functions import arguments_of
from parity.rlang.syntax.expression import EMPTY, Call, Constant, Name, Node, call


def matrix_columns(node: Node) -> dict[str, Node]:
    """Return each column's expression by what R adds to the term's name; nothing for one column."""
    node = unwrapped(node)
    if not isinstance(node, Call):
        return {}
    if node.name == "poly":
        from parity.rlang.runtime.stats.poly import MAX_DEGREE

        degree = arguments_of(node).get("degree", Constant("double", 1.0))
        if not isinstance(degree, Constant) or degree.value not in range(1, MAX_DEGREE + 1):
            raise degree.span.error(
                f"poly() takes one column, and a degree from 1 to {MAX_DEGREE} written as a number"
            )
        numbers = range(1, int(degree.value) + 1) if degree.value > 1 else ()
        return {str(k): call("[", node, EMPTY, Constant("double", float(k))) for k in numbers}
    if node.name == "cbind":
        names = [_column_name(name, part) for name, part in node.arguments]
        if len(names) == 1 or not any(names):
            names = [""] if len(names) == 1 else [str(k + 1) for k in range(len(names))]
        if len(set(names)) < len(names):
            raise node.span.error("two of these columns have the same name; join terms with +")
        return {
            name: call("[", node, EMPTY, Constant("double", k + 1.0))
            for k, name in enumerate(names)
        }
    return {}


def _column_name(given: str | None, part: Node) -> str:
    """Return the name that ``cbind`` gives an argument. A matrix of one column keeps its own."""
    if isinstance(part, Call) and part.name in ("scale", "poly"):
        return "1" if part.name == "poly" else ""
    return given or (part.name if isinstance(part, Name) else "")
