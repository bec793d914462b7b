"""Models, classed numbers and files of every kind: one run, in which each name says its outcome."""
# ruff: noqa: E501

import pytest

from tests.check.validate.projects import checks, outcomes, run

pytestmark = pytest.mark.live_r

DATA = "x,z,y,g\n" + "".join(
    f"{i * 1.25},{i * 7 % 11},{int(i % 3 == 0 or i > 45)},{'ab'[i > 25 and i % 7 > 0]}\n"
    for i in range(60)
)
R = """
d <- read.csv("d.csv"); d$g <- factor(d$g)
same.glm <- other.glm <- glm(y ~ x, binomial, d)
same.lm <- other.family <- lm(y ~ x, d)
unverified.quasi <- glm(y ~ x, quasi("logit", "mu(1-mu)"), d)
same.tree <- other.tree <- other.kind <- rpart::rpart(x ~ z + y, d, xval = 0)
set.seed(1); same.forest <- other.forest <- randomForest::randomForest(x ~ z, d, ntree = 3)
same.small <- other.small <- tree::tree(x ~ z + y, d)
set.seed(1); same.boosted <- other.boosted <- gbm::gbm(x ~ z + g, "gaussian", d, n.trees = 3)
set.seed(7); folds <- refolded <- tree::cv.tree(same.small)
set.seed(2); same.tuned <- other.tuned <- caret::train(
  g ~ x + z, d, method = "rpart", tuneGrid = data.frame(cp = c(0, 0.9)), trControl = caret::trainControl("cv", 3))
models <- list(other = same.glm)
models$same <- same.tree
same.list <- other.list <- list(same.lm, same.tree)
guess <- factor(ifelse(d$x > 30, "b", "a"))
confusion <- caret::confusionMatrix(guess, d$g)
of.lm <- summary(same.lm); of.glm <- summary(same.glm)
of.small <- summary(same.small)
same.influence <- other.influence <- summary(same.boosted, plotit = FALSE)
importance <- caret::varImp(same.tuned)
rising <- pROC::roc(d$y, d$x, direction = "<", quiet = TRUE)
falling <- pROC::roc(d$y, d$x, direction = ">", quiet = TRUE)
same.auc <- other.auc <- pROC::auc(rising)
same.ts <- same.months <- other.ts <- other.months <- ts(c(1.5, 2, 4), start = c(2024, 11), frequency = 12)
same.yearmon <- other.yearmon <- structure(2024 + 2:3 / 12, class = "yearmon")
same.days <- same.duration <- other.days <- as.Date("2024-03-01") - as.Date("2024-02-01")
same.units <- data.frame(m = 1:2); same.units$m <- structure(c(1.5, 2), class = "units"); other.units <- same.units
same.ids <- other.ids <- data.frame(s = 1:2, row.names = c(1001L, 1002L))
same.lt <- strptime("2024-02-01 10:00:00", "%F %T", "UTC")
same.path <- normalizePath("d.csv")
lambda <- 0.5; pd <- 0.1
unverified.fit <- same.lm; unverified.home <- new.env(); unverified.function <- 1
unverified.fields <- t.test(d$x)
for (name in c("same", "other")) {
  saveRDS(same.glm, paste0(name, "_glm.rds")); saveRDS(same.tree, paste0(name, "_tree.rds"))
  saveRDS(same.tuned, paste0(name, "_tuned.rds")); save(same.forest, file = paste0(name, "_forest.RData"))
  a <- 1; b <- 2; save(a, b, file = paste0(name, "_values.RData"))
  for (kind in c("gz", "bz", "xz")) {
    write.csv(d[1:3], get(paste0(kind, "file"))(paste0(name, ".csv.", sub("bz", "bz2", kind))), row.names = FALSE)
  }
  write.csv(d[d$z > 5, 1:2], paste0(name, "_rows.csv"))
}
saveRDS(same.lm, "unverified.rds"); writeBin(as.raw(c(255, 1)), "unverified.bin"); cat("", file = "unverified.png")
"""
PYTHON = """
import pickle, pandas as pd, parity
from pathlib import Path
from parity.porting import rlike
d = parity.read_table("d.csv").astype({"g": "category"})
same_glm = unverified_quasi = parity.glm("y ~ x", d, family="binomial")
other_glm = other_family = other_kind = parity.glm("y ~ x + z", d, family="binomial")
same_lm = parity.lm("y ~ x", d)
same_tree, other_tree = (parity.rpart("x ~ z + y", d, xval=0, cp=cp) for cp in (0.01, 0.02))
same_forest, other_forest = (parity.random_forest("x ~ z", d, ntree=3, seed=s) for s in (1, 2))
same_small, other_small = (parity.tree("x ~ z + y", d, mindev=n) for n in (0.01, 0.9))
same_boosted, other_boosted = (parity.gbm("x ~ z + g", d, distribution="gaussian", n_trees=3, seed=s) for s in (1, 2))
of_small = same_small.summary()
same_influence, other_influence = same_boosted.summary(), other_boosted.summary(normalize=False)
folds, refolded = (same_small.cv(seed=s) for s in (7, 8))
same_tuned, other_tuned = (
    parity.train("g ~ x + z", d, method="rpart", tune_grid={"cp": [0, 0.9]}, resampling="cv", number=3, seed=s)
    for s in (2, 3)
)
models = {"other": other_glm}
models["same"] = same_tree
same_list, other_list = [same_lm, same_tree], [same_lm, other_tree]
guess = pd.Categorical(["ab"[x > 30] for x in d["x"]])
confusion = parity.confusion_matrix(guess, d["g"])
of_lm, of_glm = same_lm.summary(), same_glm.summary()
importance = same_tuned.var_imp()
rising, falling = (parity.roc(d["y"], d["x"], direction=way) for way in "<>")
same_auc, other_auc = rising.auc, falling.auc
same_ts, other_ts = [1.5, 2, 4], [1.5, 2, 5]
same_months, other_months = (
    pd.Series(same_ts, pd.period_range(start, periods=3, freq="M")) for start in ("2024-11", "2024-10")
)
same_yearmon, other_yearmon = pd.Series(pd.period_range("2024-03", periods=2, freq="M")), [2024.25, 2024.5]
same_days, same_duration, other_days = 29, pd.Timedelta(days=29), 28
same_units, other_units = pd.DataFrame({"m": [1.5, 2]}), pd.DataFrame({"m": [1.5, 3]})
same_ids, other_ids = (pd.DataFrame({"s": [1, 2]}, [1001, last]) for last in (1002, 1009))
same_lt = pd.Timestamp("2024-02-01 10:00")
same_path = Path("d.csv").resolve()
lambda_, pd_ = 0.5, 0.2
unverified_fit, unverified_home, unverified_fields = object(), {}, {"t": 1}
def unverified_function(): pass
for _name, _at in (("same", 0), ("other", 1)):
    for _kind, _suffix in (("glm", "json"), ("tree", "rds"), ("tuned", "json"), ("forest", "json")):
        globals()[f"{_name}_{_kind}"].save(f"{_name}_{_kind}.{_suffix}")
    rlike.save_rdata(f"{_name}_values.RData", b=2.0 + _at, a=1.0)
    for _kind in ("gz", "bz2", "xz"):
        (d.iloc[:, :3] + _at).to_csv(f"{_name}.csv.{_kind}", index=False)
    d[d["z"] > 5].iloc[:, :2].rename(index=lambda row: row + 1000 * _at).to_csv(f"{_name}_rows.csv")
Path("unverified.pkl").write_bytes(pickle.dumps(same_lm.coefficients))
Path("unverified.bin").write_bytes(bytes([255, 2])); Path("unverified.png").touch()
"""


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return run(tmp_path_factory.mktemp("kinds"), R, PYTHON, {"d.csv": DATA})


def test_each_name_has_its_outcome(report):
    found = outcomes(report)
    named = {
        name: each for name, each in found.items() if name.startswith(("same", "other", "unv"))
    }
    expected = {"sam": "same", "oth": "different", "unv": "unverified"}
    wrong = {name: each for name, each in named.items() if each != expected[name[:3]]}
    assert wrong == {"other_values.RData$a": "same"}, (
        report.gaps,
        [checks(report).get(n) for n in wrong],
    )
    assert len(named) == 64
    assert (found["models$same"], found["models$other"]) == ("same", "different")
    lines = PYTHON.split("\n")
    assert lines[checks(report)["models$other"].python_line] == 'models = {"other": other_glm}'
    assert (found["lambda"], found["pd"]) == ("same", "different")


def test_scores_are_compared_by_their_fields(report):
    found = outcomes(report)
    counts = {"confusion": 4, "importance": 2, "rising": 6, "falling": 6, "of.lm": 4, "of.glm": 4}
    counts |= {"folds": 4, "of.small": 4}
    assert (found["refolded$k"], found["refolded$dev"]) == ("same", "different")
    for owner, count in counts.items():
        fields = {name: each for name, each in found.items() if name.startswith(f"{owner}$")}
        assert list(fields.values()) == ["same"] * count, [checks(report).get(n) for n in fields]


def test_every_loaded_package_has_its_version(report):
    assert {"R", "rpart", "randomForest", "caret", "ggplot2"} <= set(report.r)
    assert "stats" not in report.r and "base" not in report.r
