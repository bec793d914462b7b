"""R builds a value, Python takes it and sends it back, and R's identical() is the judge."""

import json
import struct

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

from parity import assert_same
from parity.rlang.values.from_r import from_r
from parity.rlang.values.json_form import layout, value_from_json, value_to_json

pytestmark = pytest.mark.live_r

# Values are written as R code, so that the way in owes nothing to the conversion under test.
TEXT = st.text(
    st.characters(exclude_categories=["Cs"], exclude_characters="\0\ufffe\uffff"), max_size=4
)


def r_text(text):
    return f"intToUtf8(c({', '.join(str(ord(character)) for character in text)}))" if text else "''"


def r_double(number):
    if np.isnan(number):
        return "NaN"
    return f"readBin(as.raw(c{tuple(struct.pack('>d', number))}), 'double', endian = 'big')"


DOUBLES = st.floats().map(r_double)
ELEMENTS = {
    "logical": st.sampled_from(["TRUE", "FALSE"]),
    "integer": st.integers(1 - 2**31, 2**31 - 1).map("{}L".format),
    "double": DOUBLES,
    "complex": st.builds("complex(real = {}, imaginary = {})".format, DOUBLES, DOUBLES),
    "character": TEXT.map(r_text),
}
MISSING = {"logical": "NA", "integer": "NA_integer_", "double": "NA_real_"}
MISSING |= {"complex": "NA_complex_", "character": "NA_character_"}
SIZES = st.integers(0, 4)


def joined(type, elements):
    return f"c(vector('{type}'), {', '.join(elements)})" if elements else f"vector('{type}')"


def vectors(type, size, elements=None):
    element = st.just(MISSING[type]) | (ELEMENTS[type] if elements is None else elements)
    return st.lists(element, min_size=size, max_size=size).map(lambda parts: joined(type, parts))


def labels(size, unique=False):
    texts = st.lists(TEXT, min_size=size, max_size=size, unique=unique)
    return texts.map(lambda parts: joined("character", list(map(r_text, parts))))


def basic(size):
    return st.sampled_from(list(ELEMENTS)).flatmap(lambda type: vectors(type, size))


def raws(size):
    return st.binary(min_size=size, max_size=size).map(
        lambda content: f"as.raw({joined('integer', list(map(str, content)))})"
    )


@st.composite
def factors(draw, size):
    count = draw(SIZES)
    codes = st.integers(1, count).map("{}L".format) if count else st.nothing()
    classes = draw(st.sampled_from(["'factor'", "c('ordered', 'factor')"]))
    return (
        f"structure({draw(vectors('integer', size, codes))}, "
        f"levels = {draw(labels(count, unique=True))}, class = {classes})"
    )


def dates(size):
    return vectors("double", size, st.integers(-719162, 2932896).map(str)).map(".Date({})".format)


def times(size):
    # Any double of recent years, or whole seconds of any century: pandas cannot hold both at once.
    recent = vectors("double", size, st.floats(1e8, 4e9).map(r_double))
    distant = vectors("double", size, st.integers(-(10**10), 10**11).map(str))
    zones = st.sampled_from(["UTC", "Europe/Paris", "America/St_Johns"])
    return st.builds(".POSIXct({}, '{}')".format, recent | distant, zones)


def durations(size):
    seconds = st.integers(-(10**9), 10**9).map("{} / 8".format)
    return vectors("double", size, seconds).map(".difftime({}, 'secs')".format)


def columns(size):
    return basic(size) | factors(size) | dates(size) | times(size) | durations(size)


def kept_apart(code):
    """A lone NA arrives as pd.NA, which has no type: it is tested on its own."""
    return f"local({{x <- {code}; if (length(x) == 1 && is.na(x)) x[c(1, 1)] else x}})"


@st.composite
def named(draw):
    size = draw(st.integers(1, 4))
    return f"setNames({draw(columns(size) | raws(size))}, {draw(labels(size))})"


@st.composite
def arrays(draw, table=False):
    shape = draw(st.lists(st.integers(int(table), 3), min_size=1, max_size=3))
    size = int(np.prod(shape))
    values = draw(vectors("integer", size) if table else basic(size))
    axes = [draw(labels(n) if table else st.just("NULL") | labels(n)) for n in shape]
    if table or draw(st.booleans()):
        axes = [f"axis{at} = {axis}" for at, axis in enumerate(axes)]
    elif len(shape) == 1 or 0 in shape or set(axes) == {"NULL"}:
        shape = [*shape, 1]
        return f"array({values}, c({', '.join(map(str, shape))}))"
    code = f"array({values}, c({', '.join(map(str, shape))}), list({', '.join(axes)}))"
    return f"structure({code}, class = 'table')" if table else code


@st.composite
def frames(draw):
    rows, width = draw(SIZES), draw(SIZES)
    lists = st.sampled_from(["list(1:2, 'a', NULL)", "list(1)", "list(NULL)"]).map(
        lambda cells: f"rep({cells}, length.out = {rows})"
    )
    parts = [draw(columns(rows) | raws(rows) | lists) for _ in range(width)]
    numbers = st.lists(
        st.integers(1, 99).map("{}L".format), min_size=rows, max_size=rows, unique=True
    )
    row_names = st.just(f".set_row_names({rows}L)")
    tibble = draw(st.booleans())
    if rows and not tibble:
        row_names |= labels(rows, unique=True) | numbers.map(lambda n: joined("integer", n))
    classes = "c('tbl_df', 'tbl', 'data.frame')" if tibble else "'data.frame'"
    return (
        f"structure(list({', '.join(parts)}), names = {draw(labels(width))}, "
        f"row.names = {draw(row_names)}, class = {classes})"
    )


def lists_of(items):
    def build(parts):
        code = f"list({', '.join(parts)})"
        return st.just(code) | labels(len(parts)).map(lambda names: f"setNames({code}, {names})")

    return st.lists(items, max_size=3).flatmap(build)


KINDS = {
    **{type: SIZES.flatmap(lambda n, t=type: vectors(t, n)).map(kept_apart) for type in ELEMENTS},
    "raw": SIZES.flatmap(raws),
    "factor": SIZES.flatmap(factors),
    "Date": SIZES.flatmap(dates).map(kept_apart),
    "POSIXct": SIZES.flatmap(times).map(kept_apart),
    "difftime": SIZES.flatmap(durations).map(kept_apart),
    "named": named(),
    "array": arrays(),
    "table": arrays(table=True),
    "data frame": frames(),
}
KINDS["list"] = st.recursive(st.one_of(st.just("NULL"), *KINDS.values()), lists_of, max_leaves=5)


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=40)
@given(data=st.data())
def test_every_type_comes_back_identical(live, kind, data):
    code = data.draw(KINDS[kind])
    original = live.eval_object(f"original <- {code}; original")
    value = from_r(original)
    assert live.eval("identical(value, original, num.eq = FALSE)", value=value)
    assert_same(value, live.eval("value"), rtol=0, atol=0)
    recorded = value_from_json(json.loads(layout(value_to_json(original))))
    assert live.eval("identical(value, original, num.eq = FALSE)", value=recorded)


@settings(max_examples=40)
@given(rows=st.lists(st.tuples(st.floats(), st.integers(-(10**9), 10**9), TEXT, st.booleans())))
def test_a_pandas_table_comes_back_equal(live, rows):
    table = pd.DataFrame(rows, columns=["x", "n", "é", "b"])
    table = table.astype({"x": float, "n": np.int64, "é": "str", "b": bool})
    pd.testing.assert_frame_equal(live.call("identity", table), table, check_exact=True)
