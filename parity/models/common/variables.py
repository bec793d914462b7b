"""Check the variables of a model that comes from a file."""

from typing import Any

from parity.base.errors import FormulaError, ModelFileError
from parity.models.common.r_fields import check_encoding
from parity.rlang.formula.terms import parse_term


def check_variables(model: Any, what: str, most_levels: int) -> None:
    """Check a model's `variables`, their `terms`, and that its texts are text."""
    names = [variable.name for variable in model.variables]
    if not 0 < len(set(names)) == len(names) == len(model.terms):
        raise ModelFileError(f"the {what}'s variables are missing or repeated")
    check_encoding([model.call, model.response, *names, *model.levels], "its names")
    for variable, text in zip(model.variables, model.terms, strict=True):
        try:
            parse_term(text)
        except FormulaError as error:
            raise ModelFileError(f"the {what}'s names cannot be read: {error}") from None
        check_encoding(variable.levels, "its levels")
        most = most_levels if variable.kind == "factor" else len(variable.levels)
        sound = 0 < len(set(variable.levels)) == len(variable.levels) <= most
        if not (sound if variable.coded else not variable.levels):
            raise ModelFileError(f"the {what}'s variable {variable.name!r} is damaged")
