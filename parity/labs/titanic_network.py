"""A 6-32-32-2 network for Jack and Rose. Its layers are linear, so it is logistic regression."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import parity
from parity.labs.bench import Lab
from parity.plot.canvas import BLUE, chart_axes, finish

FEATURES = ["pclass", "sex", "age", "sibsp", "parch", "fare"]
JACK_AND_ROSE = pd.DataFrame([[3, 1, 19, 0, 0, 5], [1, 0, 17, 1, 2, 100]], columns=FEATURES)

#: Per score: the tutorial's unseeded figure, and the band that holds it for any seed.
PUBLISHED = {
    "training accuracy": ("0.78", (0.77, 0.82)),
    "test accuracy": ("0.77", (0.77, 0.82)),
    "Jack": ("0.128768", (0.08, 0.14)),
    "Rose": ("0.903721", (0.85, 0.92)),
}
#: The same scores of R's glm and rpart.
RECORDED = {
    "Logistic": ("0.787913", "0.800926", "0.106673", "0.884965"),
    "Tree": ("0.824401", "0.798611", "0.181495", "0.932515"),
}


def run(lab: Lab) -> None:
    people = passengers()
    train, test = split(people.fillna(0))
    lab.run_r(training=train.index.to_numpy() + 1)
    unknown = people[["age", "fare"]].isna().sum()
    lab.figure("Ages, fares filled with 0", unknown, recorded="263, 1", r="unknown")
    lab.figure("Training, test rows", [len(train), len(test)], recorded="877, 432", r="rows")

    net = make_pipeline(StandardScaler(), network(seed=0))
    for name, value in scores(net, train, test).items():
        published, band = PUBLISHED[name]
        lab.band(f"Network: {name}", value, published=published, within=band, r=f"Logistic {name}")
    ax = chart_axes(None, None)
    ax.plot(np.arange(1, 21), net[-1].loss_curve_, color=BLUE, marker=".")
    ax.set(xlabel="epoch", ylabel="training loss", xticks=[1, 5, 10, 15, 20])
    finish(ax, lab.file("loss.png"))

    logistic = parity.glm("survived ~ .", train, family="binomial", epsilon=1e-12)
    fit = parity.rpart("survived ~ .", train, method="class", xval=0)
    for kind, found in (
        ("Logistic", judged(lambda rows: logistic.predict(rows, "response"), train, test)),
        ("Tree", judged(lambda rows: fit.predict(rows)["1"], train, test)),
    ):
        for name, recorded in zip(found, RECORDED[kind], strict=True):
            lab.figure(f"{kind}: {name}", found[name], recorded=recorded, r=f"{kind} {name}")
    coefficients = logistic.coefficients.to_numpy()
    lab.same("Logistic: coefficients", coefficients, "7 numbers", r="coefficients")
    lab.same("Tree: every bit", fit, f"{len(fit.frame)} nodes", r="tree")
    parity.rpart_plot(fit, main="sex is 1 for men", file=lab.file("tree.png"))
    lab.notes += [
        "Linear hidden layers add nothing: the network is logistic regression stopped early, so "
        "its R column is glm. The published run had no seed, hence the bands.",
        "The inputs are standardised here. Without that, the figures swing widely with the seed.",
    ]


def passengers() -> pd.DataFrame:
    people = parity.load_dataset("titanic3")[["survived", *FEATURES]]
    return people.assign(sex=(people["sex"] == "male").astype(int))


def split(people: pd.DataFrame) -> list[pd.DataFrame]:
    return train_test_split(people, test_size=0.33, random_state=42)


def network(seed: int) -> MLPClassifier:
    """Return the tutorial's network. One logistic output is the same model as two in a softmax."""
    return MLPClassifier(
        (32, 32),
        activation="identity",
        learning_rate_init=0.001,
        alpha=0,
        batch_size=32,
        max_iter=20,
        n_iter_no_change=20,
        random_state=seed,
    )


def scores(model: Any, train: pd.DataFrame, test: pd.DataFrame) -> dict[str, float]:
    """Fit a network, and return its scores."""
    # Stopping after 20 epochs is the tutorial's choice.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit(train[FEATURES], train["survived"])
    return judged(lambda rows: model.predict_proba(rows[FEATURES])[:, 1], train, test)


def judged(chance: Callable[[pd.DataFrame], Any], *tables: pd.DataFrame) -> dict[str, float]:
    """Return a model's accuracy on each table, and the chances that it gives Jack and Rose."""
    accuracies = [((chance(rows) > 0.5) == rows["survived"]).mean() for rows in tables]
    return dict(zip(PUBLISHED, [*accuracies, *chance(JACK_AND_ROSE)], strict=True))
