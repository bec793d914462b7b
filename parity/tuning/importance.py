"""caret's ``varImp``."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parity.base.atomic_write import PathLike
from parity.base.errors import ControlError
from parity.engine import extended
from parity.models.forest.model import Forest
from parity.models.linear.design import INTERCEPT
from parity.models.linear.model import LinearModel
from parity.models.rpart.model import Tree
from parity.rlang.formula.terms import parse_formula
from parity.rlang.random_stream import Stream
from parity.rlang.text.collate import r_sorted
from parity.rlang.text.number_format import format_numbers
from parity.tuning.confusion_text import wrapped_matrix

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from parity.plot.canvas import Picture

_SHOWN = 20
_DIGITS = 4


def var_imp(model: Any, *, surrogates: bool = False, competes: bool = True) -> pd.DataFrame:
    """Return caret's ``varImp`` of a tree, a forest or a linear model, a row per variable.

    For a tree it is the sum of the improvements of a variable's splits: the chosen ones, with
    their `competes` and `surrogates`. This is not rpart's own `Tree.variable_importance`. For a
    linear model it is the absolute t or z value, and for a forest its first kind of importance.

    Examples
    --------
    >>> import parity
    >>> fit = parity.rpart("medv ~ rm + age", parity.load_dataset("boston"), maxdepth=1, xval=0)
    >>> var_imp(fit)["Overall"].round(2).to_dict()
    {'age': 0.13, 'rm': 0.45}
    """
    if isinstance(model, Tree):
        return _of_tree(model, surrogates, competes).to_frame("Overall")
    if isinstance(model, LinearModel):
        values = model.summary().coefficients.iloc[:, 2]
        return values.drop(INTERCEPT, errors="ignore").abs().to_frame("Overall")
    if not isinstance(model, Forest):
        raise ControlError(
            f"var_imp takes a tree, a forest or a linear model, not {type(model).__name__}; "
            "the result of train has the method .var_imp()"
        )
    table = model.importance()
    if not model.levels or table.shape[1] == 1:
        return table.iloc[:, 0].to_frame("Overall")
    table = table.iloc[:, :-2]
    if len(model.levels) == 2:
        means = [extended.mean(row) for row in table.to_numpy()]
        return pd.DataFrame(dict.fromkeys(table.columns, means), table.index)
    return table


def _of_tree(tree: Tree, surrogates: bool, competes: bool) -> pd.Series:
    splits, sizes = tree.split_rows, np.diff(tree.first_split)
    place = np.arange(len(splits.var)) - np.repeat(tree.first_split[:-1], sizes)
    is_surrogate = place > np.repeat(tree.nodes.ncompete, sizes)
    counted = (place == 0) | np.where(is_surrogate, surrogates, competes)
    credited = splits.var[counted]
    totals = extended.group_totals(splits.improve[counted], credited, len(tree.variables))
    worths = {tree.variables[at].name: totals[at] for at in np.unique(credited)}
    labels = [term.label for term in parse_formula(tree.formula).terms().whole_predictors]
    names = [*r_sorted(worths), *(label for label in labels if label not in worths)]
    return pd.Series([worths.get(name, 0.0) for name in names], names, float)


@dataclass(frozen=True, eq=False, repr=False)
class Importance:
    """The importances of a trained model. It prints as in R."""

    #: A row per variable, and the column "Overall" or one per class.
    importance: pd.DataFrame
    method: str
    #: The random stream as training left it, by which R orders ties when it prints.
    state: NDArray[np.int32] | None = None

    def __repr__(self) -> str:
        if self.state is None:
            return self.text()
        stream = Stream(0)
        stream.set_state(self.state)
        return self.text(stream)

    def ranked(self, ties: Stream | None = None) -> pd.DataFrame:
        """Return the table with the most important first. Ties are drawn from `ties`, if given."""
        table = self.importance
        if table.shape[1] == 2:
            table = table.iloc[:, 0].to_frame("Importance")
        worths = table.max(axis=1).to_numpy()
        order = np.argsort(-worths, kind="stable")
        for group in np.split(order, np.flatnonzero(np.diff(worths[order])) + 1):
            if ties is not None and len(group) > 1:
                group[:] = group[np.argsort(ties.runif(len(group)))]
        return table.iloc[order]

    def text(self, ties: Stream | None = None, top: int = _SHOWN) -> str:
        """Return what R's `print` shows."""
        table, lines = self.ranked(ties), [f"{self.method} variable importance", ""]
        if table.shape[1] > 1:
            lines.append("  variables are sorted by maximum importance across the classes")
        if len(table) > top:
            lines += [f"  only {top} most important variables shown (out of {len(table)})", ""]
        table = table[:top]
        columns = [[str(name), *format_numbers(values, _DIGITS)] for name, values in table.items()]
        return "\n".join(lines + wrapped_matrix(["", *table.index], columns))

    def plot(
        self,
        top: int = _SHOWN,
        *,
        main: str | None = None,
        ax: Axes | None = None,
        file: PathLike | None = None,
    ) -> Picture:
        """Draw the `top` variables. The other arguments are those of `parity.rpart_plot`."""
        from parity.tuning.pictures import importance_picture

        return importance_picture(self.ranked().max(axis=1)[:top], main, ax, file)
