import numpy as np
import pandas as pd
import pytest

import parity

ALL = "Survived ~ Pclass + Sex + Age + SibSp + Parch + Fare + Embarked"


@pytest.fixture(scope="session")
def titanic_trees():
    """Trees by their number of leaves."""
    train = parity.load_dataset("titanic_train")
    fits = [
        parity.rpart(ALL, train, seed=1, **controls)
        for controls in (
            {"cp": 1},
            {"cp": 0.025},
            {"cp": 0.1, "method": "class"},
            {"cp": 0.005, "method": "class"},
            {"cp": 0, "maxdepth": 10},
        )
    ]
    return {fit.n_leaves: fit for fit in fits}


@pytest.fixture(scope="session")
def tree_named():
    """Return a function that grows a one-split tree with this column, these levels and classes."""

    def grow(column, levels=("p", "q"), classes=("no", "yes")):
        table = pd.DataFrame({column: np.repeat(levels, 20), "y": np.repeat(classes, 20)})
        return parity.rpart("y ~ .", table, xval=0)

    return grow
