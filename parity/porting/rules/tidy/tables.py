"""tidyr and readr."""

from parity.porting import rlike
from parity.porting.rules.tidy.columns import by_name, new_name, selection
from parity.porting.translate.code import NUMBERS, TABLE, Code, literal, need
from parity.porting.translate.functions import function
from parity.porting.translate.lab_syntax import word
from parity.porting.translate.packages import from_package
from parity.porting.translate.readers import path, verb_rows
from parity.porting.translate.rule_table import Context, Rule, rows
from parity.porting.translate.translator import Translator
from parity.rlang.syntax.deparse import deparse
from parity.rlang.syntax.expression import Call, Node

_LETTERS = {
    "col_logical": "l", "col_integer": "i", "col_double": "d", "col_number": "n",
    "col_character": "c", "col_factor": "f", "col_date": "D", "col_skip": "_", "col_guess": "?",
}  # fmt: skip


def _column_types(t: Translator, node: Node, context: Context) -> Code:
    """Read ``cols()`` as a letter for each column."""
    if not isinstance(node, Call) or node.name not in ("cols", "list"):
        return t.expression(node)
    pairs = []
    for name, part in node.arguments:
        is_plain = isinstance(part, Call) and not part.arguments
        letter = _LETTERS.get(part.name) if is_plain else word(part)  # type: ignore[union-attr]
        need(name and letter, "this type of a column")
        pairs.append((str(name), literal(letter)))
    return by_name(pairs)


_COLUMNS = dict.fromkeys(
    ("...", "col", "cols", "key", "value", "id_cols", "names_from", "values_from"), selection
)
_FILE = {"file": "path"}
_QUIET = ["show_col_types", "progress", "lazy", "num_threads"]
_READS = {"path": path, "col_types": _column_types}
_TABS: dict[str, bool | float | str] = {"delim": "\t"}

rows(
    Rule("drop_na", rlike.drop_na, verb_rows, reads=_COLUMNS, verb=True),
    Rule("fill", rlike.fill, verb_rows, reads=_COLUMNS, verb=True),
    Rule("replace_na", rlike.replace_na),
    Rule("separate", rlike.separate, TABLE, reads=_COLUMNS, verb=True),
    Rule(
        "extract",
        rlike.extract_groups,
        TABLE,
        reads=_COLUMNS,
        verb=True,
        when=from_package("tidyr", "magrittr"),
    ),
    Rule("unite", rlike.unite, TABLE, reads=_COLUMNS | {"col": new_name}, verb=True),
    Rule(
        "gather",
        rlike.gather,
        TABLE,
        reads=_COLUMNS | {"key": new_name, "value": new_name},
        verb=True,
    ),
    Rule("spread", rlike.spread, TABLE, reads=_COLUMNS, verb=True),
    Rule("pivot_longer", rlike.pivot_longer, TABLE, reads=_COLUMNS, verb=True),
    Rule(
        "pivot_wider", rlike.pivot_wider, TABLE, reads=_COLUMNS | {"values_fn": function}, verb=True
    ),
    Rule("expand_grid", rlike.all_combinations, TABLE, titles=deparse),
    Rule("crossing", rlike.all_combinations, TABLE, titles=deparse, preset={"distinct": True}),
    Rule("read_csv", rlike.read_delim, TABLE, _FILE, _QUIET, _READS),
    Rule("read_tsv", rlike.read_delim, TABLE, _FILE, _QUIET, _READS, preset=_TABS),
    Rule(
        "read_delim",
        rlike.read_delim,
        TABLE,
        _FILE,
        _QUIET,
        _READS,
        preset={"trim_ws": False},
        when=lambda t, call: len(call.arguments) > 1,
    ),
    Rule("write_csv", rlike.write_delim, TABLE, _FILE, _QUIET, _READS, visible=False, verb=True),
    Rule("write_tsv", rlike.write_delim, TABLE, _FILE, _QUIET, _READS, preset=_TABS, visible=False),
    Rule("parse_number", rlike.parse_number, NUMBERS),
)
