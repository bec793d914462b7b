"""`to_sql` and `to_python`, for any model that gives its prediction as an expression."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from parity.models.common.export.dialects import dialect_of
from parity.models.common.export.expressions import Expression, NoForm
from parity.models.common.export.outputs import Output, output_of
from parity.models.common.export.python import python_module
from parity.models.common.export.scope import Scope
from parity.models.common.export.self_test import self_test_query
from parity.models.common.export.sql import sql_expression
from parity.models.common.model import Model


@contextmanager
def _exported(model: Model, output: Output, language: str) -> Iterator[Expression]:
    scope = Scope(language)
    try:
        yield model.exported(scope, output)
    except (NoForm, RecursionError) as error:
        raise scope.refusal(error) from None


def to_sql(model: Model, dialect: str, type: str | None, level: Any, self_test: bool) -> str:
    dialect_of(dialect)
    output = output_of(model, type, level)
    with _exported(model, output, f"{dialect} SQL") as root:
        text = sql_expression(root, dialect, exact=not model.export_tolerance(output.type))
        return self_test_query(model, output, root, dialect, text) if self_test else text


def to_python(model: Model, type: str | None, level: Any) -> str:
    output = output_of(model, type, level)
    with _exported(model, output, "Python") as root:
        return python_module(root, output.type == "class")
