"""Run a lab's exact Python and its plain form on the same random tables, and compare. No R."""

import contextlib
import io
import tempfile
import warnings
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from hypothesis import strategies as st

import parity
from parity.porting import rlike
from parity.porting.plain.facts import ALWAYS, Facts, Gap
from parity.porting.plain.plan import Exact, make_plain
from parity.porting.values.forms import python_form
from parity.porting.values.matching import Matcher, same_text
from parity.porting.values.plainness import NotPlainError
from parity.porting.verify.checks import as_in_r, working_in
from parity.porting.verify.comparing.models import whole_control
from parity.rlang.rng import get_state
from parity.rlang.values.frames import grouped_table
from parity.rlang.values.lifting import is_data, is_frame, lift
from parity.rlang.values.robject import NULL
from parity.rlang.values.to_r import to_r

LOADING = "d = rlike.load('d')"
ROWS = 24


def table(seed, size=ROWS, kinds=3):
    """The columns with `gap` in their names have gaps, and R sorts `odd` in another order."""
    draw = np.random.default_rng(seed)
    words = ["ash", "elm", "oak"][:kinds]

    def with_gaps(column):
        return column.mask(draw.random(size) < draw.choice([0.1, 0.4]))

    frame = pd.DataFrame(
        {
            "x": draw.normal(0, 10, size).round(draw.integers(0, 9)) + 0.5,
            "z": draw.uniform(1, 9, size),
            "i": draw.integers(1, 6, size),
            "big": draw.choice([100_000, 2_000_000_000, 3], size),
            "y": draw.permutation(np.arange(size) % 2),
            "b": draw.random(size) < 0.5,
            "g": draw.choice(words, size),
            "f": pd.Categorical(draw.choice(words, size), ["oak", "ash", "elm"]),
            "odd": draw.choice(["a", "B", "c"], size),
            "xgap": with_gaps(pd.Series(draw.normal(0, 3, size))),
            "igap": with_gaps(pd.Series(draw.integers(1, 4, size), dtype="Int64")),
            "ggap": with_gaps(pd.Series(draw.choice(words, size))),
        }
    )
    frame.loc[0, ["xgap", "igap", "ggap"]] = None
    frame.loc[1, ["xgap", "igap", "ggap"]] = [1.5, 1, "ash"]
    frame.loc[:1, "odd"] = ["a", "B"]
    return to_r(frame)


#: The plan is made on one table, and must hold for the others.
TABLES = st.builds(
    table,
    st.integers(1, 2**32 - 1),
    st.sampled_from([ROWS, ROWS, 13, 40]),
    st.sampled_from([3, 3, 2]),
)


def spoiled(data):
    """Return the table with a gap in every column, and a label in another letter case."""
    frame = python_form(data).astype({"i": "Int64", "big": "Int64", "y": "Int64", "b": "boolean"})
    frame.loc[2, "g"] = "Oak"
    for at, name in enumerate(frame):
        frame.loc[at + 1, name] = None
    return to_r(frame)


def run(lines, data):
    """Return the variables, the printed values, the stream and the files after some Python."""
    shown, text = [], io.StringIO()

    def noting(*values, **options):
        return print(*values, **options) if values[1:] or options else shown.append(*values)

    space = {"np": np, "pd": pd, "parity": parity, "print": noting}
    space["rlike"] = type("rlike", (), {"__getattr__": lambda _, name: getattr(rlike, name)})()
    space["rlike"].load = lambda path: python_form(data)
    before = set(space)
    parity.set_seed(7)
    with (
        warnings.catch_warnings(action="ignore"),
        contextlib.redirect_stdout(text),
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
    ):
        exec("\n".join(lines), space)
        files = {path.name: path.read_text("utf-8").replace('"', "") for path in Path().iterdir()}
    files["output"] = text.getvalue().replace(" \n", "\n")
    names = [name for name in space if name not in before and name != "__builtins__"]
    return {name: space[name] for name in names}, shown, get_state(), files


def _exact(statement):
    name, _, text = statement.partition(" = rlike.yaml_load")
    return Exact([statement], others={name: to_r(rlike.yaml_load(eval(text)))} if text else {})


@cache
def planned(code, any_data=False):
    """Return the exact statements and the plain ones. A line that is indented goes on."""
    statements = [LOADING, *code.strip().replace("\n ", "\0 ").split("\n")]
    statements = [statement.replace("\0", "\n") for statement in statements]
    plain, _ = make_plain([*map(_exact, statements)], {"d": table(0)}, any_data)
    return statements, plain


def plain_text(code, any_data=False):
    return "\n".join(line for step in planned(code, any_data)[1] for line in step.python)


def check(code, data, any_data=False):
    """Hold the plain form against the exact one. Return False if it refused this table."""
    statements, plain = planned(code, any_data)
    with working_in("."):
        try:
            theirs = run(statements, data)
        except parity.ParityError:  # Where R stops, the plain form is free.
            return False
        try:
            ours = run([line for step in plain for line in step.python], data)
        except NotPlainError:
            assert not any_data
            return False
    assert np.array_equal(ours[2], theirs[2]), "the random stream"
    assert ours[3].keys() == theirs[3].keys()
    compared = ours[3].keys() - ({"output"} if "cat(" not in code else set())
    assert all(same_text(ours[3][name], theirs[3][name]) for name in compared)
    for name, value in theirs[0].items():
        if name in ours[0] and not callable(value):
            same(ours[0][name], value, plain[-1].variables[name], name)
    assert {name for name in theirs[0] if is_data(theirs[0][name])} <= ours[0].keys()
    assert len(ours[1]) == len(theirs[1]) or plain[-1].overview or "summary" in code
    if plain[-1].shown is not None and not plain[-1].overview:
        same(ours[1][-1], theirs[1][-1], plain[-1].shown, "printed")
    tables = [value for value in ours[0].values() if isinstance(value, pd.DataFrame)]
    assert len(set(map(id, tables))) == len(tables), "two names share a table"
    return True


def same(ours, theirs, facts, name):
    """The two may differ only by the gaps that the facts admit, and the facts must be true."""
    if facts.kind in ("rpart control", "train control", "grid"):
        names = theirs if is_data(theirs) else ["classProbs"]
        assert repr(whole_control(ours, names)) == repr(theirs), name
        return
    if facts.owes(Gap.GROUPS):
        assert grouped_table(ours).attrs == theirs.attrs, name
        ours, facts = ours.obj, Facts("table", debts=facts.debts)
    if facts.kind == "split":
        assert [*ours[0].index] == [*theirs.rows], name
        return
    if facts.kind == "roc":
        assert ours.points.equals(theirs.curve.points), name
        return
    if facts.kind in ("unnamed", "best tune"):
        theirs = theirs.item() if facts.kind == "unnamed" else theirs.to_dict("records")[0]
    if not is_data(theirs):
        assert str(ours).split("\n\n", 2)[-1] == str(theirs).split("\n\n", 2)[-1], name
        return
    holds(ours, facts, name)
    if is_frame(theirs) and facts.is_table:
        assert list(ours.columns) == list(theirs.columns) and len(ours) == len(theirs), name
        assert facts.owes(Gap.LABELS) or ours.index.equals(theirs.index), name
        for key in facts.columns:
            same(ours[key], theirs[key], facts.column(key), f"{name}[{key!r}]")
        return
    if isinstance(theirs, pd.Series) and "Mean" in theirs.index and "mean" in ours.index:
        ours = ours[["min", "25%", "50%", "mean", "75%", "max"]].set_axis(theirs.index)
    ours = as_in_r(ours, NULL)
    if facts.drops_names and isinstance(theirs, pd.Series) and theirs.index.dtype.kind != "i":
        theirs = theirs.reset_index(drop=True)
    if facts.owes(Gap.FROM_0):
        ours, theirs = ours + 1, np.ravel(theirs) if np.ndim(theirs) == 2 else theirs
    if facts.owes(Gap.CLASSES):
        ours, theirs = rlike.as_character(ours), rlike.as_character(theirs)
    is_rounded = facts.owes(Gap.LAST_BITS, Gap.FORM)
    assert Matcher(rtol=1e-10 if is_rounded else 0).values(ours, theirs, name) == [], (
        name,
        ours,
        theirs,
    )
    if np.ndim(ours) < 2 and not facts.owes(Gap.TYPE, Gap.BLANK, Gap.FORM, Gap.FROM_0):
        a, b = lift(ours), lift(theirs)
        present = ~b.missing
        is_small = b.is_number and not (np.abs(b.data[present]) >= 1e5).any()
        assert a.type == b.type or not present.any() or is_small, name
        assert facts.owes(Gap.LABELS) or a.names == b.names, name


def holds(value, facts, name):
    shapes = {"series": pd.Series, "table": pd.DataFrame, "list": list}
    assert isinstance(value, shapes.get(facts.shape, object)), name
    assert facts.shape != "scalar" or np.ndim(value) == 0, name
    assert facts.shape != "array" or (np.ndim(value) == 1 and not isinstance(value, pd.Series)), (
        name
    )
    if facts.filled == ALWAYS and facts.shape in ("scalar", "series", "array"):
        assert not np.any(pd.isna(value)), name
    rows = facts.rows
    if rows and not rows.needs and isinstance(value, pd.Series | pd.DataFrame):
        assert not rows.unique or value.index.is_unique, name
        assert rows.start is None or [*value.index] == [
            *range(rows.start, rows.start + len(value))
        ], name
