"""Users' text, drawn as it stands in a font that has its characters."""

import warnings
from functools import cache, lru_cache
from typing import Any

from matplotlib import rcParams
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.textpath import text_to_path

#: The start of matplotlib's warning about a character that no font has.
MISSING_GLYPH = r"Glyph \d+ .*missing from|Matplotlib currently does not support"


def text_style(text: str, weight: str = "normal") -> dict[str, Any]:
    """Return matplotlib's settings for text that is neither mathematics nor TeX."""
    families, weight = _font(text, weight)
    return {"parse_math": False, "usetex": False, "family": list(families), "weight": weight}


def text_width(line: str, size: float, weight: str) -> float:
    """Return the width of one line, in points."""
    return _width(line, size, *_font(line, weight))


def _font(text: str, weight: str) -> tuple[tuple[str, ...], str]:
    """Return matplotlib's own font families, then installed ones for the characters they lack."""
    chosen = list(rcParams["font.family"])
    if not text.isascii():
        for character in dict.fromkeys(text.replace("\n", "")):
            if not any(_has(_file(family), character) for family in chosen):
                chosen += _family_with(character)
    # A borrowed font may have no bold.
    return tuple(chosen), weight if chosen == rcParams["font.family"] else "normal"


@lru_cache(maxsize=4096)
def _width(line: str, size: float, families: tuple[str, ...], weight: str) -> float:
    font = FontProperties(family=list(families), size=size, weight=weight)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", MISSING_GLYPH)
        return text_to_path.get_text_width_height_descent(line, font, ismath=False)[0]


def _file(family: str) -> str:
    return findfont(FontProperties(family=[family]))


def _has(file: str, character: str) -> bool:
    return get_font(file).get_char_index(ord(character)) != 0


@cache
def _family_with(character: str) -> tuple[str, ...]:
    # "Last Resort" has a placeholder for every character.
    fonts = [font for font in fontManager.ttflist if not font.name.startswith("Last Resort")]
    for font in sorted(fonts, key=lambda font: ("Sans" not in font.name, font.name)):
        try:
            if _has(font.fname, character):
                return (font.name,)
        except (OSError, RuntimeError):
            continue  # matplotlib's list of fonts outlives the files.
    return ()
