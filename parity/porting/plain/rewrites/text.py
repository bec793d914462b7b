"""Columns of text, and tables written as text."""

from typing import Any

from parity.porting.plain.facts import ALWAYS, CARRIED, KEPT, Facts, Gap, both
from parity.porting.plain.rewrites.patterns import SPECIAL, pattern_of
from parity.porting.plain.rewrites.subscripts import positions_of
from parity.porting.plain.table import NAMES, NUMERIC, Match, Value, known, need, rewrite, tells


def texts(x: Value) -> Facts:
    need((x.facts.shape, x.facts.cells) == ("series", "text"))
    return Facts("series", "text", filled=x.facts.filled, rows=x.facts.rows, owned=True)


@rewrite("sub", "gsub", takes=NAMES)
def replace(
    m: Match, pattern: Value, replacement: Value, x: Value, fixed: Value | None = None
) -> Value:
    text, is_regex = pattern_of(pattern, fixed)
    need(isinstance(replacement.constant, str) and "\\" not in replacement.constant)
    options: dict[str, Any] = {"n": 1} if m.name == "sub" else {}
    options |= {"regex": True} if is_regex else {}
    return m.plain("X.str.replace(P, R, **K)", texts(x), X=x, P=text, R=replacement, K=options)


@rewrite("grepl", takes=NAMES)
def contains(m: Match, pattern: Value, x: Value, fixed: Value | None = None) -> Value:
    text, is_regex = pattern_of(pattern, fixed, is_test=True)
    facts = texts(x).but(cells="logical", filled=ALWAYS)
    options = {"regex": False} if not is_regex and SPECIAL.search(text) else {}
    options |= {} if x.facts.filled == ALWAYS else {"na": False}
    return m.plain("X.str.contains(P, **K)", facts, [Gap.LABELS], X=x, P=text, K=options)


@rewrite("grep", takes=NAMES)
def matches_from_0(m: Match, pattern: Value, x: Value, fixed: Value | None = None) -> Value:
    mask = contains(m, pattern, x, fixed)
    return positions_of(m, mask, True).but(made=("which", {"x": mask}))


@rewrite("grep", takes=NAMES)
def matches(m: Match, pattern: Value, x: Value, fixed: Value | None = None) -> Value:
    return positions_of(m, contains(m, pattern, x, fixed), False)


@rewrite("gt", "ne", takes=NAMES)
def is_found(m: Match, x: Value, y: Value) -> Value:
    """``regexpr`` gives -1 where there is no match, and NA for NA."""
    function, given = x.made
    need(function == "regexpr" and given.keys() <= {"pattern", "text", "fixed"})
    need(y.constant in ((-1, 0) if m.name == "gt" else (-1,)))
    found = contains(m, given["pattern"], given["text"], given.get("fixed"))
    filled = given["text"].facts.filled
    debts = found.facts.debts | m.owed(Gap.NO_NA, unless=filled)
    return found.but(facts=found.facts.but(filled=filled, debts=debts))


@rewrite("trimws", takes=NAMES)
def trimmed(m: Match, x: Value) -> Value:
    return m.plain("X.str.strip(C)", texts(x), X=x, C=" \t\r\n")


@rewrite("substring", takes=NAMES)
def substring(m: Match, text: Value, first: Value, last: Value) -> Value:
    return substr(m, text, first, last)


@rewrite("nchar", takes=NAMES)
def nchar(m: Match, x: Value) -> Value:
    facts = texts(x).but(cells="number", dtype="int here")
    owes = m.owed(Gap.TYPE, unless=facts.filled)  # With gaps, pandas gives floats.
    return m.plain("X.str.len()", facts.but(debts=owes), X=x)


@rewrite("substr", takes=NAMES)
def substr(m: Match, x: Value, start: Value, stop: Value) -> Value:
    a, b = start.constant, stop.constant
    need(type(a) is type(b) is int and 1 <= a <= b)
    return m.plain("X.str[A:B]" if a > 1 else "X.str[:B]", texts(x), X=x, A=a - 1, B=b)


@rewrite("paste", "paste0", takes=NAMES)
def paste(m: Match, parts: tuple[Value, ...], sep: Value | None = None) -> Value:
    glue = sep.constant if sep else " " * (m.name == "paste")
    columns = [x for x in parts if not isinstance(x.constant, str)]
    need(isinstance(glue, str) and columns and len(parts) > 1)
    rows = [texts(x).rows for x in columns]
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
    return m.plain(" + ".join(given), texts(columns[0]), [Gap.LABELS], **given)


@tells("sub", "gsub", "substr", "toupper", "tolower", "trimws")
def exact_texts(m: Match, x: Value, **others: Value) -> Value:
    need(x.facts.cells == "text")
    return m.exact(texts(x).but(filled=None) if x.facts.shape == "series" else Facts(cells="text"))


@tells("paste", "paste0", "sprintf", "as_character")
def exact_words(m: Match, **given: Any) -> Value:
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
