"""Models in a port, beyond the idioms: saved ones, wrong ones, and where R rests on chance."""

from dataclasses import replace

import pandas as pd
import pytest

import parity
from parity.base.errors import ParityWarning
from parity.models.forest import fit
from parity.porting import rlike
from parity.rlang.values.vectors import Unsupported

SAVED_AND_FOREIGN = """
    set.seed(1)
    forest <- randomForest::randomForest(Kyphosis ~ ., kyphosis, ntree = 2)
    line <- lm(Age ~ Start, kyphosis)
    save(forest, line, file = "models.RData")
    rm(forest, line)
    load("models.RData")
    predict(line, kyphosis)
    set.seed(2)
    predict(forest, kyphosis)
    noquote(predict(forest, kyphosis))
    table(predict(forest, kyphosis), kyphosis$Number)
    parted <- glm(Start > 9 ~ Start + Age, binomial, kyphosis)
    sure <- glm(Kyphosis ~ Start + Age, binomial, kyphosis)
"""


@pytest.mark.live_r
def test_saved_models_predict_and_chance_is_named(ported):
    lab = ported(SAVED_AND_FOREIGN)
    assert lab.report.counts["differing"] == 0
    for start in ("load", "predict(line", "predict(forest", "sure"):
        assert (lab.step(start).status, lab.step(start).note) == ("checked", "")
    assert lab.step("table").status == "unchecked"
    assert "tied-votes" in lab.step("table").note
    assert "separated" in lab.step("parted").note


@pytest.mark.live_r
def test_a_wrong_model_differs(ported, monkeypatch):
    grow, fit_glm = fit.random_forest, parity.glm

    def nudged(*arguments, **options):
        model = fit_glm(*arguments, **options)
        return replace(model, estimates=model.estimates * 1.01)

    monkeypatch.setattr(fit, "random_forest", lambda *a, **k: grow(*a, **k | {"nodesize": 9}))
    monkeypatch.setattr("parity.models.linear.fit.glm", nudged)
    lab = ported("""
        forest <- randomForest::randomForest(Kyphosis ~ ., kyphosis, ntree = 2)
        parted <- glm(Start > 9 ~ Start + Age, binomial, kyphosis)
        sure <- glm(Kyphosis ~ Start + Age, binomial, kyphosis)
    """)
    assert lab.statuses == ["differing"] * 3
    assert "forest$predicted" in lab.step("forest").note


@pytest.mark.live_r
def test_polynomial_scores_do_not_excuse_a_wrong_tree(ported, plant):
    plant("prune", "A.prune(0.2)")
    lab = ported("""
        d <- data.frame(x = sqrt(1:60), y = 1:60 %% 3 + 1:60 / 9)
        fit <- rpart(y ~ poly(x, 2), d)
        small <- prune(rpart(y ~ poly(x, 2), d), 0.02)
    """)
    assert lab.step("fit").status == "checked" or "rounded-scores" in lab.step("fit").note
    assert lab.step("small").status == "differing"


def test_a_forest_warns_where_it_follows_r_in_shifting_codes():
    table = pd.DataFrame({"port": list("abc") * 10, "y": list("nyn") * 10})
    rlike.set_seed(1)
    forest, new = (
        rlike.random_forest("y ~ port", table, ntree=5),
        pd.DataFrame({"port": ["b", "c"]}),
    )
    with pytest.warns(ParityWarning, match="takes some values of 'port' for others"):
        assert rlike.predict(forest, new).tolist() == ["n", "y"]
    assert forest.predict(new).tolist() == ["y", "n"]


TOWNS = parity.load_dataset("boston")[["medv", "rm", "age"]].head(60)


@pytest.mark.parametrize(
    ("function", "options"),
    [
        (rlike.rpart, {"seed": 1}),
        (rlike.rpart, {"na_action": "na.bridge"}),
        (rlike.train, {"method": "rpart2", "folds": 3}),
        (rlike.train, {"method": "rf", "seed": 3}),
        (rlike.train, {"method": "lm", "offset": 3}),
        (rlike.random_forest, {"seed": 1}),
    ],
)
def test_a_fit_refuses_by_name_what_it_would_not_use(function, options):
    with pytest.raises(Unsupported, match=[*options][-1].replace("_", ".")):
        function("medv ~ rm", TOWNS, **options)


def test_predict_passes_over_only_what_r_does():
    once = {"method": "rpart1SE", "tr_control": rlike.train_control("none")}
    for function, options in (
        (rlike.rpart, {}),
        (rlike.linear_model, {}),
        (rlike.random_forest, {"ntree": 2}),
        (rlike.train, once),
    ):
        model = function("medv ~ rm", TOWNS, **options)
        assert len(rlike.predict(model, data=TOWNS.head(3))) == 60
        for name in ("new", "ty", "unseen"):
            with pytest.raises(Unsupported, match=f"with {name}="):
                rlike.predict(model, **{name: TOWNS})


def test_a_picture_uses_an_option_or_refuses_it():
    from parity.porting.rlike.charts.device import current_axes

    forest = rlike.random_forest("medv ~ rm", TOWNS, ntree=3)
    rlike.plot(forest, log="y", lwd=3, col="red")
    (line,) = (ax := current_axes()).lines
    assert (ax.get_yscale(), line.get_linewidth(), line.get_color()[:7].upper()) == (
        "log",
        3,
        "#FF0000",
    )
    with pytest.raises(Unsupported, match="with sub="):
        rlike.plot(forest, sub="errors")
    rlike.dev_off()


@pytest.mark.live_r
def test_a_wrong_deviance_tree_sequence_or_gbm_differs(ported, plant):
    plant("prune.tree", "A.prune(best=1)")
    plant("cv.tree", "A.cv(k=3)")
    plant("gbm", "parity.gbm(A, B, n_trees=3, shrinkage=0.1001)")
    lab = ported("""
        fit <- tree::tree(Age ~ Start + Number, kyphosis)
        small <- tree::prune.tree(fit, best = 3)
        set.seed(1); folds <- tree::cv.tree(fit)
        set.seed(1); boost <- gbm::gbm(Age ~ Start, data = kyphosis, n.trees = 3)
        d <- data.frame(x = c(1:9, 9), y = factor(rep(c("a", "b"), 5)))
        tied <- tree::prune.tree(tree::tree(y ~ x, d, mincut = 1, minsize = 2, mindev = 0), k = -1)
    """)
    assert lab.step("fit").status == "checked" and "fault stray-memory" in lab.step("tied").note
    assert [lab.step(name).status for name in ("small", "folds", "boost")] == ["differing"] * 3


@pytest.mark.live_r
def test_saved_trees_and_boosting_go_on_and_the_faults_of_tree_are_named(ported):
    lab = ported("""
        library(tree); library(gbm)
        d <- transform(kyphosis, Long = ifelse(Number > 4, "yes", "no"))
        fit <- tree(Number ~ factor(Long) + Kyphosis + Start, d)
        set.seed(1); boost <- gbm(Age ~ Start, "gaussian", d, n.trees = 3)
        saveRDS(boost, "boost.rds")
        predict(readRDS("boost.rds"), d, n.trees = 2)
        best <- gbm.perf(boost, FALSE, method = "OOB")
        c(predict(boost, d, best))
        spoiled <- tree(Number ~ Long + Start, d)
        summary(spoiled)$size
        coded <- tree(Start ~ Kyphosis, d)
        mean(predict(coded, transform(d, Kyphosis = relevel(Kyphosis, "present"))))
    """)
    assert lab.report.counts["differing"] == 0
    assert [lab.step(start).status for start in ("fit", "predict(", "c(")] == ["checked"] * 3
    assert lab.step("best").note == "no rule for gbm.perf() by the method OOB"
    for start, fault in (("spoiled", "text-as"), ("summary", "text-as"), ("mean", "recoded")):
        assert lab.step(start).status == "unchecked" and f"fault {fault}" in lab.step(start).note
