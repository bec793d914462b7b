"""A lab's code as expression trees, with pipes written as calls, and questions about them."""

from parity.rlang.syntax.expression import (
    Call,
    Constant,
    Function,
    Name,
    Node,
    call,
    operands_of,
    walk,
)
from parity.rlang.syntax.language import from_language
from parity.rlang.values.robject import RObject

_DOT = Name(".")
#: The call around a value that a pipe gives to a function which names its result after the code.
PIPED = "(.)"
_NAMING = ("data.frame", "as.data.frame", "cbind", "rbind", "table", "tibble", "data.table")

#: The functions that draw from the random stream, so that it matters when they are evaluated.
DRAWS = {
    "createFolds", "createMultiFolds", "createResample", "createDataPartition", "sample",
    "sample.int", "runif", "rnorm", "rbinom", "rexp", "rpois",
}  # fmt: skip


def bare(node: Node) -> Node:
    """Return the node without the parentheses around it."""
    while inside := operands_of(node, "("):
        node = inside[0]
    return node


def as_written(node: Node) -> Node:
    """Return an argument as its function sees it, to which a piped value is the dot."""
    return _DOT if operands_of(node, PIPED) else node


def word(node: Node | None) -> str | None:
    """Return the text of a name or of a string, which R takes alike in many places."""
    if isinstance(node, Name):
        return node.name
    return node.value if isinstance(node, Constant) and isinstance(node.value, str) else None


def read_syntax(code: RObject) -> Node:
    """Return the tree of what R's parser gave."""
    return _plain(from_language(code))


def _plain(node: Node) -> Node:
    if isinstance(node, Function):
        return Function(tuple((k, _plain(v)) for k, v in node.parameters), _plain(node.body))
    if not isinstance(node, Call):
        return node
    node = Call(_plain(node.function), tuple((k, _plain(v)) for k, v in node.arguments))
    if node.name == "%>%":
        return _piped(*node.operands)
    if node.name == "%<>%":
        return call("<-", node.operands[0], _piped(*node.operands))
    if node.name == "%$%":
        return Call(Name("with"), node.arguments)
    return Call(Name("<-"), node.arguments) if node.name == "=" else node


def _piped(value: Node, step: Node) -> Node:
    if not isinstance(step, Call) or step.name == "::":
        return Call(step, ((None, value),))
    if step.name in ("{", "("):
        return call("%>%", value, step)
    if step.operands.count(_DOT) > 1 or any(_has_dot(x) for x in step.operands if x != _DOT):
        first = () if _DOT in step.operands else ((None, _DOT),)
        return call("%>%", value, Call(step.function, (*first, *step.arguments)))
    value = call(PIPED, value) if step.name in _NAMING else value
    if _DOT not in step.operands:
        return Call(step.function, ((None, value), *step.arguments))
    return Call(step.function, tuple((k, value if v == _DOT else v) for k, v in step.arguments))


def _has_dot(node: Node) -> bool:
    """Tell whether code uses a pipe's dot, and not that of a formula or of another pipe."""
    if not isinstance(node, Call) or node.name in ("~", "funs", "all_vars", "any_vars"):
        return node == _DOT
    return any(map(_has_dot, node.operands[:1] if node.name == "%>%" else node.operands))


def names_in(node: Node) -> list[str]:
    named = (part.name for part in walk(node) if isinstance(part, Name | Call))
    return list(dict.fromkeys(named))


def called_in(node: Node) -> set[str]:
    return {part.name for part in walk(node) if isinstance(part, Call)}


def root_name(target: Node) -> str | None:
    """Return the variable that an assignment to ``levels(d$x)[1]`` or the like changes."""
    while isinstance(target, Call) and target.operands:
        target = target.operands[0]
    return word(target)


def assigned_in(node: Node, operators: tuple[str, ...] = ("<-", "<<-")) -> list[str]:
    """Return the variables that the code assigns to, outside the functions that it defines."""
    names = []
    for part in walk(node, into_functions=False):
        targets = operands_of(part, *operators, "for")[:1] or operands_of(part, "data")
        names += [name for target in targets if (name := root_name(target))]
    return list(dict.fromkeys(names))


def read_in(node: Node) -> set[str]:
    """Return the names whose values the code may need: not a part's, nor one that it only sets."""
    unread = {id(x) for part in walk(node) for x in operands_of(part, "$", "@")[1:]}
    unread |= {id(x) for part in walk(node) for x in operands_of(part, "<-", "for")[:1] if word(x)}
    return {p.name for p in walk(node) if isinstance(p, Name | Call) and id(p) not in unread}
