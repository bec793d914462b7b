"""Other libraries' exact regression trees, grown in full under rpart's size limits."""

from sklearn.tree import DecisionTreeRegressor


def scikit_learn(table):
    model = DecisionTreeRegressor(min_samples_split=20, min_samples_leaf=7, max_depth=30)
    return model.fit(table.drop(columns="y"), table["y"])


def ydf_cart(table):
    import ydf

    learner = ydf.CartLearner(
        label="y",
        task=ydf.Task.REGRESSION,
        min_examples=7,
        max_depth=31,  # Its root has depth 1.
        validation_ratio=0.0,
        num_threads=2,
    )
    return learner.train(table, verbose=0)


def xgboost_exact(table):
    import xgboost

    settings = {"tree_method": "exact", "max_depth": 30, "min_child_weight": 7, "nthread": 2}
    data = xgboost.DMatrix(table.drop(columns="y"), table["y"], nthread=2)
    return xgboost.train(settings | {"eta": 1, "lambda": 0}, data, num_boost_round=1)


#: Each rival, and how many times its speed parity must reach.
FULL_TREE = {
    "scikit-learn": (scikit_learn, 15),
    "YDF": (ydf_cart, 6),
    "XGBoost": (xgboost_exact, None),
}
