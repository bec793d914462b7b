"""What a tuning found, and caret's text for it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import pandas as pd

from parity.base.errors import ModelFileError
from parity.models.common.members import Members, dump_fields
from parity.models.common.parts import SINCE_3
from parity.rlang.text.number_format import format_number, format_numbers
from parity.rlang.text.padding import LINE_WIDTH, pad
from parity.tuning.training.choice import RULES
from parity.tuning.training.preprocess import Preprocess

_STEP_WORDS = {
    "center": "centered",
    "scale": "scaled",
    "range": "re-scaling to [0, 1]",
    "medianImpute": "median imputation",
}
_RULE_WORDS = {"oneSE": " the one SE rule", "tolerance": " a tolerance rule"}
_SIZES_SHOWN = 6


@dataclass(frozen=True)
class Report:
    samples: int
    predictors: int
    #: The words after "Resampling:".
    scheme: str
    #: The number of training rows in each resample.
    sizes: tuple[int, ...]
    sampling: str | None
    metric_names: tuple[str, ...]
    metric: str
    maximize: bool
    #: The selection function; any other text than `RULES` for a user's own in R.
    rule: str
    #: The winner's value of each parameter.
    best: dict[str, bool | int | float | str]
    results: pd.DataFrame
    resample: pd.DataFrame | None
    failures: Mapping[str, str] = field(default_factory=dict)
    #: R's classes of a recipe's steps, if it was trained on one.
    steps: tuple[str, ...] | None = field(default=None, metadata=SINCE_3)

    def text(self, title: str, levels: tuple[str, ...], preprocess: Preprocess) -> str:
        lines = [f"{title} ", "", *self._size_lines(levels)]
        lines.append(_steps_line(preprocess) if self.steps is None else _recipe_line(self.steps))
        if self.scheme != "oob":
            lines.append(f"Resampling: {self.scheme} ")
        sizes = [*map(str, self.sizes[:_SIZES_SHOWN])]
        if len(sizes) == _SIZES_SHOWN:
            sizes.append("...")
        if sizes and not self.results.empty:
            lines.append(f"Summary of sample sizes: {', '.join(sizes)} ")
        if self.sampling:
            when = " prior to pre-processing" if preprocess.columns else ""
            lines += [f"Addtional sampling using {self.sampling}-sampling{when}", ""]
        return "\n".join(lines if self.results.empty else lines + self._results_lines())

    def _size_lines(self, levels: tuple[str, ...]) -> list[str]:
        if not self.samples:
            return []  # caret was told not to keep the table.
        counts = format_numbers([self.samples, self.predictors, *([len(levels)] if levels else [])])
        plural = self.predictors > 1 and not counts[1].startswith(" ")
        lines = [f"{counts[0]} samples"]
        lines.append(f"{counts[1]} {'predictors' if plural else 'predictor'}")
        if levels:
            listed = ", ".join(f"'{level}'" for level in levels)
            lines.append(f"{counts[2]} classes: {listed} ")
        return [*lines, ""]

    @property
    def varying(self) -> list[str]:
        """The parameters in which the candidates differ."""
        results = self.results
        return [name for name in results if name in self.best and results[name].nunique() > 1]

    def _results_lines(self) -> list[str]:
        best, varying = {k: _formatted([value])[0] for k, value in self.best.items()}, self.varying
        held = "\n".join(
            f"Tuning parameter '{name}' was held constant at a value of {value}"
            for name, value in best.items()
            if name not in (*varying, "parameter")
        )
        table = ["", *self._table(varying), "", *([_broken(held)] if held else [])]
        if len(self.results) == 1:
            return ["Resampling results:", *table]
        rule = _RULE_WORDS.get(self.rule, " a custom selection rule")
        if self.rule == RULES[0]:
            rule = f"the {'largest' if self.maximize else 'smallest'} value"
        *others, last = (f"{name} = {value}" for name, value in best.items())
        final = f"value used for the model was {last}"
        if others:
            final = f"values used for the model were {', '.join(others)} and {last}"
        return [
            "Resampling results across tuning parameters:",
            *table,
            _broken(f"{self.metric} was used to select the optimal model using {rule}."),
            _broken(f"The final {final}."),
        ]

    def _table(self, varying: list[str]) -> list[str]:
        """Columns that do not fit the line go on below."""
        results, lines = self.results.sort_values(varying), [""] * (rows := len(self.results) + 1)
        for name in (*varying, *self.metric_names):
            cells = [f"  {cell}" for cell in pad([name, *_formatted(results[name].tolist())])]
            if lines[-1] and len(lines[-1] + cells[-1]) >= LINE_WIDTH:
                lines += [""] * rows
            lines[-rows:] = map(str.__add__, lines[-rows:], cells)
        return lines

    def to_members(self, keep_rows: bool) -> dict[str, Any]:
        """A lone parameter's name is a member of its own, beside its value."""
        members = dump_fields(self, keep_rows)
        (name, value), *others = members["best"].items()
        return members if others else members | {"parameter": name, "best": value}

    @classmethod
    def from_members(cls, saved: Members) -> Self:
        if "parameter" in (own := saved.saved):
            best = {saved.read("parameter", str): own.get("best")}
            saved = Members(own | {"best": best}, saved.version)
        return saved.record(cls)

    def checked(self) -> Self:
        """Return a report from a file, or raise ModelFileError."""
        if not self.best:
            raise ModelFileError("the winner has no parameters")
        for name in (*self.best, self.metric, *self.metric_names):
            if name and name not in self.results and not self.results.empty:
                raise ModelFileError(f"the results have no column {name!r}")
        return self


def _formatted(values: list[Any]) -> list[str]:
    if all(isinstance(value, bool) for value in values):
        words = ["TRUE" if value else "FALSE" for value in values]
        return [word.rjust(max(map(len, words))) for word in words]
    if not all(isinstance(value, int | float) for value in values):
        return list(map(str, values))
    return format_numbers(values) if len(values) > 1 else [format_number(values[0])]


def _steps_line(preprocess: Preprocess) -> str:
    if not preprocess.columns:
        return "No pre-processing"
    used = [(step, len(names)) for step, names in preprocess.columns.items() if names]
    listed = ", ".join(f"{_STEP_WORDS.get(step, step)} ({size})" for step, size in used)
    return _broken(f"Pre-processing: {listed or ' (None)'}") + " "


def _recipe_line(steps: tuple[str, ...]) -> str:
    return _broken(f"Recipe steps: {', '.join(s.removeprefix('step_') for s in steps)}") + " "


def _broken(text: str) -> str:
    """Break a long text into lines. As in R, only the first and the last two are kept."""
    pieces = []
    while len(text) > LINE_WIDTH:
        gaps = [found.start() for found in re.finditer("[ \n]", text[:LINE_WIDTH])]
        if len(gaps) < 2 or not gaps[-2]:
            break
        pieces.append(text[: gaps[-2]])
        text = text[gaps[-2] :]
    return "\n".join([*pieces[:1], *pieces[1:][-1:], text])
