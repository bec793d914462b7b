"""The text of caret's ``confusionMatrix``."""

import math
from collections.abc import Sequence
from typing import Any

import pandas as pd

from parity.rlang.text.number_format import as_character, format_numbers, round_to
from parity.rlang.text.padding import LINE_WIDTH, escape, pad, width

#: The statistics that each mode leaves out.
HIDDEN: dict[str, list[str]] = {
    "sens_spec": ["Precision", "Recall", "F1"],
    "prec_recall": ["Sensitivity", "Specificity", "Pos Pred Value", "Neg Pred Value"],
    "everything": [],
}
_DIGITS = 4
_LABEL_WIDTH = 23
_EPSILON = 2.0**-52


def confusion_text(
    table: pd.DataFrame, overall: pd.Series, by_class: Any, positive: str | None, mode: str
) -> str:
    rounded = {name: as_character(round_to(value, _DIGITS)) for name, value in overall.items()}
    against_chance, mcnemar = _p_values([overall["AccuracyPValue"], overall["McnemarPValue"]])
    entries = [
        ("", ""),
        ("Accuracy", rounded["Accuracy"]),
        ("95% CI", f"({rounded['AccuracyLower']}, {rounded['AccuracyUpper']})"),
        ("No Information Rate", rounded["AccuracyNull"]),
        ("P-Value [Acc > NIR]", against_chance),
        ("", ""),
        ("Kappa", rounded["Kappa"]),
        ("", ""),
        ("Mcnemar's Test P-Value", mcnemar),
    ]
    lines = ["Confusion Matrix and Statistics", "", *_table_lines(table)]
    if len(table) == 2:
        shown = by_class.drop(HIDDEN[mode])
        entries += [("", ""), *zip(shown.index, format_numbers(shown, _DIGITS), strict=True)]
        entries += [("", ""), ("'Positive' Class", str(positive)), ("", "")]
        return "\n".join(lines + _block(entries))
    shown = by_class.drop(columns=HIDDEN[mode])
    columns = [[name, *format_numbers(row, _DIGITS)] for name, row in shown.iterrows()]
    lines += ["", "Overall Statistics", *_block(entries), "", "Statistics by Class:", ""]
    return "\n".join(lines + wrapped_matrix(["", *shown.columns], columns))


def _block(entries: list[tuple[str, str]]) -> list[str]:
    labels = [f"{label:>{_LABEL_WIDTH}} {':' if label else ' '}" for label, _ in entries]
    values = pad([value for _, value in entries])
    return [f"{label} {escape(value)}" for label, value in zip(labels, values, strict=True)]


def _p_values(values: list[float]) -> list[str]:
    texts = ["NA"] * len(values)
    for low, high in ((_EPSILON, 1e-4), (1e-4, math.inf)):
        alike = [k for k, value in enumerate(values) if low <= value < high]
        for k, text in zip(alike, format_numbers([values[k] for k in alike], _DIGITS), strict=True):
            texts[k] = text
    longest = max((len(text) for text in texts if text != "NA"), default=8)
    tiny = "<2e-16" if longest <= 6 else "< 2e-16" if longest == 7 else "< 2.2e-16"
    return [tiny if value < _EPSILON else text for value, text in zip(values, texts, strict=True)]


def _table_lines(table: pd.DataFrame) -> list[str]:
    rows, across = str(table.index.name or ""), str(table.columns.name or "")
    indent = " " * max(width(rows) - max(width(escape(str(k))) for k in table.index), 2)
    labels = [rows, *(indent + str(level) for level in table.index)]
    size = len(str(table.to_numpy().max()))
    columns = [[str(k), *(f"{n:>{size}}" for n in table[k])] for k in table.columns]
    return wrapped_matrix(labels, columns, across)


def wrapped_matrix(
    labels: Sequence[str], columns: Sequence[Sequence[str]], title: str | None = None
) -> list[str]:
    """Return R's print of a matrix. `labels` and each column start with their heading."""
    margin = [escape(label) for label in pad(labels)]
    blocks: list[list[list[str]]] = []
    used = LINE_WIDTH
    for column in columns:
        cells = [escape(cell) for cell in column]
        size = max(map(width, cells))
        if used + size + 1 >= LINE_WIDTH:
            blocks.append([margin])
            used = width(margin[0])
        blocks[-1].append([" " * (size - width(cell)) + cell for cell in cells])
        used += size + 1
    heading = [] if title is None else [" " * width(margin[0]) + title]
    return [
        line for block in blocks for line in (*heading, *map(" ".join, zip(*block, strict=True)))
    ]
