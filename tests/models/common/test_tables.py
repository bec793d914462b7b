"""Tables of polars, Arrow and DuckDB give the model that the same table of pandas gives."""

import decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow import feather

import parity
from parity.models.common.inputs.tables import as_table
from parity.models.common.predict_file import predict_file

TREES = ["oak", "Elm", "ash", "Birch"] * 6
SORTED, OWN = ["ash", "Birch", "Elm", "oak"], ["oak", "yew", "ash", "Elm", "Birch"]
PLAIN = pd.DataFrame({"x": np.arange(24.0) % 7, "y": np.arange(24.0)})


@pytest.fixture
def pl():
    return pytest.importorskip("polars")


def written(write, file, read=parity.read_table):
    write(file)
    return read(file)


POLARS_ROUTES = {
    "eager": lambda table, file: table,
    "lazy": lambda table, file: table.lazy().reverse().collect(),
    "dict": lambda table, file: table.to_dict(),
    "arrow": lambda table, file: table.to_arrow(),
    "arrays": lambda table, file: {"g": table["g"].to_arrow()},
    "parquet": lambda table, file: written(
        lambda f: table.write_parquet(f, row_group_size=3), file
    ),
    "by pyarrow": lambda table, file: written(lambda f: pq.write_table(table.to_arrow(), f), file),
    "sunk": lambda table, file: written(table.lazy().sink_parquet, file, pq.read_table),
    "feather": lambda table, file: written(table.write_ipc, file, feather.read_table),
}


@pytest.mark.parametrize("route", POLARS_ROUTES)
def test_a_categorical_is_sorted_and_an_enum_is_not(pl, tmp_path, route):
    for at, (dtype, levels) in enumerate([(pl.Categorical, SORTED), (pl.Enum(OWN), OWN)]):
        table = pl.DataFrame({"g": pl.Series(["yew", *TREES, None], dtype=dtype)})[1:]
        column = as_table(POLARS_ROUTES[route](table, tmp_path / f"{at}.parquet"))["g"]
        assert list(column.cat.categories) == levels
        assert sorted(column.dropna()) == sorted(TREES)


def test_a_series_as_the_response(pl):
    own = [level for level in OWN if level in TREES]
    for dtype, levels in ((pl.Categorical, SORTED), (pl.Enum(own), own)):
        y = pl.Series("kind", TREES, dtype=dtype)
        forest = parity.random_forest(x=PLAIN, y=y, ntree=3, seed=1)
        assert (forest.response, list(forest.classes)) == ("kind", levels)
        assert list(parity.confusion_matrix(y, y).table.columns) == levels


def test_a_categorical_of_pandas_keeps_its_order_through_arrow():
    table = pa.table(pd.DataFrame({"g": pd.Categorical(TREES, OWN)}))
    assert list(as_table(table)["g"].cat.categories) == OWN


def duckdb_read(file):
    return pytest.importorskip("duckdb").read_parquet(str(file))


INDEX_ROUTES = {
    "arrow": lambda table, file: pa.table(table),
    "batch": lambda table, file: pa.RecordBatch.from_pandas(table),
    "parquet": lambda table, file: written(table.to_parquet, file),
    "feather": lambda table, file: written(
        lambda f: feather.write_feather(table, f), file, feather.read_table
    ),
}
FORGETFUL_ROUTES = {
    "polars": lambda table, file: pytest.importorskip("polars").from_arrow(pa.table(table)),
    "duckdb": lambda table, file: written(table.to_parquet, file, duckdb_read),
    "duckdb to pandas": lambda table, file: written(table.to_parquet, file, duckdb_read).df(),
    "parquet without notes": lambda table, file: written(
        lambda f: pq.write_table(pa.table(table).replace_schema_metadata(), f), file
    ),
}


@pytest.mark.parametrize(
    ("route", "names"),
    [
        *((route, [None, None]) for route in INDEX_ROUTES | FORGETFUL_ROUTES),
        *((route, ["id", None]) for route in INDEX_ROUTES),
    ],
)
def test_the_index_is_no_predictor(tmp_path, route, names):
    table = PLAIN.set_axis(pd.MultiIndex.from_arrays([PLAIN["y"] ** 2, TREES], names=names))
    arrived = (INDEX_ROUTES | FORGETFUL_ROUTES)[route](table, tmp_path / "t.parquet")
    assert parity.lm("y ~ .", arrived).coefficients.equals(parity.lm("y ~ x", PLAIN).coefficients)


def test_the_index_is_no_feature_of_an_estimator():
    x = pa.table(PLAIN[["x"]].set_axis(TREES))
    assert list(parity.RpartRegressor().fit(x, PLAIN["y"]).feature_names_in_) == ["x"]


ODD = {
    "list": pa.array([[1], None]),
    "struct": pa.array([{"a": 1}, {"a": 2}]),
    "map": pa.array([[("a", 1)], []], pa.map_(pa.string(), pa.int8())),
    "bytes": pa.array([b"\xff", b""]),
    "decimal": pa.array([decimal.Decimal(10) ** 30, None]),
    "nanoseconds": pa.array([1, 2], pa.time64("ns")),
    "far date": pa.array([2**31 - 1, 0], pa.date32()),
    "no such zone": pa.array([1, 2], pa.timestamp("ms", "Nowhere/Land")),
    "levels twice": pa.DictionaryArray.from_arrays([0, 1], ["a", "a"]),
}


@pytest.fixture(scope="module", params=["lm", "rpart", "random_forest"])
def model(request):
    return getattr(parity, request.param)("y ~ x", PLAIN)


def test_an_unused_column_cannot_stop_a_prediction(model, tmp_path):
    expected = model.predict({"x": [1, 5]}).tolist()
    table = pa.table({"x": [1, 5], **ODD})
    assert model.predict(table).tolist() == expected
    pq.write_table(table, tmp_path / "1.parquet")
    pq.write_table(pa.table({"x": [1, 5], "list": ["a", "b"], "more": [1, 2]}), tmp_path / "2.pq")
    assert pd.concat(predict_file(model, tmp_path))["y"].tolist() == expected * 2
    for other in ([], ["a", "b"], {"deep": [1]}):
        assert model.predict({"x": 1, "tags": other}).tolist() == expected[:1]


def test_nor_can_one_that_only_polars_has(model, pl):
    wide, objects = pl.Series([1, 2], dtype=pl.Int128), pl.Series([len, max], dtype=pl.Object)
    table = pl.DataFrame({"x": [1, 5], "wide": wide, "objects": objects, "list": [[1], []]})
    assert model.predict(table).equals(model.predict({"x": [1, 5]}))


@pytest.mark.live_r
def test_nor_can_one_in_a_file_of_r(model, r, tmp_path):
    code = """d <- data.frame(x = c(1, 5), l = I(list(1, sum)), z = 1i, s = rawToChar(as.raw(255)))
        saveRDS(d, f, version = 2)"""
    r.eval(code, f=str(tmp_path / "t.rds"))
    (scored,) = predict_file(model, tmp_path / "t.rds")
    assert scored["y"].tolist() == model.predict({"x": [1, 5]}).tolist()


def test_a_used_column_of_such_a_type_is_named(model):
    with pytest.raises(parity.DataError, match="'x'"):
        model.predict(pa.table({"x": ODD["list"]}))
