"""Sizes, sequences, random numbers, and what a loop runs through."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from parity.porting import rlike
from parity.porting.plain.facts import ALWAYS, CARRIED, KEPT, Facts, Gap, Rows
from parity.porting.plain.table import HARMLESS, Match, Value, known, need, rewrite, tells


def rows_of(m: Match, n: Value) -> Rows:
    """Return the rows of a new vector of this length."""
    facts = n.facts
    need((facts.shape, facts.cells) == ("scalar", "number"))
    if facts.counts is not None:
        return facts.counts.but(order=m.token(), start=None)
    if facts.value is not ... and facts.value >= 1:
        return Rows(m.token(), int(facts.value), some=ALWAYS, count=(int(facts.value), ALWAYS))
    size: Hashable = facts.identity or m.token()
    if isinstance(facts.about, tuple) and facts.about[0] == "share":
        _, rows, share = facts.about
        return Rows(m.token(), size, some=m.fewest(rows, int(1 / share) + 1))
    return Rows(m.token(), size, some=facts.within.needs if facts.within else None)


def _count(rows: Rows | None) -> Facts:
    within = rows.but(needs=rows.needs | rows.some) if rows and rows.some is not None else None
    return Facts("scalar", "number", filled=ALWAYS, dtype="int", counts=rows, within=within)


@rewrite("nrow", "row_count", "length", takes=KEPT)
def size(m: Match, x: Value) -> Value:
    is_vector = x.facts.is_vector or x.facts.shape == "list"
    need(is_vector if m.name == "length" else x.facts.shape == "table")
    if m.name == "length" and x.made[0] == "unique" and x.made[1]["x"].facts.shape == "series":
        template, x = "X.nunique(dropna=False)", x.made[1]["x"]
        return m.plain(template, _count(None).but(native=True), [Gap.TYPE], CARRIED, X=x)
    facts = _count(x.facts.rows or m.new_rows()).but(native=True)
    if x.facts.shape == "list" and x.facts.rows and x.facts.rows.count:
        return m.plain("len(X)", facts.but(value=x.facts.rows.count[0]), [Gap.SMALL], CARRIED, X=x)
    return m.plain("len(X)", facts, [Gap.TYPE], CARRIED, X=x)


@tells("nrow", "length")
def exact_size(m: Match, x: Value) -> Value:
    need(x.facts.shape == "table" or m.name == "length")
    is_rows = x.facts.shape == "table" if m.name == "nrow" else x.facts.is_vector
    return m.exact(_count(x.facts.rows if is_rows else None))


@rewrite("ncol", "length", takes=KEPT)
def width(m: Match, x: Value) -> Value:
    need(x.facts.is_table)
    return m.plain("X.shape[1]", _count(None).but(native=True), [Gap.SMALL], CARRIED, X=x)


@rewrite("dim", takes=KEPT)
def shape(m: Match, x: Value) -> Value:
    need(x.facts.is_table)
    return m.plain("X.shape", Facts(), [Gap.TYPE], CARRIED, X=x)


@rewrite("at", "item", takes=HARMLESS)
def side(
    m: Match, x: Value, subscripts: tuple[Value, ...] = (), which: Value | None = None
) -> Value:
    keys = [key.constant for key in (*subscripts, which) if key]
    need(x.made[0] == "dim" and keys in ([1], [2]))
    table = x.made[1]["x"]
    need(table.facts.is_table)
    if keys == [2]:
        return width(m, table)
    return m.plain(
        "len(X)", _count(table.facts.rows).but(native=True), [Gap.TYPE], CARRIED, X=table
    )


@tells("at")
def exact_side(m: Match, x: Value, subscripts: tuple[Value, ...]) -> Value:
    need(x.made[0] == "dim" and [key.constant for key in subscripts] == [1])
    need(x.made[1]["x"].facts.is_table)
    return m.exact(_count(x.made[1]["x"].facts.rows))


def ends(m: Match, x: Value) -> tuple[Value, Value]:
    """Return the first and the last of ``a:b``, which are whole and ascend."""
    name, given = x.made
    need(name == "seq" and given.keys() == {"start", "stop"})
    first, last = given["start"], given["stop"]
    a, b = first.facts, last.facts
    need(a.shape == b.shape == "scalar" and a.dtype == b.dtype == "int")
    if ... not in (a.value, b.value):
        need(a.value <= b.value)
    elif a.value == 1 or (a.within and b.counts and a.within.size == b.counts.size):
        m.rely(known(a.within or b.within).needs)
    else:
        m.rely(m.fewest(b.counts, a.value) if a.value is not ... else None)
    return first, last


def shifted(m: Match, x: Value, by: int) -> Value:
    """Return a whole number plus or minus one, as a person would write it."""
    if x.constant is not ...:
        return m.plain("X", X=x.constant + by)
    name, given = x.made
    if by < 0 and name == "add" and given["y"].constant == 1:
        return given["x"]
    return m.plain("X + 1" if by > 0 else "X - 1", X=x)


def _span(m: Match, first: Value, last: Value) -> Facts:
    a, b = first.facts.value, last.facts.value
    if a == 1:
        rows = rows_of(m, last)
    else:
        count = None if ... in (a, b) else (b - a + 1, ALWAYS)
        rows = Rows(m.token(), count[0] if count else m.token(), count=count)
    within = (last.facts.within or rows_of(m, last)) if a is ... or a >= 1 else None
    return Facts(
        "array", "number", filled=ALWAYS, dtype="int", rows=rows.but(some=ALWAYS), within=within
    )


@rewrite("seq", takes=HARMLESS)
def whole_numbers(m: Match, start: Value, stop: Value) -> Value:
    first, last = ends(m, Value(start.tree, made=("seq", {"start": start, "stop": stop})))
    facts = _span(m, first, last).but(about="distinct", owned=True)
    return m.plain("np.arange(A, B)", facts, settles=CARRIED, A=first, B=shifted(m, last, 1))


@rewrite("seq")
def steps(
    m: Match, start: Value, stop: Value, by: Value | None = None, length_out: Value | None = None
) -> Value:
    """All are literals, so NumPy's numbers can be held against R's here."""
    third = known(by or length_out)
    a, b, c = given = [x.constant for x in (start, stop, third)]
    need(all(type(x) in (int, float) for x in given) and c and not (by and length_out))
    need(0 < ((b - a) / c if by else c) < 1e6 and (by or isinstance(c, int)))
    exact = np.asarray(rlike.seq(a, b, **{"by" if by else "length_out": c}))
    end = float(f"{exact[-1] + c:.12g}") if by else b
    end = int(end) if end % 1 == 0 else end
    ours = np.arange(a, end, c) if by else np.linspace(a, b, c)
    need(np.array_equal(ours, exact))
    rows = Rows(m.token(), len(ours), some=ALWAYS, count=(len(ours), ALWAYS))
    facts = Facts(
        "array",
        "number",
        filled=ALWAYS,
        rows=rows,
        dtype="int" if ours.dtype.kind == "i" else "float",
    )
    owes = [Gap.TYPE] * (ours.dtype != exact.dtype)
    return m.plain(f"np.{'arange' if by else 'linspace'}(A, B, C)", facts, owes, A=a, B=end, C=c)


@tells("seq", "seq_len", "seq_along")
def exact_sequence(m: Match, **given: Value) -> Value:
    need(all(x.facts.cells == "number" or m.name == "seq_along" for x in given.values()))
    return m.exact(Facts("array", "number", filled=ALWAYS, rows=m.new_rows()))


@rewrite("rep", takes=HARMLESS)
def repeated(m: Match, x: Value, times: Value) -> Value:
    need(times.facts.dtype == "int" and x.facts.shape == "scalar")
    facts = Facts(
        "array", "number", filled=x.facts.filled, rows=rows_of(m, times), dtype="float", owned=True
    )
    if x.facts.kind == "NA":
        return m.plain("np.full(N, np.nan)", facts, [Gap.BLANK], CARRIED, N=times)
    if isinstance(x.constant, str):
        facts = Facts("series", "text", None, ALWAYS, ALWAYS, choices=frozenset([x.constant]))
        rows = rows_of(m, times).but(numbered=True, unique=True, start=0)
        m.rely(rows.some)
        return m.plain(
            "pd.Series([X] * N)", facts.but(rows=rows, owned=True), (), CARRIED, X=x, N=times
        )
    need(type(x.constant) in (int, float))
    template = {0: "np.zeros(N)", 1: "np.ones(N)"}.get(x.constant, "np.full(N, X)")
    return m.plain(template, facts, settles=CARRIED, N=times, X=float(x.constant))


@rewrite("rep", takes=HARMLESS)
def recycled(m: Match, x: Value, length_out: Value) -> Value:
    need(x.facts.shape == "array" and x.facts.cells == "number" and length_out.facts.dtype == "int")
    m.rely(known(x.facts.rows).some)
    facts = x.facts.as_column().but(
        shape="array", identity=None, rows=rows_of(m, length_out), about=None
    )
    return m.plain(
        "np.resize(X, N)", facts.but(debts=x.facts.debts), settles=CARRIED, X=x, N=length_out
    )


@rewrite("numeric", takes=HARMLESS)
def zeros(m: Match, length: Value) -> Value:
    need(length.facts.dtype == "int")
    facts = Facts(
        "array", "number", filled=ALWAYS, rows=rows_of(m, length), dtype="float", owned=True
    )
    return m.plain("np.zeros(N)", facts, settles=CARRIED, N=length)


@rewrite("multiply", takes=HARMLESS)
def all_missing(m: Match, x: Value, y: Value) -> Value:
    need(x.facts.kind == "NA" and (y.facts.shape, y.facts.dtype) == ("array", "float"))
    if y.made[0] == "numeric":
        return m.plain(
            "np.full(N, np.nan)", y.facts.but(filled=None, identity=None), N=y.made[1]["length"]
        )
    return m.plain("np.nan * X", y.facts.but(filled=None, identity=None, owned=True), X=y)


def _counter(m: Match, x: Value) -> tuple[Value | None, Value, Facts]:
    """Return the first number of a loop, None if that is 1, its last, and the counter's facts."""
    name, given = x.made
    if name == "seq_along":
        need(given["along_with"].facts.is_vector or given["along_with"].facts.shape == "list")
        last = m.plain("len(X)", _count(given["along_with"].facts.rows), X=given["along_with"])
    if name == "seq_len":
        need((last := given["length_out"]).facts.dtype == "int")
    if name in ("seq_len", "seq_along"):
        first, rows = None, rows_of(m, last)
        within: Rows | None = rows
    else:
        first, last = ends(m, x)
        span = _span(m, first, last)
        first, rows, within = None if first.constant == 1 else first, known(span.rows), span.within
    is_small = last.facts.value is not ... and last.facts.value < 100_000
    facts = Facts(
        "scalar", "number", filled=ALWAYS, dtype="int", native=True, rows=rows, within=within
    )
    return first, last, facts.but(debts=m.owed(Gap.SMALL if is_small else Gap.TYPE))


@rewrite("elements", takes=HARMLESS)
def count_from_0(m: Match, x: Value) -> Value:
    first, last, facts = _counter(m, x)
    need(first is None and m.use == "loop")
    return m.plain("range(N)", facts, [Gap.FROM_0], CARRIED, N=last)


@rewrite("elements", takes=HARMLESS)
def count(m: Match, x: Value) -> Value:
    first, last, facts = _counter(m, x)
    return m.plain("range(A, B)", facts, settles=CARRIED, A=first or 1, B=shifted(m, last, 1))


@rewrite("elements", takes=CARRIED - {Gap.NOISE, Gap.BLANK})
def each(m: Match, x: Value) -> Value:
    need(x.facts.shape in ("list", "array") and x.facts.cells != "factor")
    facts = x.facts.as_column().but(
        shape="scalar",
        native=x.facts.shape == "list",
        rows=x.facts.rows,
        about=x.facts.value if isinstance(x.facts.value, list) else None,
    )
    return m.plain("X", facts, X=x)


@tells("elements")
def exact_elements(m: Match, x: Value) -> Value:
    need(x.facts.cells == "number" and x.facts.shape is not None)
    return m.exact(Facts("scalar", "number"))


@rewrite("set_seed", takes=HARMLESS)
def set_seed(m: Match, seed: Value, sample_kind: Value | None = None) -> Value:
    need(seed.facts.shape == "scalar" and seed.facts.dtype == "int")
    need(sample_kind.constant in ("Rounding", "Rejection") if sample_kind else True)
    given = {"sample_kind": sample_kind} if sample_kind else {}
    return m.plain("parity.set_seed(X, **K)", X=seed, K=given)


def _sample(
    m: Match, from_0: bool, x: Value, size: Value | None, options: dict[str, Value]
) -> Value:
    if x.made[0] == "seq":
        first, x = ends(m, x)
        need(first.constant == 1)
    elif x.made[0] == "seq_len":
        x = x.made[1]["length_out"]
        m.rely(rows_of(m, x).some)
    among = rows_of(m, x)
    need(x.facts.dtype == "int" and options.keys() <= {"replace", "prob"})
    is_within = m.can_rely(among.some)
    need(is_within or size)  # Of no rows, R draws a 0, and parity stops.
    replace = options["replace"].constant if "replace" in options else False
    need(
        isinstance(replace, bool)
        and ("prob" not in options or options["prob"].facts.shape == "list")
    )
    facts = Facts("array", "number", m.token(), ALWAYS, rows=rows_of(m, size or x), dtype="int")
    facts = facts.but(within=among if is_within else None)
    facts = facts.but(positions="prob" not in options, about=None if replace else "distinct")
    template = f"parity.sample(X, {'N, ' if size else ''}**K){' - 1' if from_0 else ''}"
    return m.plain(template, facts, [Gap.FROM_0] * from_0, CARRIED, X=x, N=size, K=options)


@rewrite("sample", takes=HARMLESS)
def sample_from_0(m: Match, x: Value, size: Value | None = None, **options: Value) -> Value:
    return _sample(m, True, x, size, options)


@rewrite("sample", takes=HARMLESS)
def sample(m: Match, x: Value, size: Value | None = None, **options: Value) -> Value:
    return _sample(m, False, x, size, options)


@rewrite("sample", takes=HARMLESS)
def sample_of_list(m: Match, x: Value, size: Value, **options: Value) -> Value:
    need(x.facts.shape == "list" and x.facts.value is not ... and len(x.facts.value) > 1)
    need(all(option.facts.shape in ("scalar", "list") for option in options.values()))
    facts = Facts(
        "array",
        x.facts.cells,
        m.token(),
        x.facts.filled,
        rows=rows_of(m, size),
        choices=frozenset(x.facts.value),
    )
    owes = [Gap.TYPE] * (x.facts.cells == "number")
    return m.plain("parity.sample(X, N, **K)", facts, owes, CARRIED, X=x, N=size, K=options)


@rewrite("sample", takes=HARMLESS)
def shuffled(m: Match, x: Value) -> Value:
    need(x.facts.shape == "array" and x.facts.cells == "number")
    m.rely(m.fewest(x.facts.rows, 2))  # Of one number n, R shuffles 1 to n.
    rows = known(x.facts.rows).but(order=m.token())
    return m.plain("parity.sample(X)", x.facts.but(identity=m.token(), rows=rows, owned=True), X=x)


@tells("sample", "which", "order", "create_data_partition")
def exact_positions(m: Match, x: Value | None = None, **others: Value) -> Value:
    if m.name == "sample":
        need(
            "prob" not in others
            and x is not None
            and (x.facts.counts or x.made[0] in ("seq", "nrow"))
        )
    cells: Any = None if m.name == "create_data_partition" else "number"
    within = x.facts.rows if x and m.name == "which" and not others and x.facts.is_vector else None
    return m.exact(Facts(cells=cells, positions=True, within=within))


@tells("sample", "na_omit")
def exact_elements_of(m: Match, x: Value | None = None, **others: Value) -> Value:
    facts = (x or others["object"]).facts
    need(facts.cells in ("number", "text"))
    return m.exact(Facts(cells=facts.cells))


@rewrite("c", takes=KEPT | {Gap.NO_NA})
def alone(m: Match, parts: tuple[Value, ...]) -> Value:
    need(len(parts) == 1 and parts[0].facts.shape in ("scalar", "array", "series"))
    need(parts[0].facts.cells in ("number", "text", "logical"))
    return parts[0]


@rewrite("runif", "rnorm", takes=HARMLESS)
def draws(m: Match, n: Value, **options: Value) -> Value:
    need(n.facts.dtype == "int" and all(x.facts.value is not ... for x in options.values()))
    need(all(x.facts.shape == "scalar" for x in options.values()))
    facts = Facts(
        "array", "number", m.token(), ALWAYS, rows=rows_of(m, n), dtype="float", owned=True
    )
    return m.plain(f"parity.{m.name}(N, **K)", facts, settles=CARRIED, N=n, K=options)
