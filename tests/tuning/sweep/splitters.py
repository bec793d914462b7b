"""Random cases for each splitter, and parity's rows for them, spelt as R's are."""

import numpy as np
import pandas as pd
import pytest

import parity
from parity.rlang.rng import Stream, get_state
from parity.tuning import resamples
from parity.tuning.labels import read_column
from tests.tuning.sweep.columns import KINDS, column, pick, some

NAMES = (
    "create_data_partition", "create_folds", "create_multi_folds", "create_resample",
    "down_sample", "up_sample", "sample_split", "initial_split", "vfold_cv",
)  # fmt: skip


def make_case(name, rng, most_rows=300):
    n = int(np.exp(rng.uniform(np.log(4), np.log(most_rows))))
    kinds, missing = (("factor",), 0) if name.endswith("_sample") else (KINDS, 0.2)
    y = column(rng, n, kinds, missing)
    if name.startswith("create") and y.dtype == float:
        y = y.fillna(y[0] + 1) if y.nunique() > 1 else y.fillna(0) + 2  # caret fails on the others.
    share = pick(rng, 0.07, 0.29, 0.5, 0.7, 0.75, 0.8, round(rng.uniform(0.3, 0.95), 3))
    k, times = int(rng.integers(2, 13)), pick(rng, 1, 1, 2, 3, 11)
    strata = some(rng, breaks=int(rng.integers(2, 8)), pool=pick(rng, 0.0, 0.05, 0.2, 0.45))
    strata = {"strata": "y", **strata} if rng.random() < 0.8 else {}
    options = {
        "create_data_partition": some(rng, p=share, times=times, groups=int(rng.integers(1, 9))),
        "create_folds": some(rng, k=k),
        "create_multi_folds": some(rng, k=k, times=times),
        "create_resample": some(rng, times=times),
        "sample_split": {"split_ratio": pick(rng, share, share, int(rng.integers(1, n)))},
        "initial_split": strata | {"prop": max(share, 0.5 if n < 100 else 0)},
        "vfold_cv": strata | {"v": min(k, n - 1)} | some(rng, repeats=times),
    }.get(name, {})
    return {"d": pd.DataFrame({"row": np.arange(1, n + 1), "y": y}), "options": options}


def _rows(masks):
    return {name: np.flatnonzero(mask) + 1 for name, mask in masks.items()}


def _answer(name, d, options):
    split = getattr(parity, name)
    if name == "create_data_partition":
        masks = split(d["y"], **options)
        return _rows(masks if isinstance(masks, dict) else {"Resample1": masks})
    if name == "create_folds":
        copy = Stream()
        copy.set_state(get_state())
        listed = resamples.folds(read_column("y", d["y"]), options.get("k", 10), False, copy)
        return {key: rows + 1 for key, rows in listed.items()} | {"all": split(d["y"], **options)}
    if name == "create_multi_folds":
        return _rows(split(d["y"], **options))
    if name == "create_resample":
        return {key: rows + 1 for key, rows in split(d["y"], **options).items()}
    if name == "sample_split":
        return _rows({"rows": split(d["y"], **options)})
    if name == "initial_split":
        learn, test = split(d, **options)
        return {"learn": learn["row"], "test": test["row"]}
    if name == "vfold_cv":
        return _rows(split(d, **options))
    return dict(split(d[["row"]], d["y"]).items())


def compare(name, case, theirs):
    answer = _answer(name, case["d"], case["options"])
    ours = [(key, " ".join(map(str, rows))) for key, rows in answer.items()]
    assert ours == list(theirs.items()), f"ours {ours}\ntheirs {theirs}"


def explain(name, case, r_error):
    assert name in ("initial_split", "vfold_cv"), r_error
    with pytest.raises(parity.DataError, match="leaves none to train on"):
        _answer(name, case["d"], case["options"])
    return "both fail"
