"""R's ``abbreviate``."""

from collections import Counter
from collections.abc import Sequence
from string import ascii_lowercase

# Found by trying every character: in a name that is not ASCII, R drops these as vowels, the dot
# too, and takes no other letter beyond ASCII for lower case.
_WIDER_VOWELS = "aeiou.àáãäåèéêëìíîïòóôõöøùúûüāăąēĕėĘěĩīĭįıōŏőũūŭůűų"


def _shorten(text: str, length: int) -> str:
    if len(text) <= length:
        return text
    vowels = "aeiou" if text.isascii() else _WIDER_VOWELS
    kept = list(text)
    spaces = sum(map(str.isspace, kept))
    # What is dropped, in turn, and whether only from the ends of words. None is any character.
    stages = [(vowels, True), (vowels, False), (ascii_lowercase, True), (ascii_lowercase, False)]
    for droppable, at_ends in [*stages, (None, False)]:
        for position in range(len(kept) - 1, 0, -1):
            if len(kept) - spaces <= length:
                break
            character = kept[position]
            if character.isspace() or kept[position - 1].isspace():
                continue
            ends_word = position + 1 == len(kept) or kept[position + 1].isspace()
            if (droppable is None or character in droppable) and (ends_word or not at_ends):
                del kept[position]
    return "".join("".join(kept).split())


def abbreviate(names: Sequence[str], minlength: int = 4) -> list[str]:
    """Shorten names to `minlength` characters, or to as many more as keep them distinct.

    Examples
    --------
    >>> abbreviate(["Germany", "Japan", "Japan/USA", "USA"])
    ['Grmn', 'Japn', 'J/US', 'USA']
    """
    stripped = [name.strip() for name in names]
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
