"""How rows are split for a test, through parity's own functions."""

from parity.porting.plain.facts import ALWAYS, CARRIED, KEPT, Facts, Gap
from parity.porting.plain.rewrites.models import scalars
from parity.porting.plain.rewrites.subscripts import part_of
from parity.porting.plain.table import HARMLESS, Match, Value, known, need, rewrite


def _positions(m: Match, y: Value, options: dict[str, Value]) -> Value:
    need(y.facts.is_vector and y.facts.cells is not None and options.keys() <= {"p", "times"})
    need("times" not in options or options["times"].constant == 1)
    given = scalars(m, {"p": options["p"]} if "p" in options else {})
    m.read(y.facts, HARMLESS - {Gap.BLANK})
    rows = m.new_rows(some=ALWAYS)
    facts = Facts("array", "number", m.token(), ALWAYS, rows=rows, dtype="int", about="distinct")
    facts = facts.but(within=y.facts.rows, positions=True)
    template = "np.flatnonzero(parity.create_data_partition(Y, **K))"
    return m.plain(template, facts, [Gap.FROM_0], CARRIED, Y=y, K=given)


@rewrite("create_data_partition", takes=HARMLESS)
def partition(m: Match, y: Value, list: Value, **options: Value) -> Value:
    need(list.constant is False)
    return _positions(m, y, options)


@rewrite("item", "field", takes=HARMLESS)
def only_partition(
    m: Match, x: Value, which: Value | None = None, name: Value | None = None
) -> Value:
    function, given = x.made
    need(function == "create_data_partition" and known(which or name).constant in (1, "Resample1"))
    return _positions(m, given["y"], {key: value for key, value in given.items() if key != "y"})


@rewrite("initial_split", takes=KEPT)
def initial_split(m: Match, data: Value, **options: Value) -> Value:
    """The labels of the first table tell the checker which rows were drawn."""
    rows = known(data.facts.rows)
    need(data.facts.is_table and rows.start == 0 and options.keys() <= {"prop", "strata"})
    m.rely(rows.needs)
    if "strata" in options and options["strata"].constant is not None:
        m.read(known(data.facts.column(options["strata"].constant)), HARMLESS - {Gap.BLANK})
    sides = tuple(part_of(m, data.facts, m.new_rows(numbered=True, unique=True)) for _ in range(2))
    facts = Facts(kind="split", identity=m.token(), about=sides, debts=data.facts.all_debts)
    template, given = "parity.initial_split(D, **K)", scalars(m, options)
    return m.plain(template, facts, [Gap.FROM_0], CARRIED, D=data, K=given)


@rewrite("training", "testing", takes=KEPT)
def split_side(m: Match, x: Value) -> Value:
    need(x.facts.kind == "split")
    at = int(m.name == "testing")
    side = m.plain("X[I]", known(x.facts.about)[at], [Gap.LABELS], CARRIED, X=x, I=at)
    return side.but(borrowed=True)


@rewrite("sample_split", takes={Gap.LABELS})
def sample_split(m: Match, y: Value, **options: Value) -> Value:
    need(y.facts.shape == "series" and y.facts.cells is not None)
    need(all(option.facts.shape == "scalar" for option in options.values()))
    facts = Facts("array", "logical", m.token(), ALWAYS, rows=y.facts.rows)
    return m.plain("parity.sample_split(Y, **K)", facts, settles=CARRIED, Y=y, K=options)
