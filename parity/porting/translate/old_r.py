"""The defaults of an earlier R, which a port spells out wherever they can matter."""

import ast
import re
from dataclasses import dataclass, replace

from parity.base.errors import ControlError
from parity.porting.translate.code import Code, need, python
from parity.porting.translate.lab_syntax import word
from parity.porting.translate.rule_table import Translator
from parity.rlang.syntax.expression import Call, Constant, Name, Node, operands_of, walk

#: By R's first number, the last second one.
_RELEASES = {2: 15, 3: 6, 4: 9}
_READERS = ("read.table", "read.csv", "read.csv2", "read.delim")
_MAKERS = ("data.frame", "as.data.frame", "cbind", "merge", "transform")
_NO_TEXT = (*_READERS, "data.frame", "factor", "as.factor", "as.numeric", "as.integer", ":")
_FACTORS = ast.keyword("strings_as_factors", ast.Constant(True))


@dataclass(frozen=True)
class Defaults:
    """The defaults that have changed between versions of R, as they are today."""

    #: Whether text in a new data frame becomes a factor, as before 4.0.
    factors: bool = False
    #: "Rounding" before 3.6.
    sample_kind: str = "Rejection"


TODAY = Defaults()


def defaults_as_of(version: str | None) -> Defaults:
    """Return the defaults of a version of R.

    Examples
    --------
    >>> defaults_as_of("3.6.1")
    Defaults(factors=True, sample_kind='Rejection')
    """
    if version is None:
        return TODAY
    found = re.fullmatch(r"([0-9])\.([0-9]{1,2})(\.[0-9])?", str(version))
    if not found or (release := (int(found[1]), int(found[2])))[1] > _RELEASES.get(release[0], -1):
        raise ControlError(
            f"--as-of needs a version of R from 2.0 on, such as 3.5 or 3.6.1, not {version!r}"
        )
    return Defaults(release < (4, 0), "Rounding" if release < (3, 6) else "Rejection")


def changes_sampler(node: Node) -> bool:
    return any(
        part.name in ("RNGkind", "RNGversion") or (part.name == "set.seed" and _has_sampler(part))
        for part in walk(node)
        if isinstance(part, Call)
    )


def _has_sampler(call: Call) -> bool:
    named = (name for name, _ in call.arguments if name and len(name) > 1)
    return len(call.arguments) > 3 or any(map("sample.kind".startswith, named))


def _may_be_text(t: Translator, node: Node) -> bool:
    """A table's own text stays as it is."""
    if isinstance(node, Constant):
        return node.type == "character"
    if sides := operands_of(node, "$"):
        return t.type_of(sides[0]).columns.get(word(sides[1])) != "number"
    if isinstance(node, Call):
        return node.name not in _NO_TEXT
    type = t.type_of(node)
    return bool(t.depth) or (type.shape != "table" and type.cells not in ("number", "logical"))


def _may_make_factors(t: Translator, call: Call) -> bool:
    if any(name and "stringsAsFactors".startswith(name) for name, _ in call.arguments):
        is_whole = "stringsAsFactors" in dict(call.arguments)
        if is_whole or call.name in (*_READERS, "as.data.frame"):  # The others take dots first.
            return False
    if call.name == "rbind":  # Only a list that is the first row decides the columns' types.
        return any(
            operands_of(x, "list") or (isinstance(x, Name) and _may_be_text(t, x))
            for x in call.operands
        ) and not all(isinstance(x, Name) and t.is_flat(x) for x in call.operands)
    if call.name == "cbind" and all(isinstance(x, Name) and t.is_flat(x) for x in call.operands):
        return False
    if call.name == "transform":
        return True
    parts = call.operands
    if call.name == "merge":
        parts = [x for name, x in call.arguments if name in (None, "x", "y")][:2]
    is_maker = call.name in _MAKERS and any(_may_be_text(t, x) for x in parts)
    return is_maker or call.name in _READERS


def spelled_out(t: Translator, call: Call, code: Code) -> Code:
    """Return a call's translation with the defaults that R has at this place in the lab."""
    if not isinstance(tree := code.tree, ast.Call):
        return code
    if call.name == "cbind" and "stringsAsFactors" in dict(call.arguments):
        # Without a data frame, R makes a column of the option.
        need(code.type.shape == "table", "stringsAsFactors= for what may be a matrix")
    elif call.name == "set.seed" and not _has_sampler(call):
        # A function may be called after the lab has chosen another sampler.
        is_lasting = len(t.scopes) == 1 or t.keeps_sampler
        if t.defaults.sample_kind == "Rounding" and is_lasting:
            return _with(code, ast.keyword("sample_kind", ast.Constant("Rounding")))
    elif t.defaults.factors and call.name == "do.call":
        name = ast.unparse(tree.args[0])
        is_told = any("stringsAsFactors" in dict(getattr(x, "arguments", ())) for x in walk(call))
        if name in ("rlike.data_frame", "rlike.cbind") and not is_told:
            template = "lambda *parts, **named: F(*parts, **named, strings_as_factors=True)"
            head = python(template, F=tree.args[0]).tree
            return replace(code, tree=ast.Call(tree.func, [head, *tree.args[1:]], tree.keywords))
    elif t.defaults.factors and _may_make_factors(t, call):
        # A rule may have written the call by way of another, which has the option already.
        is_own = ast.unparse(tree.func) != "rlike.set_rownames" and _FACTORS not in tree.keywords
        return _with(code, _FACTORS) if is_own else code
    return code


def _with(code: Code, option: ast.keyword) -> Code:
    tree = code.tree
    assert isinstance(tree, ast.Call)
    return replace(code, tree=ast.Call(tree.func, tree.args, [*tree.keywords, option]))
