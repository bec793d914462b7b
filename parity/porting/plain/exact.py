"""What a call that stays in `rlike` makes of plain arguments, and what is known of its result."""

from functools import cache

from parity.porting import rlike
from parity.porting.plain.facts import CARRIED, UNKNOWN, Facts, Gap
from parity.porting.translate.code import FLAG, Type
from parity.porting.translate.rule_table import RULES, Rule

#: These read neither row labels nor names, except to pass them on. They write numbers as text.
_WRITING = """
    as_character as_factor cat confusion_matrix cross_table factor format message ordered paste
    paste0 sprintf table tapply xtabs aggregate count tally group_by random_forest train rpart
    tree gbm prune_tree cv_tree
    linear_model with_variables as_ordered relevel droplevels levels nlevels apply
    col_means row_means col_sums row_sums add_margins
    gsub sub grepl nchar substr substring strsplit tolower toupper trimws regexpr str_sub str_detect
    str_locate str_replace str_replace_all str_extract str_trim
    auc ci_auc roc prediction performance slot precision recall sensitivity specificity f_meas r2
"""
#: These are also blind to whether a number is one of R's integers, or pass that on.
_COMPUTING = """
    abs add all any any_na arrange as_integer as_logical as_numeric assign bind_rows both c ceiling
    complete_cases cor cov create_data_partition cumsum cut describe dim divide either eq exp
    expect_unchanged filter floor floor_divide ge gt head ifelse if_else is_in is_na le length log
    lt mae matrix max mean median min modulo multiply mutate na_omit ncol ne negate negative nrow
    numeric order post_resample power predict prop_table prune quantile range rbind rep rmse rnorm
    round rows runif sample sample_frac sample_n sample_split scalar_and scalar_or scale sd select
    seq seq_along seq_len set_at set_colnames sort sqrt subset subtract sum summarise summary tail
    truth unique var which which_max which_min elements kable left_join data_frame field
    cbind rev diff pmax pmin rank dense_rank
"""
#: A picture hides the last bits too, and so does the text of ``cat``.
_DRAWING = """
    abline barplot boxplot contour hist lines pairs plot plot_against plot_tree plotcp points text
"""
#: These take pandas' groupby object as their table.
_GROUPED = """
    add_count arrange count distinct drop_na fill filter group_by group_size group_vars mutate
    n_groups pull rename sample_frac sample_n select slice slice_head slice_max slice_min
    slice_sample slice_tail summarise summarise_at tally top_n transmute ungroup
"""
#: The type of an argument's numbers leaves no trace in what these give.
_UNTYPED = ("cut", "divide", "eq", "ge", "gt", "is_in", "le", "lt", "mean", "ne", "sd", "var")
#: Nor do its names or its labels in what these give.
_NAMELESS = """
    all any auc ci_auc confusion_matrix cross_table f_meas length mae max mean median min nrow paste
    paste0 post_resample precision r2 recall rmse sd sensitivity specificity sprintf sum
    table tapply xtabs
"""
_ROUNDING = "cat expect_unchanged kable describe"
#: These only put their arguments side by side.
_GATHERING = "c cbind data_frame rbind"
#: These may give an array. Any other function gives a Series for a vector.
_ARRAYS = """
    do_call elements field item nothing order own seq seq_along seq_len set_at set_item show with
"""
DRAWING = frozenset({Gap.LABELS, Gap.TYPE, Gap.WIDE, Gap.LAST_BITS})


@cache
def gaps_taken(name: str) -> frozenset[Gap]:
    """Return the gaps that make no difference to this function of `rlike`, or only the same."""
    if name in _DRAWING.split():
        return DRAWING
    gaps = {Gap.LAST_BITS} if name in (*_ROUNDING.split(), *_GATHERING.split()) else set()
    if name in _GROUPED.split():
        gaps |= {Gap.GROUPS}
    if name in _COMPUTING.split():
        gaps |= {Gap.LABELS, Gap.TYPE, Gap.WIDE}
    if name == "is_na":  # R's integers overflow to NA.
        gaps.remove(Gap.WIDE)
    return frozenset(gaps | ({Gap.LABELS} if name in _WRITING.split() else set()))


def gaps_passed_on(name: str) -> frozenset[Gap]:
    """Return the gaps that the result has if an argument had them."""
    ended = {Gap.TYPE, Gap.SMALL} if name in _UNTYPED else set()
    return CARRIED - ended - ({Gap.LABELS} if name in _NAMELESS.split() else set())


@cache
def result_of(name: str) -> Facts:
    """Return what the rules say of a function's result, whatever its arguments."""
    function = getattr(rlike, name, None)
    rows = [rule for rule in RULES.values() if isinstance(rule, Rule) and rule.function is function]
    types, kind = [rule.gives for rule in rows], None if name in _ARRAYS.split() else "runtime"
    if not types or not isinstance(type := types[0], Type) or any(t != type for t in types):
        return Facts(kind=kind)
    if type.shape == "table":  # A verb's result may have groups.
        return UNKNOWN if rows[0].verb else Facts("table")
    about = "flag" if type == FLAG else None
    return Facts("scalar" if type.shape == "scalar" else None, type.cells, kind=kind, about=about)
