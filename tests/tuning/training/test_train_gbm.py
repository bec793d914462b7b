import pandas as pd
import pytest

import parity

BOSTON = parity.load_dataset("boston")[["medv", "rm", "lstat"]].head(80)
GRID = {"n_trees": [6, 3], "interaction_depth": [1, 2], "shrinkage": 0.1, "n_minobsinnode": [2, 4]}


def tuned(grid=GRID, **options):
    settings = {"method": "gbm", "resampling": "cv", "number": 2, "seed": 1}
    return parity.train("medv ~ .", BOSTON, tune_grid=grid, **settings | options)


def test_a_dict_is_crossed_as_in_r_and_prints_as_there(r):
    said = r.eval(
        """suppressMessages(library(caret)); set.seed(1)
        grid <- expand.grid(n.trees = c(6, 3), interaction.depth = 1:2, shrinkage = 0.1,
                            n.minobsinnode = c(2, 4))
        fit <- train(medv ~ ., d, method = "gbm", tuneGrid = grid, verbose = FALSE,
                     trControl = trainControl("cv", 2))
        list(text = capture.output(fit), results = as.list(fit$results),
             rmse = fit$resample$RMSE)""",
        d=BOSTON,
    )
    model = tuned()
    assert str(model).split("\n") == list(said["text"])
    assert model.results.to_dict("list") == {k: list(v) for k, v in said["results"].items()}
    assert model.resample["RMSE"].tolist() == list(said["rmse"])


def test_a_table_has_a_candidate_in_each_row_and_a_file_keeps_them(tmp_path):
    results = tuned().results
    model = tuned(results.loc[[0, 7], results.columns[:4]], n_jobs=2)
    assert model.results["n.trees"].tolist() == [3, 6]
    model.save(tmp_path / "m.json")
    again = parity.load_model(tmp_path / "m.json")
    assert (again.best_tune, str(again)) == (model.best_tune, str(model))
    assert again.predict(BOSTON).equals(model.predict(BOSTON))


def test_the_picture_has_a_line_for_each_combination():
    model = tuned()
    (ax,) = model.plot().axes
    *lines, ring = (line for line in ax.lines if len(line.get_xdata()))
    assert [line.get_xdata().tolist() for line in lines] == [[3, 6]] * 4
    assert sorted(y for line in lines for y in line.get_ydata()) == sorted(model.results["RMSE"])
    assert list(ring.get_ydata()) == [model.results["RMSE"].min()]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"grid": {"n_trees": [5]}}, "must have just 'n_trees', 'interaction_depth', 'shrinkage'"),
        ({"grid": pd.DataFrame(columns=list(GRID))}, "no candidates"),
        ({"grid": dict.fromkeys(GRID, range(1, 40))}, "train takes 1 to 100,000"),
        ({"grid": GRID | {"interaction_depth": 50}}, "from 1 to 49"),
        ({"shrinkage": 0.1}, "shrinkage is tuned"),
        ({"distribution": "multinomial"}, "for numbers the distribution must be"),
    ],
)
def test_bad_arguments_are_named(options, message):
    with pytest.raises(parity.ControlError, match=message):
        tuned(**options)


def test_two_classes_are_never_multinomial():
    """caret then gives each class the other's probability."""
    data = BOSTON.assign(medv=(BOSTON["medv"] > 21).astype(int).astype("category"))
    with pytest.raises(parity.ControlError, match="bernoulli or adaboost"):
        parity.train("medv ~ .", data, method="gbm", distribution="multinomial")
    inner = parity.gbm("medv ~ .", data, distribution="multinomial", n_trees=1, seed=1)
    with pytest.raises(parity.ModelFileError, match="which caret misreads"):
        inner.with_outer_levels(("0", "1"))
