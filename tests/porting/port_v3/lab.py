"""lab.R, ported from R by parity."""

import os
from pathlib import Path

import numpy as np
import pandas as pd

import parity
from parity.porting import rlike

os.chdir(Path(__file__).parent)

if pd.__version__ < "3":  # So that a change to a part of a table leaves the table alone.
    pd.options.mode.copy_on_write = True

d = pd.DataFrame(
    {"age": [12, 30, 45, 8, 51, 27], "kind": ["oak", "ash", "oak", "elm", "ash", "oak"]}
)
rate = 1.5
d["height"] = (d["age"] + 2) * rate
d["old"] = pd.Categorical(np.where(d["age"] > 28, "yes", "no"))
print(rlike.table(d["kind"]))
total = d["height"].sum()
print(total)
total = total / 7
rlike.cat("a week:", total, "\n")
squares = np.zeros(3)
for k in range(1, 4):
    side = k + rate
    squares[k - 1] = side**2


def twice(x):
    return 2 * x


doubled = twice(squares)
print(doubled)
# Not translated (no rule for runmed()); R's result is loaded:
#   smooth <- c(runmed(d$age, 3))
rlike.expect_unchanged("r_values/line18_used.json", d=d)
smooth = rlike.load("r_values/line18_smooth.json")
parity.set_seed(3)
noise = parity.runif(2)
print(rlike.table(d["kind"], d["old"]))
fit = parity.rpart("height ~ age", d, minsplit=2, xval=0)
rlike.write_csv(rlike.unlabelled(d[["kind", "height"]]), "heights.csv", row_names=False)
