"""What two scripts printed. Each language has its own layout, so only like lines are compared."""

import re
from collections import defaultdict
from decimal import Decimal

from parity.check.same import RTOL

NAME = "printed output"
_NUMBER = re.compile(r"(?<![\w.])(-?\d+(?:\.\d+)?(?:[eE][-+]?\d{1,3})?)(?!\w)")
#: R prints a single text as [1] "text".
_ONE_TEXT = re.compile(r'\[1\] "([^"]*)"')
_SHOWN = 5


def lines_of(text: str) -> list[str]:
    lines = (" ".join(line.split()) for line in text.splitlines())
    return [found[1] if (found := _ONE_TEXT.fullmatch(line)) else line for line in lines if line]


def contradictions(ours: list[str], theirs: list[str]) -> str:
    """Return the lines that have the same words on both sides, and other numbers."""
    a, b = _by_wording(ours), _by_wording(theirs)
    pairs = [
        pair
        for words in b
        if len(a[words]) == len(b[words])
        for pair in zip(a[words], b[words], strict=True)
        if not all(map(_agree, *map(_NUMBER.findall, pair)))
    ]
    shown = [f"  ours: {mine[:160]!r}   theirs: {other[:160]!r}" for mine, other in pairs[:_SHOWN]]
    count = f"{len(pairs):,} line{'' if len(pairs) == 1 else 's'}"
    return "\n".join([f"The numbers differ in {count}.", *shown]) if pairs else ""


def _by_wording(lines: list[str]) -> dict[tuple[str, ...], list[str]]:
    found = defaultdict(list)
    for line in lines:
        if line[
            :1
        ].isalpha():  # A table's rows start with numbers that each language has its own of.
            found[tuple(part.strip() for part in _NUMBER.split(line)[::2])].append(line)
    return found


def _agree(ours: str, theirs: str) -> bool:
    """Say whether the shorter can be the longer, rounded."""
    a, b = Decimal(ours), Decimal(theirs)
    # R writes 100000 as 1e+05, which is not rounded.
    forms = a.as_tuple(), b.as_tuple()
    coarser = max(int(x.exponent) if len(x.digits) > 1 else min(int(x.exponent), 0) for x in forms)
    gap = abs(a - b)
    return gap <= Decimal(5).scaleb(coarser - 1) or (coarser < -6 and gap <= abs(b) * Decimal(RTOL))
