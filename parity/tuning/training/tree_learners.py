"""The methods rpart, rpart2 and rpart1SE.

A resample's tree stays in the engine's records. Its held-out rows go down it once, and a pruned
tree's prediction is that of the last ancestor that survives.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parity.base.errors import ControlError, DataError
from parity.engine import records
from parity.engine.routing import route
from parity.models.common.arguments import finite_number
from parity.models.common.parts import Floats, Variable
from parity.models.rpart.fitting.assemble import class_details
from parity.models.rpart.fitting.control import make_control, make_cost
from parity.models.rpart.fitting.design import growth_table, prepare
from parity.models.rpart.fitting.fit import check_levels, grow, relative_to_root, rpart
from parity.models.rpart.fitting.parms import make_parms
from parity.models.rpart.model import Tree
from parity.models.rpart.parts import ClassParms, Control, Method
from parity.rlang.random_stream import Stream
from parity.tuning.arguments import count
from parity.tuning.training.learner import Learner, Prediction, spaced
from parity.tuning.training.sample import Columns, Sample

_CONTROLS = (
    "minsplit",
    "minbucket",
    "maxcompete",
    "maxsurrogate",
    "usesurrogate",
    "surrogatestyle",
)
_COMMON = (*_CONTROLS, "parms", "cost")
_UNPRUNED = -np.inf


def _with_a_predictor(sample: Sample) -> Sample:
    """Leave out the rows that rpart does: those without a class, or any predictor or weight."""
    blank = np.full(len(sample), sample.weights is None)
    for vector in sample.x.values():
        if blank.any():
            blank &= vector.missing
    if blank.all():
        raise DataError("every predictor is missing in every row")
    blank |= sample.y.missing
    return sample.take(np.flatnonzero(~blank)) if blank.any() else sample


def _is_complete(x: Columns) -> bool:
    """Tell whether every split will direct every row, so that no surrogate is ever asked."""
    return all(not v.coded and np.isfinite(v.values).all() for v in x.values())


class _Grown:
    """One tree without folds, competitors or R's tables."""

    def __init__(self, sample: Sample, arguments: Mapping[str, Any], new: Columns) -> None:
        self.sample = sample = _with_a_predictor(sample)
        if sample.y.coded and sample.y.values.max() == 1:
            raise DataError(f"its rows have only the first class, {sample.y.levels[0]!r}")
        if sample.weights is not None and not sample.weights.any():
            raise DataError("all its weights are zero")
        self.variables = tuple(
            Variable(name, "factor" if v.kind == "character" else v.kind, v.levels)  # type: ignore[arg-type]
            for name, v in sample.x.items()
        )
        self.y, self.new = sample.y.values.astype(np.float64), new
        method: Method = "class" if sample.y.coded else "anova"
        self.parms = make_parms(method, arguments.get("parms"), self.y, sample.weights)
        cost = make_cost(arguments["cost"], list(sample.x)) if "cost" in arguments else None
        self.control = self._control(arguments)
        table = growth_table(self.variables, tuple(v.values for v in sample.x.values()), cost)
        no_folds = np.zeros(len(sample), np.int32)
        grown = grow(table, self.parms, self.y, sample.weights, self.control, no_folds, 1)
        self.shape = grown.tree
        self.complexity, self.cp_rows = relative_to_root(grown, self.control.cp)

    def _control(self, arguments: Mapping[str, Any]) -> Control:
        control = make_control({k: v for k, v in arguments.items() if k not in ("parms", "cost")})
        complete = _is_complete(self.sample.x) and _is_complete(self.new)
        surrogates = 0 if complete else control.maxsurrogate
        return replace(control, xval=0, maxcompete=0, maxsurrogate=surrogates)

    def predictions(self, thresholds: list[float], scores: bool) -> list[Prediction]:
        """Predict the new rows with the tree pruned at each threshold."""
        nodes = self.shape.nodes
        inner = np.flatnonzero(nodes["right"])
        above = np.full(len(nodes), np.inf)
        above[inner + 1] = above[nodes["right"][inner]] = self.complexity[inner]
        # In preorder, the last surviving node before a removed one is its ancestor.
        survives = above > np.array(thresholds)[:, None]
        ancestors = np.maximum.accumulate(survives * np.arange(len(nodes)), axis=1)
        reached, values, first = ancestors[:, self._leaves(inner)], nodes["value"], None
        if isinstance(self.parms, ClassParms):
            values = values.astype(np.int32)
            if scores:
                details = class_details(self.shape.details, self.y, self.sample.weights, self.parms)
                first = details[:, len(self.parms.prior)]
        return [Prediction(values[at], None if first is None else first[at]) for at in reached]

    def _leaves(self, inner: NDArray[np.intp]) -> NDArray[np.int32]:
        """Route as R's ``predict`` does, which is not quite as its growth does."""
        self._check_text()
        nodes = self.shape.nodes.copy()
        nodes["fallback"] = records.STAY
        if self.control.usesurrogate == 0:
            nodes["surrogates"] = 0
        elif self.control.usesurrogate == 2:
            lead = nodes["n"][inner + 1] - nodes["n"][nodes["right"][inner]]
            nodes["fallback"][inner] = records.LEFT * (lead > 0) + records.RIGHT * (lead < 0)
        table = growth_table(self.variables, tuple(v.values for v in self.new.values()), None)
        # A level of an ordered factor that lies on the cut counts as below it.
        splits = self.shape.splits.copy()
        ordered = np.array([v.kind == "ordered" for v in self.variables])[splits["column"]]
        splits["cut"][ordered] = np.floor(splits["cut"][ordered]) + 0.5
        return route(table, self.shape._replace(nodes=nodes, splits=splits), 1)

    def _check_text(self) -> None:
        for name, vector in self.new.items():
            if vector.kind == "character":
                given = vector.values[~vector.missing]
                for code in np.setdiff1d(given, self.sample.x[name].values)[:1]:
                    raise DataError(
                        f"only its held-out rows have the value {vector.levels[code - 1]!r} of "
                        f"{name!r}; make the column categorical"
                    )


class _TreeLearner(Learner):
    title = "CART"

    def check(self, sample: Sample) -> None:
        make_control({k: v for k, v in self.arguments.items() if k not in ("parms", "cost")})
        design = prepare(sample.formula(), sample.table(), weights=sample.weights)
        parms = make_parms(design.method, self.arguments.get("parms"), design.y, design.weights)
        check_levels(design, parms)

    def _pilot(self, sample: Sample, stream: Stream) -> Floats:
        """Return the cp table of the largest default tree, whose folds R draws but never uses."""
        grown = _Grown(replace(sample, weights=None), {"cp": 0}, {})
        stream.folds(Control().xval, len(grown.sample))
        return grown.cp_rows

    def _rpart(self, sample: Sample, **settled: Any) -> Tree:
        arguments = self.arguments | settled
        return rpart(sample.formula(), sample.table(), weights=sample.weights, **arguments)


class Rpart(_TreeLearner):
    name, parameters, accepts = "rpart", ("cp",), (*_COMMON, "maxdepth")

    def candidate(self, value: Any) -> float:
        return finite_number("cp", value)

    def default_grid(self, sample: Sample, length: int, stream: Stream) -> list[Any]:
        listed = self._pilot(sample, stream)[:, 0].tolist()
        return listed[:length] if len(listed) >= length else spaced(min(listed), listed[0], length)

    def fits(self, grid: list[Any]) -> list[list[Any]]:
        return [sorted(grid)]

    @staticmethod
    def simplest_first(grid: list[Any]) -> list[Any]:
        return sorted(grid, reverse=True)

    def fit(self, sample: Sample, value: Any, stream: Stream, n_jobs: int | None) -> Tree:
        return self._rpart(sample, cp=0, xval=0, n_jobs=n_jobs).prune(value)

    def held_out(
        self, sample: Sample, new: Columns, values: list[Any], scores: bool, stream: Stream
    ) -> list[Prediction]:
        grown = _Grown(sample, self.arguments | {"cp": values[0]}, new)
        return grown.predictions([_UNPRUNED, *values[1:]], scores)


class Rpart2(_TreeLearner):
    name, parameters, accepts = "rpart2", ("maxdepth",), (*_COMMON, "cp")

    def candidate(self, value: Any) -> int:
        return make_control({"maxdepth": count("maxdepth", value)}).maxdepth

    def default_grid(self, sample: Sample, length: int, stream: Stream) -> list[Any]:
        sizes = [int(k) for k in self._pilot(sample, stream)[:, 1] if 1 <= k <= records.MAX_DEPTH]
        if not sizes:
            raise ControlError("a default tree has no split here, so give depths as tune_grid")
        return sizes[:length]

    def fits(self, grid: list[Any]) -> list[list[Any]]:
        return [sorted(grid, reverse=True)]

    def fit(self, sample: Sample, value: Any, stream: Stream, n_jobs: int | None) -> Tree:
        return self._rpart(sample, maxdepth=value, xval=0, n_jobs=n_jobs)

    def held_out(
        self, sample: Sample, new: Columns, values: list[Any], scores: bool, stream: Stream
    ) -> list[Prediction]:
        grown = _Grown(sample, self.arguments | {"maxdepth": values[0]}, new)
        if len(values) > 1 and len(grown.cp_rows) == 1:
            raise DataError("its tree has no split, so it cannot be pruned to the other depths")
        thresholds = [_cp_at(depth, grown.cp_rows) for depth in values[1:]]
        return grown.predictions([_UNPRUNED, *thresholds], scores)


def _cp_at(splits: int, cp_rows: Floats) -> float:
    """Interpolate the cp table. caret reads a depth as a number of splits here."""
    cp, sizes = cp_rows[:, 0], cp_rows[:, 1]
    if splits > sizes[-1]:
        return 0.99 * cp.min()
    at = int(np.searchsorted(sizes, splits))
    if sizes[at] == splits:
        return cp[at]
    part = (splits - sizes[at - 1]) / (sizes[at] - sizes[at - 1])
    return cp[at - 1] + (cp[at] - cp[at - 1]) * part


class Rpart1SE(_TreeLearner):
    name, accepts, weighted = "rpart1SE", (*_COMMON, "cp", "maxdepth", "xval"), False

    def fit(self, sample: Sample, value: Any, stream: Stream, n_jobs: int | None) -> Tree:
        return self._rpart(sample, seed=stream, n_jobs=n_jobs)

    def held_out(
        self, sample: Sample, new: Columns, values: list[Any], scores: bool, stream: Stream
    ) -> list[Prediction]:
        return _Grown(sample, self.arguments, new).predictions([_UNPRUNED], scores)
