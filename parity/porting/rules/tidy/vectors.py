"""stringr, forcats, purrr and lubridate."""

import re

from parity.porting import rlike
from parity.porting.rules.tidy.columns import applied
from parity.porting.translate.code import NUMBERS, TABLE, Code, function_of, literal, need, python
from parity.porting.translate.functions import function
from parity.porting.translate.packages import from_package, home
from parity.porting.translate.rule_table import Context, Reader, Rule, invoke, rows, special
from parity.porting.translate.translator import Translator
from parity.rlang.syntax.expression import Call, Constant, Node
from parity.rlang.syntax.parser import parse_expression

_SAME_NAMES = """
    fixed regex word str_c str_detect str_dup str_ends str_extract str_extract_all str_flatten
    str_locate str_match str_pad str_remove str_remove_all str_replace str_replace_all
    str_replace_na str_split str_split_fixed str_split_i str_squish str_starts str_sub str_subset
    str_to_lower str_to_title str_to_upper str_trim str_which str_count str_length
    fct_collapse fct_drop fct_explicit_na fct_infreq fct_inorder fct_lump fct_lump_min fct_lump_n
    fct_lump_prop fct_other fct_recode fct_relevel fct_rev
    pluck ymd mdy dmy month wday
"""
_TYPES = {"dbl": "double", "int": "integer", "chr": "character", "lgl": "logical"}
_DOTTED = {".x": "x", ".y": "y", ".f": "f", ".p": "p", ".fun": "fun"}


def _of_one(t: Translator, node: Node, context: Context) -> Code:
    """Read purrr's function, for which a name or a position means taking that element."""
    if not isinstance(node, Constant):
        return applied(t, node, context)
    need(not context.passed, "a default for an element that is not there")
    name = t.names.spare("x", "v")
    return function_of([name], invoke(rlike.pluck, python(name), t.expression(node)))


def _of_two(t: Translator, node: Node, context: Context) -> Code:
    return applied(t, node, context, arity=2)


def _mapping(name: str, reader: Reader) -> list[Rule]:
    kinds: dict[str, dict[str, bool | float | str]] = {name: {}}
    kinds |= {f"{name}_{end}": {"type": type} for end, type in _TYPES.items()}
    head = getattr(rlike, name)
    return [
        Rule(each, head, renamed=_DOTTED, reads={"f": reader}, passes=True, preset=preset)
        for each, preset in kinds.items()
    ]


_ONE = {"f": _of_one, "p": applied}

rows(
    *(Rule(name, getattr(rlike, name), renamed={".f": "f"}) for name in _SAME_NAMES.split()),
    Rule(
        "fct_reorder",
        rlike.fct_reorder,
        renamed={".f": "f", ".x": "x", ".fun": "fun"},
        reads={"fun": function},
    ),
    Rule(
        "fct_na_value_to_level",
        rlike.fct_explicit_na,
        renamed={"level": "na_level"},
        preset={"always": True},
        when=lambda t, call: len(call.arguments) == 2,
    ),
    Rule("as_factor", rlike.as_factor_in_order),
    *_mapping("map", _of_one),
    *_mapping("map2", _of_two),
    *_mapping("imap", _of_two),
    Rule("map_df map_dfr", rlike.map_dfr, TABLE, _DOTTED, reads=_ONE, passes=True),
    Rule("walk", rlike.walk, renamed=_DOTTED, reads=_ONE, passes=True, visible=False),
    Rule("keep", rlike.keep, renamed=_DOTTED, reads=_ONE, passes=True),
    Rule(
        "discard", rlike.discard, renamed=_DOTTED, reads=_ONE, when=from_package("purrr", "scales")
    ),
    Rule("reduce", rlike.reduce, renamed=_DOTTED, reads={"f": _of_two}, passes=True),
    Rule("set_names", rlike.name_by),
    Rule("day", rlike.mday, NUMBERS),
    *(Rule(name, getattr(rlike, name), NUMBERS) for name in ("year", "quarter", "mday", "yday")),
    Rule("week", rlike.week, NUMBERS, when=lambda t, call: home(t, call, "data.table") is None),
)


@special("glue", "str_glue")
def glue(t: Translator, call: Call) -> Code:
    texts = [node.value for name, node in call.arguments if isinstance(node, Constant) and not name]
    need(
        len(texts) == len(call.arguments) and all(isinstance(x, str) for x in texts), "this glue()"
    )
    template = "".join(texts)
    need(not re.search(r"\n|\{\{|\}\}", template), "glue() of several lines, or of braces")
    parts = [
        t.expression(parse_expression(piece)) if at % 2 else literal(piece)
        for at, piece in enumerate(re.split(r"\{([^{}]*)\}", template))
        if piece
    ]
    return invoke(rlike.glue, *parts)
