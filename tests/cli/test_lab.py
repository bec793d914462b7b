import re

import pytest

from parity.labs import NAMES, boston

FILES = {
    "titanic-rpart": {"scan.png", "submitted.png", "class.png", "kaggle.csv"},
    "titanic-sklearn": {"whole-tree.txt", "whole-tree.png", "training-tree.txt"},
    "lenses": {"tree.pdf", "tree.dot"},
    "titanic-network": {"loss.png", "tree.png"},
    "boston": {"fitted.png", "residuals.png", "tree.png", "model.json"},
}


def test_all_labs_pass_without_r(cli, without_r, tmp_path):
    status, out, err = cli("lab", "all", "-o", "out")
    assert (status, err) == (0, "") and out.endswith("90 figures checked, none off.\n")
    assert "parity r install" in out and "the same  " not in out
    assert re.search(r"submitted: leaves, survivors +13, 135\* +13, 135 +not run +ok", out)
    for name in NAMES:
        assert FILES[name] <= {file.name for file in (tmp_path / "out" / name).iterdir()}


@pytest.mark.live_r
def test_all_labs_pass_with_r(cli, r):
    status, out, err = cli("lab", "all")
    assert (status, err) == (0, "") and out.endswith("107 figures checked, none off.\n")
    assert "not run" not in out


def test_a_figure_that_is_off_exits_with_1(cli, without_r, monkeypatch):
    monkeypatch.setitem(boston.COEFFICIENTS, "rm", "3.859069")
    status, out, _ = cli("lab", "boston")
    assert status == 1 and re.search(r"rm +3.859069 +3.859068 +not run +OFF", out)


def test_bad_input(cli, without_r, tmp_path):
    status, _, err = cli("lab", "lense")
    assert status == 2 and "Did you mean 'lenses'?" in err and not list(tmp_path.iterdir())
    (tmp_path / "taken").touch()
    status, _, err = cli("lab", "lenses", "-o", "taken")
    assert status == 2 and "cannot make the folder" in err
