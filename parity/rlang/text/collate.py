"""The order in which R sorts text under an English locale, which is the order of its levels."""

from collections.abc import Iterable
from functools import cache
from typing import Any

# Loading the Unicode collation table takes a fifth of a second, so the weights of the ASCII
# characters are kept here. The control characters that are not listed carry no weight at all.
_ORDER = "\t\n\v\f\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$0123456789abcdefghijklmnopqrstuvwxyz"
_WEIGHTS = bytes.fromhex(
    "0201 0202 0203 0204 0205 0209 020B 020D 0222 0234 023A 0261 0267 0278 0306 030D 0318 0319 "
    "031A 031B 031C 031D 038F 0390 0395 0396 0397 0399 039A 0498 049B 062C 0630 0631 0632 0634 "
    "0636 1C77 1CA3 1CA4 1CA5 1CA6 1CA7 1CA8 1CA9 1CAA 1CAB 1CAC 1CAD 1CC6 1CE0 1CF5 1D10 1D4B "
    "1D5A 1D7E 1D98 1DB2 1DCB 1DDD 1E10 1E1F 1E43 1E72 1E87 1E99 1ED7 1EFB 1F1B 1F49 1F5B 1F65 "
    "1F71 1F87"
).decode("utf-16-be")
_LETTER = [dict(zip(_ORDER, _WEIGHTS, strict=True)).get(chr(code).lower()) for code in range(128)]
_CASE = [weight and "\x02\x08"[chr(code).isupper()] for code, weight in enumerate(_LETTER)]
_NO_ACCENT = "\x20"


def sort_key(text: str) -> str:
    """Return a key that sorts as R does: by letters first, then accents, then case.

    Examples
    --------
    >>> sort_key("apple") < sort_key("Apple") < sort_key("ápple") < sort_key("banana")
    True
    """
    if not text.isascii():
        return "".join(map(chr, _collator().sort_key(text)))
    letters = text.translate(_LETTER)
    return f"{letters}\0{_NO_ACCENT * len(letters)}\0{text.translate(_CASE)}\0"


def r_sorted(texts: Iterable[str]) -> list[str]:
    """Return the texts in R's order. Texts that R counts as equal keep their given order.

    Examples
    --------
    >>> r_sorted(["b", "C", "a", "10", "9", "", "A"])
    ['', '10', '9', 'a', 'A', 'b', 'C']
    """
    return sorted(texts, key=sort_key)


@cache
def _collator() -> Any:
    from pyuca.collator import Collator_10_0_0

    return Collator_10_0_0()
