"""The one DevianceTree type: grown here, grown by R's package tree, or read from a file."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from parity.base.errors import ParityError
from parity.base.terminal import Text
from parity.engine import extended
from parity.models.common.inputs.remembered import Inputs
from parity.models.common.model import Model
from parity.models.common.parts import ROWS, UNSAVED, Floats, Ints, ReadOnlyArrays, Variable
from parity.models.tree.parts import Nodes, Sample, Training
from parity.rlang.formula.terms import parse_term
from parity.rlang.rng import Stream
from parity.rlang.values.robject import RObject

if TYPE_CHECKING:
    from parity.models.common.explanation import Question
    from parity.models.common.export.expressions import Expression
    from parity.models.common.export.outputs import Output
    from parity.models.common.export.scope import Scope
    from parity.models.common.way_down import Explanation
    from parity.models.tree.prune import TreeSequence
    from parity.models.tree.text import TreeSummary

_EPS = 1e-3


@dataclass(frozen=True, eq=False, repr=False)
class DevianceTree(ReadOnlyArrays, Model):
    """A fitted tree with the results, text and predictions of R's `tree`. It never changes."""

    kind: ClassVar[str] = "deviance_tree"

    #: The R call that `summary` echoes.
    call: str
    #: The R expression of the response, and in `terms` that of each variable.
    response: str
    variables: tuple[Variable, ...]
    terms: tuple[str, ...]
    #: R's labels of the classes; empty for a regression.
    levels: tuple[str, ...] = field(metadata={"member": "classes"})
    nodes: Nodes
    training: Training | None = field(default=None, metadata=ROWS)
    #: The training rows with their predictors, for `cv`. Never saved or pickled.
    sample: Sample | None = field(default=None, metadata=UNSAVED | ROWS)
    #: Whether a tie between classes is drawn for, or goes to the class that the node shows.
    draws_ties: bool = field(default=True, metadata=UNSAVED)
    inputs: Inputs = field(default_factory=Inputs)
    removed: tuple[str, ...] = ()

    def __reduce__(self) -> tuple[Any, ...]:
        return ReadOnlyArrays.__reduce__(replace(self, sample=None))

    @property
    def names(self) -> list[str]:
        """The variables' names."""
        return [variable.name for variable in self.variables]

    @property
    def response_name(self) -> str:
        return parse_term(self.response).name

    @property
    def n_leaves(self) -> int:
        return int(self.nodes.is_leaf.sum())

    @property
    def extent(self) -> tuple[int, str]:
        return len(self.nodes), "nodes"

    # R's tables.

    @property
    def frame(self) -> pd.DataFrame:
        """R's `frame`, indexed by node number. Its matrices are spread as R prints them."""
        nodes, index = self.nodes, pd.Index(self.nodes.numbers, name="node")
        columns: dict[str, Any] = {
            "var": pd.Categorical.from_codes(nodes.column + 1, ["<leaf>", *self.names]),
            "n": nodes.n,
            "dev": nodes.dev,
            "yval": self._response(nodes.yval, index).array,
            "splits.cutleft": nodes.cutleft,
            "splits.cutright": nodes.cutright,
        }
        if nodes.yprob is not None:
            columns |= {f"yprob.{k}": p for k, p in zip(self.levels, nodes.yprob.T, strict=True)}
        return pd.DataFrame(columns, index)

    @property
    def where(self) -> pd.Series:
        """For each training row, the position of its node in `frame`, from 1."""
        return self.predict(type="where")

    @property
    def y(self) -> pd.Series:
        """The training rows' response, less any offset."""
        return self._response(self.observed("y")[1], self.rows.index)

    @property
    def weights(self) -> pd.Series:
        return pd.Series(np.array(self.observed("weights")[2]), self.rows.index, name="weights")

    @property
    def rows(self) -> Training:
        if self.training is None:
            raise ParityError(
                "this tree has no training rows: R's fit was stripped of them, or it was saved "
                "without keep_rows=True"
            )
        return self.training

    def observed(self, job: str) -> tuple[Ints, Floats, Floats]:
        """Return the training rows' nodes from 0, their response and their weights."""
        rows = self.rows
        if rows.y is None or rows.weights is None:
            raise ParityError(f"{job} needs the rows' response and weights, which this tree lacks")
        return rows.where - 1, rows.y, rows.weights

    def _response(self, values: Floats, index: pd.Index) -> pd.Series:
        if not self.levels:
            return pd.Series(np.array(values), index, name=self.response_name)
        return self.class_series(values.astype(np.intp) - 1, index, self.response_name)

    # How well it fits.

    def deviance(self, detail: bool = False) -> Any:
        """Return the sum of the leaves' deviances or, with `detail`, each node's."""
        self.needs("deviance", "frame$dev")
        return self.frame["dev"] if detail else extended.total(self.nodes.dev[self.nodes.is_leaf])

    def misclass(self, detail: bool = False) -> Any:
        """Return the weight of the wrongly classified rows or, with `detail`, that at each node."""
        from parity.models.tree.figures import misclass

        return misclass(self, detail)

    def residuals(self, type: str = "usual") -> pd.Series:
        """Return the training rows' "usual", "pearson" or "deviance" residuals."""
        from parity.models.tree.figures import residuals

        return residuals(self, type)

    def importances(self, **options: bool) -> pd.DataFrame:
        from parity.models.tree.figures import gains

        return gains(self).to_frame("Overall")

    # Using the tree.

    def predict(
        self,
        newdata: Any = None,
        type: str | None = None,
        *,
        unseen: str = "error",
        split: bool = False,
        nwts: ArrayLike | str | None = None,
        eps: float = _EPS,
        seed: int | Stream | None = None,
    ) -> Any:
        """Predict as R does, keeping the index. A row stops at a split that it has no value for.

        Parameters
        ----------
        newdata
            Any table. Without it, the training rows are predicted.
        type : {"vector", "prob", "class", "where", "tree"}
            The mean, or each class's probability (also "prob"); the likeliest class; the position
            in `frame`, from 1, of the row's node; or the tree, with the sizes and the deviances
            of these rows.
        unseen : {"error", "missing"}
            What a level is that the fit did not have.
        split
            For classes: send a row that would stop down both sides, in proportion to their sizes.
        nwts, eps
            For "tree": the rows' weights, and what a probability of 0 counts as.
        seed
            Ties between classes are drawn for: as after ``set.seed(seed)``, from this stream, or
            by default from the shared one. `without_draws` gives a tree that never draws.
        """
        from parity.models.tree.predict import predict

        return predict(self, newdata, type, unseen, bool(split), nwts, eps, seed)

    def without_draws(self) -> Self:
        return replace(self, draws_ties=False)

    def for_batches(self) -> Self:
        return self.without_draws()

    def explained(self, question: Question) -> Explanation:
        from parity.models.tree.explain import explain

        return explain(self, question)

    @property
    def export_types(self) -> tuple[str, ...]:
        return (*(("class", "prob") if self.levels else ("vector",)), "where")

    def exported(self, scope: Scope, output: Output) -> Expression:
        from parity.models.tree.export import exported

        return exported(self, scope, output)

    def prune(
        self,
        k: ArrayLike | None = None,
        best: int | None = None,
        *,
        newdata: Any = None,
        nwts: ArrayLike | str | None = None,
        method: str = "deviance",
        loss: ArrayLike | None = None,
        eps: float = _EPS,
    ) -> Any:
        """Return R's `prune.tree`: a tree for one `k` or for `best`, or else a `TreeSequence`.

        Parameters
        ----------
        k
            The cost of a leaf, or several.
        best
            The number of leaves. If no tree of the sequence has it, the next larger is taken.
        newdata, nwts
            Rows with their response, and their weights, on which the sequence's `dev` is taken.
        method : {"deviance", "misclass"}
            What is traded against the number of leaves.
        loss
            For "misclass", a matrix with a row per true class and a column per predicted one.
        eps
            What a probability of 0 counts as in the deviance of `newdata`.
        """
        from parity.models.tree.prune import prune

        self.needs("prune", "frame$dev")
        return prune(self, k, best, newdata, nwts, method, loss, eps)

    def snip(self, nodes: int | Iterable[int]) -> DevianceTree:
        """Return the tree with the nodes of these numbers turned into leaves."""
        from parity.models.tree.prune import snip

        return snip(self, nodes)

    def cv(
        self,
        method: str = "deviance",
        *,
        k: int = 10,
        rand: ArrayLike | None = None,
        loss: ArrayLike | None = None,
        eps: float = _EPS,
        seed: int | Stream | None = None,
        n_jobs: int | None = None,
    ) -> TreeSequence:
        """Return R's `cv.tree`: the sequence of `prune`, with `dev` summed over held-out folds.

        `k` is R's K, the number of folds. They are drawn as after ``set.seed(seed)``, or from the
        shared stream, unless `rand` names each training row's. As in R, the folds' trees have the
        default controls, whatever this one had. `method`, `loss` and `eps` are as for `prune`.
        """
        from parity.models.tree.cross_validation import cross_validate

        return cross_validate(self, method, k, rand, loss, eps, seed, n_jobs)

    # R's text and pictures.

    def __repr__(self) -> str:
        if self.removed:
            return self.stripped_text(f"A tree with {self.n_leaves} leaves")
        return self.text()

    def text(self, pretty: int | None = 0) -> str:
        """Return what R's `print` shows, without the last newline.

        `pretty` is 0 for whole levels, None for letters, or the length to abbreviate them to.
        """
        from parity.models.tree.text import tree_text

        self.needs("text", "frame$dev")
        return Text(tree_text(self, pretty))

    def summary(self) -> TreeSummary:
        """Return R's `summary`, which prints as R's does."""
        from parity.models.tree.text import summary

        return summary(self)

    def plot(self, type: str = "proportional", **options: Any) -> Any:
        """Draw what R's `plot` and `text` do together, and return the figure.

        A row for which a split's condition holds goes left. No labels overlap.

        Parameters
        ----------
        type : {"proportional", "uniform"}
            Whether a branch is as long as its split lowers the deviance, where labels leave room.
        pretty : int or None, default 0
            As for `text`.
        label : {"yval", "n", "dev"}, a class or None
            What the boxes show. For a class it is the probability.
        all, splits : bool
            Whether inner nodes have a box too, and whether they have their condition.
        digits : int, default 4
            The significant digits in the boxes.
        cex, box_palette, main, mark, path, ax, file
            As for `parity.rpart_plot`, which also draws this tree, in its own manner.
        """
        return resolve_name("parity.plot.deviance_tree:plot_tree")(self, type, **options)

    def partition(self, label: Any = "yval", **options: Any) -> Any:
        """Draw R's `partition.tree`, for splits on one or two numeric variables; return the figure.

        Two variables give cells. One gives steps: of the mean, or of a class's probability.

        Parameters
        ----------
        label
            As for `plot`. The steps are those of the first class, unless it names another.
        ordvars : list of str
            The horizontal variable and the vertical one; by default in the order of first use.
        data
            The table whose range is shown; by default the training rows.
        ax : matplotlib Axes
            If something is drawn there already, the partition is laid over it, as by R's `add`.
        box_palette, main, file
            As for `parity.rpart_plot`.
        """
        return resolve_name("parity.plot.deviance_charts:plot_partition")(self, label, **options)

    # Files.

    def checked(self) -> DevianceTree:
        from parity.models.tree.consistency import validate

        return validate(self)

    def renumbered(self, step: int) -> Self:
        rows, first = self.training, int(step < 0)
        if rows is None or not rows.index.equals(pd.RangeIndex(first, first + len(rows.index))):
            return self
        return replace(self, training=replace(rows, index=rows.index + step))

    @classmethod
    def from_r(cls, fit: RObject) -> DevianceTree:
        from parity.models.tree.r_reader import tree_from_r

        return tree_from_r(fit)
