"""The impurity of a set of labels, worked out directly."""

from collections.abc import Callable

import numpy as np
import pandas as pd


def gini(labels: pd.Series) -> float:
    return 1 - float((labels.value_counts(normalize=True) ** 2).sum())


def entropy(labels: pd.Series) -> float:
    """Return the entropy in bits."""
    shares = labels.value_counts(normalize=True)
    return -float((shares * np.log2(shares)).sum())


def conditional(impurity: Callable[[pd.Series], float], labels: pd.Series, by: pd.Series) -> float:
    """Return the mean impurity within the groups that `by` makes."""
    return sum(len(group) * impurity(group) for _, group in labels.groupby(by)) / len(labels)


def gain(impurity: Callable[[pd.Series], float], labels: pd.Series, by: pd.Series) -> float:
    return impurity(labels) - conditional(impurity, labels, by)
