"""The one Tree type: grown here, grown by R, read from a file, or a view of scikit-learn's."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from parity.base.errors import ControlError, ParityError
from parity.base.terminal import Text
from parity.models.common.inputs.remembered import Inputs
from parity.models.common.model import Model
from parity.models.common.parts import (
    ROWS,
    SINCE_3,
    UNSAVED,
    FloatRows,
    Floats,
    Ints,
    ReadOnlyArrays,
    Variable,
)
from parity.models.rpart.parts import (
    ClassParms,
    Control,
    Method,
    Nodes,
    RateParms,
    Source,
    Splits,
    Training,
)
from parity.rlang.values.robject import RObject
from parity.rlang.values.row_labels import row_numbers

if TYPE_CHECKING:
    from parity.models.common.explanation import Question
    from parity.models.common.export.expressions import Expression
    from parity.models.common.export.outputs import Output
    from parity.models.common.export.scope import Scope
    from parity.models.common.members import Members
    from parity.models.common.way_down import Explanation

CP_COLUMNS = ("CP", "nsplit", "rel error", "xerror", "xstd")
_SINCE_2 = {"since": 2}
#: What R's fit may lack and still predict: how it was grown, and the nodes' other figures.
_FITTING = ("control", "parms", "cptable")
_FIGURES = ("frame$wt", "frame$dev", "frame$complexity", "frame$yval2")
_PRINTED = ("frame$dev", "frame$yval2")


@dataclass(frozen=True, eq=False, repr=False)
class Tree(ReadOnlyArrays, Model):
    """A fitted tree with rpart's tables, text and predictions. A Tree never changes."""

    kind: ClassVar[str] = "tree"

    method: Method
    #: The formula with its dot expanded. Its predictors are `variables`, in order.
    formula: str
    #: The R call that `printcp` and `summary` echo.
    call: str
    variables: tuple[Variable, ...]
    #: The declared classes; empty for other methods.
    ylevels: tuple[str, ...]
    nodes: Nodes
    split_rows: Splits = field(metadata={"member": "splits"})
    control: Control
    parms: ClassParms | RateParms | None = None
    cost: Floats | None = None
    #: The cp table's first three columns, or all five.
    cp_rows: FloatRows | None = field(default=None, metadata={"member": "cptable"})
    #: (name, importance) pairs, the most important first.
    importance: tuple[tuple[str, float], ...] = ()
    training: Training | None = field(default=None, metadata=ROWS)
    #: Set only in a view of a scikit-learn tree: per node, whether missing values go left. Such a
    #: tree counts a value equal to the cut as lower.
    missing_left: NDArray[np.bool_] | None = None
    #: Values are rounded to float32 first, as in a view whose cuts are scikit-learn's own.
    float32: bool = field(default=False, metadata=UNSAVED)
    #: The training table, for `xpred`. Never saved or pickled.
    source: Source | None = field(default=None, metadata=UNSAVED)
    inputs: Inputs = field(default_factory=Inputs, metadata=_SINCE_2)
    #: The seed that drew the folds, if one was given, and R's sample kind, if any were drawn.
    seed: int | None = field(default=None, metadata=_SINCE_2)
    sample_kind: str | None = field(default=None, metadata=_SINCE_2)
    #: How many rows were deleted for missingness.
    deleted: int = field(default=0, metadata=_SINCE_2)
    removed: tuple[str, ...] = field(default=(), metadata=SINCE_3)

    def __reduce__(self) -> tuple[Any, ...]:
        return ReadOnlyArrays.__reduce__(replace(self, source=None))

    @property
    def levels(self) -> tuple[str, ...]:
        return self.ylevels

    # The structure, by position in preorder.

    @property
    def from_sklearn(self) -> bool:
        return self.missing_left is not None

    @property
    def is_leaf(self) -> NDArray[np.bool_]:
        return self.nodes.left < 0

    @property
    def n_leaves(self) -> int:
        return int(self.is_leaf.sum())

    @cached_property
    def parent(self) -> Ints:
        """Each node's parent; -1 for the root."""
        parent = np.full(len(self.nodes), -1, np.int32)
        inner = np.flatnonzero(~self.is_leaf)
        parent[self.nodes.left[inner]] = parent[self.nodes.right[inner]] = inner
        return parent

    @cached_property
    def first_split(self) -> Ints:
        """Each node's first row in `split_rows`, which is its primary split, then the row count."""
        sizes = np.where(self.is_leaf, 0, 1 + self.nodes.ncompete + self.nodes.nsurrogate)
        return np.concatenate(([0], np.cumsum(sizes))).astype(np.int32)

    @cached_property
    def numbers(self) -> tuple[int, ...]:
        """R's node numbers: the root is 1, and node k has the children 2k and 2k + 1."""
        numbers = [1] * len(self.nodes)
        children = zip(self.nodes.left.tolist(), self.nodes.right.tolist(), strict=True)
        for position, (left, right) in enumerate(children):
            if left >= 0:
                numbers[left] = 2 * numbers[position]
                numbers[right] = numbers[left] + 1
        return tuple(numbers)

    @cached_property
    def depth(self) -> Ints:
        return np.array([number.bit_length() - 1 for number in self.numbers], np.int32)

    def positions(self, nodes: int | Iterable[int]) -> list[int]:
        """Return the positions in preorder of the nodes with these R numbers."""
        known = {number: position for position, number in enumerate(self.numbers)}
        wanted = list(nodes) if isinstance(nodes, Iterable) else [nodes]
        for node in wanted:
            if node not in known:
                raise ControlError(f"the tree has no node {node!r}; see the index of its frame")
        return [known[node] for node in wanted]

    def require(self, part: Any, name: str) -> Any:
        """Return `part`, or say that this tree lacks it."""
        if part is None:
            kind = "a scikit-learn tree" if self.from_sklearn else "this tree"
            why = f"; R's saved fit lacks {', '.join(self.removed)}" if self.removed else ""
            raise ParityError(f"{kind} has no {name}{why}")
        return part

    @property
    def rows(self) -> Training:
        """The training rows, which a saved tree has only if asked."""
        if self.training is None and not self.from_sklearn:
            raise ParityError(
                "this tree holds no training rows, since it was saved without keep_rows=True; "
                "fit.with_rows(data) takes them from the table that it was fitted on"
            )
        return self.require(self.training, "training rows")

    # R's tables.

    @property
    def frame(self) -> pd.DataFrame:
        """R's `frame`, indexed by node number. Its matrix column is `yval2`."""
        var = np.full(len(self.nodes), "<leaf>", object)
        inner = ~self.is_leaf
        var[inner] = self._split_names()[self.first_split[:-1][inner]]
        names = ("n", "wt", "dev", "yval", "complexity", "ncompete", "nsurrogate")
        columns = {"var": var} | {name: _widened(getattr(self.nodes, name)) for name in names}
        return pd.DataFrame(columns, index=pd.Index(self.numbers, name="node"))

    @property
    def splits(self) -> pd.DataFrame:
        """R's `splits`, indexed by variable. It has no rows if the root is a leaf."""
        names = ("count", "ncat", "improve", "index", "adj")
        columns = {name: _widened(getattr(self.split_rows, name)) for name in names}
        return pd.DataFrame(columns, index=pd.Index(self._split_names(), dtype="str"))

    @property
    def csplit(self) -> Ints | None:
        """R's `csplit` (1 left, 3 right, 2 no direction), or None without a split on a factor."""
        return self.split_rows.csplit if len(self.split_rows.csplit) else None

    @property
    def cptable(self) -> pd.DataFrame:
        """R's `cptable`, with its rows numbered from 1."""
        rows = self.require(self.cp_rows, "cp table")
        table = pd.DataFrame(rows, range(1, len(rows) + 1), CP_COLUMNS[: rows.shape[1]])
        return table.astype({"nsplit": np.int64})

    @property
    def yval2(self) -> Floats | None:
        """R's `frame$yval2`; None for anova."""
        return self.nodes.yval2

    @property
    def where(self) -> pd.Series:
        """For each retained training row, the 1-based position of its node in `frame`."""
        training = self.rows
        return pd.Series(_widened(training.where), training.index, name="where")

    @property
    def y(self) -> Floats:
        """R's transformed response: numbers less the offset, class codes, or (time, events)."""
        return self.require(self.rows.y, "stored response")

    @property
    def variable_importance(self) -> pd.Series:
        """R's `variable.importance`. It is empty if the root is a leaf."""
        self.needs("variable_importance", "variable.importance")
        return pd.Series(dict(self.importance), dtype=float, name="importance")

    def _split_names(self) -> NDArray[np.object_]:
        return np.array([variable.name for variable in self.variables], object)[self.split_rows.var]

    # Using the tree.

    def predict(
        self,
        newdata: Any = None,
        type: str | None = None,
        *,
        unseen: str = "error",
        n_jobs: int | None = None,
    ) -> Any:
        """Predict as R does, for any table, keeping the index of `newdata`.

        `type` is "vector", "class" or "node" for a Series, "prob" or "matrix" for a DataFrame. The
        default is "prob" for method class, otherwise "vector". A level that the tree has not seen
        is an error, as in R, unless `unseen` is "missing". Without `newdata`, the retained training
        rows are predicted.
        """
        from parity.models.rpart.predict import predict

        return predict(self, newdata, type, unseen, n_jobs)

    def locate(self, newdata: Any, *, unseen: str = "error", n_jobs: int | None = None) -> Ints:
        """Return the 0-based position in `frame` of the node where each row ends."""
        from parity.models.rpart.predict import locate

        return locate(self, self.inputs.table(newdata), unseen, n_jobs)

    def explained(self, question: Question) -> Explanation:
        from parity.models.rpart.explain import explain

        return explain(self, question)

    @property
    def export_types(self) -> tuple[str, ...]:
        return ("class", "prob") * bool(self.levels) + ("vector", "node")

    def exported(self, scope: Scope, output: Output) -> Expression:
        from parity.models.rpart.export import exported

        return exported(self, scope, output)

    def with_rows(self, data: Any, *, weights: Any = None, subset: Any = None) -> Tree:
        """Return a saved tree with its training rows, from the table that it was fitted on.

        `weights` and `subset` are needed only if they were arrays, or spelled out values.
        """
        from parity.models.rpart.fitting.restore import with_rows

        self.needs("with_rows", *_FITTING)
        return with_rows(self, data, weights, subset)

    def residuals(self, type: str = "usual") -> pd.Series:
        """Return the training rows' "usual", "pearson" or "deviance" residuals."""
        from parity.models.rpart.residuals import residuals

        self.needs("residuals", "parms", "frame$yval2")
        return residuals(self, type)

    def xpred(
        self,
        xval: int | ArrayLike = 10,
        cp: ArrayLike | None = None,
        return_all: bool = False,
        *,
        seed: int | None = None,
        data: pd.DataFrame | None = None,
        n_jobs: int | None = None,
    ) -> Any:
        """Return cross-validated predictions, a row per training row and a column per `cp`.

        With `return_all`, class and rate trees give an array with a third dimension, as in R. A
        tree from a file, a pickle or R holds no predictors, so it needs its training `data`.
        """
        from parity.models.rpart.fitting.xpred import xpred

        self.needs("xpred", *_FITTING, "frame$wt", "frame$dev")
        return xpred(self, xval, cp, return_all, seed, data, n_jobs)

    def prune(self, cp: float | Literal["min", "1se"]) -> Tree:
        """Return the tree pruned at `cp`, at the least `xerror`, or by the 1-SE rule."""
        from parity.models.rpart.prune import prune

        self.needs("prune", "frame$dev", "frame$complexity")
        return prune(self, cp)

    def snip(self, nodes: int | Iterable[int]) -> Tree:
        """Return the tree with these nodes turned into leaves."""
        from parity.models.rpart.prune import snip

        return snip(self, self.positions(nodes))

    def importances(self, *, surrogates: bool = False, competes: bool = True) -> pd.DataFrame:
        from parity.models.rpart.importance import improvements

        return improvements(self, surrogates, competes).to_frame("Overall")

    @property
    def extent(self) -> tuple[int, str]:
        return len(self.nodes), "nodes"

    # Files.

    def checked(self) -> Tree:
        from parity.models.rpart.consistency import validate

        return validate(self)

    def to_members(self, keep_rows: bool) -> dict[str, Any]:
        own_units = {"own_units": True} if self.from_sklearn and not self.float32 else {}
        # Never write what would be refused when read.
        return Model.to_members(self.checked(), keep_rows) | own_units

    @classmethod
    def from_members(cls, saved: Members) -> Tree:
        from parity.models.rpart.predict import assumed_inputs

        tree = saved.record(cls)
        if saved.version == 1 and tree.training:
            tree = replace(tree, deleted=len(tree.training.dropped))
        if not tree.inputs.columns:  # Version 1 records none, nor does a view of scikit-learn's.
            tree = tree.with_inputs(assumed_inputs(tree, {}).with_classes(tree.inputs.classes))
        return replace(tree, float32=tree.from_sklearn and saved.saved.get("own_units") is not True)

    @classmethod
    def from_r(cls, fit: RObject) -> Tree:
        from parity.models.rpart.files.r_fit_reader import tree_from_r

        return tree_from_r(fit)

    def to_r(self, keep_rows: bool) -> RObject:
        from parity.models.rpart.files.r_fit_writer import tree_for_file

        self.needs("a file for R", *_FITTING, *_FIGURES)
        return tree_for_file(self, keep_rows)

    def as_r_object(self) -> RObject:
        """Return the fit as the bridge sends it to R."""
        from parity.models.rpart.files.r_fit_writer import tree_to_r

        self.needs("sending it to R", *_FITTING, *_FIGURES)
        return tree_to_r(self.renumbered(1))

    def renumbered(self, step: int) -> Tree:
        if self.training is None:
            return self
        index, dropped = self.training.index, self.training.dropped
        if (index := row_numbers(index) if step > 0 else index).name is not None:
            return self
        from_one = np.setdiff1d(np.arange(1, len(index) + len(dropped) + 1), dropped)
        if index.dtype.kind not in "iu" or not np.array_equal(index + max(step, 0), from_one):
            return self
        return replace(self, training=replace(self.training, index=index + step))

    # R's text.

    def __repr__(self) -> str:
        if set(_PRINTED) & set(self.removed):
            return self.stripped_text(f"A tree with {self.n_leaves} leaves")
        return self.text()

    def text(
        self,
        *,
        digits: int = 7,
        minlength: int = 0,
        spaces: int = 2,
        nsmall: int | None = None,
        cp: float | None = None,
    ) -> str:
        """Return what R's `print` shows, without the last newline, which Python's `print` adds."""
        from parity.models.rpart.text.printout import tree_text

        self.needs("text", *_PRINTED)
        tree = self if cp is None else self.prune(cp)
        return tree_text(tree, digits=digits, minlength=minlength, spaces=spaces, nsmall=nsmall)

    def cp_text(self, digits: int = 5) -> str:
        """Return what R's `printcp` shows, without the last newline."""
        from parity.models.rpart.text.printout import cp_text

        self.needs("printcp", "frame$dev")
        return cp_text(self, digits)

    def printcp(self, digits: int = 5) -> None:
        """Print the cp table as R does."""
        print(self.cp_text(digits))

    def summary(self, cp: float = 0, digits: int = 7) -> str:
        """Return what R's `summary` shows, without the last newline."""
        from parity.models.rpart.text.summary import summary_text

        self.needs("summary", *_FIGURES)
        return Text(summary_text(self, cp, digits))

    def labels(self, digits: int = 4, minlength: int = 1, collapse: bool = True) -> Any:
        """Return R's `labels`: a list, or a left and a right column if not `collapse`."""
        from parity.models.rpart.text.labels import labels

        return labels(self, digits, minlength, collapse)

    def path(self, nodes: int | Iterable[int]) -> dict[int, list[str]]:
        """Return R's `path.rpart`: for each node number, the labels from the root down to it."""
        from parity.models.rpart.text.labels import paths

        return paths(self, self.positions(nodes))

    def rules(self) -> pd.DataFrame:
        """Return a row per leaf, with its conditions merged per variable."""
        from parity.models.rpart.text.rules import rules

        self.needs("rules", "frame$yval2")
        return rules(self)


def _widened(values: NDArray[Any]) -> NDArray[Any]:
    return values.astype(np.int64 if values.dtype.kind == "i" else np.float64)
