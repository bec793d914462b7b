"""Columns that haven and Hmisc read from SPSS, Stata and SAS, with their value labels."""

import numpy as np

from parity.rlang.values.robject import NA_INTEGER, NA_REAL, NULL, RObject, strings

_LABELLED = {"haven_labelled", "haven_labelled_spss", "labelled", "labelled_spss"}
_BARE = {"vctrs_vctr", "double", "numeric", "integer", "character", "logical"}


def without_value_labels(value: RObject) -> RObject:
    """Return a labelled vector as its values, with NA for those that it declares missing."""
    if _LABELLED.isdisjoint(value.classes):
        return value
    classes = [name for name in value.classes if name not in _LABELLED | _BARE]
    attributes = {**value.attributes, "class": strings(classes)}
    marks, span = value.attr("na_values"), value.attr("na_range")
    data = value.data
    if value.type == "character":
        declared = set(marks.data if marks.type == "character" else ())
        data = [None if text in declared else text for text in data]
    elif value.type in ("integer", "double"):
        missing = np.isin(data, [] if marks is NULL else marks.data)
        if span is not NULL:
            missing |= (data >= span.data[0]) & (data <= span.data[-1])
        absent = NA_INTEGER if value.type == "integer" else NA_REAL
        data = np.where(missing, absent, data).astype(data.dtype)
    return RObject(value.type, data, attributes)
