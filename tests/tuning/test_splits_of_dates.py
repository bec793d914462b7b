"""To caret, dates, times and durations are classes and not numbers."""

import numpy as np
import pandas as pd
import pytest

import parity

STEPS = np.arange(1, 101) * 7 % 11
TIMES = pd.Series(pd.Timestamp("1997-03-01") + pd.to_timedelta(STEPS * 1000, "h"))
KINDS = {
    "dates": TIMES.dt.date,
    "arrow dates": TIMES.dt.date.astype("date32[pyarrow]"),
    "times": TIMES,
    "zoned times": TIMES.dt.tz_localize("Asia/Tokyo"),
    "durations": pd.Series(pd.to_timedelta(STEPS**5, "s")),
}


@pytest.mark.parametrize("kind", KINDS)
def test_folds_are_carets(r, kind):
    y = KINDS[kind]
    theirs = r.eval("set.seed(4); caret::createFolds(y, 3, list = FALSE)", y=y)
    assert parity.create_folds(y, 3, seed=4).tolist() == theirs.tolist()


def test_a_partition_of_durations_is_carets(r):
    y = KINDS["durations"]
    theirs = r.eval("set.seed(4); caret::createDataPartition(y)[[1]]", y=y)
    assert (np.flatnonzero(parity.create_data_partition(y, seed=4)) + 1).tolist() == theirs.tolist()


@pytest.mark.parametrize("distinct", [4, 11])
def test_strata_of_times_are_rsamples(r, distinct):
    table = pd.DataFrame({"y": TIMES.clip(upper=sorted(set(TIMES))[distinct - 1])})
    theirs = r.eval("set.seed(4); rsample::initial_split(d, strata = y)$in_id", d=table)
    assert (parity.initial_split(table, strata="y", seed=4)[0].index + 1).tolist() == [*theirs]
