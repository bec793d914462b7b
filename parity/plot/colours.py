"""Colours by R's names, and their shades."""

import re
from typing import Any

import numpy as np
from matplotlib.colors import CSS4_COLORS, is_color_like, to_hex, to_rgb

from parity.base.errors import ControlError, did_you_mean

WHITE = "#ffffff"
# R's names are those of X11. The web took them over, but for these.
_NAMES = CSS4_COLORS | {
    "gray": "#bebebe",
    "grey": "#bebebe",
    "green": "#00ff00",
    "maroon": "#b03060",
    "purple": "#a020f0",
    "lightgoldenrod": "#eedd82",
    "lightslateblue": "#8470ff",
    "navyblue": "#000080",
    "violetred": "#d02090",
    "transparent": WHITE,
}
#: The brightness of "green1" to "green4".
_SHADES = {"1": 1.0, "2": 0.932, "3": 0.804, "4": 0.548}
#: The first shade is the colour at full brightness, but for these.
_FIRST_SHADES = {
    "cadetblue": "#98f5ff", "coral": "#ff7256", "darkorange": "#ff7f00", "indianred": "#ff6a6a",
    "lightpink": "#ffaeb9", "lightskyblue": "#b0e2ff", "maroon": "#ff34b3", "pink": "#ffb5c5",
    "purple": "#9b30ff", "salmon": "#ff8c69", "skyblue": "#87ceff", "tan": "#ffa54f",
    "turquoise": "#00f5ff", "violetred": "#ff3e96",
}  # fmt: skip


def known_colour(given: Any) -> str | None:
    """Return R's or matplotlib's colour as ``#rrggbb``, or None. Numbered shades are near R's.

    Examples
    --------
    >>> [known_colour(name) for name in ("green", "Light Blue", "gray80", "red3", "tab:blue")]
    ['#00ff00', '#add8e6', '#cccccc', '#cd0000', '#1f77b4']
    """
    if not isinstance(given, str):
        return None
    name = given.replace(" ", "").lower()
    if grey := re.fullmatch(r"gr[ae]y([0-9]{1,2}|100)", name):
        return _hex(np.full(3, int(grey[1]) / 100))
    if name[:-1] in _NAMES and name[-1] in _SHADES:
        parts = np.array(to_rgb(_FIRST_SHADES.get(name[:-1], _NAMES[name[:-1]])))
        return _hex(parts / (parts.max() or 1) * _SHADES[name[-1]])
    name = str(_NAMES.get(name, given))
    return to_hex(name) if is_color_like(name) else None


def colour(given: Any) -> str:
    """Like `known_colour`, but an unknown colour is an error."""
    if (found := known_colour(given)) is None:
        raise ControlError(f"there is no colour {given!r}." + did_you_mean(str(given), _NAMES))
    return found


def ink_on(fill: str) -> str:
    """Return black or white, whichever is easier to read on this colour."""
    return "#000000" if np.dot(to_rgb(fill), (0.299, 0.587, 0.114)) > 0.45 else WHITE


def tint(hue: str, depth: float) -> str:
    """Return a colour between white, at depth 0, and the hue, at 1."""
    return _hex(1 - depth * (1 - np.array(to_rgb(hue))))


def _hex(parts: Any) -> str:
    red, green, blue = parts
    return to_hex((red, green, blue))
