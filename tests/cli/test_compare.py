import json
from dataclasses import replace

import pytest

from parity.check.compare import comparison as compare

TITANIC = (
    "compare",
    "Survived ~ Pclass + Sex + Age + SibSp + Fare",
    "titanic_train",
    "--cp",
    "0.005",
)


@pytest.mark.live_r
def test_a_difference_from_scikit_learn_alone_exits_0(cli, tmp_path):
    status, out, err = cli(*TITANIC, "--json", "--html", tmp_path / "page.html")
    found = json.loads(out)
    assert (status, err, found["r"]["same"], found["sklearn"]["same"]) == (0, "", True, False)
    assert "the same tree, bit for bit" in (tmp_path / "page.html").read_text()


@pytest.mark.live_r
def test_a_difference_from_r_exits_1(cli, monkeypatch):
    def spoiled(*arguments, real=compare.rpart, **more):
        fit = real(*arguments, **more)
        return replace(fit, nodes=replace(fit.nodes, wt=fit.nodes.wt * (1 + 2**-52)))

    monkeypatch.setattr(compare, "rpart", spoiled)
    status, out, _ = cli(*TITANIC)
    assert status == 1
    assert (
        "DIFFERENT" in out
        and "fit.frame.loc[1, 'wt']: 891.0000000000002 in Python, 891.0 in R" in out
    )


def test_without_r_it_reports_and_exits_2_unless_r_is_declined(cli, without_r):
    status, out, err = cli(*TITANIC)
    assert status == 2 and "missing-values at node" in out
    assert (
        err
        == "error: the model was not checked against R. Run `parity r install`, or pass --no-r.\n"
    )
    status, out, err = cli(*TITANIC, "--no-r")
    assert (status, err) == (0, "") and "missing-values at node" in out


def test_bad_input_exits_2_and_writes_nothing(cli, tmp_path):
    status, out, err = cli(
        "compare", "Survived ~ Agee", "titanic_train", "--html", tmp_path / "page.html"
    )
    assert (status, out) == (2, "") and "Did you mean 'Age'" in err
    assert not list(tmp_path.iterdir())
    (tmp_path / "d.csv").write_text("x,y\n1,2\n")
    status, _, err = cli("compare", "y ~ x", tmp_path / "d.csv", "--html", tmp_path / "d.csv")
    assert status == 2 and "would replace the input" in err
