"""The one Forest type: grown here, grown by R, or read from a file."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd

from parity.base.errors import ControlError, ParityError, did_you_mean
from parity.engine import extended
from parity.engine.forest.records import LEAF, Nodes
from parity.models.common.arguments import count, flag, labels_of
from parity.models.common.inputs.remembered import Inputs
from parity.models.common.inputs.tables import as_table
from parity.models.common.model import Model
from parity.models.common.parts import (
    ROWS,
    SINCE_3,
    UNSAVED,
    FloatRows,
    Floats,
    IntRows,
    Ints,
    ReadOnlyArrays,
    Variable,
)
from parity.models.forest.parts import OutOfBag, Trees
from parity.models.forest.ties import tie_stream
from parity.rlang.reading.expected import Column, ColumnType
from parity.rlang.rng import Stream
from parity.rlang.values.robject import RObject

if TYPE_CHECKING:
    from parity.models.common.explanation import Question, Shares
    from parity.models.common.export.expressions import Expression
    from parity.models.common.export.outputs import Output
    from parity.models.common.export.scope import Scope


@dataclass(frozen=True, eq=False, repr=False)
class Forest(ReadOnlyArrays, Model):
    """A fitted forest with randomForest's results, text and predictions. It never changes."""

    kind: ClassVar[str] = "forest"
    own_exports: ClassVar[tuple[str, ...]] = ("response",)
    class_type: ClassVar[str] = "response"

    #: The R call that `print` echoes.
    call: str
    response: str
    variables: tuple[Variable, ...]
    #: The R expression of each variable.
    terms: tuple[str, ...]
    #: R's labels of the classes; empty for regression.
    levels: tuple[str, ...] = field(metadata={"member": "classes"})
    mtry: int
    trees: Trees
    #: R's `importance` and `importanceSD`, a row per variable.
    measures: FloatRows
    spreads: FloatRows | None = None
    cutoff: Floats | None = None
    #: A row per tree: the error rate overall and per class, or `mse` and `rsq`.
    errors: FloatRows | None = None
    #: The out-of-bag predictions counted, with a row per true class.
    confused: IntRows | None = None
    rows: OutOfBag | None = field(default=None, metadata=ROWS)
    #: The generator's state after the fit. Without it, the last of the tied classes wins.
    tie_state: Ints | None = None
    #: A stream that runs on from that state, from one batch to the next. Never saved.
    running_ties: Stream | None = field(default=None, metadata=UNSAVED)
    #: The number of the first tree in which R left a leaf without a class, or 0. Never saved.
    first_mended: int = field(default=0, metadata=UNSAVED)
    inputs: Inputs = field(default_factory=Inputs)
    removed: tuple[str, ...] = field(default=(), metadata=SINCE_3)

    @property
    def type(self) -> str:
        return "classification" if self.levels else "regression"

    @property
    def ntree(self) -> int:
        return len(self.trees.sizes)

    @property
    def names(self) -> list[str]:
        """The variables' names."""
        return [variable.name for variable in self.variables]

    # Out-of-bag results.

    @property
    def predicted(self) -> pd.Series:
        """Each training row's prediction by the trees that did not draw it."""
        return self.as_response(self._rows().predicted, self._rows().index)

    @property
    def y(self) -> pd.Series:
        return self.as_response(self._rows().y, self._rows().index)

    @property
    def oob_times(self) -> pd.Series:
        """How many trees did not draw each row."""
        return pd.Series(self._rows().times.astype(np.int64), self._rows().index, name="oob_times")

    @property
    def votes(self) -> pd.DataFrame:
        """Those trees' votes, as shares unless `norm_votes` was false."""
        self._only_for("classification", "votes")
        return pd.DataFrame(np.array(self._rows().votes), self._rows().index, list(self.levels))

    @property
    def inbag(self) -> pd.DataFrame:
        """How often each row was drawn for each tree."""
        if (inbag := self._rows().inbag) is None:
            raise ParityError("this forest has no inbag; fit it with keep_inbag=True")
        return pd.DataFrame(np.array(inbag), self._rows().index, self._numbers())

    @property
    def err_rate(self) -> pd.DataFrame:
        """The out-of-bag error after each tree, overall and per true class."""
        return self._errors("classification", "err_rate", ["OOB", *self.levels])

    @property
    def mse(self) -> pd.Series:
        """The out-of-bag mean squared error after each tree."""
        return self._errors("regression", "mse", ["mse", "rsq"])["mse"]

    @property
    def rsq(self) -> pd.Series:
        """The share of the variance explained after each tree."""
        return self._errors("regression", "rsq", ["mse", "rsq"])["rsq"]

    @property
    def confusion(self) -> pd.DataFrame:
        """The out-of-bag predictions, with a row per true class, and each class's error."""
        self._only_for("classification", "confusion")
        counts = self._kept(self.confused, "confusion").astype(np.int64)
        table = pd.DataFrame(counts, list(self.levels), list(self.levels))
        with np.errstate(invalid="ignore"):
            errors = 1 - counts.diagonal() / counts.sum(axis=1)
        table.insert(len(counts), "class.error", errors, allow_duplicates=True)
        return table

    # Importance.

    def importance(
        self, type: int | None = None, class_: Any = None, scale: bool = True
    ) -> pd.DataFrame:
        """Return R's `importance`, with a row per variable.

        `type` 1 is the growth of the error under permutation, overall or for `class_`, and 2 the
        gain in purity. With `scale`, the first kind is divided by its standard error.
        """
        self.needs("importance", "importance", "importanceSD")
        values, headings = np.array(self.measures), self._measure_names()
        if scale and self.spreads is not None:
            values[:, :-1] /= np.where(self.spreads < np.finfo(float).eps, 1, self.spreads)
        table = pd.DataFrame(values, self.names, headings)
        if type not in (None, 1, 2):
            raise ControlError(f"type must be 1, 2 or None, not {type!r}")
        if type == 2 and class_ is not None:
            raise ControlError("the gain in purity, type 2, is not measured per class")
        if type != 1 and class_ is None:
            return table if type is None else table.iloc[:, -1:]
        self._permuted()
        return table.iloc[:, [-2 if class_ is None else self.class_position(class_)]]

    def importances(self, **options: bool) -> pd.DataFrame:
        table = self.importance()
        if not self.levels or table.shape[1] == 1:
            return table.iloc[:, 0].to_frame("Overall")
        table = table.iloc[:, :-2]
        means = [extended.mean(row) for row in table.to_numpy()]
        both = pd.DataFrame(dict.fromkeys(table.columns, means), table.index)
        return both if len(self.levels) == 2 else table

    @property
    def importance_sd(self) -> pd.DataFrame:
        """The standard errors of the permutation importance."""
        return pd.DataFrame(np.array(self._permuted()), self.names, self._measure_names()[:-1])

    # The trees, which are numbered from 1.

    def tree_nodes(self, k: int) -> Nodes:
        return self.trees.each[count("k", k, 1, 1, self.ntree) - 1]

    def get_tree(self, k: int = 1, label_var: bool = False) -> pd.DataFrame:
        """Return R's `getTree`: a row per node, with names in place of numbers if `label_var`."""
        tree = self.tree_nodes(k)
        inner, index = tree.column != LEAF, pd.RangeIndex(1, len(tree.column) + 1)
        left = tree.left.astype(np.int64)
        variable: Any = tree.column.astype(np.int64) + 1
        prediction: Any = tree.value.astype(np.int64 if self.levels else np.float64)
        if label_var:
            variable = pd.Categorical.from_codes(tree.column, self.names)
            prediction = self.as_response(tree.value, index)
        columns = {
            "left daughter": np.where(inner, left + 1, 0),
            "right daughter": np.where(inner, left + 2, 0),
            "split var": variable,
            "split point": np.array(tree.cut),
            "status": np.where(inner, 1 if self.levels else -3, -1),
            "prediction": prediction,
        }
        return pd.DataFrame(columns, index)

    def treesize(self, terminal: bool = True) -> pd.Series:
        """Return each tree's number of leaves, or of all nodes."""
        sizes = self.trees.sizes.astype(np.int64)
        return pd.Series((sizes + 1) // 2 if terminal else sizes, self._numbers(), name="treesize")

    def var_used(self, by_tree: bool = False) -> Any:
        """Return how many splits each variable has: in all, or in a column per tree."""
        p = len(self.variables)
        counts = [np.bincount(tree.column + 1, minlength=p + 1)[1:] for tree in self.trees.each]
        table = pd.DataFrame(np.transpose(counts), self.names, self._numbers())
        return table if by_tree else table.sum(axis=1).rename("var_used")

    # Using the forest.

    def predict(
        self,
        newdata: Any = None,
        type: str | None = None,
        *,
        unseen: str = "error",
        cutoff: Any = None,
        norm_votes: bool = True,
        ties: Stream | Literal["shared"] | None = None,
        recode: bool = False,
    ) -> Any:
        """Predict as R does, keeping the index. A row with a missing value gets none.

        Parameters
        ----------
        newdata
            Any table. Without it, the result is the training rows' out-of-bag prediction.
        type : {"response", "prob", "vote", "all", "node"}
            A Series of numbers or classes (also "class"); a DataFrame of each class's share of
            the votes, or for "vote" with `norm_votes` false their count; or a column per tree,
            with its own prediction or the number of the leaf.
        unseen : {"error", "missing"}
            What a level is that the fit did not have.
        cutoff
            In place of the fit's.
        ties
            The stream that breaks tied votes. By default, a copy of the one that the fit left.
            "shared" is R's way: a copy of the shared stream, which runs on from call to call.
        recode
            As R does, rank text and number levels afresh in `newdata`, even if that mixes them up.
        """
        from parity.models.forest.predict import predict

        forest = self
        if flag("recode", recode) and newdata is not None:
            from parity.models.forest.recoding import recoded

            forest, newdata = self._taking_ranks(), recoded(self, as_table(newdata))
        stream = self.running_ties if ties is None else tie_stream(ties)
        return predict(forest, newdata, type, unseen, cutoff, norm_votes, stream)

    def for_batches(self) -> Self:
        if self.tie_state is None:
            return self
        ties = Stream(0)
        ties.set_state([ties.get_state()[0], *self.tie_state])
        return replace(self, running_ties=ties)

    def without_draws(self) -> Self:
        return replace(self, tie_state=None, running_ties=None)

    def explained(self, question: Question) -> Shares:
        from parity.models.forest.explain import explain

        return explain(self, question)

    def exported(self, scope: Scope, output: Output) -> Expression:
        from parity.models.forest.export import exported

        return exported(self, scope, output)

    def partial_dependence(
        self,
        data: Any,
        variable: str,
        which_class: Any = None,
        n_pt: int | None = None,
        *,
        ties: Stream | Literal["shared"] | None = None,
    ) -> pd.Series:
        """Return the numbers of R's `partialPlot`, indexed by the variable's values.

        Each is the mean prediction for `data` with `variable` set to one value: one of its
        levels, or one of `n_pt` across its range. For classes it is the mean logarithm of the
        share of votes for `which_class`, by default the first, less that of all classes.
        `ties` does not change them: it is a stream to move on as R's predictions for the plot do.
        """
        from parity.models.forest.partial import partial_dependence

        return partial_dependence(self, data, variable, which_class, n_pt, tie_stream(ties))

    def with_levels(self, levels: Mapping[str, Iterable[Any]]) -> Self:
        """Return the forest, told the order of the values in columns that R fitted by rank.

        R's file does not keep those of text and ordered factors.
        """
        variables, columns = list(self.variables), dict(self.inputs.by_name)
        for name, values in levels.items():
            at, labels = self.variable_position(name), labels_of(dict.fromkeys(values))
            if name not in self.unranked or not labels:
                raise ControlError(f"the forest knows what {name!r} is, or no level is given")
            variables[at] = Variable(name, "ordered", labels)
            columns[name] = Column(name, "ordered", levels=labels)
        inputs = replace(self.inputs, columns=tuple(columns.values()))
        return replace(self, variables=tuple(variables), inputs=inputs)

    def with_column_levels(self, levels: Mapping[str, tuple[str, ...]]) -> Self:
        told = {name: levels[name] for name in self.unranked if name in levels}
        marked = self._with_types(dict.fromkeys(told, "text"))
        return marked.with_levels({name: own for name, own in told.items() if own})

    @property
    def unranked(self) -> list[str]:
        """The columns that R cut as numbers, though they are or may be labels of unknown order."""
        columns = (self.inputs.by_name.get(v.name) for v in self.variables if not v.coded)
        return [c.name for c in columns if c and (c.type == "unknown" or c.labelled)]

    def _taking_ranks(self) -> Self:
        return self._with_types(dict.fromkeys(self.unranked, "unknown"))

    def _with_types(self, types: Mapping[str, ColumnType]) -> Self:
        columns = (replace(c, type=types.get(c.name, c.type)) for c in self.inputs.columns)
        return self.with_inputs(replace(self.inputs, columns=tuple(columns)))

    @property
    def extent(self) -> tuple[int, str]:
        return self.ntree, "trees"

    def checked(self) -> Forest:
        from parity.models.forest.consistency import validate

        return validate(self)

    @classmethod
    def from_r(cls, fit: RObject) -> Forest:
        from parity.models.forest.r_reader import forest_from_r

        return forest_from_r(fit)

    def __repr__(self) -> str:
        from parity.models.forest.text import forest_text

        if "mtry" in self.removed:
            return self.stripped_text(f"A {self.type} forest of {self.ntree} trees")
        return forest_text(self)

    def as_response(self, values: Floats, index: pd.Index) -> pd.Series:
        """Return numbers as they are, or classes by their codes from 1. NaN and 0 are missing."""
        if not self.levels:
            return pd.Series(np.array(values), index, name=self.response)
        return self.class_series(np.nan_to_num(values).astype(np.int32) - 1, index, self.response)

    def class_position(self, label: Any) -> int:
        return _position(labels_of([label])[0], self.levels, "class")

    def variable_position(self, name: str) -> int:
        return _position(str(name), self.names, "variable")

    def _numbers(self) -> pd.Index:
        return pd.RangeIndex(1, self.ntree + 1, name="tree")

    def _measure_names(self) -> list[str]:
        names = [*self.levels, "MeanDecreaseAccuracy", "MeanDecreaseGini"]
        return (names if self.levels else ["%IncMSE", "IncNodePurity"])[-self.measures.shape[1] :]

    def _permuted(self) -> Floats:
        self.needs("permutation importance", "importance", "importanceSD")
        if self.spreads is None:
            raise ParityError("this forest has no permutation importance; fit with importance=True")
        return self.spreads

    def _rows(self) -> OutOfBag:
        if self.rows is None:
            raise ParityError(
                "this forest has no training rows; a file holds them only with keep_rows=True"
            )
        return self.rows

    def _only_for(self, type: str, name: str) -> None:
        if self.type != type:
            raise ParityError(f"{name} belongs to {type}, and this is a {self.type} forest")

    def _kept(self, part: Any, name: str) -> Any:
        if part is None:
            raise ParityError(f"this forest has no {name}: it was removed, or R combined forests")
        return part

    def _errors(self, type: str, name: str, columns: list[str]) -> pd.DataFrame:
        self._only_for(type, name)
        return pd.DataFrame(np.array(self._kept(self.errors, name)), self._numbers(), columns)


def _position(name: str, known: Any, what: str) -> int:
    if name not in known:
        raise ControlError(f"the forest has no {what} {name!r}.{did_you_mean(name, known)}")
    return known.index(name)
