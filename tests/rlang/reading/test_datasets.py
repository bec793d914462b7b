import numpy as np
import pytest
from numpy.testing import assert_array_equal

import parity
from parity.base.shipped import shipped
from parity.rlang.reading.datasets import NAMES, open_data

R_TYPES = {"i": "integer", "f": "double", "O": "character"}


@pytest.mark.live_r
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", NAMES)
def test_every_cell_is_what_r_reads(r, name):
    ours = parity.load_dataset(name)
    theirs = r.eval_object("read.csv(path)", path=str(shipped("data", f"{name}.csv")))
    assert list(ours) == theirs.names
    for label, column in theirs.items():
        assert R_TYPES[ours[label].dtype.kind] == column.type
        if column.type == "character":
            assert ours[label].tolist() == column.data
        else:
            expected = np.where(column.is_na(), np.nan, column.data)
            assert_array_equal(ours[label].to_numpy(float, na_value=np.nan), expected)


def test_every_set_is_credited_and_documented():
    assert len(NAMES) == 6
    for name in NAMES:
        assert f"`{name}`" in shipped("data", "README.md").read_text()
        assert f'"{name}"' in parity.load_dataset.__doc__


def test_a_file_wins_over_a_bundled_name_and_a_folder_does_not(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "boston").write_text("mine\n1\n")
    (tmp_path / "lenses").mkdir()
    assert list(open_data("boston")) == ["mine"]
    assert open_data("lenses").shape == (24, 5)


def test_options_reach_a_bundled_set():
    assert open_data("titanic_train", na=[""])["Embarked"].isna().sum() == 2


@pytest.mark.parametrize("reader", [parity.load_dataset, open_data])
def test_an_unknown_name_gets_the_nearest(reader):
    with pytest.raises(parity.DataError, match="Did you mean 'boston'"):
        reader("Bostn")
