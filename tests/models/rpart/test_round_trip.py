"""A table saved by pandas or by R, in any format, scores exactly as the table does."""

import datetime
import decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

import parity
from parity.models.common.predict_file import predict_file

N = 36
STEPS = np.arange(N)
HOURS = pd.date_range("2024-03-29", periods=N, freq="7h")


def labels(*levels):
    return np.array(levels, object)[STEPS % len(levels)]


COLUMNS = {
    "double": STEPS / 7 - 2,
    "float32": (STEPS / 7).astype(np.float32),
    "tiny and huge": (-10.0) ** (STEPS * 9 - 150),
    "infinite": np.where(STEPS % 9 == 0, np.inf, STEPS),
    "integer": pd.array(STEPS - 9, "Int64"),
    "large integer": pd.array(STEPS + 10**12, "Int64"),
    "decimal": [decimal.Decimal(int(step)) / 8 for step in STEPS],
    "logical": pd.array(STEPS % 2 == 0, "boolean"),
    "text": labels("a", "B", "c d", "é"),
    "text with marks": labels("a,b", 'say "x"', "two\nlines", "a;b", "it's"),
    "text like numbers": labels("007", "7", "1.10", "1.1"),
    "text like logicals": labels("T", "F"),
    "text like dates": labels("2024-01-01", "2024-01-02"),
    "text like missing": labels("None", "null", "N/A", "nan", "-"),
    "level called NA": labels("NA", "EU", "AS"),
    "leading spaces": labels(" Male", " Female"),
    "spaces that matter": labels(" a", "a", "a "),
    "categories": pd.Categorical(labels("x", "z", "y"), ["z", "unused", "y", "x"]),
    "ordered": pd.Categorical(labels("lo", "hi", "mid"), ["lo", "mid", "hi"], ordered=True),
    "integer levels": pd.Categorical(labels(1, 5, 100000).tolist()),
    "fractional levels": pd.Categorical(labels(0.5, 1 / 3, 2.0).tolist()),
    "logical levels": pd.Categorical(labels(True, False).tolist()),
    "date levels": pd.Categorical(HOURS.normalize()),
    "intervals": pd.cut(STEPS, 3).rename_categories(str),
    "date": pd.date_range("2024-01-01", periods=N).date,
    "midnights": pd.date_range("2024-01-01", periods=N),
    "date-time": HOURS,
    "date-time in UTC": HOURS.tz_localize("UTC"),
    "date-time in a zone": pd.date_range("2024-03-30", periods=N, freq="1h", tz="Europe/Paris"),
    "time of day": [datetime.time(step // 2, step) for step in STEPS],
    "duration": pd.to_timedelta(STEPS * 5 - 20, "h"),
    "duration in days": pd.to_timedelta(STEPS, "D"),
}
IN_R = """suppressWarnings({
    write.csv(d, paste0(stem, ".csv")); write.csv2(d, paste0(stem, "2.csv"), row.names = FALSE)
    writexl::write_xlsx(d, paste0(stem, ".xlsx")); saveRDS(d, paste0(stem, ".rds"))
    nanoparquet::write_parquet(d, paste0(stem, ".parquet"))
}); NULL"""


def fitted(values, gaps):
    """Return a table, and a tree that tells all of its values apart, and them from missing."""
    x = pd.Series(values).mask(gaps)
    table = pd.DataFrame({"x": x, "z": STEPS % 2, "y": np.where(gaps, -1, pd.factorize(x)[0])})
    options = {"minsplit": 2, "minbucket": 1, "cp": -1, "xval": 0, "usesurrogate": 0}
    tree = parity.rpart("y ~ x", table.dropna(), **options)
    assert tree.n_leaves > 1
    return table, tree


def assert_scored_alike(tree, table, file):
    tree.save(file.with_name("model.json"))
    loaded = parity.load_tree(file.with_name("model.json"))
    nodes = pd.concat(predict_file(loaded, file, type="node", rows=10))["node"]
    assert nodes.tolist() == tree.predict(table, "node").tolist(), file.name


def by_pandas(name, gaps, folder):
    table, tree = fitted(COLUMNS[name], gaps)
    table.to_csv(folder / "t.csv")
    table.to_parquet(folder / "t.parquet")
    table[["x"]].to_csv(folder / "alone.csv", index=False)
    files = ["t.csv", "t.parquet"]
    if not gaps[-1]:  # Empty rows at the end of a file, which spreadsheets leave, are no rows.
        files.append("alone.csv")
    if getattr(table["x"].dtype, "tz", None) is None:  # pandas refuses to write a zone.
        table.to_excel(folder / "t.xlsx")
        files.append("t.xlsx")
    for file in files:
        assert_scored_alike(tree, table, folder / file)


@pytest.mark.parametrize("name", COLUMNS)
def test_saved_by_pandas(name, tmp_path):
    by_pandas(name, STEPS % 7 == 3, tmp_path)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.sampled_from(list(COLUMNS)), st.sets(st.integers(0, N - 1), max_size=12))
def test_saved_by_pandas_with_any_gaps(tmp_path_factory, name, gaps):
    by_pandas(name, np.isin(STEPS, list(gaps)), tmp_path_factory.mktemp("gaps"))


@pytest.mark.live_r
@pytest.mark.parametrize("name", COLUMNS)
def test_saved_by_r(r, name, tmp_path):
    table, tree = fitted(COLUMNS[name], STEPS % 7 == 3)
    if name == "time of day":
        seconds = [None if pd.isna(t) else t.hour * 3600.0 + t.minute * 60 for t in table["x"]]
        r.eval("d <- given; d$x <- hms::hms(d$x); NULL", given=table.assign(x=seconds))
    else:
        r.eval("d <- given; NULL", given=table.astype({"x": float}) if name == "decimal" else table)
    r.eval(IN_R, stem=str(tmp_path / "t"))
    for file in ("t.csv", "t2.csv", "t.xlsx", "t.parquet", "t.rds"):
        assert_scored_alike(tree, table, tmp_path / file)


@pytest.mark.live_r
@pytest.mark.parametrize("unit", ["mins", "days"])
def test_a_duration_in_a_unit_of_r(r, unit, tmp_path):
    table = r.eval("d <- data.frame(x = as.difftime(1:36, units = u), y = 1:36); d", u=unit)
    tree = parity.rpart("y ~ x", table, minsplit=2, cp=0, xval=0)
    theirs = r.eval("rpart::rpart(y ~ x, d, minsplit = 2, cp = 0, xval = 0)")
    assert str(tree) == str(theirs)
    r.eval(IN_R, stem=str(tmp_path / "t"))
    for file in ("t.csv", "t.xlsx", "t.parquet", "t.rds"):
        assert_scored_alike(tree, table, tmp_path / file)
        assert_scored_alike(theirs.with_units({"x": unit}), table, tmp_path / file)
