"""Text as R pads and prints it, on a console 80 columns wide."""

import unicodedata
from collections.abc import Sequence

from parity.rlang.text.names import quoted

LINE_WIDTH = 80


def _character_width(character: str) -> int:
    if character == "\N{SOFT HYPHEN}":
        return 1
    if unicodedata.category(character) in ("Mn", "Me", "Cf", "Cc"):
        return 0
    if "\u1160" <= character <= "\u11ff":  # The later parts of a Korean syllable.
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


def width(text: str) -> int:
    """Return the columns that the text fills: two for a wide character, none for an accent."""
    return len(text) if text.isascii() else sum(map(_character_width, text))


def escape(text: str) -> str:
    """Return the text as R's ``print`` shows it, with backslashes and control codes escaped."""
    return text if text.isprintable() and "\\" not in text else quoted(text, "")


def pad(texts: Sequence[str]) -> list[str]:
    """Return R's ``format`` of strings: left-aligned to one width."""
    widths = [width(escape(text)) for text in texts]
    widest = max(widths, default=0)
    return [text + " " * (widest - used) for text, used in zip(texts, widths, strict=True)]


def _right(text: str, columns: int) -> str:
    return " " * (columns - width(text)) + text


def vector_lines(texts: Sequence[str], quote: bool = False) -> list[str]:
    """Return the lines of ``print(texts, quote = quote)``."""
    if not texts:
        return ["character(0)"]
    shown = list(map(quoted if quote else escape, texts))
    widest = max(map(width, shown))
    cells = [text + " " * (widest - width(text)) for text in shown]
    margin = len(f"[{len(cells)}]")
    step = max((LINE_WIDTH - margin) // (widest + 1), 1)
    return [
        " ".join([f"[{start + 1}]".rjust(margin), *cells[start : start + step]])
        for start in range(0, len(cells), step)
    ]


def named_vector_lines(names: Sequence[str], values: Sequence[str], gap: int = 1) -> list[str]:
    """Return the lines that R prints for a named vector, given its formatted values."""
    names = [escape(name) for name in names]
    widest = max(map(width, [*names, *values]))
    step = max(LINE_WIDTH // (widest + gap), 1)
    return [
        "".join(_right(text, widest) + " " * gap for text in row[start : start + step])
        for start in range(0, len(names), step)
        for row in (names, values)
    ]


def matrix_lines(
    headings: Sequence[str], columns: Sequence[Sequence[str]], rows: Sequence[str] | None = None
) -> list[str]:
    """Return the lines that R prints for formatted columns. Rows are named 1, 2, ... by default."""
    names = [str(row + 1) for row in range(len(columns[0]))] if rows is None else rows
    labels = [escape(name) for name in ("", *names)]
    margin = max(map(width, labels))
    labels = [label + " " * (margin - width(label)) for label in labels]
    blocks: list[list[list[str]]] = []
    used = LINE_WIDTH
    for heading, column in zip(map(escape, headings), columns, strict=True):
        size = max(map(width, [heading, *column]))
        if used + size + 1 >= LINE_WIDTH:
            blocks.append([labels])
            used = margin
        blocks[-1].append([_right(text, size) for text in (heading, *column)])
        used += size + 1
    return [" ".join(row) for block in blocks for row in zip(*block, strict=True)]
