"""The cells of delimited text, for the runtime's ``read.table``, ``read_csv`` and ``fread``."""

import re
from collections.abc import Iterator
from functools import cache

from parity.rlang.values.vectors import Unsupported


@cache
def in_quotes(quote: str = '"') -> re.Pattern[str]:
    """Return the pattern of text between two of these marks, in which a mark is doubled."""
    each = (f"{q}[^{q}]*(?:{q}{q}[^{q}]*)*{q}" for q in map(re.escape, quote))
    return re.compile("|".join(each) or "(?!)")


def unquoted(found: re.Match[str]) -> str:
    mark = found[0][0]
    return found[0][1:-1].replace(mark * 2, mark)


def split_rows(
    content: str, sep: str, quote: str = '"', comment: str = "", anywhere: bool = False
) -> Iterator[list[str]]:
    """Yield each row's cells as they are written. A blank line has one, which is empty.

    An empty `sep` is any white space. A quote opens only at the start of a cell, after any spaces,
    unless it may open `anywhere`.

    Examples
    --------
    >>> list(split_rows('a,"b,c"\\n5",', ","))
    [['a', '"b,c"'], ['5"', '']]
    """
    quoted, ends, marks = in_quotes(quote).pattern, re.escape(sep + comment), re.escape(quote)
    if not sep:
        cell = rf"[ \t]*({quoted}|[^\s{ends}]*)[ \t]*"
    elif anywhere:
        cell = rf"((?:[^\n{ends}{marks}]+|{quoted})*+)"
    else:
        cell = rf"({'' if sep == ' ' else ' *+'}(?:{quoted}|(?![{marks}]))[^\n{ends}]*)"
    remark = rf"(?:{re.escape(comment)}.*)?" if comment else ""
    field = re.compile(rf"{cell}{remark}(\n|{re.escape(sep)})")
    plain = re.compile(rf"([^\n{re.escape(quote + comment)}]+)\n")
    row, start, content = list[str](), 0, content + "\n"
    while start < len(content):
        if sep and not row and (whole := plain.match(content, start)):
            yield whole[1].split(sep)  # Most lines need no more, and this is much faster.
            start = whole.end()
            continue
        if not (found := field.match(content, start)) or found.end() == start:
            line = content.count("\n", 0, start) + 1
            raise Unsupported(f"a file whose quotation mark in line {line} is never closed")
        row.append(found[1])
        start = found.end()
        if found[2] == "\n":
            yield row
            row = []
