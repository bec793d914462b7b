import datetime as dt
import re
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from parity import DataError, ParityError, ParityWarning
from parity.rlang.formula.term_functions import FUNCTIONS, is_by_row, parameters_of
from parity.rlang.formula.terms import parse_term

TEXT = ["b", "a", "C", "a", None, "10", "b", "2"]
TABLE = pd.DataFrame(
    {
        "x": [1, 5.5, 2, None, -4, 0, 0.1, 1e5],
        "z": [0.5, 2, np.inf, 3, None, -0.0, -np.inf, 1 / 3],
        "i": pd.array([100000, 1, 2, 0, -3, None, 7, 2], "Int64"),
        "l": pd.array([True, False, None, True, False, True, None, False], "boolean"),
        "s": TEXT,
        "f": pd.Categorical(TEXT, ["b", "unused", "a", "C", "2", "10"]),
        "o": pd.Categorical(TEXT, ["C", "b", "a", "2", "10"], ordered=True),
        "a b": np.arange(8.0),
        "day": [dt.date(2024, 1, day) for day in range(1, 9)],
        "time": pd.date_range("2024-01-01", periods=8, freq="7h"),
        "zoned": pd.date_range("2024-01-01", periods=8, tz="Asia/Tokyo"),
    }
)
IN_R = """
Sys.setenv(TZ = "UTC")
Surv <- function(...) survival::Surv(...)
v <- tryCatch(suppressWarnings(eval(str2lang(code), d)), error = function(e) NULL)
kind <- if (is.null(v)) "error" else if (inherits(v, "Surv")) "surv" else
    if (is.matrix(v)) "matrix" else if (is.ordered(v)) "ordered" else
    if (is.factor(v)) "factor" else mode(v)
if (is.character(v)) v <- factor(unclass(v))
list(kind = kind, values = as.numeric(unclass(v)), levels = as.character(levels(v)),
     label = deparse1(str2lang(code), backtick = TRUE, control = NULL))
"""
TERMS = """
I(x^2); I(x**3); I(-x^2); I(2^-x); I(x^z); I(z^x); I(2^3^x); I(x/z); I(x %% 2); I(x %/% 0.1)
x %% z; x %/% z; z %% x; z %/% x; i %% 0L; i %/% 2L; i * 100000L; -l; l + l; 1 - x - z; -i %% 3
log(x); log(x, 2); log(x, base = 10); log(base = 3, x); log(x, z); log10(x); log2(x); log1p(x)
exp(x); exp(z); sqrt(x); abs(x); floor(x); ceiling(-x); log(`a b` + 1); x * pi; 0x10 * x + 1e5
x > 2; x <= z; !x > 2 & z < 3 | l; l & NA; l | x; !l == T; is.na(x); is.na(log(x)); is.na(s)
s == 'a'; s != "a"; s < 'b'; x == '1'; x < '2'; f == 'a'; f == 2; f < 'b'; o < 'a'; o < 'zz'
f == s; o >= s; f + 1; !f; l == 'TRUE'; x == c(1, 2); s == NA; s == 'a\\tb\\"\\\\\\u00e9'
x %in% c(1, 2); x %in% c(1, NA); log(x) %in% NA; i %in% 1:3; s %in% c('a', NA); f %in% c(2, 'b')
(x %% 0) %in% NA; factor(i^NaN); l %in% 1; i %in% -3:0; x %in% 0.1:3; !s %in% 'a'
factor(x); factor(i); factor(i + 0); factor(abs(i)); factor(l); factor(s); factor(f); factor(o)
factor(log(x)); factor(z); as.factor(f); as.factor(i); ordered(f); as.ordered(x); factor(x > 1)
factor(s, levels = c('b', 'zz', 'a')); factor(s, c('b', 'a', NA)); factor(i, 0:2, c('u', 'v', 'u'))
factor(i, labels = 'L'); factor(l, lab = c('no', 'yes'), ordered = TRUE); factor(o, ordered = F)
ordered(i, levels = c(2, 1)); as.numeric(f); as.numeric(s); as.numeric(l); as.integer(x)
as.numeric(as.character(f)); as.character(x); as.logical(x); I(s); I(f); (x); offset(log(x))
ifelse(x > 1, 'hi', 'Lo'); ifelse(l, x, z); ifelse(l, s, 1e5); ifelse(l, f, 0); ifelse(l, T, 'a')
ifelse(is.na(x), 0, x); ifelse(x > 1e9, 'never', 1); ifelse(l, yes = NA, no = FALSE)
factor(ifelse(l, i, 1L)); factor(ifelse(l, i, 1))
cut(x, 3); cut(i, 2.7); cut(x * 0, 2); cut(x * 0 - 3, 4); cut(x, c(0, 2, Inf))
cut(x, c(-Inf, 1, Inf))
cut(x, c(5.5, 0, 1), include.lowest = TRUE); cut(x, 0:2, right = FALSE, include.lowest = T)
cut(z, c(-Inf, 1, Inf), right = F); cut(x, c(1.0001, 1.0002, 1e4)); cut(x, c(0, 12345), dig.lab = 5)
cut(x, c(0, 1, 9), labels = c('lo', 'hi'), ordered_result = TRUE); cut(x, 0:3, labels = FALSE)
cut(x, c(1, 1 + 2e-16, 3)); cut(x, 0:3, c('a', 'b', 'a'))
cbind(x, i); cbind(t = x, 1); cbind(f, l)
Surv(x, l); Surv(x, l + 1); Surv(x, event = i); Surv(x); survival::Surv(x, i == 2, type = 'right')
as.numeric(day); day > '2024-01-03'; '2024-01-01 14:00' <= time; is.na(time); as.numeric(time)
round(x); round(x / 7, 2); round(z, digits = 1); round(x, -1); factor(round(i)); factor(round(l))
pmin(x, 2); pmax(x, z, i); pmin(x, z, na.rm = TRUE); factor(pmax(i, 3L)); factor(pmin(l, TRUE))
scale(x)[, 1]; scale(i, FALSE)[, 1]; scale(x, scale = F)[, 1]; scale(l, 0.3, 7)[, 1]
poly(x, 3, raw = TRUE); poly(x, 2, coefs = list(alpha = c(.1, 2), norm2 = c(1, 7, 3, 11)))[, 2]
as.Date(day); as.Date(time); as.Date(i); as.Date(i, origin = '1899-12-30')
day > as.Date('2024/1/3')
trunc(x); sign(z); signif(x / 7, 2); round(z, i); is.nan(log(x)); is.finite(z); xor(l, x > 1)
toupper(s); tolower(f); nchar(s); nchar(x); substr(s, 1, i); paste(s, i, sep = '_'); paste0(f, x)
grepl('^[a-c]', s, ignore.case = TRUE); sub('(a|b)', '<\\\\1>', s); startsWith(s, 'a'); nzchar(s)
relevel(f, 'a'); relevel(factor(i), ref = 2); match(s, c('b', 'a')); findInterval(x, c(0, 2))
base::cut(x, 3); stats::relevel(f, '2'); dplyr::if_else(l, s, 'z', 'gap'); dplyr::coalesce(x, z, 0)
lubridate::year(day); lubridate::wday(time, label = TRUE); weekdays(day); dplyr::between(x, 0, z)
stringr::str_sub(s, -1); stringr::str_detect(f, '\\\\d'); readr::parse_number(s); as.double(f)
"""


def assert_as_r(r, code, table=TABLE):
    theirs = r.eval_object(IN_R, code=code, d=table)
    kind, values = theirs.get("kind").data[0], theirs.get("values").data
    term = parse_term(code)
    assert term.label == theirs.get("label").data[0]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ParityWarning)
        if kind == "error" or len(values) % len(table):
            with pytest.raises(DataError):
                term.evaluate(table)
            return kind
        ours = term.evaluate(table)
    assert (ours.kind, list(ours.levels)) == (kind, theirs.get("levels").data), code
    if sys.platform != "linux" and re.match(r"(log\w*|exp)\(", code):
        # The answers were recorded with Linux's C library, whose last bit may be another.
        assert_allclose(ours.values, values, rtol=2.3e-16, err_msg=code)
        return kind
    assert_array_equal(
        ours.values.ravel("F"), np.nan_to_num(values) if ours.coded else values, code
    )
    return kind


@pytest.mark.parametrize("line", TERMS.strip().splitlines(), ids=lambda line: line.split(";")[0])
def test_label_and_values_are_rs(r, line):
    for code in line.split("; "):
        table = TABLE[[name for name in TABLE if name in parse_term(code).columns]]
        assert assert_as_r(r, code, table) != "error", code


@pytest.mark.live_r
@pytest.mark.parametrize(
    "code",
    [
        *("log(x)", "log10(x)", "log2(x)", "log1p(x)", "log(x, 7)", "exp(z)", "sqrt(x)", "x^2"),
        *("x^3", "x^0.5", "x^z", "z %% 0.1", "z %/% 0.1", "(x^9) %% z", "(x^9) %/% z"),
        *(
            "z %% x^9",
            "z %/% x^9",
            "cut(z, 1000)",
            "round(x, 2)",
            "round(x * 1e3, -2)",
            "scale(x)[, 1]",
            "sin(x)",
        ),
    ],
)
def test_last_bits_are_rs(r, code):
    z = np.random.default_rng(1).normal(size=(2, 20_000))
    assert assert_as_r(r, code, pd.DataFrame({"x": np.exp(2 * z[0]), "z": z[1]})) != "error"


@pytest.mark.parametrize(
    ("format", "texts"),
    [
        ("", [None, "2020-1-2", "2020-02-30", "2021-12-31 10:00", "20-01-02", "2020/01/03", ""]),
        ("", ["", "2020/01/03", "2020-01-03", " 1999/ 1/ 5x"]),
        (", '%d/%m/%y'", ["31/12/68", "1/1/69", "01/02/2020", "13/13/13", "1-1-1"]),
        (", '%Y%m%d'", ["20200229", "20210229", "2020011"]),
        (", format = '%b %d, %Y'", ["Jan 5, 2020", "MARCH 15,1999", "Sept 1, 2020"]),
        (", '%F %H:%M'", ["2020-01-02 23:59", "2020-01-02", "2020-01-02 25:00"]),
    ],
)
def test_dates_are_read_as_r_reads_them(r, format, texts):
    assert assert_as_r(r, f"as.Date(s{format})", pd.DataFrame({"s": texts})) == "numeric"


def formatted(templates, *parts):
    return st.builds(str.format, st.sampled_from(templates), *parts)


CONSTANTS = st.sampled_from(["0", "1", "2", "3L", ".5", "1e5", "1e-4", "0.10", "Inf", "NA", "T"])
OPERATORS = ["+", "-", "*", "/", "^", "%%", "%/%", "&", "|"]
NUMBERS = st.recursive(
    st.sampled_from(["x", "z", "i", "l", "`a b`"]),
    lambda inner: (
        formatted([f"{{}}{operator}{{}}" for operator in OPERATORS], inner, inner | CONSTANTS)
        | formatted(["({}>{})", "({} == {})", "({} %in% c(1,{}))"], inner, inner | CONSTANTS)
        | formatted(["-{}", "!{}", "({})", "log({})", "exp({})", "abs({})", "sqrt({})"], inner)
        | formatted(["is.na({})", "as.numeric(factor({}))", "as.integer({})"], inner)
        | formatted(["ifelse({},{},{})"], inner, inner | CONSTANTS, inner | CONSTANTS)
    ),
    max_leaves=6,
)
TWO_ARGUMENTS = [
    "cut",
    "factor",
    "c",
    "cbind",
    "Surv",
    "log",
    "round",
    "pmin",
    "scale",
    "poly",
    "as.Date",
    *("paste", "substring", "grepl", "relevel", "match", "findInterval", "coalesce", "na_if"),
    *("signif", "month", "wday", "nchar", "str_sub", "pnorm", "startsWith", "parse_number"),
]
WRAPPERS = ["I({})", "factor({})", "cut({},3)", "cut({},c(-1,0,2.5))", "ifelse(l,{},s)"]


@pytest.mark.live_r
def test_generated_terms_are_rs(r):
    table = TABLE.iloc[:, :8]

    @settings(max_examples=300)
    @given(formatted(WRAPPERS, NUMBERS))
    def check(code):
        assert_as_r(r, code, table)

    check()


@given(
    st.recursive(
        st.sampled_from([*map(str, "xzilsfo"), "day", "time", "'a'", "2", "NA", "T", "-1", "1e9"]),
        lambda inner: (
            formatted(
                [f"({{}} {op} {{}})" for op in [*OPERATORS, "<", "==", "%in%", ":"]], inner, inner
            )
            | formatted(["!{}", "-{}", "log({})", "as.integer({})", "c({})", "factor({})"], inner)
            | formatted(
                [f"{name}({{}}, {{}})" for name in TWO_ARGUMENTS],
                inner,
                inner,
            )
            | formatted(
                ["ifelse({}, {}, {})", "cut({}, {}, {})", "factor({}, {}, {})"], *[inner] * 3
            )
        ),
        max_leaves=5,
    ),
    st.sampled_from([8, 8, 1, 0]),
)
@settings(max_examples=400)
@pytest.mark.filterwarnings("ignore::parity.ParityWarning")
def test_ill_typed_terms_give_a_column_or_a_clear_error(code, rows):
    try:
        vector = parse_term(code).evaluate(TABLE.iloc[:rows])
    except ParityError as error:
        assert "^" in str(error)
    else:
        assert len(vector.values) == rows
        assert vector.values.dtype == (np.int32 if vector.coded else np.float64)


@pytest.mark.parametrize(
    ("code", "fault"),
    [
        ("log(s)", "needs numbers and was given text, such as '10'"),
        ("sqrt(f)", "needs numbers and was given a factor"),
        ("log(day)", "put as.numeric"),
        ("day > 'soon'", "a date is written as"),
        ("zoned > '2024-01-02'", "time zone"),
        ("day < time", "different kinds of date"),
        ("Surv(x, z, l)", "start and stop times are not supported"),
        ("cbind(x, z) + 1", "must stand alone"),
        ("cut(x, 1)", "number of intervals"),
        ("cut(z, 3)", "finite range"),
        ("cut(x, c(1, 1))", "none of them repeated"),
        ("cut(x, 0:3, labels = c('a', 'b'))", "2 labels for 3 levels"),
        ("factor(s, c('a', 'a'))", "listed twice"),
        ("f == o", "as.character"),
        ("poly(x, 2)", "missing or infinite"),
        ("poly(`a b`, 8)", "number of distinct values"),
        ("scale(z)", "finite numbers"),
        ("as.Date(s)", "'b' is not like"),
        ("as.Date(s, '%Y')", "the year, the month and the day"),
        ("as.Date(zoned)", "in a zone"),
        ("log(list(1, 1:3))", "coefs of poly"),
        ("x %in% 1:1e9", "at most 1,000,000"),
        ("relevel(s, 'a')", "put factor"),
        ("relevel(f, 'z')", "'z' is not a level"),
        ("trimws(s, 'x')", "cannot take these values"),
        ("weekdays(s)", "put as.Date"),
        ("grepl(s, 'a')", "pattern holds for all rows"),
        ("paste(s, c('a', 'b'))", "only single values"),
        ("substr('abc', i, i)", "one row's value"),
        ("x + ifelse(TRUE, z, 0)", "one row's value"),
        ("ifelse(l, c(0, x), 0)", "rows would meet other rows"),
        ("if_else(x, 1, 0)", "must be TRUE and FALSE"),
        ("x %in% Inf:Inf", "must be finite"),
        ("grepl('(a+)+$', s)", "cannot repeat a group"),
        ("grepl('.*.*.*.*x', s)", "many repeats"),
        (f"gsub('', '{'x' * 101}', s)", "at most 100 characters"),
        ("gsub('.', 'xxxxxxxxxxx', " * 4 + "s))))", "can add at most 1,000"),
        ("paste(1:9999, 'a')", "at most 1,000 characters or values"),
        (f"pmin(x{', 1:999999' * 99})", "too many values"),
        ("c(x, x)", "one value for each of the 8 rows, not 16"),
    ],
)
def test_errors_name_the_cause(code, fault):
    with pytest.raises(DataError, match=fault):
        parse_term(code).evaluate(TABLE)


@pytest.mark.parametrize(
    ("code", "doubt"),
    [
        ("log(x)", r"log\(-4\) is not a number"),
        ("f + 1", "no meaning for a factor"),
        ("s == c('a', 'b')", "%in%"),
        ("s > 5", "alphabetically"),
        ("as.numeric(s)", "such as 'a'"),
        ("i * i", "too large for R's integers"),
        ("ifelse(l, f, 0)", "factor's codes"),
        ("Surv(x, i)", "count as missing"),
    ],
)
def test_what_r_allows_but_is_rarely_meant_warns(code, doubt):
    with pytest.warns(ParityWarning, match=doubt):
        parse_term(code).evaluate(TABLE)


def test_the_manual_lists_the_functions_and_each_is_there():
    page = (Path(__file__).parents[3] / "docs" / "formulas.md").read_text("utf-8")
    table = page[page.index("| For | Functions |") :].partition("\n\n")[0]
    assert set(re.findall("`(.*?)`", table)) == set(FUNCTIONS)
    assert all(any(map(is_by_row, parameters_of(name).values())) for name in FUNCTIONS)


def test_plain_columns_need_no_function_of_the_runtime():
    code = """if True:
        import sys, pandas
        from parity.rlang.formula.terms import parse_formula
        parse_formula("y ~ x").terms().response.evaluate(pandas.DataFrame({"y": [1]}))
        print([name for name in sys.modules if "rlang.runtime" in name])
    """
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_a_column_hides_a_built_in_name():
    table = pd.DataFrame({"T": [3.0, 4.0], "x": [1.0, 2.0]})
    assert parse_term("x * T + F").evaluate(table).values.tolist() == [3, 8]


def test_the_table_is_not_changed():
    table = TABLE.copy()
    for code in ("exp(z)", "x^3", "log(abs(x), 2)", "-x"):
        parse_term(code).evaluate(table)
    pd.testing.assert_frame_equal(table, TABLE)
