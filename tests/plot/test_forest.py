import pytest

import parity

TRAIN = parity.load_dataset("titanic_train").rename(columns={"Fare": "$fare^$"})
TRAIN = TRAIN.astype({"Pclass": "category"})
FOREST = parity.random_forest(
    "factor(Survived) ~ Pclass + Sex + `$fare^$`", TRAIN, ntree=7, importance=True, seed=1
)


def test_importance_has_a_sorted_panel_per_measure():
    picture = parity.var_imp_plot(FOREST, main="$a^$")
    for ax, measure in zip(picture.axes, ["MeanDecreaseAccuracy", "MeanDecreaseGini"], strict=True):
        expected = FOREST.importance()[measure].sort_values(ascending=False)
        assert [label.get_text() for label in ax.get_yticklabels()] == list(expected.index)
        assert ax.lines[0].get_xdata().tolist() == expected.tolist()
    assert "$fare^$" in picture.svg()
    with pytest.raises(parity.ControlError, match="choose a type"):
        parity.var_imp_plot(FOREST, ax=picture.axes[0])


def test_the_error_has_a_line_per_class():
    lines = parity.plot_forest(FOREST).axes[0].lines
    assert [line.get_ydata()[-1] for line in lines] == FOREST.err_rate.iloc[-1].tolist()


def test_partial_dependence_is_bars_or_a_line():
    bars = parity.partial_plot(FOREST, TRAIN, "Sex", 1).axes[0].patches
    assert [bar.get_height() for bar in bars] == FOREST.partial_dependence(TRAIN, "Sex", 1).tolist()
    picture = parity.partial_plot(FOREST, TRAIN, "$fare^$", n_pt=4)
    assert len(picture.axes[0].lines[0].get_xdata()) == 4 and "$fare^$" in picture.svg()


@pytest.mark.parametrize("k", [1, 2, 3])
def test_a_drawn_tree_has_the_splits_and_leaves_of_get_tree(k):
    forest = parity.random_forest("Sex ~ Pclass + SibSp", TRAIN, ntree=3, maxnodes=6, seed=1)
    texts = [text.get_text() for text in parity.plot_forest_tree(forest, k, None).axes[0].texts]
    expected = ["yes", "no"]
    for _, node in forest.get_tree(k, label_var=True).iterrows():
        if node["status"] == -1:
            expected.append(node["prediction"])
        elif node["split var"] == "SibSp":
            expected.append(f"SibSp <= {node['split point']:g}")
        else:
            levels = [str(at + 1) for at in range(3) if int(node["split point"]) >> at & 1]
            expected.append(f"Pclass = {', '.join(levels)}")
    assert sorted(texts) == sorted(expected)
    assert "…" in parity.plot_forest_tree(forest, k, maxdepth=1).svg()
