"""From the best cut in age to eight rpart trees and a Kaggle submission."""

from typing import Any

import numpy as np
import pandas as pd

import parity
from parity.base.atomic_write import write_whole
from parity.labs.bench import Lab
from parity.models.common.predict_file import csv_text, predict_file
from parity.models.rpart.cutpoints import best_cuts
from parity.models.rpart.model import Tree

AGE = "Survived ~ Age"
ALL = "Survived ~ Pclass + Sex + Age + SibSp + Parch + Fare + Embarked"

#: Per tree: the formula, the controls, and R's leaves and predicted survivors of the test set.
TREES: dict[str, tuple[str, dict[str, Any], str]] = {
    "age-depth-1": (AGE, {"maxdepth": 1}, "2, 15"),
    "age-depth-2": (AGE, {"maxdepth": 2, "cp": 0}, "4, 15"),
    "age-depth-5": (AGE, {"maxdepth": 5, "cp": 0}, "11, 18"),
    "all-depth-1": (ALL, {"maxdepth": 1, "cp": 0}, "2, 152"),
    "all-depth-2": (ALL, {"maxdepth": 2, "cp": 0}, "4, 88"),
    "all-depth-10": (ALL, {"maxdepth": 10, "cp": 0}, "47, 141"),
    "submitted": (ALL, {"cp": 0.005}, "13, 135"),
    "class": (ALL, {"cp": 0.005, "method": "class"}, "17, 139"),
}


def run(lab: Lab) -> None:
    train, test = parity.load_dataset("titanic_train"), parity.load_dataset("titanic_test")
    lab.run_r()
    scan_ages(lab, train)

    fits = {}
    for name, (formula, controls, recorded) in TREES.items():
        fit = fits[name] = parity.rpart(formula, train, seed=1, **controls)
        counts = [fit.n_leaves, survivors(fit, test).sum()]
        lab.figure(f"{name}: leaves, survivors", counts, recorded=recorded, r=f"{name} counts")
        lab.same(f"{name}: every bit", fit, f"{len(fit.frame)} nodes", r=f"{name} tree")
        parity.rpart_plot(fit, main=name, file=lab.file(f"{name}.png"))

    stump = fits["age-depth-1"].frame
    for node, label, recorded in (
        (1, "Known ages", "714, 172.212885"),
        (2, "Age >= 6.5", "667, 157.976012"),
        (3, "Age < 6.5", "47, 9.829787"),
    ):
        values = stump.loc[node, ["n", "dev"]]
        lab.figure(f"{label}: rows, deviance", values, recorded=recorded, r=f"node {node}")
    means = stump.loc[[2, 3], "yval"]
    lab.figure("Survival above, below 6.5", means, recorded="0.385307, 0.702128", r="means")
    halves = (fits["all-depth-2"].predict(test) == 0.5).sum()
    lab.figure("all-depth-2: predictions of 0.5", halves, recorded="72", r="halves")

    (kaggle,) = predict_file(fits["submitted"], "titanic_test", keep=["PassengerId"], rounded=True)
    write_whole(lab.file("kaggle.csv"), "".join(csv_text([kaggle])))
    lab.same("Kaggle file", kaggle.astype(int), f"{len(kaggle)} rows", r="kaggle")
    lab.notes += [
        "The scan keeps the passengers of unknown age as a third group. rpart on age alone drops "
        "them, so it finds the same cut with another RMSE.",
        "A 0/1 response gives a regression tree unless the method is class, and R rounds a "
        "prediction of exactly 0.5 down.",
    ]


def scan_ages(lab: Lab, train: pd.DataFrame) -> None:
    scan = parity.cutpoints(AGE, train, grid=np.arange(0.5, 90, 0.5), missing="group")
    rmse, best = scan.set_index("cut")["rmse"], best_cuts(scan)
    lab.figure("Unknown ages", train["Age"].isna().sum(), recorded="177", r="unknown ages")
    lab.figure("RMSE, cut at 45", rmse[45], recorded="0.4840546", r="rmse at 45")
    lab.figure("RMSE, cut at 10", rmse[10], recorded="0.4813727", r="rmse at 10")
    lab.figure("Best cuts", best["cut"], recorded="6.0, 6.5", r="best cuts")
    lab.figure("Least RMSE", rmse.min(), recorded="0.4791137", r="least rmse")
    lab.same("RMSE of every cut", rmse.to_numpy(), f"{len(rmse)} cuts", r="rmse")
    known = parity.cutpoints(AGE, train)["rmse"].min()
    lab.figure("Least RMSE, known ages", known, recorded="0.4847908", r="stump rmse")
    parity.plot_cutpoints(scan, file=lab.file("scan.png"))


def survivors(fit: Tree, passengers: pd.DataFrame) -> pd.Series:
    """Return whether each passenger is predicted to survive."""
    if fit.method == "class":
        return fit.predict(passengers, type="class") == 1
    return fit.predict(passengers).round() == 1
