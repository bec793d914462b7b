import gzip
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import parity
from parity import ModelFileError, ParityError
from parity.models.common import files
from tests.models.rpart.saved_models import FILES, METHODS, bits, deep_view, saved


@pytest.mark.parametrize("suffix", [".json", ".rds", ".RData", ".rda"])
@pytest.mark.parametrize("method", METHODS)
def test_round_trip(tmp_path, method, suffix):
    saved(method).save(tmp_path / f"fit{suffix}", keep_rows=True)
    assert bits(parity.load_tree(tmp_path / f"fit{suffix}")) == bits(saved(method))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "it is empty"),
        (b"a,b\n1,2\n", "neither a model saved by parity nor a file saved by R"),
        (b"\x80\x04\x95pickle", "neither"),
        (b'{"a": 1}', "not a model saved by parity"),
        (b'{"a":' * 100_000, "is not JSON"),
        (gzip.compress(b"a,b\n1,2\n"), "not written by R"),
        ((FILES / "class-v1.json").read_bytes()[:-40], "cut short"),
        ((FILES / "class.rds").read_bytes()[:-40], "cut short"),
    ],
    ids=["empty", "csv", "pickle", "json", "nested", "gzip", "half json", "half rds"],
)
def test_foreign_and_truncated_files(tmp_path, content, message):
    (tmp_path / "model").write_bytes(content)
    with pytest.raises(ModelFileError, match=f"cannot load '.*model': .*{message}"):
        parity.load_tree(tmp_path / "model")


def test_paths_that_are_no_file(tmp_path):
    for path, message in [(tmp_path / "no", "No such"), (tmp_path, "directory"), (3, "the path")]:
        with pytest.raises(ModelFileError, match=message):
            parity.load_tree(path)
    with pytest.raises(ParityError, match="cannot write"):
        saved("anova").save(tmp_path / "no" / "fit.json")


@pytest.mark.parametrize("file", ["class.rds", "class-v1.json"])
def test_a_name_where_there_is_none(file):
    with pytest.raises(ModelFileError, match="leave out name='fit'"):
        parity.load_tree(FILES / file, name="fit")


def test_a_file_over_the_limit(tmp_path):
    with (tmp_path / "big.json").open("wb") as stream:
        stream.truncate(files.MAX_FILE_BYTES + 1)
    with pytest.raises(ModelFileError, match="larger than the limit of 1 GiB"):
        parity.load_tree(tmp_path / "big.json")


def test_what_is_saved_is_within_the_limits(tmp_path, monkeypatch):
    tree = saved("class")
    monkeypatch.setattr(files, "MAX_EXPANDED_BYTES", 1000)
    with pytest.raises(ModelFileError, match="decompresses to more than the limit"):
        parity.load_tree(FILES / "class.rds")
    tree.save(tmp_path / "fit.rds", keep_rows=True)
    assert bits(parity.load_tree(tmp_path / "fit.rds")) == bits(tree)
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 1000)
    with pytest.raises(ModelFileError, match="larger than the limit"):
        tree.save(tmp_path / "fit.json")


@pytest.mark.parametrize(
    ("make", "name", "message"),
    [
        (lambda: saved("anova"), "fit.pkl", r"must end in \.json"),
        (deep_view, "fit.rds", "a scikit-learn tree has no form in R"),
        (lambda: replace(saved("anova"), cost=np.ones(1)), "fit.json", "cost has the shape"),
    ],
)
def test_a_refused_save_keeps_the_old_file(tmp_path, make, name, message):
    (tmp_path / name).write_text("old")
    with pytest.raises(ModelFileError, match=message):
        make().save(tmp_path / name)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_more_predictors_than_python_can_recurse(tmp_path):
    data = pd.DataFrame(np.random.default_rng(1).normal(size=(30, 1200))).add_prefix("x")
    tree = parity.rpart("x0 ~ .", data, xval=0)
    tree.save(tmp_path / "wide.rds")
    assert parity.load_tree(tmp_path / "wide.rds").predict(data).equals(tree.predict(data))
