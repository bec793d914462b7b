"""R's ``abbreviate``."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence


def _is_vowel(character: str) -> bool:
    return unicodedata.normalize("NFD", character)[0] in "aeiou" or character in "øı"


# What is dropped, in turn, and whether only from the ends of words.
_STAGES: tuple[tuple[Callable[[str], bool], bool], ...] = (
    (_is_vowel, True),
    (_is_vowel, False),
    (str.islower, True),
    (str.islower, False),
    (lambda character: not character.isspace(), False),
)


def _shorten(text: str, length: int) -> str:
    kept = list(text.strip())
    if len(kept) < length:
        return "".join(kept)
    spaces = sum(map(str.isspace, kept))
    for droppable, at_ends in _STAGES:
        for position in range(len(kept) - 1, 0, -1):
            if len(kept) - spaces <= length:
                break
            ends_word = position + 1 == len(kept) or kept[position + 1].isspace()
            starts_word = kept[position - 1].isspace()
            if droppable(kept[position]) and not starts_word and (ends_word or not at_ends):
                del kept[position]
    for position in range(len(kept) - 1, 0, -1):
        if len(kept) > length and kept[position].isspace():
            del kept[position]
    return "".join(kept)


def abbreviate(names: Sequence[str], minlength: int = 4) -> list[str]:
    """Shorten names to `minlength` characters, or to as many more as keep them distinct.

    Examples
    --------
    >>> abbreviate(["Germany", "Japan", "Japan/USA", "USA"])
    ['Grmn', 'Japn', 'J/US', 'USA']
    """
    stripped = [name.strip(" ") for name in names]
    short = {name: name for name in stripped}
    clashing = list(short)
    longest = max(map(len, clashing), default=0)
    for length in range(minlength, longest + 2):
        short.update((name, _shorten(name, length)) for name in clashing)
        uses = Counter(short.values())
        clashing = [name for name, text in short.items() if uses[text] > 1]
        if not clashing:
            break
    return [short[name] for name in stripped]
