"""Check parity against the original Titanic lab, whose path is the only argument.

The lab is not part of this project. It must have its data in a folder ``data`` beside it.

    python tests/original_lab.py PATH
"""

import os
import shutil
import subprocess
import sys
import tempfile
import warnings
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd

import parity
from parity.porting.port import port
from parity.porting.translate.lab_syntax import called_in

SEED = 1
FORMULA = "Survived ~ Pclass + Sex + Age + SibSp + Parch + Embarked + Fare"
LEAST_TRANSLATED, MOST_RLIKE = 0.8, 5


def require(condition, failure):
    if not condition:
        sys.exit(f"FAILED: {failure}")


def through_the_bridge(lab, folder):
    """Run the lab in R, compare its scan and its last tree, and return the file that it wrote."""
    shutil.copytree(lab.parent / "data", folder / "data")
    train = parity.load_dataset("titanic_train")
    with chdir(folder), parity.R(timeout=300) as r, warnings.catch_warnings(action="ignore"):
        r.call("set.seed", SEED)
        r.source(lab)
        scan, last = r.eval("results"), r.eval("tree")
        # The tree's folds follow all earlier draws, so its call is repeated after a known seed.
        r.call("set.seed", SEED)
        again = r.eval("eval(tree$call)")
    ours = parity.cutpoints("Survived ~ Age", train, grid=np.arange(1, 180) / 2, missing="group")
    parity.assert_same(ours[["cut", "rmse"]].to_numpy(), scan.to_numpy())
    fit = parity.rpart(FORMULA, train, method="anova", cp=0.005, seed=SEED)
    parity.assert_same(fit, again)
    for part in ("frame", "splits", "where", "variable_importance"):
        parity.assert_same(getattr(fit, part), getattr(last, part), rtol=0, atol=0)
    print(f"The scan's {len(scan)} cuts and the last tree's {fit.n_leaves} leaves are R's.")
    [written] = folder.glob("*.csv")
    return written


def as_a_port(lab, folder, theirs):
    report = port(lab, folder)
    counts = report.counts
    require(counts["differing"] == counts["failed"] == 0, f"not every statement agrees: {counts}")
    require(counts["translated"] >= LEAST_TRANSLATED * counts["statements"], counts)
    for function in ("rpart", "for"):
        steps = [step for step in report.steps if function in called_in(step.statement.node)]
        lines = [s.statement.first_line for s in steps if s.status != "checked" or s.loading]
        require(steps and not lines, f"{function} is not translated and checked at lines {lines}")

    naming = [s for s in report.steps if not s.draws and "rlike." in "".join(s.python)]
    require(len(naming) <= MOST_RLIKE, f"{len(naming)} statements name rlike")
    require(not any(step.fell_back for step in report.steps), "a plain form differed from R")

    environment = os.environ | {"PARITY_HOME": str(folder / "no_r"), "MPLBACKEND": "agg"}
    environment.pop("PARITY_R", None)
    python, test = report.files[:2]
    for arguments in ([python], ["-m", "pytest", "-q", test]):
        command = [sys.executable, *arguments]
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        require(done.returncode == 0, f"with no R:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    # As text, since Kaggle takes 1.0 for a wrong answer.
    ours, theirs = (pd.read_csv(file, dtype=str) for file in (folder / theirs.name, theirs))
    require(ours.equals(theirs), "the Kaggle file does not hold R's values")
    print(f"The port runs and passes with no R, and writes R's {len(ours)} predictions: {counts}")


def main():
    require(len(sys.argv) == 2, "give the path of the lab")
    lab = Path(sys.argv[1]).resolve()
    require(lab.is_file(), f"there is no file {lab}")
    with tempfile.TemporaryDirectory() as scratch:
        as_a_port(lab, Path(scratch, "port"), through_the_bridge(lab, Path(scratch, "r")))


if __name__ == "__main__":
    main()
