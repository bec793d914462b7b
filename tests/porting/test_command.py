import json

import pytest

from parity.cli.main import main

LAB = (
    'library(stats)\nView(cars)\nx <- abs(-2)\nplot(cars$speed)\ny <- rlogis(1)\nstop("\\033[2J")\n'
)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lab.R").write_text(LAB)

    def command(*arguments):
        with pytest.raises(SystemExit) as end:
            main(["port", *arguments])
        return end.value.code, *capsys.readouterr()

    return command


@pytest.mark.live_r
def test_table_then_json(run, tmp_path):
    status, out, _ = run("lab.R", "-o", "out")
    assert status == 0
    assert "   2  skipped                    View(cars)\n" in out
    assert "4 statements: 2 translated (50%), of which 2 checked; 1 loaded from R" in out
    assert "both sides got 1" in out
    assert "\x1b" not in out
    assert {"lab.py", "test_lab.py"} <= {path.name for path in (tmp_path / "out").iterdir()}

    status, out, _ = run("lab.R", "-o", "out", "--force", "--json", "--quick")
    counts = {"statements": 4, "translated": 2, "loaded": 1, "differing": 0, "failed": 1}
    assert status == 0
    assert counts.items() <= json.loads(out).items()


@pytest.mark.live_r
def test_a_model_that_only_r_has_is_explained_once(run, tmp_path):
    lab = "fit <- loess(dist ~ speed, cars)\nsummary(fit)\nagain <- fit\npredict(again)\n"
    (tmp_path / "lab.R").write_text(f"{lab}rlogis(1)\n")
    words = " ".join(run("lab.R", "-o", "out", "--quick")[1].split())
    assert "no rule for loess(); what uses its result is loaded too: lines 2, 3, 4 " in words
    assert "was not translated" not in words
    assert "no rule for rlogis()" in words


@pytest.mark.live_r
def test_a_difference_exits_with_1(run, plant):
    plant("abs", "-2")
    status, out, _ = run("lab.R", "-o", "out")
    assert status == 1
    assert "x   Python: -2.0   R: 2.0" in out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["none.R", "-o", "out"], "there is no file 'none.R'"),
        (["lab.R", "-o", "."], "is not empty"),
        (["lab.R", "-o", "out", "--data", "none"], "--data needs a folder"),
        (["lab.R", "-o", "out", "--timeout", "0"], "timeout must be a positive number"),
        (["lab.R", "-o", "out", "--encoding", "none"], "there is no text encoding"),
    ],
)
def test_bad_input_writes_nothing(run, tmp_path, arguments, message):
    status, _, err = run(*arguments)
    assert status == 2
    assert message in err
    assert [path.name for path in tmp_path.iterdir()] == ["lab.R"]
