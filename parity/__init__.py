"""R's rpart in Python, identical to the last bit, with proof against real R and scikit-learn."""

from typing import TYPE_CHECKING

from parity.base import lazy as _lazy
from parity.base.errors import (
    ControlError as ControlError,
    DataError as DataError,
    FormulaError as FormulaError,
    ModelFileError as ModelFileError,
    ParityError as ParityError,
    ParityWarning as ParityWarning,
    RError as RError,
    RNotInstalledError as RNotInstalledError,
    RSessionError as RSessionError,
    RWarning as RWarning,
)

if TYPE_CHECKING:
    from parity.bridge.session import R as R
    from parity.check.compare.comparison import compare_trees as compare_trees
    from parity.check.compare.forests import compare_forests as compare_forests
    from parity.check.compare.models import compare as compare
    from parity.check.same import assert_same as assert_same
    from parity.models.common.load import load_model as load_model
    from parity.models.forest.fit import random_forest as random_forest
    from parity.models.forest.model import Forest as Forest
    from parity.models.gbm.fit import gbm as gbm
    from parity.models.gbm.model import BoostedTrees as BoostedTrees
    from parity.models.linear.anova import anova as anova
    from parity.models.linear.fit import glm as glm, lm as lm
    from parity.models.linear.model import LinearModel as LinearModel
    from parity.models.linear.step import step as step
    from parity.models.rpart.cutpoints import cutpoints as cutpoints
    from parity.models.rpart.files.load import load_tree as load_tree
    from parity.models.rpart.fitting.fit import rpart as rpart
    from parity.models.rpart.model import Tree as Tree
    from parity.models.tree.fit import tree as tree
    from parity.models.tree.model import DevianceTree as DevianceTree
    from parity.plot.canvas import use_pyplot as use_pyplot
    from parity.plot.cp import plotcp as plotcp
    from parity.plot.dot import export_graphviz as export_graphviz
    from parity.plot.forest import plot_forest as plot_forest
    from parity.plot.forest_tree import plot_forest_tree as plot_forest_tree
    from parity.plot.gbm import perf_plot as perf_plot
    from parity.plot.importance import var_imp_plot as var_imp_plot
    from parity.plot.partial import partial_plot as partial_plot
    from parity.plot.scan import plot_cutpoints as plot_cutpoints
    from parity.plot.tree import prp as prp, rpart_plot as rpart_plot
    from parity.porting.values.plainness import expect_plain as expect_plain
    from parity.rlang.reading.datasets import load_dataset as load_dataset
    from parity.rlang.reading.read_table import read_table as read_table
    from parity.rlang.rng import (
        rbinom as rbinom,
        rexp as rexp,
        rnorm as rnorm,
        rpois as rpois,
        runif as runif,
        sample as sample,
        sample_rows as sample_rows,
        set_seed as set_seed,
    )
    from parity.scikit.estimators import (
        RpartClassifier as RpartClassifier,
        RpartRegressor as RpartRegressor,
    )
    from parity.scikit.fitted import as_estimator as as_estimator
    from parity.scikit.forests import (
        ForestClassifier as ForestClassifier,
        ForestRegressor as ForestRegressor,
    )
    from parity.scikit.params import sklearn_params as sklearn_params
    from parity.tuning.confusion import confusion_matrix as confusion_matrix
    from parity.tuning.importance import var_imp as var_imp
    from parity.tuning.metrics import post_resample as post_resample
    from parity.tuning.roc import roc as roc
    from parity.tuning.splits import (
        create_data_partition as create_data_partition,
        create_folds as create_folds,
        create_multi_folds as create_multi_folds,
        create_resample as create_resample,
        down_sample as down_sample,
        initial_split as initial_split,
        sample_split as sample_split,
        up_sample as up_sample,
        vfold_cv as vfold_cv,
    )
    from parity.tuning.training.model import TrainedModel as TrainedModel
    from parity.tuning.training.train import train as train

__version__ = "0.3.0"

# The names above are imported on first use, so that `import parity` loads no heavy library.
__getattr__ = _lazy.on_first_use(globals(), "module 'parity' has no attribute {}")
__all__ = sorted(
    [*_lazy.homes(__file__), *(name for name in globals() if name.endswith(("Error", "Warning")))]
)


def __dir__() -> list[str]:
    return __all__
