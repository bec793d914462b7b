"""Least squares for Boston's house prices, with a regression tree beside it."""

import pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score
from sklearn.model_selection import cross_val_score, train_test_split

import parity
from parity.labs.bench import Lab
from parity.plot.canvas import BLUE, GREY, chart_axes, finish

COEFFICIENTS = {
    "(Intercept)": "37.9371077418",
    "crim": "-0.121310",
    "zn": "0.044466",
    "indus": "0.011342",
    "chas": "2.511246",
    "nox": "-16.231253",
    "rm": "3.859068",
    "age": "-0.009985",
    "dis": "-1.500270",
    "rad": "0.242143",
    "tax": "-0.011072",
    "ptratio": "-1.017753",
    "black": "0.006814",
    "lstat": "-0.486738",
}


def run(lab: Lab) -> None:
    towns = parity.load_dataset("boston")
    train, test = train_test_split(towns, test_size=0.3, random_state=0)
    lab.run_r(training=train.index.to_numpy() + 1)
    lab.figure("Training, test rows", [len(train), len(test)], recorded="354, 152", r="rows")

    def score(model: parity.LinearModel | parity.Tree) -> float:
        return r2_score(test["medv"], model.predict(test))

    model = parity.lm("medv ~ .", train)
    for name, value in model.coefficients.items():
        lab.figure(f"Coefficient of {name}", value, published=COEFFICIENTS[name], r=name)
    lab.figure("R2, training", model.summary().r_squared, published="0.7645451027", r="training r2")
    lab.figure("R2, test", score(model), published="0.6733825506", r="test r2")
    folds = cross_val_score(LinearRegression(), train.drop(columns="medv"), train["medv"], cv=8)
    spread = [folds.mean(), 2 * folds.std()]
    lab.figure("R2 of 8 folds: mean, 2 SD", spread, published="0.72, 0.15", r="folds")

    null = parity.lm("medv ~ 1", train)
    lab.figure("Null model", null.coefficients, published="22.74548", r="baseline")
    lab.figure("Its R2, test", score(null), published="-0.0060197319", r="baseline r2")
    lab.figure("Total sum of squares", null.deviance, published="30006.637768", r="total ss")
    lab.figure("Residual sum of squares", model.deviance, published="7065.209814", r="residual ss")
    draw(lab, test["medv"], model.predict(test))

    model.save(file := lab.file("model.json"))
    first = parity.load_model(file).predict(towns.head(1))
    lab.figure("First prediction, reloaded", first, published="30.290795", r="reloaded")

    lab.figure("Prices capped at 50", (towns["medv"] == 50).sum(), recorded="16", r="capped")
    without = score(parity.lm("medv ~ . - black", train))
    lab.figure("R2, test, without black", without, recorded="0.661963", r="without black")

    tree = parity.rpart("medv ~ .", train, xval=0)
    lab.figure("Tree: R2, test", score(tree), recorded="0.701384", r="tree r2")
    lab.same("Tree: every bit", tree, f"{len(tree.frame)} nodes", r="tree")
    parity.rpart_plot(tree, file=lab.file("tree.png"))
    lab.notes += [
        "The column black is computed from the share of Black residents, on the assumption that "
        "segregation raises prices. It is kept only to reproduce the published figures; leave it "
        "out of any model of your own.",
        "The scores of the folds are R2, though the tutorial calls them mean squared errors.",
    ]


def draw(lab: Lab, actual: pd.Series, predicted: pd.Series) -> None:
    for name, values, slope in (("fitted", actual, 1), ("residuals", actual - predicted, 0)):
        ax = chart_axes(None, None)
        ax.scatter(predicted, values, s=14, color=BLUE)
        ax.axline((20, 20 * slope), slope=slope, color=GREY, linestyle=":")
        ax.set(xlabel="predicted medv", ylabel="medv" if slope else "residual", title="Test rows")
        finish(ax, lab.file(f"{name}.png"))
