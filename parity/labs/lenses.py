"""Entropy, information gain and a tree that prescribes contact lenses."""

from typing import Any

import pandas as pd
from sklearn.model_selection import LeaveOneOut, cross_val_score, train_test_split
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OrdinalEncoder
from sklearn.tree import DecisionTreeClassifier

import parity
from parity.labs.bench import Lab
from parity.labs.impurity import conditional, entropy, gain
from parity.scikit.view import view

#: The tutorial's integer codes, from 0. They are not in alphabetical order.
CODES = {
    "age": ["pre-presbyopic", "presbyopic", "young"],
    "prescription": ["myope", "hypermetrope"],
    "astigmatism": ["no", "yes"],
    "tear_rate": ["reduced", "normal"],
}
PATIENT = pd.DataFrame([["pre-presbyopic", "myope", "no", "normal"]], columns=list(CODES))


def run(lab: Lab) -> None:
    cases = parity.load_dataset("lenses")
    features, lenses = cases[list(CODES)], cases["lenses"]
    train, test = train_test_split(cases, test_size=0.2, random_state=3)
    lab.run_r(held_out=test.index.to_numpy() + 1)

    lab.figure("Entropy in bits", entropy(lenses), recorded="1.326088", r="entropy")
    for name, recorded in (
        ("tear_rate", "0.777293, 0.548795"),
        ("astigmatism", "0.949082, 0.377005"),
        ("prescription", "1.286577, 0.039511"),
        ("age", "1.286691, 0.039397"),
    ):
        both = [conditional(entropy, lenses, cases[name]), gain(entropy, lenses, cases[name])]
        lab.figure(f"Given {name}: entropy, gain", both, recorded=recorded, r=name)

    model = entropy_tree().fit(features, lenses)
    lab.figure("Leaves, depth", [model[-1].get_n_leaves(), model[-1].get_depth()], recorded="8, 5")
    lab.figure("The patient", model.predict(PATIENT), recorded="soft", r="patient")
    tree = view(model, cases, "lenses")
    parity.rpart_plot(tree, extra=1, file=lab.file("tree.pdf"))
    parity.export_graphviz(tree, lab.file("tree.dot"), extra=1)

    honest = entropy_tree().fit(train[list(CODES)], train["lenses"])
    scores = [one.score(test[list(CODES)], test["lenses"]) for one in (model, honest)]
    lab.figure("Accuracy, fitted on all rows", scores[0], recorded="1.0", r="accuracy")
    lab.figure("Accuracy, fitted on the other 19", scores[1], recorded="0.8")
    # The seed breaks ties between equally good splits.
    codes, trees = model[0].transform(features), [entropy_tree(seed)[-1] for seed in range(10)]
    right = [cross_val_score(one, codes, lenses.tolist(), cv=LeaveOneOut()).sum() for one in trees]
    lab.figure("Leave-one-out: worst, best of 24", [min(right), max(right)], recorded="18, 20")

    options: dict[str, Any] = {"parms": {"split": "information"}, "xval": 0}
    full = parity.rpart("lenses ~ .", cases, minsplit=2, minbucket=1, cp=0, **options)
    default = parity.rpart("lenses ~ .", cases, **options)
    lab.figure("rpart: leaves", full.n_leaves, recorded="7", r="leaves")
    lab.figure("rpart: leaves at its defaults", default.n_leaves, recorded="2", r="default leaves")
    lab.same("rpart: every bit", full, f"{len(full.frame)} nodes", r="tree")
    parity.rpart_plot(full, extra=1, file=lab.file("rpart.pdf"))
    lab.notes += [
        "The tutorial holds out five rows but fits on all 24, which is why it scores perfectly.",
        "rpart needs one leaf fewer because it keeps age as categories, and not as 0, 1, 2.",
    ]


def entropy_tree(seed: int = 0) -> Pipeline:
    return make_pipeline(
        OrdinalEncoder(categories=list(CODES.values())),
        DecisionTreeClassifier(criterion="entropy", random_state=seed),
    )
