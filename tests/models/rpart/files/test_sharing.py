"""A saved model holds no training rows unless asked."""

import gzip

import numpy as np
import pandas as pd
import pytest

import parity
from tests.models.rpart.saved_models import FILES, METHODS, bits, rows, saved

RNG = np.random.default_rng(1)
PATIENTS = pd.DataFrame(
    {"x": np.arange(60.0), "y": np.arange(60) + RNG.random(60), "w": RNG.random(60) + 1}
).rename(index="patient-{}".format)
PATIENTS.iloc[5, 1] = np.nan
PATIENTS["note"] = [f"secret-{k}" if k % 3 else None for k in range(60)]


@pytest.fixture(scope="module")
def fit():
    options = {"weights": "w", "subset": "x > 1", "seed": 7}
    return parity.rpart("y ~ x + is.na(note)", PATIENTS, **options).prune(0.05)


def content(file):
    return file.read_bytes() if file.suffix == ".json" else gzip.decompress(file.read_bytes())


@pytest.mark.parametrize("name", ["fit.json", "fit.rds"])
def test_rows_are_saved_only_if_asked(fit, tmp_path, name):
    file, row = tmp_path / name, PATIENTS.loc["patient-17"]
    numbers = [row["y"], row["w"]]
    as_r = [np.array(number, ">f8").tobytes() for number in numbers]
    traces = [b"patient-17", *(as_r if name == "fit.rds" else (b"%r" % float(n) for n in numbers))]
    fit.save(file, keep_rows=True)
    assert all(trace in content(file) for trace in traces)
    assert parity.load_tree(file).residuals().equals(fit.residuals())
    fit.save(file)
    assert not any(trace in content(file) for trace in [*traces, b"secret"])

    loaded = parity.load_tree(file)
    assert str(loaded) == str(fit) and "1 observation deleted" in str(loaded)
    assert (loaded.seed, loaded.sample_kind, loaded.inputs) == (7, "Rejection", fit.inputs)
    for use in (loaded.predict, loaded.residuals, loaded.xpred, lambda: loaded.where):
        with pytest.raises(parity.ParityError, match=r"no training rows.*keep_rows.*with_rows"):
            use()
    assert bits(loaded.with_rows(PATIENTS).training) == bits(fit.training)
    assert loaded.xpred(seed=1, data=PATIENTS).equals(fit.xpred(seed=1))


def test_other_rows_are_not_taken_for_the_training_rows(fit):
    for table in (PATIENTS.head(50), PATIENTS.assign(y=-PATIENTS["y"]), PATIENTS.assign(w=1)):
        with pytest.raises(parity.DataError, match="do not give this tree"):
            fit.with_rows(table)


@pytest.mark.live_r
def test_rows_that_r_spelled_out_in_the_call_are_left_out(r, tmp_path):
    code = "do.call(rpart::rpart, list(y ~ x, d, weights = d$w))"
    fit = r.eval(code, d=PATIENTS)
    weight = f"{PATIENTS['w'].iloc[17]:.15g}"
    assert weight in fit.call
    for file in (tmp_path / "fit.json", tmp_path / "fit.rds"):
        fit.save(file)
        assert weight.encode() not in content(file)
        assert "weights = weights" in parity.load_tree(file).call


@pytest.mark.live_r
def test_r_uses_a_tree_without_rows(r, fit, tmp_path):
    fit.save(tmp_path / "fit.rds")
    r.eval("library(rpart); fit <- readRDS(f); NULL", f=str(tmp_path / "fit.rds"))
    assert list(r.eval("unname(predict(fit, d))", d=PATIENTS)) == fit.predict(PATIENTS).tolist()
    assert list(r.eval("capture.output(prune(fit, 0.5))")) == str(fit.prune(0.5)).split("\n")


@pytest.mark.live_r
def test_a_tree_is_not_taken_out_of_its_wrapper(r, tmp_path):
    r.eval(
        """model <- caret::train(iris[1:4], iris$Species, method = "rpart", preProcess = "scale",
            tuneLength = 1, trControl = caret::trainControl("none"))
        saveRDS(model, paste0(f, ".rds")); save(model, file = paste0(f, ".RData"))""",
        f=str(tmp_path / "model"),
    )
    for name, part in (("model.rds", None), ("model.rds", "finalModel"), ("model.RData", None)):
        with pytest.raises(
            parity.ModelFileError, match=r"an R train, which is no tree.*load_model"
        ):
            parity.load_tree(tmp_path / name, part)


@pytest.mark.parametrize("method", METHODS)
def test_version_2_files_open_for_good(method):
    tree = parity.load_tree(FILES / f"{method}-v2.json")
    assert tree.training is None and str(tree) == str(saved(method))
    assert (bits(tree.nodes), tree.inputs) == (bits(saved(method).nodes), saved(method).inputs)
    theirs = (FILES / f"{method}.predicted").read_text().split()
    assert tree.predict(rows(), type="vector").tolist() == list(map(float.fromhex, theirs))


def test_a_version_2_file_keeps_units_marks_and_what_terms_learned():
    tree = parity.load_tree(FILES / "typed-v2.json")
    assert tree.training.index[0] == "row-0"
    new = {"day": ["2024-01-05", "2024-02-25"], "x": [-99, 59], "wait": ["04:00:00", "55:00:00"]}
    assert tree.predict(new).tolist() == [tree.predict().iloc[4], tree.predict().iloc[55]]
    assert [column.unit for column in tree.inputs.columns] == ["days", "hours", None]
    assert tree.inputs.learned[0][0] == "cut(x, 4)" and tree.inputs.columns[2].na == ("-99",)
