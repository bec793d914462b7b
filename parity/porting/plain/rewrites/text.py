"""Columns of text, and tables written as text."""

import ast
import re
from typing import Any

from parity.porting.plain.facts import ALWAYS, CARRIED, KEPT, Facts, Gap, both
from parity.porting.plain.table import NAMES, NUMERIC, Match, Value, known, need, rewrite, tells

_SPECIAL = re.compile(r"[][.\\|(){}^$*+?]")
#: What means the same to R, to Python, and to the RE2 that pandas may use in its place.
_SET = r"\[\^?(?:[A-Za-z0-9 ,.;_]+|(?:[A-Za-z0-9]-[A-Za-z0-9])+)\]"
_ATOM = rf"(?:[^][\\|(){{}}^$*+?]|\\[][.|()^$*+?]|{_SET})"
_SHARED = re.compile(rf"(?:{_ATOM}[*+?]?)+")
_ONE_PIECE = (
    r"lambda (\w+): (rlike\.substr\(\1, \d+, \d+\)"
    r"|rlike\.at\(rlike\.item\(rlike\.strsplit\(\1, '[^']*'\), 1\), [1-9]\))"
)


def _texts(x: Value) -> Facts:
    need((x.facts.shape, x.facts.cells) == ("series", "text"))
    return Facts("series", "text", filled=x.facts.filled, rows=x.facts.rows, owned=True)


def _pattern(pattern: Value, fixed: Value | None, may_choose: bool) -> tuple[str, bool]:
    """Return a pattern for pandas, and whether it is a regular expression."""
    text = pattern.constant
    need(isinstance(text, str) and text and (fixed is None or isinstance(fixed.constant, bool)))
    if (fixed and fixed.constant) or not _SPECIAL.search(text):
        return text, False
    # Of several choices R takes the longest match, and Python the first.
    choices = [part.removeprefix("^") for part in text.split("|")] if may_choose else [text]
    need(all(_SHARED.fullmatch(part) and not re.fullmatch(part, "") for part in choices))
    has_dot = "." in re.sub(r"\\.|\[.*?\]", "", text)
    return "(?s)" * has_dot + text, True


@rewrite("sub", "gsub", takes=NAMES)
def replace(
    m: Match, pattern: Value, replacement: Value, x: Value, fixed: Value | None = None
) -> Value:
    text, is_regex = _pattern(pattern, fixed, False)
    need(isinstance(replacement.constant, str) and "\\" not in replacement.constant)
    options: dict[str, Any] = {"n": 1} if m.name == "sub" else {}
    options |= {"regex": True} if is_regex else {}
    return m.plain("X.str.replace(P, R, **K)", _texts(x), X=x, P=text, R=replacement, K=options)


@rewrite("grepl", takes=NAMES)
def contains(m: Match, pattern: Value, x: Value, fixed: Value | None = None) -> Value:
    text, is_regex = _pattern(pattern, fixed, True)
    facts = _texts(x).but(cells="logical", filled=ALWAYS)
    options = {"regex": False} if not is_regex and _SPECIAL.search(text) else {}
    options |= {} if x.facts.filled == ALWAYS else {"na": False}
    return m.plain("X.str.contains(P, **K)", facts, [Gap.LABELS], X=x, P=text, K=options)


@rewrite("substring", takes=NAMES)
def substring(m: Match, text: Value, first: Value, last: Value) -> Value:
    return substr(m, text, first, last)


@rewrite("nchar", takes=NAMES)
def nchar(m: Match, x: Value) -> Value:
    facts = _texts(x).but(cells="number", dtype="int here")
    owes = m.owed(Gap.TYPE, unless=facts.filled)  # With gaps, pandas gives floats.
    return m.plain("X.str.len()", facts.but(debts=owes), X=x)


@rewrite("substr", takes=NAMES)
def substr(m: Match, x: Value, start: Value, stop: Value) -> Value:
    a, b = start.constant, stop.constant
    need(type(a) is type(b) is int and 1 <= a <= b)
    return m.plain("X.str[A:B]" if a > 1 else "X.str[:B]", _texts(x), X=x, A=a - 1, B=b)


@rewrite("paste", "paste0", takes=NAMES)
def paste(m: Match, parts: tuple[Value, ...], sep: Value | None = None) -> Value:
    glue = sep.constant if sep else " " * (m.name == "paste")
    columns = [x for x in parts if not isinstance(x.constant, str)]
    need(isinstance(glue, str) and columns and len(parts) > 1)
    rows = [_texts(x).rows for x in columns]
    need(all(m.same_rows(rows[0], other) for other in rows))
    m.rely(both(known(rows[0]).some, *(x.facts.filled for x in columns)))
    terms: list[Any] = []
    for term in [term for x in parts for term in (glue, x)][1:]:
        term = term.constant if isinstance(term, Value) and term not in columns else term
        if isinstance(term, str) and terms and isinstance(terms[-1], str):
            terms[-1] += term
        elif term != "":
            terms.append(term)
    given = {f"X{at}": term for at, term in enumerate(terms)}
    return m.plain(" + ".join(given), _texts(columns[0]), [Gap.LABELS], **given)


@tells("sub", "gsub", "substr", "toupper", "tolower", "trimws")
def exact_texts(m: Match, x: Value, **others: Value) -> Value:
    need(x.facts.cells == "text")
    return m.exact(_texts(x).but(filled=None) if x.facts.shape == "series" else Facts(cells="text"))


@tells("sapply")
def exact_pieces(m: Match, x: Value, fun: Value) -> Value:
    """One piece of each text is one text."""
    _texts(x)
    need(re.fullmatch(_ONE_PIECE, ast.unparse(fun.tree)))
    need(x.facts.rows and x.facts.rows.some is not None)
    return m.exact(Facts(cells="text"))


@rewrite("write_csv", takes=KEPT)
def to_csv(
    m: Match, data: Value, path: Value, row_names: Value, quote: Value | None = None
) -> Value:
    """pandas quotes only where it must. A value loaded from R may know the file by R's text."""
    need(data.facts.is_table and data.facts.closed and row_names.constant is False)
    need(isinstance(path.constant, str) and path.constant.lower().endswith((".csv", ".txt")))
    need(m.use in ("top", "nothing") and "expect_unchanged" not in m.walker.following)
    options: dict[str, Any] = {"index": False}
    for column in data.facts.columns.values():
        m.read(column, NUMERIC | {Gap.CLASSES})
        written = column.labels if column.cells == "factor" else column.cells
        need(written == "number" or (written == "text" and quote is None))
        if column.cells == "number" and column.dtype not in ("int", "int here"):
            options["float_format"] = "%.15g"
        if column.filled != ALWAYS:
            options["na_rep"] = "NA"
    return m.plain("X.to_csv(P, **K)", settles=CARRIED, X=data, P=path, K=options)
