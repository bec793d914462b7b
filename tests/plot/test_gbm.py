import numpy as np
import pytest

import parity

TRAIN = parity.load_dataset("titanic_train").rename(columns={"Fare": "$fare^$"}).head(300)
OPTIONS = {"n_trees": 9, "interaction_depth": 3, "seed": 1}
TWO = parity.gbm(
    "Survived ~ Sex + Age + `$fare^$` + Embarked",
    TRAIN,
    distribution="bernoulli",
    train_fraction=0.8,
    cv_folds=2,
    **OPTIONS,
)
THREE = parity.gbm("Pclass ~ Sex + Age", TRAIN, distribution="multinomial", **OPTIONS)


def test_influence_is_ranked():
    for drawn, table in ((TWO, TWO.summary().table), (TWO.summary(1), TWO.summary(1).table)):
        (ax,) = parity.var_imp_plot(drawn).axes
        assert [label.get_text() for label in ax.get_yticklabels()] == table["var"].tolist()
        assert ax.lines[0].get_xdata().tolist() == table["rel.inf"].tolist()


def test_the_errors_have_a_line_each_and_the_best_is_marked():
    *curves, best = parity.perf_plot(TWO, "cv").axes[0].lines
    errors = TWO.train_error, TWO.valid_error, TWO.cv_error
    assert [line.get_ydata().tolist() for line in curves] == [own.tolist() for own in errors]
    assert best.get_xdata()[0] == TWO.perf("cv")
    assert len(parity.perf_plot(THREE).axes[0].lines) == 1


def test_one_variable_is_a_line_or_bars_for_each_class():
    (ax,) = parity.partial_plot(THREE, variable="Age", type="response", n_pt=5).axes
    expected = THREE.partial_dependence("Age", type="response", continuous_resolution=5)
    assert [line.get_ydata().tolist() for line in ax.lines] == expected.T.to_numpy().tolist()
    (ax,) = parity.partial_plot(THREE, TRAIN, "Sex", 2, n_trees=3).axes
    expected = THREE.partial_dependence("Sex", n_trees=3)["2"]
    assert [bar.get_height() for bar in ax.patches] == expected.tolist()
    assert ax.get_ylabel() == "score of Pclass = 2"


def test_two_variables_are_a_map_or_a_line_for_each_level():
    picture = parity.partial_plot(TWO, TRAIN, ["Age", "$fare^$"], n_pt=6)
    grid = TWO.partial_dependence(["Age", "$fare^$"], continuous_resolution=6)
    assert np.array_equal(picture.axes[0].collections[0].get_array().ravel(), grid)
    assert "$fare^$" in picture.svg()
    (ax,) = parity.partial_plot(TWO, TRAIN, ["Sex", "Age"]).axes
    grid = TWO.partial_dependence(["Sex", "Age"])
    for line, name in zip(ax.lines, ax.get_legend().get_texts(), strict=True):
        assert line.get_ydata().tolist() == grid[name.get_text()].tolist()


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: parity.partial_plot(TWO, TRAIN, ["Sex", "Age", "Embarked"]), "one or two"),
        (lambda: parity.partial_plot(TWO, TRAIN, "Age", 1), "multinomial"),
        (lambda: parity.partial_plot(TWO, "Age"), "name the variable"),
        (lambda: parity.var_imp_plot(TWO, type=1), "for a forest"),
        (lambda: parity.perf_plot(THREE, "OOB"), "lacks the method 'OOB'"),
        (lambda: parity.perf_plot(TRAIN), "needs a gbm"),
    ],
)
def test_what_cannot_be_drawn_is_named(draw, message):
    with pytest.raises(parity.ControlError, match=message):
        draw()
