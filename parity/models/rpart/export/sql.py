"""A tree as one SQL expression. sqlglot writes it, so names and levels stay text."""

import math
import re
from decimal import Decimal
from typing import Any

import sqlglot
from sqlglot import exp
from sqlglot.dialects import DIALECTS

from parity.base.errors import ControlError, did_you_mean
from parity.models.common.export.expressions import ALWAYS, Expression, NoForm
from parity.models.rpart.export.decisions import Decisions, decisions
from parity.models.rpart.model import Tree
from parity.rlang.reading.expected import SECONDS, Column

_OPERATORS = {"+": exp.Add, "-": exp.Sub, "*": exp.Mul, "/": exp.Div}
_COMPARISONS = {"<": exp.LT, "<=": exp.LTE, ">": exp.GT, ">=": exp.GTE}
_FUNCTIONS = {"abs": exp.Abs, "floor": exp.Floor, "sqrt": exp.Sqrt}
#: These agree with R to the last bit only where the database calls the C library.
_FROM_C = {"exp": "EXP", "log": "LN", "power": "POWER"}
_USES_C = ("duckdb", "postgres", "sqlite")
_SPARK = ("databricks", "spark", "spark2")
#: Here NaN equals itself and exceeds every number. Elsewhere it is NULL, or fails any comparison.
_ORDERS_NAN = ("duckdb", "postgres", "redshift", "snowflake", *_SPARK)
_ROUNDED = re.compile(r"-?(?=.*\.)[0.]*([1-9]\.?([0-9]\.?){13,})(e[-+][0-9]+)?")
_SIDES = {"left": 1, "right": 2}

# A column x of dates as days, of date-times as seconds, and of times or durations as seconds.
_COUNTS = {
    "postgres": {
        "date": "CAST(x AS DATE) - CAST('1970-01-01' AS DATE)",
        "datetime": "DATE_PART('epoch', x)",
        "duration": "DATE_PART('epoch', x)",
    },
    "duckdb": {
        "date": "CAST(x AS DATE) - CAST('1970-01-01' AS DATE)",
        "datetime": "EPOCH(x)",
        "duration": "EPOCH(x)",
    },
    "spark": {"date": "UNIX_DATE(CAST(x AS DATE))", "datetime": "UNIX_MICROS(x) / 1e6"},
    # SQLite has no type for dates: pandas writes them as text, and R as numbers.
    "sqlite": {
        "date": "IIF(TYPEOF(x) = 'text', JULIANDAY(SUBSTRING(x, 1, 10)) - 2440587.5, x)",
        "datetime": "IIF(TYPEOF(x) = 'text', STRFTIME('%s', x) + "
        "IIF(SUBSTRING(x, 20, 1) = '.', CAST(SUBSTRING(x, 20) AS REAL), 0), x)",
    },
}


def to_sql(tree: Tree, dialect: str, type: str | None, level: Any) -> str:
    known = [name.lower() for name in DIALECTS]
    if dialect not in known:
        raise ControlError(
            "dialect must be postgres, duckdb, sqlite, spark or another that sqlglot knows, "
            f"not {dialect!r}.{did_you_mean(str(dialect), known)}"
        )
    writer = _Writer(dialect)
    way = decisions(tree, type, level, f"{dialect} SQL", writer.condition)
    try:
        return "\n".join(writer.lines(way, ""))
    except NoForm as error:
        raise ControlError(f"a class cannot be written in {dialect} SQL: {error}") from None


class _Writer:
    def __init__(self, dialect: str) -> None:
        self.dialect = dialect
        self.generator = sqlglot.Dialect.get_or_raise(dialect).generator()
        self.columns: dict[Column, Any] = {}

    def condition(self, x: Expression) -> str:
        return self.generator.generate(self.write(x).unnest(), copy=False)

    def lines(self, way: Decisions, indent: str) -> list[str]:
        """Lay out the CASE, a test on each line. Side 1 is left, 2 is right, and 0 is neither."""
        if not way.steps:
            return [indent + self.prediction(way.last)]
        lines = [f"{indent}CASE"]
        for step in way.steps:
            tests = [f"{indent}    WHEN {test} THEN {_SIDES[side]}" for test, side in step.tests]
            default = _SIDES.get(step.fallback or "", 0)
            side = ["CASE", *tests, f"{indent}    ELSE {default} END"] if tests else [str(default)]
            when = f"{indent}  WHEN " + "\n".join(side)
            if step.fallback is None:
                lines.append(f"{when} = 0 THEN {self.prediction(step.own)}")
            lines.append(f"{when} = {_SIDES[step.branch]} THEN")
            if step.then.steps:
                lines += self.lines(step.then, indent + "    ")
            else:
                lines[-1] += f" {self.prediction(step.then.last)}"
        return [*lines, f"{indent}  ELSE {self.prediction(way.last)}", f"{indent}END"]

    def prediction(self, value: str | int | float) -> str:
        literal = self.literal(value)
        if isinstance(value, float) and self.dialect != "sqlite":
            literal = exp.cast(literal, "double")
        return self.generator.generate(literal)

    def literal(self, value: str | int | float) -> Any:
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, bool):
            return exp.Boolean(this=value)
        if math.isnan(value):
            return exp.null()
        if math.isinf(value) and self.dialect != "sqlite":
            return exp.cast(self.text("Infinity" if value > 0 else "-Infinity"), "double")
        text = repr(value).replace("inf", "9e999")
        if isinstance(value, float) and math.isfinite(value):
            if self.dialect == "sqlite" and Decimal(text) != Decimal(value):
                text = f"{value:.17e}"  # SQLite may misread the shortest digits by one bit.
            # Without an exponent it would be a decimal, which DuckDB converts inexactly.
            text += "" if "e" in text else "e0"
        return exp.Literal(this=text, is_string=False)

    def text(self, value: str) -> Any:
        if "\0" in value:
            raise NoForm("SQL text cannot hold a NUL character")
        if self.dialect in _SPARK and "${" in value:
            # Spark replaces ${name} anywhere in a query, even between quotes.
            parts = value.replace("${", "$\0{").split("\0")
            return exp.Anonymous(this="CONCAT", expressions=list(map(exp.Literal.string, parts)))
        return exp.Literal.string(value)

    def name(self, name: str) -> Any:
        if "\0" in name or (self.dialect in _SPARK and "${" in name):
            raise NoForm(f"the name {name!r} cannot be written there")
        if self.dialect != "postgres":
            for other in (column.name for column in self.columns):
                if other != name and other.lower() == name.lower():
                    raise NoForm(f"{name!r} and {other!r} are one name there")
        if self.dialect == "sqlite":
            # Between double quotes, SQLite takes the name of an absent column for text.
            return exp.Var(this="`" + name.replace("`", "``") + "`")
        return exp.column(name, quoted=True)

    def column(self, column: Column) -> Any:
        x, marks = self.name(column.name), [mark.strip() for mark in column.na]
        if column.labelled:
            for level in filter(_ROUNDED.fullmatch, column.levels):
                raise NoForm(f"R has rounded the level {level} to 15 digits")
            x = exp.cast(x, "text")
        elif self.dialect == "sqlite":
            marks += ["", "NA"]  # As its own import leaves them, and a cast would make them 0.
        if column.labelled or self.dialect == "sqlite":
            for mark in dict.fromkeys(marks):
                x = exp.Nullif(this=x, expression=self.text(mark))
        if column.labelled:
            return x
        if column.type == "logical":
            x = exp.cast(x, "int")
        counted = column.unit is not None and column.type != "unknown"
        x = self.counted(x, column) if counted else exp.cast(x, "double")
        for mark in marks:
            try:
                x = exp.Nullif(this=x, expression=self.literal(float(mark)))
            except ValueError:
                continue
        return x

    def counted(self, x: Any, column: Column) -> Any:
        """Return a date, a time or a duration as the number that the tree cuts."""
        by_unit = {"days": "date", "secs": "datetime"} if column.type == "moment" else {}
        kind = by_unit.get(column.unit or "", column.type)
        kind = kind if kind in ("date", "datetime") else "duration"
        form = _COUNTS.get("spark" if self.dialect in _SPARK else self.dialect, {}).get(kind)
        if form is None:
            raise NoForm(f"a {kind} is not exported to it")
        parsed = sqlglot.parse_one(form, read=self.dialect)
        count = parsed.transform(lambda node: x.copy() if isinstance(node, exp.Column) else node)
        count = exp.cast(count, "double")
        if kind != "duration" or column.unit == "secs":
            return count
        unit = self.literal(float(SECONDS[column.unit or "secs"]))
        return exp.paren(exp.Div(this=count, expression=unit))

    def compared(self, x: Expression) -> Any:
        """Return a value in which NaN is missing."""
        value = self.write(x)
        is_text = x.operation == "column" and x.value.labelled
        if self.dialect not in _ORDERS_NAN or is_text or x.operation in ("constant", "lookup"):
            return value
        return exp.Nullif(this=value, expression=exp.cast(self.text("NaN"), "double"))

    def write(self, x: Expression) -> Any:
        operation, operands = x.operation, x.operands
        if operation == "constant":
            return self.literal(x.value)
        if operation == "column":
            if x.value not in self.columns:
                self.columns[x.value] = self.column(x.value)
            return self.columns[x.value].copy()
        if operation == "rising":
            return self.write(operands[1])
        if operation in ("case", "lookup"):
            ifs = [exp.If(this=self.write(when), true=self.write(then)) for when, then in x.pairs]
            return exp.cast(exp.Case(ifs=ifs), "double")
        if operation in ("and", "or") and not operands:
            return exp.EQ(this=self.literal(1), expression=self.literal(int(x == ALWAYS)))
        if operation in ("and", "or"):
            join = exp.and_ if operation == "and" else exp.or_
            return exp.paren(join(*map(self.write, operands), copy=False), copy=False)
        if operation == "not":
            return exp.not_(self.write(operands[0]), copy=False)
        if operation in _COMPARISONS:
            left, right = map(self.compared, operands)
            return _COMPARISONS[operation](this=left, expression=right)
        if operation == "in":
            members = [self.literal(v if isinstance(v, str) else float(v)) for v in x.value]
            return exp.In(this=self.write(operands[0]), expressions=members)
        if operation in ("missing", "present"):
            test = exp.Is(this=self.compared(operands[0]), expression=exp.null())
            return test if operation == "missing" else exp.not_(test, copy=False)
        return self.calculation(operation, [self.write(operand) for operand in operands])

    def calculation(self, operation: str, operands: list[Any]) -> Any:
        if operation in _OPERATORS:
            left, right = (exp.paren(x) if x.is_number else x for x in operands)
            typed = {"typed": True} if operation == "/" else {}
            return exp.paren(
                _OPERATORS[operation](this=left, expression=right, **typed), copy=False
            )
        if operation in _FUNCTIONS:
            return exp.cast(_FUNCTIONS[operation](this=operands[0]), "double", copy=False)
        if operation in _FROM_C and self.dialect in _USES_C:
            return exp.Anonymous(this=_FROM_C[operation], expressions=operands)
        raise NoForm(f"inside a larger calculation, its {operation} could differ from R's")
