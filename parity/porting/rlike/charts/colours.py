"""R's colours and palettes, and its codes for symbols and lines."""

import colorsys
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from parity.rlang.runtime.arguments import count, number, text
from parity.rlang.values.lifting import lift
from parity.rlang.values.vectors import RValue, Unsupported, strings

NONE = "#00000000"
_PALETTE = ("#000000", "#DF536B", "#61D04F", "#2297E6", "#28E2E5", "#CD0BBC", "#F5C710", "#9E9E9E")
#: matplotlib's marker for each ``pch`` from 0. Those from 15 are filled.
_MARKERS = "so^+xDvX*PPh*X^so^Do.osD^v"
_LINE_NAMES = ("blank", "solid", "dashed", "dotted", "dotdash", "longdash", "twodash")
_LINE_STYLES = ("None", "solid", "dashed", "dotted", "dashdot", "dashed", "dashdot")
_QUALITATIVE = ("Accent", "Dark2", "Paired", "Pastel1", "Pastel2", "Set1", "Set2", "Set3")


def colours_of(value: Any) -> list[str]:
    """Return names, codes, and numbers or levels in R's palette as ``#RRGGBB[AA]``."""
    x = lift(value)
    given = x.texts() if x.type == "character" else x.to("integer").texts()
    found = {name: _colour(name) for name in set(given)}
    return [found[name] for name in given] or [NONE]


def _colour(name: str | None) -> str:
    from parity.plot.colours import colour

    if name is None or name in ("0", "NA", "transparent"):
        return NONE
    if name.isdigit():
        return _PALETTE[(int(name) - 1) % len(_PALETTE)]
    return (name if name.startswith("#") and len(name) in (7, 9) else colour(name)).upper()


def cycled(items: Sequence[Any], length: int) -> list[Any]:
    return [items[at % len(items)] for at in range(length)]


def markers_of(pch: Any) -> list[tuple[str, bool]]:
    """Return matplotlib's marker for each symbol, and whether it is filled."""
    x = lift(pch)
    if x.type == "character":
        names = {".": ".", "+": "+", "*": "*", "square": "s", "triangle": "^", "diamond": "D"}
        return [
            (f"${c}$" if c and len(c) == 1 and c.isalnum() else names.get(c or "", "o"), True)
            for c in x.texts()
        ]
    return [
        ("None", False) if np.isnan(code) else (_MARKERS[int(code) % 26], 15 <= code <= 20)
        for code in x.data
    ]


def line_styles(lty: Any) -> list[str]:
    x = lift(lty)
    if x.type == "character":
        by_name = dict(zip(_LINE_NAMES, _LINE_STYLES, strict=True))
        return [by_name.get(name or "blank", "dashed") for name in x.texts()]
    return [_LINE_STYLES[(int(n) - 1) % 6 + 1] if n > 0 else "None" for n in x.data]


def _codes(channels: Iterable[Iterable[float]], alpha: Any = None) -> Any:
    """Return colours whose channels run from 0 to 1 as R writes them."""
    codes = ["#" + "".join(f"{int(255 * part + 0.5):02X}" for part in row) for row in channels]
    if alpha is not None:
        opacity = cycled(list(lift(alpha).numbers()), len(codes))
        codes = [f"{c}{int(255 * a + 0.5):02X}" for c, a in zip(codes, opacity, strict=True)]
    return strings(codes).python()


def _channels(colours: Any) -> Any:
    return np.array([[int(c[at : at + 2], 16) for at in (1, 3, 5)] for c in colours_of(colours)])


def rgb(
    red: RValue, green: RValue, blue: RValue, alpha: RValue = None, max_color_value: RValue = 1
) -> RValue:
    """grDevices' `rgb`: the codes of colours with so much red, green and blue."""
    parts = [lift(part) for part in (red, green, blue, alpha) if part is not None]
    length = max(map(len, parts))
    columns = [part.recycled(length).numbers() for part in parts]
    return _codes(np.column_stack(columns) / number(max_color_value))


def gray(level: RValue, alpha: RValue = None) -> RValue:
    """grDevices' `gray` and `grey`: the shade for each level, from 0 for black to 1 for white."""
    return _codes(([shade] * 3 for shade in lift(level).numbers()), alpha)


def gray_colors(n: RValue, start: RValue = 0.3, end: RValue = 0.9, gamma: RValue = 2.2) -> RValue:
    """grDevices' `gray.colors` and `grey.colors`: `n` shades, by default from dark to light."""
    return gray(np.linspace(start**gamma, end**gamma, count(n)) ** (1 / gamma))


def adjustcolor(col: RValue, alpha_f: RValue = 1) -> RValue:
    """grDevices' `adjustcolor`, and scales' `alpha`: the colours with this opacity, from 0 to 1."""
    return _codes(_channels(col) / 255, alpha_f)


def _hsv(*ranges: tuple[Any, Any, Any], alpha: Any) -> Any:
    rows = (row for parts in ranges for row in zip(*np.broadcast_arrays(*parts), strict=True))
    return _codes((colorsys.hsv_to_rgb(*row) for row in rows), alpha)


def rainbow(n: RValue, s: RValue = 1, v: RValue = 1, *, alpha: RValue = None) -> RValue:
    """grDevices' `rainbow`: `n` hues, evenly spaced from red."""
    n = count(n)
    return _hsv((np.linspace(0, (n - 1) / max(n, 1), n), s, v), alpha=alpha)


def heat_colors(n: RValue, alpha: RValue = None) -> RValue:
    """grDevices' `heat.colors`: `n` colours from red to pale yellow."""
    pale = count(n) // 4
    edge = 1 / (2 * max(pale, 1))
    reds = np.linspace(0, 1 / 6, count(n) - pale), 1, 1
    return _hsv(reds, (1 / 6, np.linspace(1 - edge, edge, pale), 1), alpha=alpha)


def terrain_colors(n: RValue, alpha: RValue = None) -> RValue:
    """grDevices' `terrain.colors`: `n` colours from green through yellow to near white."""
    low = count(n) // 2
    greens = np.linspace(4 / 12, 2 / 12, low), 1, np.linspace(0.65, 0.9, low)
    hue, depth, value = np.linspace((2 / 12, 1, 0.9), (0, 0, 0.95), count(n) - low + 1)[1:].T
    return _hsv(greens, (hue, depth, value), alpha=alpha)


def topo_colors(n: RValue, alpha: RValue = None) -> RValue:
    """grDevices' `topo.colors`: `n` colours from blue through green to yellow."""
    third = count(n) // 3
    blues = np.linspace(43 / 60, 31 / 60, count(n) - 2 * third), 1, 1
    greens = np.linspace(23 / 60, 11 / 60, third), 1, 1
    yellows = np.linspace(10 / 60, 6 / 60, third), np.linspace(1, 0.3, third), 1
    return _hsv(blues, greens, yellows, alpha=alpha)


def cm_colors(n: RValue, alpha: RValue = None) -> RValue:
    """grDevices' `cm.colors`: `n` colours from cyan to magenta."""
    half = count(n) // 2
    steps = np.arange(-half, half + 1)
    depth = (steps if count(n) % 2 else steps[steps != 0]) / max(2 * half, 1)
    return _hsv((np.where(depth < 0, 6 / 12, 10 / 12), np.abs(depth), 1), alpha=alpha)


def color_ramp_palette(colors: RValue) -> Callable[[Any], Any]:
    """grDevices' `colorRampPalette`: a function that gives so many colours, evenly spaced through
    these.
    """
    channels = _channels(colors) / 255

    def palette(n: Any) -> Any:
        places, knots = np.linspace(0, 1, count(n)), np.linspace(0, 1, len(channels))
        mixed = np.column_stack([np.interp(places, knots, channel) for channel in channels.T])
        return _codes(np.floor(mixed * 255) / 255)

    return palette


def brewer_pal(n: RValue, name: RValue) -> RValue:
    """RColorBrewer's `brewer.pal`: colours of one of Cynthia Brewer's palettes: from 3 up
    to all.
    """
    name, n = text(name), max(count(n), 3)
    if name in _QUALITATIVE:
        from matplotlib import colormaps

        return _codes(colormaps[name].colors[:n])  # type: ignore[attr-defined]
    from mizani.palettes import brewer_pal as brewer

    for kind, most in (("seq", 9), ("div", 11)):
        try:
            return strings(str(c).upper() for c in brewer(kind, name)(min(n, most))).python()  # type: ignore[arg-type]
        except (ValueError, AttributeError):
            continue
    raise Unsupported(f"the palette {name}")
