"""scikit-learn's Gini trees on the Board of Trade's counts, against rpart."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn import metrics
from sklearn.model_selection import train_test_split
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier, export_text

import parity
from parity.base.atomic_write import write_whole
from parity.labs.bench import Lab
from parity.labs.impurity import entropy, gain, gini
from parity.scikit.view import view

SEED = 20230808
FEATURES = ["class", "age", "sex"]


def run(lab: Lab) -> None:
    people = parity.load_dataset("titanic_count")
    train, test = train_test_split(people, train_size=0.7, random_state=SEED)
    lab.run_r(training=train.index.to_numpy() + 1)
    cross_tabulate(lab, people)

    lab.figure("Gini at the root", gini(people["survived"]), published="0.471", r="root gini")
    grow(lab, "whole", people, leaves="3")
    outcomes = train["survived"].value_counts().sort_index()
    lab.figure("Training: died, survived", outcomes, published="571, 350", r="training outcomes")
    model = grow(lab, "training", train, leaves="5")
    by_sex = train["survived"], train["sex"]
    lab.figure("Gini gain of sex", gain(gini, *by_sex), published="0.121", r="gini gain")
    lab.figure(
        "Information gain of sex", gain(entropy, *by_sex), recorded="0.188193", r="information gain"
    )
    fit = parity.rpart("survived ~ .", train, maxdepth=3, xval=0)
    lab.same("parity's rpart: every bit", fit, f"{len(fit.frame)} nodes", r="training tree")

    actual, predicted = test["survived"] == "yes", model.predict(test[FEATURES]) == "yes"
    confusion = metrics.confusion_matrix(actual, predicted)
    lab.figure("TN, FP, FN, TP", confusion, recorded="241, 5, 80, 69", r="confusion")
    for name, score, published in (
        ("Accuracy", metrics.accuracy_score, "0.78"),
        ("Precision", metrics.precision_score, "0.93"),
        ("F1", metrics.f1_score, "0.62"),
    ):
        lab.figure(name, score(actual, predicted), published=published, r=name.lower())
    lab.figure("Recall", metrics.recall_score(actual, predicted), recorded="0.463", r="recall")
    lab.notes += [
        "The tutorial calls the tree of all the data overfitted, but it is the smaller one.",
        "Precision is high because the tree misses over half of the survivors: see the recall.",
    ]


def cross_tabulate(lab: Lab, people: pd.DataFrame) -> None:
    outcomes = people["survived"].value_counts().sort_index()
    lab.figure("Died, survived", outcomes, published="817, 499", r="outcomes")
    tables = {name: pd.crosstab(people[name], people["survived"]) for name in FEATURES}
    counts = pd.concat(tables.values())
    lab.figure("  men", counts.loc["man"], published="694, 175", r="man")
    lab.figure("  women", counts.loc["women"], published="123, 324", r="women")
    for level, recorded in (
        ("1st class", "122, 203"),
        ("2nd class", "167, 118"),
        ("3rd class", "528, 178"),
        ("adults", "765, 442"),
        ("child", "52, 57"),
    ):
        lab.figure(f"  {level}", counts.loc[level], recorded=recorded, r=level)


def grow(lab: Lab, name: str, people: pd.DataFrame, leaves: str) -> Pipeline:
    """Fit the tutorial's tree, check it against rpart's, and save it as text and as a picture."""
    encoder = OneHotEncoder(sparse_output=False)
    tree = DecisionTreeClassifier(max_depth=3, ccp_alpha=0.01, random_state=SEED)
    model = make_pipeline(encoder, tree).fit(people[FEATURES], people["survived"])
    lab.figure(f"{name} tree: leaves", tree.get_n_leaves(), published=leaves, r=f"{name} leaves")
    # Two dummies of one column tie, so the trees are compared by which rows they put together.
    groups = partition(tree.apply(encoder.transform(people[FEATURES])))
    lab.same(f"{name} tree: rows by leaf", groups, f"{len(groups)} rows", r=f"{name} partition")
    text = export_text(tree, feature_names=encoder.get_feature_names_out(), show_weights=True)
    write_whole(lab.file(f"{name}-tree.txt"), text)
    parity.rpart_plot(view(model, people, "survived"), file=lab.file(f"{name}-tree.png"))
    return model


def partition(leaves: ArrayLike) -> NDArray[np.intp]:
    """Number the leaves from 1, in the order in which rows first reach them."""
    return pd.factorize(np.asarray(leaves))[0] + 1
