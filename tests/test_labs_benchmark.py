import pytest

from benchmarks.labs import main, score, table


def result(*steps):
    plain = {"python": "", "draws": False, "fell_back": ""}
    return {"details": [dict(zip(("status", "r", "note"), s, strict=True)) | plain for s in steps]}


MODEL = [
    ("checked", "x <- 1", ""),
    ("loaded", "m <- e1071::svm(y ~ ., d)", "no rule for svm()"),
    ("loaded", "p <- predict(m, d)", "m was not translated"),
    ("failed", "oops", ""),
    ("setup", "library(e1071)", ""),
]


@pytest.mark.parametrize(
    ("step", "verdict"),
    [
        (("unchecked", "plot(p)", ""), "but for a model"),
        (("loaded", 'train(y ~ ., d, method = "knn")', "why"), "but for a model"),
        (("loaded", 'train(y ~ ., d, trControl = trainControl(method = "cv"))', "why"), "partial"),
        (("loaded", "ave(p)  # as svm(m) does", "why"), "partial"),
        (("loaded", "m <- ave(d$m)", "why"), "partial"),
        (("differing", "x + 1", ""), "DIFFERS"),
    ],
)
def test_only_a_foreign_model_excuses_a_loaded_statement(step, verdict):
    assert score("a", result(*MODEL, step)).verdict == verdict


def test_the_ranking_counts_labs_and_the_share_counts_what_ran():
    often, wide = ("loaded", "f()", "often"), ("loaded", "g()", "wide")
    labs = {"a": [often] * 3 + [wide], "b": [wide], "c": MODEL}
    text = table([score(name, result(*steps)) for name, steps in labs.items()], 10)
    assert "   2      1           2  wide (b)\n   1      0           3  often (a)" in text
    assert "1 of the 8 statements that run in R are translated (12.5%); 1 more fail" in text
    assert "Apart from those of a model that we lack, 1 of 6 are translated (16.7%)." in text
    assert "1 of 3 labs are whole (0) or lack only a model outside our scope (1)" in text


def test_the_share_of_rlike_is_of_translated_statements_that_draw_nothing():
    lab = result(*MODEL, *[("checked", "f()", "")] * 3)
    lab["details"][1] |= {"python": "m = rlike.stored()"}
    lab["details"][-1] |= {"python": "rlike.plot(x)", "draws": True}
    lab["details"][-2] |= {"python": "rlike.f()", "fell_back": "in R"}
    text = table([score("a", lab)], 10)
    assert "1 of the 3 translated statements that draw nothing name rlike (33.3%); 1 fell" in text


@pytest.mark.live_r
def test_a_run_ports_only_what_has_changed(tmp_path, capsys):
    for name in ("labs/good", "labs/empty"):
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "labs/good/lab.R").write_text("1 + 1  # see more.R\n")
    (tmp_path / "labs/good/more.R").write_text("")
    words = [str(tmp_path / "labs"), "--results", str(tmp_path / "results")]
    assert main(words) == 1
    assert capsys.readouterr().err == "empty: ERROR\ngood: whole\n"
    assert main([*words, "go"]) == 0
    assert capsys.readouterr().err == ""
    (tmp_path / "labs/good/more.R").write_text("2")
    assert main([*words, "go", "--report"]) == 0
    assert "From other code, data or options: 1 of the labs." in capsys.readouterr().out


@pytest.mark.live_r
def test_a_lab_over_the_limit_is_ended_and_listed_apart(tmp_path, capsys, monkeypatch):
    (tmp_path / "labs/endless").mkdir(parents=True)
    (tmp_path / "labs/endless/lab.R").write_text("repeat Sys.sleep(1)\n")
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    assert main([str(tmp_path / "labs"), "--results", str(tmp_path), "--limit", "5"]) == 0
    printed = capsys.readouterr().out
    assert "0 of 0 labs are whole" in printed
    assert "Over the time limit, and in none of these figures: endless." in printed
    assert not list(scratch.iterdir())
