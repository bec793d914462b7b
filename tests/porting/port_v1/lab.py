"""lab.R, ported from R by parity."""

import os
from pathlib import Path

import numpy as np
import pandas as pd

import parity
from parity.porting import rlike

os.chdir(Path(__file__).parent)

parity.set_seed(1)
d = pd.DataFrame(
    {
        "x": parity.runif(30),
        "g": rlike.factor(parity.sample(["a", "b"], 30, replace=True)),
    }
)
# Not translated (no rule for rbinom()); R's result is loaded:
#   d$y <- d$x + rbinom(30, 3, 0.5)
d = rlike.load("r_values/line3_d.json")
rlike.restore_stream("r_values/line3_stream.json")
fit = parity.rpart("y ~ .", d, minsplit=10)
print(fit)
print(d["g"].value_counts().sort_index())
print(f"RMSE {np.sqrt(((fit.predict() - d['y']) ** 2).mean()):.7g}")
rlike.write_csv(d.head(6), "d.csv")
print(np.median(parity.rnorm(5)))
