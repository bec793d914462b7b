import datetime as dt

import pandas as pd
import pytest

from parity.rlang.values.lifting import from_column, lift
from parity.rlang.values.vectors import Unsupported

DAYS = [dt.date(1970, 1, 3), None]


@pytest.mark.parametrize(
    ("cells", "dtype", "type", "first"),
    [
        ([7, None], "Int64", "integer", "7"),
        ([7, None], "int64[pyarrow]", "integer", "7"),
        ([True, None], "boolean", "logical", "TRUE"),
        (["a", None], "large_string[pyarrow]", "character", "a"),
        (["a", None], "category", "factor", "a"),
        (DAYS, "date32[pyarrow]", "date", "1970-01-03"),
        (DAYS, object, "date", "1970-01-03"),
    ],
)
def test_a_lab_and_a_formula_see_a_column_alike(cells, dtype, type, first):
    for x in (lift(column := pd.Series(cells, dtype=dtype)), from_column(column)):
        assert (x.type, x.texts()) == (type, [first, None])


def test_a_lab_has_dates_but_no_times_of_day():
    midnight = pd.Series(DAYS, dtype="M8[s]")
    assert (lift(midnight).type, from_column(midnight).type) == ("date", "time")
    with pytest.raises(Unsupported, match="datetime64"):
        lift(midnight + pd.Timedelta(hours=1))
