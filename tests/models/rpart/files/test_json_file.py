import datetime
import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

import parity
from parity import ModelFileError, ParityWarning
from parity.models.common.model_json import model_from_json, model_to_json
from tests.models.rpart.saved_models import FILES, METHODS, bits, deep_view, rows, saved, use

ROWS = 60
DAYS = pd.date_range("2020-03-01", periods=ROWS)


def tree_to_json(tree):
    return model_to_json(tree, keep_rows=True)


def tree_from_json(content):
    return model_from_json(content, parity.Tree)


def again(tree):
    return tree_from_json(tree_to_json(tree))


def with_index(index):
    tree = saved("class")
    return replace(tree, training=replace(tree.training, index=index))


@pytest.mark.parametrize("method", METHODS)
def test_version_1_files_open_for_good(method):
    tree = parity.load_tree(FILES / f"{method}-v1.json")
    # Version 1 did not say whether a column of numbers had held dates.
    known = tuple(replace(c, type=c.type.replace("unknown", "number")) for c in tree.inputs.columns)
    assert bits(replace(tree, inputs=replace(tree.inputs, columns=known))) == bits(saved(method))
    theirs = (FILES / f"{method}.predicted").read_text().split()
    assert tree.predict(rows(), type="vector").tolist() == list(map(float.fromhex, theirs))


@pytest.mark.parametrize("method", METHODS)
def test_round_trip(method):
    assert bits(again(saved(method))) == bits(saved(method))


def test_a_scikit_learn_view_round_trips():
    assert bits(replace(again(deep_view()), inputs=deep_view().inputs)) == bits(deep_view())


def test_a_fit_is_saved_without_its_predictors():
    data = pd.DataFrame({"x": np.arange(40) + 0.123456, "y": np.arange(40.0) // 20})
    tree = parity.rpart("y ~ x", data, weights=np.arange(40) + 1.0, cost=[2], seed=1)
    assert b"0.123456" not in tree_to_json(tree)
    assert bits(again(tree)) == bits(tree)
    assert again(tree).source is None


SPECIAL = [1 << 63, 0x7FF << 52, 0xFFF << 52, 0x7FF8 << 48, 0xFFF8 << 48, (0x7FF << 52) + 1954, 1]


@given(st.lists(st.integers(0, 2**64 - 1) | st.sampled_from(SPECIAL), min_size=1, max_size=9))
def test_every_double_keeps_its_bits_in_strict_json(patterns):
    tree = saved("anova")
    dev = np.resize(np.array(patterns, np.uint64), len(tree.nodes)).view(np.float64)
    tree = replace(tree, nodes=replace(tree.nodes, dev=dev))
    json.loads(tree_to_json(tree), parse_constant=pytest.fail)
    assert again(tree).nodes.dev.tobytes() == dev.tobytes()


@pytest.mark.parametrize(
    "index",
    [
        pd.RangeIndex(5, 5 + 2 * ROWS, 2, name="id"),
        pd.Index(np.arange(ROWS, dtype=np.uint64) + 2**63),
        pd.Index([np.nan, -np.inf, *np.arange(ROWS - 2) / 3], dtype="float32"),
        pd.Index(["é", None, "NaN"] * 20, dtype="str", name=("a", 1)),
        pd.Index([1, None] * 30, dtype="Int64"),
        pd.Index([True, False] * 30),
        pd.Index([1, "1", 1.5, None, (1, "a"), datetime.date(2020, 1, 1)] * 10, dtype=object),
        pd.CategoricalIndex(["b", None] * 30, ["b", "a"], ordered=True),
        pd.CategoricalIndex(pd.cut(np.arange(ROWS), 3)),
        DAYS.as_unit("s"),
        DAYS.tz_localize("Europe/Paris"),
        DAYS.tz_localize("UTC"),
        DAYS.tz_localize(datetime.timezone(datetime.timedelta(hours=-3))),
        DAYS - DAYS[3],
        DAYS.to_period("M"),
        pd.MultiIndex.from_product([["a", "b"], DAYS[:30]], names=["who", None]),
    ],
    ids=lambda index: f"{type(index).__name__} {index.dtype}",
)
def test_the_training_index_round_trips(index):
    loaded = again(with_index(index)).training.index
    assert type(loaded) is type(index)
    pd.testing.assert_series_equal(pd.Series(0, loaded), pd.Series(0, index), check_freq=False)


def test_labels_with_no_json_form_become_text():
    with pytest.warns(ParityWarning, match="row labels of type time are saved as text"):
        loaded = again(with_index(pd.Index([datetime.time(9)] * ROWS)))
    assert loaded.training.index[0] == "09:00:00"


def edited(method, path, value):
    document = inner = json.loads((FILES / f"{method}-v1.json").read_bytes())
    for key in path[:-1]:
        inner = inner[key]
    inner[path[-1]] = value
    return json.dumps(document).encode()


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        (["version"], 4, "format version 4, and this release reads up to 3; upgrade"),
        (["version"], "1", "'version' is damaged"),
        (["format"], "other", "not a model saved by parity"),
        (["method"], "anova", "the classes do not suit the method"),
        (["formula"], "kind ~ size", "other predictors"),
        (["formula"], "kind ~ colour + size + grade + new", "'colour' where the tree has 'size'"),
        (["formula"], "kind ~ system('ls')", "formula cannot be read"),
        (["ylevels"], ["a", "b"], "yval2 has the shape"),
        (["ylevels", 0], "b", "duplicate among the classes"),
        (["variables", 0, "kind"], "date", "unknown kind"),
        (["variables", 1, "levels"], ["red", "grün"], "ncat is not its number of levels"),
        (["control", "usesurrogate"], 3, "usesurrogate is 3"),
        (["cost"], [1], "cost has the shape"),
        (["parms", "prior"], [1], "prior has the shape"),
        (["nodes", "left", 0], 0, "not one tree in preorder"),
        (["nodes", "right", 0], 10**6, "not one tree in preorder"),
        (["nodes", "right", 0], 2**40, "'nodes' is damaged"),
        (["nodes", "n", 0], 1.5, "found float where int belongs"),
        (["nodes", "dev", 0], "many", "'many' is not a number"),
        (["nodes", "dev", 0], float("nan"), "JSON has no NaN"),
        (["nodes", "yval", 0], 4, "yval holds 4.0"),
        (["nodes", "ncompete", 0], 0, "splits' var has the shape"),
        (["nodes", "nsurrogate", -1], 1, "leaves' nsurrogate"),
        (["splits", "var", 0], -1, "var holds -1"),
        (["splits", "csplit"], [], "factor splits' index"),
        (["splits", "csplit", 0, 0], 4, "csplit holds 4"),
        (["cptable", 0, 1], "NaN", "nsplit holds nan"),
        (["importance", 0, 0], "ghost", "importance has no predictor"),
        (["training", "where", 0], 0, "where holds 0"),
        (["training", "index", "dtype"], "category", "index is of an unknown kind"),
        (["training", "y", 0], 9, "y holds 9.0"),
        (["training", "dropped"], [99], "dropped rows holds 99"),
    ],
)
def test_an_inconsistent_file_is_refused(path, value, message):
    with pytest.raises(ModelFileError, match=message):
        tree_from_json(edited("class", path, value))


def places(value, path=()):
    if path:
        yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(min(len(value), 3)):
            yield from places(value[key], (*path, key))


PLACES = [
    (method, path)
    for method in METHODS
    for path in places(json.loads((FILES / f"{method}-v1.json").read_bytes()))
]
SCALARS = st.integers(-2, 5) | st.integers() | st.floats(allow_nan=False, allow_infinity=False)
SCALARS |= st.sampled_from([None, True, "NaN", "Inf", "", "factor", "numeric", "exp", "\ud800"])
ANY_JSON = SCALARS | st.lists(SCALARS | st.lists(SCALARS, max_size=2), max_size=3) | st.just({})


@settings(max_examples=400)
@given(st.sampled_from(PLACES), ANY_JSON)
def test_any_edit_gives_a_usable_tree_or_an_error(place, value):
    try:
        tree = tree_from_json(edited(*place, value))
    except ModelFileError:
        return
    use(tree)
