"""rpart as scikit-learn estimators."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, check_array, check_consistent_length
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from parity.base.errors import ControlError
from parity.models.common.parts import Floats
from parity.models.rpart.fitting.fit import rpart
from parity.models.rpart.model import Tree
from parity.models.rpart.parts import ClassParms, Control, class_columns
from parity.rlang.text.names import quote_name
from parity.scikit.table_estimator import Seed, TableEstimator, with_own_classes

Prune = Literal["min", "1se"] | None
Cost = ArrayLike | Mapping[str, float] | None

_PASSED_ON = [*(name for name in vars(Control()) if name != "xval"), "cost", "n_jobs"]


def _classes(tree: Tree) -> NDArray[Any]:
    """Return the classes. Where they are only R's labels, read truth values and whole numbers."""
    if tree.inputs.classes is not None:
        return np.array(tree.inputs.classes)
    if set(labels := tree.ylevels) <= {"FALSE", "TRUE"}:
        return np.array(labels) == "TRUE"
    whole = all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", label) for label in labels)
    return np.array(labels).astype(np.int64 if whole else object)


@dataclass(kw_only=True, eq=False, repr=False)
class _Rpart(TableEstimator):
    """What the classifier and the regressor share."""

    cp: float = 0.01
    minsplit: int | None = None
    minbucket: int | None = None
    maxdepth: int = 30
    maxcompete: int = 4
    maxsurrogate: int = 5
    usesurrogate: int = 2
    surrogatestyle: int = 0
    cost: Cost = None
    prune: Prune = None
    xval: int = 10
    random_state: Seed = None
    n_jobs: int | None = 1
    tree_: Tree = field(init=False)
    _loaded: bool = field(init=False)

    @classmethod
    def from_tree(cls, tree: Tree) -> Self:
        """Return a fitted estimator that predicts with this tree, from here, from R or a file."""
        if not isinstance(tree, Tree) or bool(tree.ylevels) != issubclass(cls, ClassifierMixin):
            given = (
                f"one of method {tree.method}" if isinstance(tree, Tree) else type(tree).__name__
            )
            raise ControlError(f"{cls.__name__} cannot be made from {given}")
        model = cls()
        model.set_params(**{k: v for k, v in vars(tree.control).items() if k in _PASSED_ON})
        names = [column.name for column in tree.inputs.columns]
        model.tree_, model._loaded = replace(tree, source=None), True
        model.feature_names_in_, model.n_features_in_ = np.array(names, object), len(names)
        if isinstance(tree.parms, ClassParms):
            model.set_params(split=tree.parms.split)
        if tree.ylevels:
            model.classes_ = _classes(tree)
        return model

    def apply(self, X: ArrayLike) -> NDArray[np.int64]:
        """Return R's number of the node where each row ends: an index of `tree_.frame`."""
        positions = self._locate(X)
        return np.array(self.tree_.numbers, np.int64)[positions]

    def get_depth(self) -> int:
        """Return the depth of the deepest leaf. The root has depth 0."""
        check_is_fitted(self)
        return int(self.tree_.depth.max())

    def get_n_leaves(self) -> int:
        """Return the number of leaves."""
        check_is_fitted(self)
        return self.tree_.n_leaves

    @property
    def feature_importances_(self) -> Floats:
        """R's variable importance, surrogates included, in column order and summing to 1."""
        check_is_fitted(self)
        earned = dict(self.tree_.importance)
        values = np.array([earned.get(variable.name, 0.0) for variable in self.tree_.variables])
        return values / (values.sum() or 1)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "tree_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _grow(
        self, X: ArrayLike, y: Any, name: Any, sample_weight: ArrayLike | None, **method: Any
    ) -> Tree:
        if self.prune not in ("min", "1se", None):
            raise ControlError(f"prune must be 'min', '1se' or None, not {self.prune!r}")
        if self.prune and isinstance(self.xval, Integral) and self.xval < 2:
            raise ControlError(f"prune={self.prune!r} needs xval of at least 2, not {self.xval}")
        self.__dict__.pop("_loaded", None)
        table = self._table(X, reset=True)
        check_consistent_length(table, y)
        response = name if isinstance(name, str) and name.isidentifier() else "y"
        while response in table:
            response += "_"
        if sample_weight is not None:
            sample_weight = check_array(sample_weight, ensure_2d=False, input_name="sample_weight")
        tree = rpart(
            f"{quote_name(response)} ~ {' + '.join(map(quote_name, table.columns))}",
            pd.concat([table, pd.Series(y, table.index, name=response)], axis=1),
            weights=sample_weight,
            xval=self.xval if self.prune else 0,
            seed=self._seed() if self.prune else None,
            **{key: getattr(self, key) for key in _PASSED_ON},
            **method,
        )
        # A hundred bagged trees should not each keep a copy of the table.
        return replace(tree.prune(self.prune) if self.prune else tree, source=None)

    def _locate(self, X: ArrayLike) -> NDArray[np.int32]:
        check_is_fitted(self)
        # A loaded tree finds its columns by name among any others.
        by_name = hasattr(self, "_loaded") and hasattr(X, "columns")
        table = X if by_name else self._table(X, reset=False)
        return self.tree_.locate(table, unseen="missing", n_jobs=self.n_jobs)


class RpartRegressor(RegressorMixin, _Rpart):
    """R's regression tree (method anova) as a scikit-learn estimator.

    `X` is an array or a DataFrame. Text, categories and missing values need no encoding.

    Parameters
    ----------
    cp, minsplit, minbucket, maxdepth, maxcompete, maxsurrogate, usesurrogate, surrogatestyle, cost
        As in `parity.rpart`, with R's defaults.
    prune : {"min", "1se"}, optional
        Cross-validate, then prune at the least error or by the one-standard-error rule. Without
        it nothing is cross-validated.
    xval : int
        The number of folds for `prune`.
    random_state : int or RandomState, optional
        Draws those folds. An integer gives the folds that follow R's ``set.seed``.
    n_jobs : int
        The number of threads. It never changes the tree.

    Attributes
    ----------
    tree_ : Tree
        The fitted tree, with R's tables, text and pictures.
    feature_importances_, n_features_in_, feature_names_in_
        As in scikit-learn.

    Examples
    --------
    >>> import parity
    >>> boston = parity.load_dataset("boston")
    >>> model = parity.RpartRegressor().fit(boston.drop(columns="medv"), boston["medv"])
    >>> model.get_n_leaves()
    8
    """

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Grow the tree. `sample_weight` is rpart's `weights`."""
        name, values = getattr(y, "name", None), self._target(y, np.float64)
        self.tree_ = self._grow(X, values, name, sample_weight, method="anova")
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """Return the mean of the node where each row ends."""
        positions = self._locate(X)
        return self.tree_.nodes.yval[positions]


@dataclass(kw_only=True, eq=False, repr=False)
class RpartClassifier(ClassifierMixin, _Rpart):
    """R's classification tree (method class) as a scikit-learn estimator.

    `X` is an array or a DataFrame. Text, categories and missing values need no encoding.

    Parameters
    ----------
    split : {"gini", "information"}
        The impurity.
    prior : array of shape (classes,), optional
        The classes' prior probabilities, in the order of `classes_`.
    loss : array of shape (classes, classes), optional
        The cost of each mistake, as ``loss[true, predicted]``, in the order of `classes_`.
    cp, minsplit, minbucket, maxdepth, maxcompete, maxsurrogate, usesurrogate, surrogatestyle, cost
        As in `parity.rpart`, with R's defaults.
    prune, xval, random_state, n_jobs
        As in `RpartRegressor`.

    Attributes
    ----------
    tree_ : Tree
        The fitted tree, with R's tables, text and pictures.
    classes_, feature_importances_, n_features_in_, feature_names_in_
        As in scikit-learn.

    Examples
    --------
    >>> import parity
    >>> train = parity.load_dataset("titanic_train")
    >>> X = train[["Pclass", "Sex", "Age"]]
    >>> model = parity.RpartClassifier().fit(X, train["Survived"])
    >>> model.predict(X.head(3))
    array([0, 1, 1])
    """

    split: Literal["gini", "information"] = "gini"
    prior: ArrayLike | None = None
    loss: ArrayLike | None = None

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Grow the tree. `sample_weight` is rpart's `weights`."""
        name, y = getattr(y, "name", None), self._target(y, None)
        check_classification_targets(y)
        classes, codes = np.unique(y, return_inverse=True)
        response = pd.Categorical.from_codes(codes, [str(label) for label in classes])
        parms = {"split": self.split, "prior": self.prior, "loss": self.loss}
        given = {key: value for key, value in parms.items() if value is not None}
        tree = self._grow(X, response, name, sample_weight, method="class", parms=given)
        self.tree_ = with_own_classes(tree, classes)
        self.classes_ = classes
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return each row's class: the cheapest under `loss`, otherwise the likeliest."""
        positions = self._locate(X)
        return self.classes_[self.tree_.nodes.yval[positions].astype(np.intp) - 1]

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return each row's class probabilities, in the order of `classes_`."""
        positions = self._locate(X)
        assert self.tree_.yval2 is not None
        seen = class_columns(self.tree_.yval2)[1][positions]
        return np.pad(seen, ((0, 0), (0, len(self.classes_) - seen.shape[1])))
