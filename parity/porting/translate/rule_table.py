"""The table of rules. Most are rows that name a function of the runtime."""

from __future__ import annotations

import ast
import inspect
import keyword
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, Protocol

from parity.porting import rlike
from parity.porting.translate.code import (
    NOTHING,
    UNKNOWN,
    Code,
    Part,
    Type,
    Untranslatable,
    literal,
    need,
    python,
    tree_of,
)
from parity.rlang.syntax.arguments import match_arguments
from parity.rlang.syntax.expression import EMPTY, Argument, Call, Node

#: The translator. It is a layer above this table, which only passes it on.
Translator = Any


@dataclass
class Context:
    """What the reader of one argument may know of the call."""

    #: The translation of the first argument, once that is made.
    first: Code | None = None
    #: The arguments that the row passes on to a function, as ``sapply`` does.
    passed: Sequence[Argument] = ()


#: Translates an argument that is not simply evaluated: a function, a path, a column's name.
Reader = Callable[[Translator, Node, Context], Code]


class Translates(Protocol):
    def __call__(self, t: Translator, call: Call, /) -> Code: ...


Guard = Callable[[Translator, Call], bool]
#: By R's name, the rule, and before it those that apply only under a condition.
RULES: dict[str, Translates] = {}
GUARDED: dict[str, list[tuple[Guard, Translates]]] = {}


def special(*names: str, when: Guard | None = None) -> Callable[[Translates], Translates]:
    """Enter a function as the rule for these R functions, for the calls of which `when` holds."""

    def enter(rule: Translates) -> Translates:
        for name in names:
            if when is not None:
                GUARDED.setdefault(name, []).append((when, rule))
            elif RULES.setdefault(name, rule) is not rule:
                raise ImportError(f"there are two rules for {name}()")
        return rule

    return enter


def rows(*rules: Rule) -> None:
    for rule in rules:
        special(*rule.names.split(), when=rule.when)(rule)


def snake(name: str) -> str:
    """Return the Python name of R's parameter.

    Examples
    --------
    >>> [snake(name) for name in ("stringsAsFactors", "length.out", "FUN", ".groups", "na.rm")]
    ['strings_as_factors', 'length_out', 'fun', '_groups', 'skipna']
    """
    word = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).replace(".", "_").lower()
    return "skipna" if word == "na_rm" else f"{word}_" if keyword.iskeyword(word) else word


def matched(call: Call, *parameters: str) -> tuple[dict[str, Node], list[Argument]]:
    """Match arguments to R's parameters, among which may be "...". Also return the dots."""
    at = parameters.index("...") if "..." in parameters else len(parameters)
    given = [(name, node) for name, node in call.arguments if name is None or node != EMPTY]
    found, rest = match_arguments(given, parameters[:at], parameters[at + 1 :])
    rest = [(name, node) for name, node in rest if node != EMPTY]
    if rest and "..." not in parameters:
        raise _unknown(call, rest[0][0])
    return {name: node for name, node in found.items() if node != EMPTY}, rest


def _unknown(call: Call, name: str | None) -> Untranslatable:
    return Untranslatable(
        f"no rule for {call.name}() with {f'{name}=' if name else 'so many arguments'}"
    )


@cache
def _public_names() -> dict[int, str]:
    return {id(getattr(rlike, name)): name for name in rlike.__all__}


def reference(function: Callable[..., Any]) -> Code:
    """Return the name by which a lab calls a function of the runtime."""
    return Code(ast.Attribute(ast.Name("rlike"), _public_names()[id(function)]))


def _keyword(pair: tuple[str | None, Part]) -> tuple[str | None, Part]:
    """Take a call of ``rlike.named`` apart, so that it is a keyword where Python allows one."""
    match pair[0], tree_of(pair[1]):
        case None, ast.Call(
            ast.Attribute(ast.Name("rlike"), "named"), [ast.Constant(str(name)), value]
        ):
            return name, value
    return pair


def invoke(
    function: Callable[..., Any] | Code,
    /,
    *unnamed: Part,
    dots: Iterable[tuple[str | None, Part]] = (),
    gives: Type = UNKNOWN,
    **named: Part | None,
) -> Code:
    """Return a call. The `dots` keep their order and R's names; a keyword of None is left out."""
    head, pairs = (
        function if isinstance(function, Code) else reference(function),
        [*map(_keyword, dots)],
    )
    last = max((at for at, (name, _) in enumerate(pairs) if not name), default=-1)
    names = [name for name, _ in pairs if name]
    last = last if len(set(names)) == len(names) else len(pairs)
    arguments = [*map(tree_of, unnamed)]
    for name, part in pairs[: last + 1]:
        marked = invoke(rlike.named, literal(name), part) if name else part
        arguments.append(tree_of(marked))
    keywords: list[ast.keyword] = []
    for name, value in [*pairs[last + 1 :], *named.items()]:
        if value is None or name is None:
            continue
        if name.isascii() and name.isidentifier() and not keyword.iskeyword(name):
            keywords.append(ast.keyword(name, tree_of(value)))
            continue
        if not keywords or keywords[-1].arg is not None:
            keywords.append(ast.keyword(None, ast.Dict([], [])))
        spread = keywords[-1].value
        assert isinstance(spread, ast.Dict)
        spread.keys.append(ast.Constant(name))
        spread.values.append(tree_of(value))
    return Code(ast.Call(head.tree, arguments, keywords), gives, visible=gives != NOTHING)


@dataclass(frozen=True)
class Rule:
    """A row: R's functions of these names are this function of the runtime.

    Its parameters are R's in `snake` case and R's order. ``*parts`` and ``**named`` are R's dots,
    and what follows them matches only by its whole name. A call with any other argument is not
    translated.
    """

    #: With spaces between them.
    names: str
    function: Callable[..., Any]
    #: The result's type, or a function from the arguments' types to it.
    gives: Type | Callable[[list[Type]], Type] = UNKNOWN
    #: From R's name of a parameter to the function's, where `snake` does not give it.
    renamed: Mapping[str, str] = field(default_factory=dict)
    #: R's names of the arguments that make no difference.
    ignored: Sequence[str] = ()
    #: The readers of parameters; "..." for the dots.
    reads: Mapping[str, Reader] = field(default_factory=dict)
    #: Whether arguments that match nothing go to the reader of a function, as in ``sapply``.
    passes: bool = False
    #: Gives a name to an unnamed one of the dots, or None.
    titles: Callable[[Node], str | None] | None = None
    #: Arguments that the function always gets, unless the call has them.
    preset: Mapping[str, bool | float | str] = field(default_factory=dict)
    #: Whether R prints the result at the top level.
    visible: bool = True
    #: Whether the first argument is a table, which a pipeline passes with ``.pipe``.
    verb: bool = False
    when: Guard | None = None
    #: The function with the parameters, if `function` only passes them on.
    like: Callable[..., Any] | None = None
    #: R's names of the parameters that the function lacks, and would take for some of its dots.
    refused: Sequence[str] = ()
    #: Whether ``.id`` is a name like any other. In the tidyverse it is an option, not a column.
    any_name: bool = False
    #: R's names of the arguments that only lay out text. The port says they are left out.
    looks: Sequence[str] = ()

    @cached_property
    def _parameters(self) -> list[inspect.Parameter]:
        return list(inspect.signature(self.like or self.function).parameters.values())

    def _match(self, call: Call) -> tuple[dict[str, Argument], list[Argument]]:
        for option in set(self.refused) & dict(call.arguments).keys():
            raise _unknown(call, option)
        kinds = inspect.Parameter
        by_kind: defaultdict[Any, list[str]] = defaultdict(list)
        for parameter in self._parameters:
            by_kind[parameter.kind].append(parameter.name)
        has_dots = bool(by_kind[kinds.VAR_POSITIONAL] or by_kind[kinds.VAR_KEYWORD])
        given = [
            (name and self.renamed.get(name, snake(name)), (name, node))
            for name, node in call.arguments
            if name not in (*self.ignored, *self.looks) and (name is None or node != EMPTY)
        ]
        # No name reaches a positional-only parameter, so that mutate(d, data = 1) makes a column.
        hidden = [f" {name}" for name in by_kind[kinds.POSITIONAL_ONLY]]
        leading = [*hidden, *by_kind[kinds.POSITIONAL_OR_KEYWORD]]
        found, rest = match_arguments(given, leading, by_kind[kinds.KEYWORD_ONLY])
        if not has_dots and not self.passes:  # Without dots, the start of any name will do.
            options = [name for name in by_kind[kinds.KEYWORD_ONLY] if name not in found]
            more, unknown = match_arguments([pair for pair in rest if pair[0]], options)
            found, rest = found | more, [*unknown, *(pair for pair in rest if not pair[0])]
        dots = [pair for _, pair in rest if pair[1] != EMPTY]
        if self.titles is not None:
            dots = [(name or self.titles(node), node) for name, node in dots]
        for name, _ in () if self.passes else dots:
            is_option = name and re.match(r"\.[a-z]", name) and not self.any_name
            if is_option or not by_kind[kinds.VAR_KEYWORD if name else kinds.VAR_POSITIONAL]:
                raise _unknown(call, name)
        return {name.strip(): pair for name, pair in found.items() if pair[1] != EMPTY}, dots

    def __call__(self, t: Translator, call: Call) -> Code:
        found, dots = self._match(call)
        t.leave_out(*(f"{name}=" for name, _ in call.arguments if name in self.looks))
        context = Context(passed=dots if self.passes else ())
        types: list[Type] = []

        def read(parameter: str, node: Node) -> Code:
            reader = self.reads.get(parameter)
            code = t.expression(node) if reader is None else reader(t, node, context)
            # Python holds a formula as text, which R's length() or class() does not.
            is_text = code.type.kind == "formula" and parameter == "x" and self.gives != NOTHING
            need(not is_text, f"{call.name}() of a formula")
            context.first = context.first or code
            types.append(code.type)
            return code

        unnamed: list[Code] = []
        named = {name: literal(value) for name, value in self.preset.items()}
        for at, parameter in enumerate(self._parameters):
            is_open = parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
            if parameter.name not in found:
                need(is_open or parameter.default is not parameter.empty, f"this {call.name}()")
                continue
            name, node = found[parameter.name]
            code = read(parameter.name, node)
            may_stand = len(unnamed) == at and parameter.kind != parameter.KEYWORD_ONLY
            is_plain = name is None or not at or parameter.default is parameter.empty or dots
            if may_stand and is_plain:
                unnamed.append(code)
                named.pop(parameter.name, None)
            elif repr(code.constant) != repr(parameter.default) or code.constant is ...:
                named[parameter.name] = code
            else:
                named.pop(parameter.name, None)
        # A column's name is a keyword of its own; the reader of a named one may be another.
        extra = [
            (name, read("named" if name and "named" in self.reads else "...", node))
            for name, node in (() if self.passes else dots)
        ]
        gives = self.gives if isinstance(self.gives, Type) else self.gives(types)
        if self.verb and isinstance(unnamed[0].tree, ast.Call) and unnamed[0].type.shape == "table":
            head, unnamed = python("X.pipe", X=unnamed[0]), [reference(self.function), *unnamed[1:]]
        else:
            head = reference(self.function)
        result = invoke(head, *unnamed, dots=extra)
        assert isinstance(result.tree, ast.Call)
        result.tree.keywords += [ast.keyword(name, code.tree) for name, code in named.items()]
        return Code(result.tree, gives, self.visible and gives != NOTHING)
