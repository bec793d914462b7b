"""The runtime module against live R, to the bit."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import assume, given, settings, strategies as st

import parity
from parity.porting import rlike
from parity.porting.values.forms import python_form
from parity.porting.values.matching import Matcher

pytestmark = pytest.mark.live_r

NUMBERS = st.lists(st.floats(-1e6, 1e6).map(lambda x: round(x, 7)), min_size=2, max_size=40)
CELLS = st.sampled_from(["1", "-2", "0.1", "1e3", "NA", "", "T", "a", "B", " 3", '"x, y"', "é"])


@pytest.fixture(scope="module")
def live():
    with parity.R(timeout=60) as session:
        yield session


def assert_exact(ours, live, code, **values):
    assert Matcher(rtol=0)(ours, live.eval_object(code, **values), "v") == []


@settings(max_examples=50)
@given(NUMBERS)
def test_mean_round_and_order(live, numbers):
    x = np.array(numbers)
    assert_exact(rlike.mean(x), live, "mean(x)", x=x)
    assert_exact(rlike.round(x, 2), live, "round(x, 2)", x=x)
    assert_exact(rlike.order(x > 0, -x), live, "order(x > 0, -x)", x=x)
    parity.assert_same(rlike.sd(x), live.eval("sd(x)", x=x))


@settings(max_examples=50)
@given(st.integers(-50, 50), st.integers(0, 90), st.sampled_from([0.1, 0.05, 0.3, 1.5]))
def test_seq(live, start, length, by):
    a, b = start / 10, (start + length) / 10
    assert_exact(rlike.seq(a, b, by), live, "seq(a, b, by)", a=a, b=b, by=by)


@settings(max_examples=40)
@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=6), st.booleans())
def test_read_and_write_csv(live, tmp_path_factory, rows, factors):
    source, ours, theirs = (tmp_path_factory.getbasetemp() / f"{name}.csv" for name in "abc")
    source.write_text("\n".join(map(",".join, [("my x", "2"), *rows])) + "\n", "utf-8")
    frame = rlike.read_csv(source, strings_as_factors=factors)
    assert_exact(frame, live, "(d <- read.csv(f, stringsAsFactors = s))", f=str(source), s=factors)
    rlike.write_csv(frame, ours)
    live.eval("write.csv(d, f)", f=str(theirs))
    assert ours.read_bytes() == theirs.read_bytes()


def test_read_table_splits_at_spaces_and_finds_row_names(live, tmp_path):
    (tmp_path / "t.txt").write_text("a b\n# a remark\nr1  1 'x y'\n\nr2\t2.5 z # another\n")
    assert_exact(
        rlike.read_table(tmp_path / "t.txt"), live, "read.table(f)", f=str(tmp_path / "t.txt")
    )


CELLS_OF = {
    "double": st.sampled_from(["1.5", "-2", "0", "NA_real_", "NaN", "Inf"]),
    "integer": st.sampled_from(["1L", "7L", "NA_integer_"]),
    "logical": st.sampled_from(["TRUE", "FALSE", "NA"]),
    "character": st.sampled_from(['"a"', '"B"', '"1"', "NA_character_"]),
}
PLAIN = st.one_of(*(st.lists(cells, min_size=1, max_size=4) for cells in CELLS_OF.values())).map(
    lambda cells: f"c({', '.join(cells)})"
)
VECTORS = (
    PLAIN
    | PLAIN.map("factor({})".format)
    | PLAIN.map("(\\(x) setNames(x, letters[seq_along(x)]))({})".format)
)
SUBSCRIPTS = st.sampled_from(
    ["2", "0", "c(3, 1, 1)", "-1", "-(1:9)", "6", "c(1, NA)", "1.9", "TRUE", "c(TRUE, FALSE)", "NA",
     "c(FALSE, NA, TRUE, FALSE, TRUE)", '"b"', 'c("z", "a")', "integer()"]
)  # fmt: skip
OPERATIONS = {
    "x[i]": lambda x, i, y: rlike.at(x, i),
    "{ x[i] <- y[1]; x }": lambda x, i, y: rlike.set_at(x, i, value=rlike.at(y, 1)),
    "x == y": lambda x, i, y: rlike.eq(x, y),
    "x < y": lambda x, i, y: rlike.lt(x, y),
    "x + y": lambda x, i, y: rlike.add(x, y),
    "x & y": lambda x, i, y: rlike.both(x, y),
    "x %in% y": lambda x, i, y: rlike.is_in(x, y),
    "c(x, y)": lambda x, i, y: rlike.c(x, y),
    "paste(x, y)": lambda x, i, y: rlike.paste(x, y),
    "data.frame(x = unname(x), z = 1)[i, ]": lambda x, i, y: rlike.rows(
        rlike.data_frame(x=rlike.unname(x), z=1), i
    ),
}


@pytest.mark.filterwarnings("ignore")
@settings(max_examples=400)
@given(st.sampled_from(list(OPERATIONS)), VECTORS, SUBSCRIPTS, VECTORS)
def test_subscripts_and_operators_on_any_vector(live, operation, x, i, y):
    code = f"x <- {x}; i <- {i}; y <- {y}; list(x, i, y, try({operation}, silent = TRUE))"
    *given, theirs = live.eval_object(code).data
    assume("try-error" not in theirs.classes)
    ours = OPERATIONS[operation](*map(python_form, given))
    assert Matcher(rtol=0)(ours, theirs, "v") == []


def test_a_ported_lab_needs_neither_posix_nor_pytest():
    blocked = (
        "import sys; sys.modules.update(dict.fromkeys(['fcntl', 'resource', 'termios', 'pytest']))"
    )
    command = [sys.executable, "-c", f"{blocked}; import parity.porting.answers"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
