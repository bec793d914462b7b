"""R's rpart in Python, identical to the last bit, with proof against real R and scikit-learn."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from parity.base.errors import (
    ControlError,
    DataError,
    FormulaError,
    ModelFileError,
    ParityError,
    ParityWarning,
    RError,
    RNotInstalledError,
    RSessionError,
    RWarning,
)

if TYPE_CHECKING:
    from parity.bridge.session import R
    from parity.check.compare import compare, compare_trees
    from parity.check.same import assert_same
    from parity.plot.cp import plotcp
    from parity.plot.dot import export_graphviz
    from parity.plot.scan import plot_cutpoints
    from parity.plot.tree import prp, rpart_plot
    from parity.rlang.datasets import load_dataset
    from parity.rlang.rng import rnorm, runif, sample, sample_rows, set_seed
    from parity.rlang.tables import read_table
    from parity.scikit.estimators import RpartClassifier, RpartRegressor
    from parity.scikit.params import sklearn_params
    from parity.tree.cutpoints import cutpoints
    from parity.tree.files import load_tree
    from parity.tree.fit import rpart
    from parity.tree.model import Tree

__version__ = "0.1.0"

# Imported on first use, so that `import parity` loads no heavy library.
_HOME = {
    "R": "bridge.session",
    "RpartClassifier": "scikit.estimators",
    "RpartRegressor": "scikit.estimators",
    "Tree": "tree.model",
    "assert_same": "check.same",
    "compare": "check.compare",
    "compare_trees": "check.compare",
    "cutpoints": "tree.cutpoints",
    "export_graphviz": "plot.dot",
    "load_dataset": "rlang.datasets",
    "load_tree": "tree.files",
    "plot_cutpoints": "plot.scan",
    "plotcp": "plot.cp",
    "prp": "plot.tree",
    "read_table": "rlang.tables",
    "rnorm": "rlang.rng",
    "rpart": "tree.fit",
    "rpart_plot": "plot.tree",
    "runif": "rlang.rng",
    "sample": "rlang.rng",
    "sample_rows": "rlang.rng",
    "set_seed": "rlang.rng",
    "sklearn_params": "scikit.params",
}

__all__ = [
    "ControlError",
    "DataError",
    "FormulaError",
    "ModelFileError",
    "ParityError",
    "ParityWarning",
    "R",
    "RError",
    "RNotInstalledError",
    "RSessionError",
    "RWarning",
    "RpartClassifier",
    "RpartRegressor",
    "Tree",
    "assert_same",
    "compare",
    "compare_trees",
    "cutpoints",
    "export_graphviz",
    "load_dataset",
    "load_tree",
    "plot_cutpoints",
    "plotcp",
    "prp",
    "read_table",
    "rnorm",
    "rpart",
    "rpart_plot",
    "runif",
    "sample",
    "sample_rows",
    "set_seed",
    "sklearn_params",
]


def __getattr__(name: str) -> Any:
    if name not in _HOME:
        raise AttributeError(f"module 'parity' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"parity.{_HOME[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
