import pytest

AGE = ("cutpoints", "Survived ~ Age", "titanic_train")


def test_the_labs_loop(cli, tmp_path):
    status, out, _ = cli(*AGE, "--grid", "0.5:89.5:0.5", "--missing", "group", "--plot", "a.svg")
    _, *rows, _, last = out.splitlines()
    cells = {row.split()[0]: row.split()[1:] for row in rows}
    assert status == 0 and len(cells) == 179
    assert (cells["45"][-1], cells["10"][-1]) == ("0.4840546", "0.4813727")
    assert cells["89.5"][:4] == ["714", "0", "0.4061625", "NA"]
    assert last == "Least RMSE: 0.4791137 at 6 and 6.5"
    assert "0.4791137" in (tmp_path / "a.svg").read_text()


def test_rparts_view(cli):
    assert cli(*AGE, "--top", "1").out.splitlines() == [
        "cut  n_left  n_right  mean_left  mean_right  deviance       rmse",
        "6.5      47      667  0.7021277   0.3853073  167.8058  0.4847908",
        "",
        "Least RMSE: 0.4847908 at 6.5",
    ]


def test_a_grid_point_equals_the_same_decimal_in_the_data(cli, tmp_path):
    (tmp_path / "a.csv").write_text("x,y\n0.9,0\n1,1\n")  # In doubles, 3 * 0.3 is below 0.9.
    out = cli("cutpoints", "y ~ x", "a.csv", "--grid", "0:0.9:0.3").out
    assert out.endswith("Least RMSE: 0 at 0.9\n")


@pytest.mark.parametrize(
    "grid",
    ["1:5", "a:b:c", "5:1:1", "5:1:-1", "1:5:0", "1:inf:1", "nan:1:1", "0:1:inf", "0:1:1e-9"],
)
def test_a_bad_grid_is_refused(cli, grid):
    status, out, err = cli(*AGE, "--grid", grid)
    assert (status, out) == (2, "") and err.startswith("error: --grid")
