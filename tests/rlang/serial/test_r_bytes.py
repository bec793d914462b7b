import bz2
import gzip
import lzma
import struct

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from parity import DataError, ModelFileError
from parity.rlang.serial.r_bytes import from_bytes, to_bytes, workspace_bytes
from parity.rlang.values.robject import (
    NA_INTEGER,
    NA_REAL,
    NULL,
    RObject,
    call,
    doubles,
    integers,
    logicals,
    named_list,
    strings,
    symbol,
)

HEADER = to_bytes(NULL)[:-4]
TEXT = st.text(st.characters(codec="utf-8", min_codepoint=1), max_size=5)
NAME = TEXT.filter(bool)
VALUES = st.recursive(
    st.just(NULL)
    | st.lists(st.floats() | st.just(NA_REAL), max_size=4).map(doubles)
    | st.lists(st.integers(NA_INTEGER, 2**31 - 1), max_size=4).map(integers)
    | st.lists(st.sampled_from([0, 1, NA_INTEGER]), max_size=4).map(logicals)
    | st.lists(TEXT | st.none(), max_size=4).map(strings)
    | TEXT.map(symbol),
    lambda inner: (
        st.dictionaries(NAME, inner, max_size=3).map(named_list)
        | st.builds(
            lambda name, named: call(name, **named), NAME, st.dictionaries(NAME, inner, max_size=3)
        )
    ),
    max_leaves=8,
)


def plain(value):
    if isinstance(value, RObject):
        return value.type, plain(value.data), plain(list(value.attributes.items()))
    if isinstance(value, list | tuple):
        return [plain(part) for part in value]
    return value.tobytes() if isinstance(value, np.ndarray) else value


@given(VALUES)
def test_round_trip(value):
    assert plain(from_bytes(to_bytes(value))) == plain(value)


def test_a_matrix_is_stored_by_column():
    matrix = integers([[1, 2, 3], [4, 5, 6]])
    assert (matrix.data.tolist(), matrix.attr("dim").data.tolist()) == ([1, 4, 2, 5, 3, 6], [2, 3])


@pytest.mark.live_r
@pytest.mark.parametrize(
    "saving",
    [
        "saveRDS(x, file)",
        "saveRDS(x, file, compress = 'xz')",
        "saveRDS(x, file, compress = 'bzip2', version = 2)",
        "saveRDS(x, file, ascii = TRUE, compress = FALSE)",
        "writeBin(serialize(x, NULL, xdr = FALSE), file)",
    ],
)
def test_values_come_from_r_and_go_back_identical(r, tmp_path, saving):
    file = tmp_path / "x.rds"
    r.eval(
        """x <- list(c(1.5, NA, NaN, -Inf), c(a = 1L, b = NA), c(TRUE, NA), c("é", NA, "NA", ""),
            iconv("é", "UTF-8", "latin1"), 1:100, as.character(c(1e5, NA, 0.25)), sort(c(3, 1)),
            as.character(c(100000L, NA)), as.raw(0:255), complex(real = 1, imaginary = -2), NULL,
            factor(c("u", NA)), matrix(1:6, 2), head(iris), quote(f(x, b = d[, 1])), globalenv(),
            expression(a + 1), pairlist(a = 1), character(0))
        """
        + saving,
        file=str(file),
    )
    value = from_bytes(file.read_bytes())
    assert value.data[0].is_na().tolist() == [False, True, False, False]
    file.write_bytes(to_bytes(value))
    assert r.eval("identical(readRDS(file), x)", file=str(file))


@pytest.mark.live_r
def test_code_and_environments_are_passed_over(r, tmp_path):
    file = tmp_path / "all.RData"
    r.eval(
        """f <- compiler::cmpfun(function(x, ...) { g <- function() y ~ x; for (i in x) g() })
        e <- new.env(); e$self <- e; delayedAssign("later", stop("run"), assign.env = e)
        b <- sum; s <- methods::getClass("numeric"); n <- asNamespace("stats")
        p <- methods:::.newExternalptr(); last <- quote(self)
        save(f, e, b, s, n, p, last, file = file)""",
        file=str(file),
    )
    objects = from_bytes(file.read_bytes())
    types = ["closure", "environment", "builtin", "S4", "environment", "externalptr", "symbol"]
    assert [value.type for _, value in objects.items()] == types
    assert objects.get("last").data == "self"
    with pytest.raises(DataError, match="closure was read without its content"):
        to_bytes(objects)


def test_a_workspace_is_a_pairlist():
    assert from_bytes(workspace_bytes({"a": NULL, "b": doubles([1])})).names == ["a", "b"]


def test_every_truncation_is_refused():
    content = to_bytes(named_list({"a": doubles([1, 2]), "b": call("f", strings("text"))}))
    for whole in (content, gzip.compress(content)):
        for size in range(len(whole)):
            with pytest.raises(ModelFileError):
                from_bytes(whole[:size])


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_decompression_stops_at_the_limit(compress):
    content = to_bytes(doubles(np.zeros(1000)))
    assert len(from_bytes(compress(content), len(content)).data) == 1000
    with pytest.raises(ModelFileError, match="more than the limit"):
        from_bytes(compress(content), len(content) - 1)


def test_a_huge_compact_sequence_is_not_expanded():
    parts = (
        RObject("pairlist", [(None, symbol("compact_intseq"))]),
        doubles([2**31 - 1, 1, 1]),
        NULL,
    )
    content = HEADER + struct.pack(">i", 238) + b"".join(to_bytes(p)[len(HEADER) :] for p in parts)
    with pytest.raises(ModelFileError, match="size limit"):
        from_bytes(content, 2**20)


def test_endless_nesting_is_refused():
    with pytest.raises(ModelFileError, match="nested more than"):
        from_bytes(HEADER + struct.pack(">ii", 19, 1) * 100_001)


@pytest.mark.parametrize("text", ["a\0b", "\ud800"])
def test_text_that_r_cannot_hold(text):
    with pytest.raises(DataError, match="R cannot hold"):
        to_bytes(strings(text))


@settings(max_examples=300)
@given(st.lists(st.integers(-2, 25) | st.integers(236, 256) | st.sampled_from([511, 525, 1026])))
def test_any_stream_gives_a_value_or_an_error(words):
    text = "".join(f"{word}\n" for word in words).encode()
    for content in (HEADER + struct.pack(f">{len(words)}i", *words), b"A\n2\n1\n1\n" + text):
        try:
            assert isinstance(from_bytes(content, 2**20), RObject)
        except ModelFileError as error:
            assert str(error).startswith("it ")
