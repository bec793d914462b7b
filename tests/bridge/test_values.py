"""Each row of the table of values, with R as the judge of what it was sent."""

import datetime as dt
import decimal
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from parity import DataError, ParityWarning, read_table
from parity.rlang.values.python_forms import RList
from parity.rlang.values.to_r import to_r

pytestmark = pytest.mark.live_r

DATES = pd.ArrowDtype(pa.date32())


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("NULL", None),
        ("TRUE", True),
        ("3L", 3),
        ("2.5", 2.5),
        ("-Inf", -np.inf),
        ("1+2i", 1 + 2j),
        ("'naïve 木'", "naïve 木"),
        ("'NA'", "NA"),
        ("iconv('é', 'UTF-8', 'latin1')", "é"),
        ("as.raw(7)", b"\x07"),
        ("as.Date('1969-12-31')", dt.date(1969, 12, 31)),
        ("as.POSIXct('2024-07-01 12:00', 'Europe/Paris')", pd.Timestamp("2024-07-01 10:00Z")),
        ("as.difftime(90, units = 'mins')", pd.Timedelta(hours=1.5)),
        ("list(a = 1L, b = list(c = NULL))", {"a": 1, "b": {"c": None}}),
        ("pairlist(a = 1L)", {"a": 1}),
    ],
)
def test_scalars_and_named_lists_arrive_as_pythons_own(live, code, expected):
    arrived = live.eval(code)
    assert type(arrived) is type(expected)
    assert arrived == expected


@pytest.mark.parametrize(
    "code", ["NA", "NA_integer_", "NA_real_", "NA_complex_", "NA_character_", "as.Date(NA)"]
)
def test_a_lone_na_arrives_as_na(live, code):
    assert live.eval(code) is pd.NA


def test_na_stays_apart_from_nan(live):
    for code in ("c(1, NA, NaN)", "c(a = 1, b = NA, c = NaN)", "data.frame(x = c(1, NA, NaN))$x"):
        one, missing, undefined = live.eval(code).tolist()
        assert (one, missing is pd.NA, np.isnan(undefined)) == (1, True, True)
    matrix = live.eval("matrix(c(1, NA, NaN, 4), 2)")
    assert matrix.mask.tolist() == [[False, False], [True, False]]
    assert np.isnan(matrix[0, 1])


@pytest.mark.parametrize(
    "shape",
    [
        "x",
        "setNames(x, letters[1:8])",
        "matrix(x, 2)",
        "matrix(x, 2, dimnames = list(c('a', 'b'), NULL))",
        "array(x, c(2, 2, 2))",
        "array(x, c(2, 2, 2), list(c('a', 'b'), NULL, NULL))",
        "data.frame(x)",
        "as.table(x)",
    ],
)
def test_an_integer_na_never_arrives_as_a_number(live, shape):
    arrived = live.eval(f"local({{x <- c(NA, 1:7); {shape}}})")
    if np.ma.isMaskedArray(arrived):
        assert arrived.mask.sum() == 1
        assert np.asarray(arrived).min() == 0
    else:
        cells = np.asarray(arrived.astype(object)).ravel().tolist()
        assert sorted(cell for cell in cells if cell is not pd.NA) == [1, 2, 3, 4, 5, 6, 7]


def test_vectors_arrive_as_writable_arrays(live):
    for code, dtype in [("1:3", np.int64), ("c(1, 2)", float), ("c(TRUE, FALSE)", bool)]:
        arrived = live.eval(code)
        assert arrived.dtype == dtype
        assert arrived.flags.writeable
    assert live.eval("as.character(c(1e5, 0.1))").tolist() == ["1e+05", "0.1"]


def test_a_factor_keeps_its_order_and_unused_levels(live):
    arrived = live.eval("factor(c('b', NA), c('c', 'b', 'a'), ordered = TRUE)")
    expected = pd.Categorical(["b", None], ["c", "b", "a"], ordered=True)
    pd.testing.assert_extension_array_equal(arrived, expected)
    assert live.eval("factor('b', c('a', 'b'))").categories.tolist() == ["a", "b"]


def test_a_matrix_keeps_its_rows_and_columns(live):
    assert live.eval("matrix(1:6, 2)").tolist() == [[1, 3, 5], [2, 4, 6]]
    assert live.eval("m[1, 3]", m=np.array([[1, 2, 3], [4, 5, 6]])) == 3
    assert live.eval("a[1, 2, 3]", a=np.arange(24).reshape(2, 3, 4)) == 6


def test_tables_keep_their_labels(live):
    one = live.eval("table(cyl = mtcars$cyl)")
    assert (one.index.name, one.to_dict()) == ("cyl", {"4": 11, "6": 7, "8": 14})
    two = live.eval("with(mtcars, table(cyl, am))")
    assert (two.index.name, two.columns.name, two.loc["8", "0"]) == ("cyl", "am", 12)
    assert live.eval("Titanic").sel(Class="Crew", Sex="Male", Age="Adult", Survived="No") == 670


def test_rows_keep_their_labels_through_a_subset_taken_in_r(live):
    table = pd.DataFrame({"x": [5.0, np.nan, 7, 8], "s": ["a", None, "c", "d"]})
    assert live.eval("d[-3, ]", d=table).index.tolist() == [1, 2, 4]
    for labels in ([10, 0, -3, 7], [1, 2, 3, 4], list("wxyz")):
        given = table.set_axis(labels)
        pd.testing.assert_frame_equal(live.eval("d[1:4, ]", d=given), given)
        arrived = live.eval("d[-3, ]", d=given)
        pd.testing.assert_frame_equal(arrived, given.iloc[[0, 1, 3]])
    assert live.eval("mtcars").loc["Valiant", "hp"] == 105


def test_a_label_keeps_its_value(live):
    years = pd.DataFrame({"v": [10, 20]}, pd.Index([2019, 2020], name="year"))
    assert live.eval('d["2020", "v"]', d=years) == 20
    assert live.eval('d["1", "v"]', d=years.set_axis(pd.Index([0, 1], name="am"))) == 20
    assert live.eval("rownames(d)", d=years.reset_index()).tolist() == ["1", "2"]
    for fit in ("rpart::rpart(mpg ~ wt, mtcars)", "rpart::rpart(mpg ~ wt, mtcars, maxdepth = 1)"):
        assert live.eval(f"{fit}$frame").index.tolist() == live.eval(fit).frame.index.tolist()


@pytest.mark.parametrize("rows", ["airquality", "airquality[-(1:9), ]"])
def test_a_trees_rows_have_the_labels_of_its_table(live, rows):
    tree = live.eval(f"fit <- rpart::rpart(Ozone ~ Wind, {rows}); fit")
    assert tree.where.index.tolist() == live.eval(rows)["Ozone"].dropna().index.tolist()
    assert live.eval("identical(names(sent$where), names(fit$where))", sent=tree)


def test_a_duration_keeps_its_unit_and_a_file_gives_the_same_table(live, tmp_path):
    live.eval('d <- data.frame(wait = .difftime(c(1, 2, 3, NA), "days"), v = 1:4)[c(2, 4), ]')
    live.eval("saveRDS(d, f)", f=tmp_path / "t.rds")
    pd.testing.assert_frame_equal(read_table(tmp_path / "t.rds"), live.eval("d"))
    for table in (live.eval("d"), read_table(tmp_path / "t.rds")):
        assert (table.index.tolist(), table.attrs["units"]) == ([2, 4], {"wait": "days"})
        assert live.eval("identical(sent, d)", sent=table)
        assert live.call("units", table["wait"]) == "days"


@pytest.mark.parametrize("kind", [".Date(x)", ".POSIXct(x, 'UTC')", ".difftime(x, 'days')"])
def test_an_infinite_time_is_missing_and_that_is_said(live, kind):
    with pytest.warns(ParityWarning, match="no infinite dates.* 2 became missing"):
        assert live.eval(kind, x=[1, np.inf, -np.inf]).isna().tolist() == [False, True, True]


@pytest.mark.parametrize("zone", ["CEST", "UTC+2", "IST-5:30", "EST"])
def test_a_time_shows_rs_clock_in_a_zone_that_has_no_entry(live, zone):
    arrived = live.eval("x <- .POSIXct(1.7e9, zone); x", zone=zone)
    assert arrived.timestamp() == 1.7e9
    assert arrived.strftime("%F %T") == live.eval("suppressWarnings(format(x))")


def test_havens_labelled_columns_are_their_values(live):
    arrived = live.eval("""
        spss <- function(x, ...) structure(x, labels = c(first = x[1]), ..., class = c(
          "haven_labelled_spss", "haven_labelled", "vctrs_vctr", typeof(x)))
        list2DF(list(a = spss(c(1, 9, 97), na_values = 9, na_range = c(90, Inf)),
                     b = spss(c("x", "?", "y"), na_values = "?"), c = spss(1:3)))""")
    assert arrived.isna().sum().tolist() == [2, 1, 0]
    assert arrived.iloc[0].tolist() == [1, "x", 1]


def test_a_classed_list_is_a_mapping_that_prints_as_in_r(live):
    result = live.call("t.test", [1.5, 2, 4], [3, 5, 9.5])
    assert result.r_class == ("htest",)
    assert result["p.value"] == live.eval("t.test(c(1.5, 2, 4), c(3, 5, 9.5))$p.value")
    assert "Welch Two Sample t-test" in str(result)
    with pytest.raises(KeyError, match=r"htest has no field p_value. Did you mean 'p\.value'"):
        result["p_value"]


@pytest.mark.parametrize(
    ("code", "fields"),
    [
        ("lm(mpg ~ wt, mtcars)", "coefficients"),
        ("summary(lm(mpg ~ wt, mtcars))", "r.squared"),
        ("glm(am ~ wt, binomial, mtcars)", "deviance"),
        ("survival::coxph(survival::Surv(time, status) ~ age, survival::lung)", "loglik"),
        ("prcomp(mtcars[1:3])", "sdev"),
    ],
)
def test_a_model_crosses_with_every_field(live, code, fields):
    arrived = live.eval(f"fit <- {code}; list(inside = fit)")["inside"]
    assert list(arrived) == live.eval("names(fit)").tolist()
    assert np.array_equal(arrived[fields], live.eval(f"fit${fields}"))
    live.eval("print(fit); NULL")
    assert f"{arrived}\n" == live.output


def test_calls_and_formulas_are_text_and_a_model_can_go_back(live):
    fit = live.eval("lm(mpg ~ wt + I(hp^2), mtcars)")
    assert fit["call"] == "lm(formula = mpg ~ wt + I(hp^2), data = mtcars)"
    assert fit["terms"] == live.eval("mpg ~ wt + I(hp^2)") == "mpg ~ wt + I(hp^2)"
    assert live.call("AIC", fit) == live.eval("AIC(lm(mpg ~ wt + I(hp^2), mtcars))")
    assert live.eval("summary(aov(mpg ~ wt, mtcars))")[0]["Df"].tolist() == [1, 30]


def test_printing_a_result_changes_nothing_in_r(live):
    live.eval("print.noisy <- function(x) { runif(1); warning('no'); stop('no') }; set.seed(1)")
    assert str(live.eval("structure(list(a = 1), class = 'noisy')")) == "<R noisy: a>"
    assert live.eval("runif(1)") == live.eval("set.seed(1); runif(1)")


def test_a_script_can_be_sourced_from_its_own_folder(live, tmp_path):
    (tmp_path / "a.R").write_text("n <- scan('n.txt', quiet = TRUE)\n", "utf-8")
    (tmp_path / "n.txt").write_text("7\n", "utf-8")
    before = live.eval("getwd()")
    live.source(tmp_path / "a.R", chdir=True)
    assert (live.eval("n"), live.eval("getwd()")) == (7, before)


def test_a_matrix_in_a_data_frame_becomes_columns(live):
    arrived = live.eval("data.frame(a = 1:2, m = I(cbind(p = 3:4, 5:6)))")
    assert arrived.to_dict("list") == {"a": [1, 2], "m.p": [3, 4], "m.2": [5, 6]}


@pytest.mark.parametrize("column", ["NA_complex_", "as.raw(1)", "list(1)"])
def test_a_column_whose_dtype_hides_its_type_goes_back_as_it_came(live, column):
    arrived = live.eval(f"d <- data.frame(a = 1); d$b <- {column}; d")
    assert live.eval("identical(d, sent)", sent=arrived)


def test_times_beyond_the_reach_of_nanoseconds_are_rounded_to_microseconds(live):
    near, far = live.eval(".POSIXct(c(1.0000012, 1e10), 'UTC')")
    assert near.isoformat() == "1970-01-01T00:00:01.000001+00:00"
    assert far.isoformat() == "2286-11-20T17:46:40+00:00"


def test_a_list_without_unique_names_keeps_them(live):
    arrived = live.eval("list(a = 1L, 2L, a = 3L)")
    assert (arrived, arrived.names) == ([1, 2, 3], ["a", "", "a"])


def test_a_matrix_that_gains_a_column_of_text_goes_back_as_a_data_frame(live):
    matrix = live.eval("cbind(a = 1:2)")
    assert live.call("is.matrix", matrix)
    assert live.call("is.data.frame", matrix.assign(b="text"))


@pytest.mark.parametrize(
    ("value", "code"),
    [
        (pd.NA, "NA"),
        (float("nan"), "NaN"),
        (np.float32(0.5), "0.5"),
        (np.int8(3), "3L"),
        (2**31 - 1, "2147483647L"),
        (-(2**31), "-2147483648"),
        (2**80, "2^80"),
        (np.array([1, 2**31], np.uint64), "c(1, 2^31)"),
        ([1, None], "c(1L, NA)"),
        ((1, 2.5), "c(1, 2.5)"),
        (range(1, 4), "1:3"),
        ([True, None], "c(TRUE, NA)"),
        (["a", None], "c('a', NA)"),
        (["a", np.nan], "c('a', NA)"),
        ([1.0, np.nan, None], "c(1, NaN, NA)"),
        ([], "list()"),
        ([1, "a", None], "list(1L, 'a', NULL)"),
        ([True, 2], "list(TRUE, 2L)"),
        ([[1, 2], [3]], "list(1:2, 3L)"),
        (RList([1, 2]), "list(1L, 2L)"),
        ({"a b": 1, 2: None}, "list(`a b` = 1L, `2` = NULL)"),
        (Path("a/b"), "'a/b'"),
        (np.array(["a", "é"]), "c('a', 'é')"),
        (np.array([1.0, np.nan]), "c(1, NaN)"),
        (np.ma.masked_array([1, 2], [False, True]), "c(1L, NA)"),
        (np.array(["2024-02-29", "NaT"], "M8[D]"), "as.Date(c('2024-02-29', NA))"),
        (np.datetime64("2024-02-29"), "as.Date('2024-02-29')"),
        ([dt.date(2024, 2, 29), None], "as.Date(c('2024-02-29', NA))"),
        (dt.datetime(2024, 7, 1, 12), "as.POSIXct('2024-07-01 12:00', 'UTC')"),
        (
            dt.datetime(2024, 7, 1, 12, tzinfo=ZoneInfo("Asia/Tokyo")),
            "as.POSIXct('2024-07-01 12:00', 'Asia/Tokyo')",
        ),
        (pd.Timestamp("2024-07-01 12:00+02:00"), "as.POSIXct('2024-07-01 12:00', 'Etc/GMT-2')"),
        (dt.timedelta(milliseconds=-100), "as.difftime(-0.1, units = 'secs')"),
        (pd.Series([1.0, np.nan]), "c(1, NA)"),
        (pd.Series([1, None], dtype="Int8"), "c(1L, NA)"),
        (pd.Series([1, None], dtype="int64[pyarrow]"), "c(1L, NA)"),
        (pd.Series([True, None], dtype="bool[pyarrow]"), "c(TRUE, NA)"),
        (pd.Series(["a", None], dtype=pd.ArrowDtype(pa.string())), "c('a', NA)"),
        (pd.Series([True, np.nan], dtype=object), "c(TRUE, NA)"),
        (pd.Series([0, 1.5], dtype="Sparse[float]"), "c(0, 1.5)"),
        (pd.Series([1, 2], ["a", "b"]), "c(a = 1L, b = 2L)"),
        (pd.Series([None], dtype=DATES), "as.Date(NA)"),
        (pd.Index(["a", "b"]), "c('a', 'b')"),
        (pd.Categorical([2.5, 1e5]), "factor(c(2.5, 1e5))"),
        (pd.Categorical([True, None]), "factor(c(TRUE, NA))"),
        (pd.DataFrame({0: ["b", "a"]}), "data.frame(`0` = c('b', 'a'), check.names = FALSE)"),
    ],
    ids=lambda part: part if isinstance(part, str) else "",
)
def test_python_values_reach_r(live, value, code):
    assert live.eval(f"identical(value, {code})", value=value)


def test_text_is_never_run(live):
    text = "'); stop('ran'); (\"`\\\n"
    assert live.eval("names(x)", x={text: 1}) == text
    assert live.call("identity", text) == text


def test_bytes_that_are_not_utf8_survive(live):
    arrived = live.eval("data.frame(x = rawToChar(as.raw(c(97, 255))))")
    assert live.eval("charToRaw(d$x)", d=arrived) == b"a\xff"


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("sum", "class 'function'"),
        ("function(x) x", "class 'function'"),
        ("new.env()", "class 'environment'"),
        ("structure(new.env(), class = 'Stack')", "class 'Stack'"),
        ("getClass('numeric')", "class 'classRepresentation'"),
        ("structure(1, class = 'units')", r"class 'units'.*unclass\(\)"),
        ("Nile", "class 'ts'"),
        ("as.POSIXlt('2024-01-01')", r"class 'POSIXlt'.*as.POSIXct\(\)"),
        ("addNA(factor(NA))", "class 'factor'.*missing or repeated level"),
        ("structure(1e7, class = 'Date')", "class 'Date' is outside the years"),
        ("structure(1:2, levels = c('a', 'a'), class = 'factor')", "the level 'a' twice"),
        ("list(a = list(1, sum))", r"class 'function', at \$a\[\[2\]\],"),
        ("data.frame(t = Nile)", r"class 'ts', at \$t,"),
    ],
)
def test_a_value_with_no_python_form_names_its_class(live, code, message):
    with pytest.raises(DataError, match=message):
        live.eval(code)


def test_a_fit_that_is_no_model_of_ours_is_a_record(live):
    with pytest.warns(ParityWarning, match="rpart comes as a record.*terms"):
        assert live.eval("structure(list(), class = 'rpart')").r_class[0] == "rpart"


def looped():
    items = []
    items.append(items)
    return items


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ({1, 2}, "a Python set has no R form"),
        (len, "a Python builtin_function_or_method"),
        (2**53 + 1, "cannot hold the integer 9007199254740993 exactly"),
        (np.array([2**63 - 1]), "cannot hold the integer"),
        (pd.DataFrame({"price": [decimal.Decimal(1)]}), "in column 'price', a Python Decimal"),
        (pd.DataFrame({"x": [1, 2]}, index=[1, 1]), r"repeated.*reset_index\(drop=True\)"),
        (pd.Series([1], pd.MultiIndex.from_tuples([(1, 2)])), "MultiIndex"),
        (pd.Categorical([1, "1"]), "same text"),
        (np.zeros(1, "i4,i4"), "dtype"),
        (looped(), "contains itself"),
    ],
    ids=lambda part: part if isinstance(part, str) else "",
)
def test_a_value_with_no_r_form_is_refused_by_name(value, message):
    with pytest.raises(DataError, match=f"cannot send x to R: .*{message}"):
        to_r(value, "x")


def test_text_that_r_cannot_hold_is_refused_and_the_state_is_kept(live):
    live.eval("kept <- 1L")
    with pytest.raises(DataError, match="NUL"):
        live.eval("x", x="a\0b")
    assert live.eval("kept") == 1


def test_a_64_bit_integer_keeps_its_value(r):
    assert r.eval("structure(3 * 2^-1074, class = 'integer64')") == 3
