"""Colours by R's names, and their shades."""

from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from matplotlib.colors import is_color_like, to_hex, to_rgb

from parity.base.errors import ControlError, did_you_mean

WHITE = "#ffffff"


@cache
def _names() -> dict[str, str]:
    """Return the colours of X11, whose names R uses. The web's green and gray are other colours."""
    words = files(__package__).joinpath("colours.txt").read_text("utf-8").split()
    return dict(zip(words[::2], words[1::2], strict=True)) | {"transparent": WHITE}


def known_colour(given: Any) -> str | None:
    """Return R's or matplotlib's colour as ``#rrggbb``, or None.

    Examples
    --------
    >>> [known_colour(name) for name in ("green", "Light Blue", "gray80", "red3", "tab:blue")]
    ['#00ff00', '#add8e6', '#cccccc', '#cd0000', '#1f77b4']
    """
    if not isinstance(given, str):
        return None
    name = _names().get(given.replace(" ", "").lower(), given)
    return to_hex(name) if is_color_like(name) else None


def colour(given: Any) -> str:
    """Like `known_colour`, but an unknown colour is an error."""
    if (found := known_colour(given)) is None:
        raise ControlError(f"there is no colour {given!r}." + did_you_mean(str(given), _names()))
    return found


def ink_on(fill: str) -> str:
    """Return black or white, whichever is easier to read on this colour."""
    return "#000000" if np.dot(to_rgb(fill), (0.299, 0.587, 0.114)) > 0.45 else WHITE


def tint(hue: str, depth: float) -> str:
    """Return a colour between white, at depth 0, and the hue, at 1."""
    red, green, blue = (1 - depth * (1 - part) for part in to_rgb(hue))
    return to_hex((red, green, blue))
