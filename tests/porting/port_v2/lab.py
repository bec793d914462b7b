"""lab.R, ported from R by parity."""

import os
from pathlib import Path

import parity
from parity.porting import rlike

os.chdir(Path(__file__).parent)

d = rlike.read_csv("trees.csv", nullable=True)
# Not translated (no rule for runmed()); R's result is loaded:
#   d$smooth <- c(runmed(d$age, 3))
d = rlike.assign(d, smooth=rlike.load("r_values/line2_d_smooth.json"))
rlike.set_seed(4)
# Not translated (no rule for rlogis()); R's result is loaded:
#   noise <- rlogis(2)
noise = rlike.load("r_values/line4_noise.json")
rlike.restore_stream("r_values/line4_stream.json")
rows = rlike.sample(len(d), 4)
print(rlike.at(d, rows, ["age", "kind"]))
d = rlike.assign(d, band=rlike.cut(d["age"], [0, 20, 50]))
print(rlike.table(d["band"], d["kind"]))
fit = parity.rpart("age ~ smooth + kind", d, minsplit=2, xval=0)
print(fit)
rlike.cat("mean height", rlike.mean(d["height"], skipna=True), "\n")
print(rlike.sum(d["age"]) * 100000.0)
