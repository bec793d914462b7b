"""The one BoostedTrees type: fitted here, fitted by R, or read from a file."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
import pandas as pd

from parity.base.errors import (
    ControlError,
    DataError,
    ModelFileError,
    ParityError,
    ParityWarning,
    did_you_mean,
)
from parity.engine import extended
from parity.engine.gbm.descent import Links
from parity.engine.gbm.records import LEAF
from parity.models.common.arguments import choose, count, flag
from parity.models.common.inputs.remembered import Inputs
from parity.models.common.model import Model
from parity.models.common.parts import ROWS, FloatRows, Floats, ReadOnlyArrays, Variable
from parity.models.gbm.parts import (
    BINARY,
    IDENTITY,
    Distribution,
    PerRow,
    Trees,
    level_counts,
    links_of,
)
from parity.models.gbm.text import Influence, model_text
from parity.rlang.values.robject import RObject

if TYPE_CHECKING:
    from parity.models.common.explanation import Question, Shares
    from parity.models.common.export.expressions import Expression
    from parity.models.common.export.outputs import Output
    from parity.models.common.export.scope import Scope

#: R's names for the columns of `BoostedTrees.errors`.
ERRORS = ("train.error", "valid.error", "oobag.improve")
_SCORES = {
    "bernoulli": "log-odds of {}",
    "adaboost": "half log-odds of {}",
    "poisson": "log of {}",
    "multinomial": "score of {}",
}


@dataclass(frozen=True, eq=False, repr=False)
class BoostedTrees(ReadOnlyArrays, Model):
    """A fitted gbm, with R's results, text and predictions. It never changes."""

    kind: ClassVar[str] = "gbm"
    mean_type: ClassVar[str] = "response"
    own_exports: ClassVar[tuple[str, ...]] = ("response", "link")

    #: The R call that `print` echoes; empty for x and y.
    call: str
    response: str
    variables: tuple[Variable, ...]
    #: The R expression of each variable.
    terms: tuple[str, ...]
    #: R's `var.names`: a label for each variable, and then for each interaction.
    labels: tuple[str, ...]
    distribution: Distribution
    #: R's labels of the classes; empty for a regression.
    levels: tuple[str, ...] = field(metadata={"member": "classes"})
    #: The score that every row starts from.
    init_f: float
    trees: Trees
    #: A row per variable: a number's least value, its deciles and its greatest.
    deciles: FloatRows
    interaction_depth: int
    n_minobsinnode: int
    shrinkage: float
    bag_fraction: float
    train_fraction: float
    cv_folds: int
    has_offset: bool
    #: A row per iteration, and a column for each of `ERRORS`.
    errors: FloatRows
    cv_errors: Floats | None = None
    #: Of two classes, the position of the one that counts as 1. For caret it is the first.
    event: int = 1
    #: By classes: the final scores, and the training rows' from the fold that left them out.
    scores: PerRow | None = field(default=None, metadata=ROWS)
    held_out: PerRow | None = field(default=None, metadata=ROWS)
    #: By variables: numbers, or codes from 0.
    data: PerRow | None = field(default=None, metadata=ROWS)
    inputs: Inputs = field(default_factory=Inputs)
    removed: tuple[str, ...] = ()

    @property
    def trees_per_iteration(self) -> int:
        return len(self.levels) if self.distribution == "multinomial" else 1

    @property
    def n_trees(self) -> int:
        """The number of iterations."""
        return len(self.trees.sizes) // self.trees_per_iteration

    @property
    def names(self) -> list[str]:
        """The variables' names."""
        return [variable.name for variable in self.variables]

    # The errors, and the number of trees that they choose.

    @property
    def train_error(self) -> pd.Series:
        """The training rows' mean loss after each iteration."""
        return self._errors("train.error")

    @property
    def valid_error(self) -> pd.Series:
        """The same for the rows after `train_fraction`; NaN if there are none."""
        return self._errors("valid.error")

    @property
    def oobag_improve(self) -> pd.Series:
        """How much each iteration lowered the loss of the rows that it did not draw."""
        return self._errors("oobag.improve")

    @property
    def cv_error(self) -> pd.Series:
        """The mean loss after each iteration of the rows that their fold left out."""
        self.needs("the error of cross-validation", "cv.error")
        if self.cv_errors is None:
            raise ParityError("this model was not cross-validated; fit it with cv_folds=5")
        return pd.Series(np.array(self.cv_errors), self._numbers(), name="cv.error")

    @property
    def fit(self) -> Any:
        """Each row's final score, without the offset.

        As in R, a multinomial model has the first row of each class at the front.
        """
        return self._per_row(self.scores)

    @property
    def cv_fitted(self) -> Any:
        """Each training row's score from the fold that left it out, at the best iteration."""
        self.perf("cv")
        return self._per_row(self.held_out)

    def perf(self, method: str | None = None) -> int:
        """Return the best number of iterations, as R's ``gbm.perf`` does.

        `method` is "test" or "cv"; by default the first of them that the fit has.
        """
        errors = self.perf_errors(method)
        if errors.isna().all():
            raise ParityError(
                f"this model's {errors.name} is NaN; it needs test rows with some weight, as "
                "train_fraction=0.8 gives"
            )
        return int(errors.idxmin())

    def perf_errors(self, method: str | None = None) -> pd.Series:
        """Return the errors that `perf` goes by."""
        default = "test" if self.train_fraction < 1 else "cv" if self.cv_folds else "OOB"
        method = default if method is None else choose("method", method, ("test", "cv", "OOB"))
        if method == "OOB":
            raise ControlError(
                "parity lacks the method 'OOB', which smooths by loess and chooses too few trees; "
                "fit with cv_folds=5 or train_fraction=0.8, and use the method 'cv' or 'test'"
            )
        return self.cv_error if method == "cv" else self.valid_error

    def default_n_trees(self) -> int:
        """Return how many iterations `predict` uses: the best if there is one, and else all."""
        return self.perf() if self.train_fraction < 1 or self.cv_folds else self.n_trees

    def iterations(self, n_trees: Any, default: Callable[[], int]) -> int:
        """Read an argument `n_trees`."""
        asked = default() if n_trees is None else count("n_trees", n_trees, 0, 0)
        if asked > self.n_trees:
            note = f"the model has {self.n_trees:,} trees, not {asked:,}; using all, as R does"
            warnings.warn(note, ParityWarning, stacklevel=3)
        return min(asked, self.n_trees)

    # Influence.

    def relative_influence(
        self, n_trees: int | None = None, scale: bool = False, sort: bool = False
    ) -> pd.Series:
        """Return each variable's total gain, in as many iterations as `predict` uses by default.

        With `scale` the largest is 1, and with `sort` it comes first.
        """
        used = self.iterations(n_trees, self.default_n_trees) * self.trees_per_iteration
        trees, width = self.trees, len(self.labels)
        inner = np.flatnonzero(trees.column[: self.links.starts[used]] != LEAF)
        tree = np.searchsorted(self.links.starts, inner, side="right")
        pairs, groups = np.unique(tree * width + trees.column[inner], return_inverse=True)
        in_trees = extended.group_totals(trees.gain[inner], groups, len(pairs))
        values = extended.group_totals(in_trees, pairs % width, width)
        if flag("scale", scale):
            values /= values.max() or 1
        places = np.argsort(values, kind="stable")[::-1] if flag("sort", sort) else slice(None)
        return pd.Series(values, list(self.labels), name="rel.inf").iloc[places]

    def summary(
        self, n_trees: int | None = None, order: bool = True, normalize: bool = True
    ) -> Influence:
        """Return R's table of the relative influence in all iterations, or in the first `n_trees`.

        With `normalize` it adds up to 100, and with `order` the largest comes first.
        """
        values = self.relative_influence(self.n_trees if n_trees is None else n_trees)
        places = (
            np.argsort(-values.to_numpy(), kind="stable") if flag("order", order) else slice(None)
        )
        if flag("normalize", normalize):
            values = 100 * values / (extended.total(values) or 1)
        return Influence(pd.DataFrame({"var": values.index, "rel.inf": values}).iloc[places])

    def importances(self, **options: bool) -> pd.DataFrame:
        values = self.relative_influence(self.n_trees).to_numpy()[: len(self.variables)]
        return pd.DataFrame({"Overall": values}, self.names)

    # The trees.

    @cached_property
    def links(self) -> Links:
        return links_of(self.trees.nodes, level_counts(self.variables))

    @property
    def c_splits(self) -> list[np.ndarray]:
        """For each split of a factor, -1 for a level that goes left and 1 for any other."""
        return np.split(np.array(self.trees.sides), np.unique(self.links.sides))[1:-1]

    def pretty_tree(self, i_tree: int = 1) -> pd.DataFrame:
        """Return R's ``pretty.gbm.tree``. Trees are numbered from 1, and all else from 0."""
        trees, links = self.trees, self.links
        number = count("i_tree", i_tree, 1, 1, len(trees.sizes))
        own = slice(*links.starts[number - 1 : number + 1])
        inner, by_level = trees.column[own] != LEAF, np.diff(links.sides) > 0
        code = np.where(by_level[own], np.cumsum(by_level)[own] - 1, trees.cut[own])
        columns = {
            "SplitVar": trees.column[own].astype(np.int64),
            "SplitCodePred": np.where(inner, code, trees.value[own]),
            "LeftNode": np.where(inner, np.arange(len(inner)) + 1, LEAF),
            "RightNode": links.right[own].astype(np.int64),
            "MissingNode": links.missing[own].astype(np.int64),
            "ErrorReduction": trees.gain[own],
            "Weight": trees.weight[own],
            "Prediction": trees.value[own],
        }
        return pd.DataFrame(columns)

    # Using the model.

    def predict(
        self,
        newdata: Any = None,
        type: str | None = None,
        *,
        n_trees: Any = None,
        unseen: str = "error",
        n_jobs: int | None = None,
    ) -> Any:
        """Predict as R does, keeping the index. As in R, an offset is not added.

        Parameters
        ----------
        newdata
            Any table. Without it, the rows that were fitted.
        type : {"link", "response", "class", "prob"}
            The score; the mean or probability that it stands for; the class; or a DataFrame of
            each class's probability. A multinomial model has a column per class for each.
        n_trees : int or sequence
            How many iterations to use: by default `perf`'s choice if there is one, and else all.
            A sequence gives a DataFrame, whose columns have these numbers as their first level.
        unseen : {"error", "missing"}
            What a level is that the fit did not have. R takes it as missing.
        n_jobs : int
            The most threads.
        """
        from parity.models.gbm.predict import predict

        return predict(self, newdata, type, n_trees, unseen, n_jobs)

    def partial_dependence(
        self,
        variables: Any,
        *,
        n_trees: int | None = None,
        continuous_resolution: int | None = None,
        type: str | None = None,
    ) -> Any:
        """Return the numbers of R's ``plot``, indexed by the values of one variable or several.

        Each is the score, or for the `type` "response" what it stands for, with the other
        variables averaged by the weights in the trees. A factor takes its levels, and a number
        `continuous_resolution` values, by default 100, across its range.
        """
        from parity.models.gbm.partial import partial_dependence

        return partial_dependence(self, variables, n_trees, continuous_resolution, type)

    def explained(self, question: Question) -> Shares:
        from parity.models.gbm.explain import explain

        return explain(self, question)

    @property
    def export_types(self) -> tuple[str, ...]:
        """A multinomial's scores are a column for each class, and an export gives one value."""
        return super().export_types[: 2 if self.trees_per_iteration > 1 else None]

    def export_tolerance(self, type: str) -> float:
        """Scores are exact. What follows from them depends on the engine's ``exp``."""
        is_score = type in ("class", "link") or self.distribution in IDENTITY
        return 0.0 if is_score else 1e-12

    def exported(self, scope: Scope, output: Output) -> Expression:
        from parity.models.gbm.export import exported

        return exported(self, scope, output)

    def with_outer_levels(self, levels: tuple[str, ...]) -> Self:
        """caret fits its first class as 1, and R's gbm keeps no labels for two classes."""
        if len(levels) != 2 or self.event == 0:
            return super().with_outer_levels(levels)
        if self.distribution not in BINARY:
            raise ModelFileError(
                f"it has two classes and a {self.distribution} gbm, which caret misreads; "
                "train it again with the distribution bernoulli"
            )
        return replace(self, levels=levels, event=0, inputs=self.inputs.with_classes(None))

    @property
    def extent(self) -> tuple[int, str]:
        return len(self.trees.sizes), "trees"

    def checked(self) -> BoostedTrees:
        from parity.models.gbm.consistency import validate

        return validate(self)

    @classmethod
    def from_r(cls, fit: RObject) -> BoostedTrees:
        from parity.models.gbm.r_reader import boosted_from_r

        return boosted_from_r(fit)

    def __repr__(self) -> str:
        if {"valid.error", "cv.error"} & set(self.removed):
            return self.stripped_text(f"A {self.distribution} gbm of {self.n_trees} iterations")
        return model_text(self)

    def measure(self, response: str, level: str | None, values_are_scores: bool = True) -> str:
        """Name the scores, or else the means or probabilities that they stand for."""
        subject = response if level is None else f"{response} = {level}"
        if values_are_scores:
            return _SCORES.get(self.distribution, "{}").format(subject)
        return f"probability of {subject}" if self.levels else subject

    def by_class(self, values: Floats, index: pd.Index) -> Any:
        """Return a column per class as a DataFrame, and a single one as a Series."""
        if self.distribution == "multinomial":
            return pd.DataFrame(values, index, list(self.levels))
        return pd.Series(values[:, 0], index, name=self.response)

    def variable_position(self, name: Any) -> int:
        if name not in self.names:
            hint = did_you_mean(str(name), self.names)
            raise ControlError(f"the model has no variable {name!r}.{hint}")
        return self.names.index(name)

    def kept_data(self) -> tuple[Floats, pd.Index]:
        """Return the fitted rows as the trees read them, and their index."""
        if self.data is None:
            raise DataError("this model does not keep its data; give predict a table")
        return self.data.values.T, self.data.index

    def _numbers(self) -> pd.Index:
        return pd.RangeIndex(1, self.n_trees + 1, name="iteration")

    def _errors(self, name: str) -> pd.Series:
        self.needs(name.replace(".", "_"), name)
        return pd.Series(np.array(self.errors[:, ERRORS.index(name)]), self._numbers(), name=name)

    def _per_row(self, rows: PerRow | None) -> Any:
        if rows is None:
            raise ParityError(
                "this model has no training rows; a file holds them only with keep_rows=True"
            )
        return self.by_class(np.array(rows.values), rows.index)
