"""caret's ``varImp``."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parity.base.atomic_write import PathLike
from parity.base.errors import ControlError
from parity.models.common.model import Model
from parity.rlang.rng import Stream, shared_stream
from parity.rlang.text.number_format import format_numbers
from parity.tuning.confusion_text import wrapped_matrix

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from parity.plot.canvas import Picture

_SHOWN = 20
_DIGITS = 4


def var_imp(model: Any, *, surrogates: bool = False, competes: bool = True) -> pd.DataFrame:
    """Return caret's ``varImp`` of any model, a row per variable.

    For a tree it is the sum of the improvements of a variable's splits: the chosen ones, with
    their `competes` and `surrogates`. This is not rpart's own `Tree.variable_importance`. For a
    linear model it is the absolute t or z value, and for a forest its first kind of importance.
    Bagged trees have their mean, and a tuned model those of its final model, from 0 to 100.

    Examples
    --------
    >>> import parity
    >>> fit = parity.rpart("medv ~ rm + age", parity.load_dataset("boston"), maxdepth=1, xval=0)
    >>> var_imp(fit)["Overall"].round(2).to_dict()
    {'age': 0.13, 'rm': 0.45}
    """
    if not isinstance(model, Model):
        raise ControlError(f"var_imp takes a fitted model, not {type(model).__name__}")
    return model.importances(surrogates=surrogates, competes=competes)


@dataclass(frozen=True, eq=False, repr=False)
class Importance:
    """The importances of a trained model. It prints as in R."""

    #: A row per variable, and the column "Overall" or one per class.
    importance: pd.DataFrame
    method: str
    #: The random stream as training left it, by which R orders ties when it prints.
    state: NDArray[np.int32] | None = None
    #: Whether `print` draws from the shared stream instead.
    draws: bool = False

    def r_fields(self) -> dict[str, Any]:
        """Return the results under the names that caret has for them."""
        return {"importance": self.importance, "model": self.method}

    def __str__(self) -> str:
        return self.text(shared_stream()) if self.draws else repr(self)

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
