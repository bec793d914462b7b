"""Splitting, tuning and scoring: caret, caTools and rsample."""

from parity.porting import rlike
from parity.porting.rules.models.options import either_interface, family, function_name, picture
from parity.porting.translate.code import NOTHING, Code, Type, literal, need
from parity.porting.translate.lab_syntax import DRAWS, called_in, word
from parity.porting.translate.packages import from_package, home
from parity.porting.translate.rule_table import Context, Rule, invoke, matched, rows, snake, special
from parity.porting.translate.translator import Translator
from parity.rlang.syntax.arguments import match_arguments
from parity.rlang.syntax.expression import Call, Constant, Node
from parity.tuning.training.methods import LEARNERS

#: The first two have the functions that are translated, and the others can hide those.
_METRIC_PACKAGES = "Metrics", "ModelMetrics", "yardstick", "modelr", "hydroGOF"
_OTHER_ACCURACIES = "yardstick", "forecast", "fabletools", "generics", "rcompanion"
_AFTER_DOTS = ["metric", "maximize", "trControl", "tuneGrid", "tuneLength"]


@special("train")
def train(t: Translator, call: Call) -> Code:
    method = dict(call.arguments).get("method")
    if isinstance(method, Constant):
        need(method.value in LEARNERS, f"train() with the method {method.value}")
    inputs, options, rest = either_interface(t, call, "form")
    given, dots = match_arguments(rest, ["method", "preProcess"], _AFTER_DOTS)
    # R evaluates these only after train has itself drawn from the random stream.
    need(not any(DRAWS & called_in(node) for node in given.values()), "a draw inside train()")
    options = {snake(name): t.expression(node) for name, node in given.items()} | options
    for name, node in dots:
        need(name, "train() with so many arguments")
        options[str(name)] = family(t, node) if name == "family" else t.expression(node)
    return invoke(rlike.train, *inputs, dots=options.items(), gives=Type(kind="train"))


@special(
    "rmse", "mae", when=lambda t, call: home(t, call, *_METRIC_PACKAGES) in _METRIC_PACKAGES[:2]
)
def error_of(t: Translator, call: Call) -> Code:
    given, _ = matched(call, "actual", "predicted")
    need(len(given) == 2, f"{call.name}() of a model")
    function = rlike.rmse if call.name == "rmse" else rlike.mae
    return invoke(function, t.expression(given["predicted"]), t.expression(given["actual"]))


def _column_name(t: Translator, node: Node, context: Context) -> Code:
    if isinstance(node, Constant) and node.type == "NULL":
        return literal(None)
    need(word(node), "strata that are not a column's name")
    return literal(word(node))


_STRATA = {"strata": _column_name}
_BOXES = Rule("bwplot", rlike.plot_resamples, NOTHING, ignored=["layout", "scales", "col", "pch"])
special("bwplot", "dotplot")(picture(_BOXES))
rows(
    Rule("preProcess", rlike.pre_process),
    Rule("dummyVars", rlike.dummy_vars),
    Rule("class2ind", rlike.class_indicators),
    Rule("nearZeroVar nzv", rlike.near_zero_var),
    Rule("createDataPartition", rlike.create_data_partition),
    Rule("createFolds", rlike.create_folds),
    Rule("createMultiFolds", rlike.create_multi_folds),
    Rule("createResample", rlike.create_resample),
    Rule("upSample", rlike.up_sample),
    Rule("downSample", rlike.down_sample),
    Rule("sample.split", rlike.sample_split),
    Rule("initial_split", rlike.initial_split, reads=_STRATA),
    Rule("vfold_cv", rlike.vfold_cv, reads=_STRATA),
    Rule("training analysis", rlike.training, Type("table")),
    Rule("testing assessment", rlike.testing, Type("table")),
    Rule(
        "trainControl",
        rlike.train_control,
        ignored=["allowParallel", "savePredictions", "savePred", "trim"],
        reads={"summary_function": function_name},
    ),
    Rule("getTrainPerf", rlike.get_train_perf),
    Rule("varImp", rlike.var_imp),
    Rule("resamples", rlike.resamples),
    Rule("confusionMatrix", rlike.confusion_matrix),
    Rule("postResample", rlike.post_resample),
    Rule("RMSE", rlike.rmse),
    Rule("MAE", rlike.mae),
    Rule("accuracy", rlike.accuracy, when=from_package("Metrics", *_OTHER_ACCURACIES)),
    Rule("R2", rlike.r2),
    Rule("sensitivity", rlike.sensitivity),
    Rule("specificity", rlike.specificity),
    Rule("posPredValue", rlike.pos_pred_value),
    Rule("negPredValue", rlike.neg_pred_value),
    Rule("precision", rlike.precision),
    Rule("recall", rlike.recall),
    Rule("F_meas", rlike.f_meas),
)
