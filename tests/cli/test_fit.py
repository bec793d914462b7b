import pytest

import parity

FORMULA = "Survived ~ Pclass + Sex + Age"


def test_every_option_reaches_rpart(cli, without_r):
    controls = {"cp": 0.002, "minsplit": 30, "minbucket": 4, "maxdepth": 4, "maxcompete": 2}
    controls |= {"maxsurrogate": 1, "usesurrogate": 2, "surrogatestyle": 1, "xval": 5, "seed": 3}
    controls |= {"method": "class", "weights": "Pclass", "subset": "Fare > 7", "n_jobs": 1}
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in controls.items()]
    flags += ["--split", "information", "--prior", "0.75,0.25", "--loss", "0,1;3,0"]
    flags += ["--cost", "Age=2", "--save", "fit.json"]
    parms = {"split": "information", "prior": [0.75, 0.25], "loss": [[0, 1], [3, 0]]}
    train = parity.load_dataset("titanic_train")
    with pytest.warns(parity.ParityWarning, match="transposed"):
        expected = parity.rpart(FORMULA, train, parms=parms, cost={"Age": 2}, **controls)
    assert cli("fit", FORMULA, "titanic_train", *flags)[:2] == (0, f"{expected}\n")
    saved = parity.load_tree("fit.json")
    parity.assert_same(saved, expected)
    assert saved.control == expected.control and saved.n_leaves > 2


@pytest.mark.parametrize("rule", ["min", "1se", 0.05])
def test_pruning_and_showing(cli, rule):
    fit = parity.rpart(FORMULA, parity.load_dataset("titanic_train"), cp=0.0, seed=1).prune(rule)
    shows = ["--show", "cp", "--show", "summary"]
    done = cli("fit", FORMULA, "titanic_train", "--cp=0", "--seed=1", "--prune", rule, *shows)
    assert done == (0, f"{fit.cp_text()}\n\n{fit.summary()}\n", "")


def test_rules_line_up_under_wide_characters(cli, tmp_path):
    (tmp_path / "a.csv").write_text("x,y\n1,否\n2,[red]\n", "utf-8")
    assert cli("fit", "y ~ x", "a.csv", "--minsplit=2", "--show=rules").out.splitlines() == [
        "node  n  prediction  rule",
        "   2  1       [red]  x >= 1.5",
        "   3  1          否  x < 1.5",
    ]


def test_table_options_reach_the_reader(cli, tmp_path):
    content = "Title\nzone;âge;y\n01;1,000;1\n02;?;2\n01;3,000;1\n"
    (tmp_path / "a.csv").write_text(content, "cp1252")
    flags = ["--skip=1", "--na=?", "--encoding=cp1252", "--text=zone", "--decimal=,"]
    assert "zone=02 1 " in cli("fit", "y ~ zone + âge", "a.csv", "--minsplit=2", *flags).out


def test_pictures(cli, tmp_path):
    assert cli("fit", FORMULA, "titanic_train", "--plot=a.svg", "--plotcp=b.svg").status == 0
    assert cli("fit", FORMULA, "titanic_train", "--plot=c.dot").status == 0
    assert ">Sex = male<" in (tmp_path / "a.svg").read_text()
    assert "minimum + 1 SE" in (tmp_path / "b.svg").read_text()
    assert '1 -> 2 [label="Sex = male"]' in (tmp_path / "c.dot").read_text()


@pytest.mark.filterwarnings("default")
def test_a_prior_on_a_regression_tree_is_not_ignored_silently(cli):
    assert "--prior has no effect" in cli("fit", FORMULA, "titanic_train", "--prior=0.5,0.5").err


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--prune", "best"], "--prune needs min, 1se or a number"),
        (["--prior", "half"], "--prior needs numbers"),
        (["--loss", "0,1,3,0"], "--loss needs a square matrix"),
        (["--cost", "2"], "--cost needs a predictor and a number"),
        (["--maxdepth", "31"], "maxdepth must be"),
        (["--save", "fit.json", "--plot", "a.gif"], "--plot needs a name that ends in"),
        (["--save", "fit.pkl"], "--save needs a name that ends in"),
        (["--save", "nowhere/fit.json"], "no such folder"),
        (["--save", "."], "is a folder"),
        (["--plot", "a.png", "--plotcp", "./a.png"], "name the same file"),
        (["--xval=0", "--save", "fit.json", "--plotcp", "a.png"], "needs cross-validation"),
    ],
)
def test_bad_options_write_nothing(cli, tmp_path, flags, message):
    status, out, err = cli("fit", FORMULA, "titanic_train", *flags)
    assert (status, out, list(tmp_path.iterdir())) == (2, "", []) and message in err
