"""The colours of a tree's boxes, for rpart.plot's `box.palette` and `box.col`."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import Colormap, LinearSegmentedColormap, to_hex

from parity.base.errors import ControlError, did_you_mean
from parity.models.common.parts import Floats
from parity.models.rpart.model import Tree
from parity.models.rpart.parts import class_columns, class_count
from parity.plot.colours import WHITE, colour, known_colour, tint

#: One name or colour, or several. None and 0 mean white.
Palette = str | int | Iterable[str] | None

_HUES = {
    **dict.fromkeys(("Gy", "Grays", "Greys"), "#999999"),
    **dict.fromkeys(("Gn", "Greens"), "#6cc070"),
    **dict.fromkeys(("Bu", "Blues"), "#5fa5d6"),
    **dict.fromkeys(("Bn", "Browns"), "#c49c6c"),
    **dict.fromkeys(("Or", "Oranges"), "#fd9443"),
    **dict.fromkeys(("Rd", "Reds"), "#f8765a"),
    **dict.fromkeys(("Pu", "Purples"), "#e08fe6"),
}
_RED, _YELLOW, _GREEN, _BLUE = "#ff7b73", "#fdf06b", "#73ee86", "#73a5ff"
_NAMED = {
    **{name: (hue,) for name, hue in _HUES.items()},
    **{a + b: (_HUES[a], _HUES[b]) for a in _HUES for b in _HUES},
    "RdYlGn": (_RED, _YELLOW, _GREEN),
    "GnYlRd": (_GREEN, _YELLOW, _RED),
    "BlGnYl": (_BLUE, _GREEN, _YELLOW),
    "YlGnBl": (_YELLOW, _GREEN, _BLUE),
}
# Okabe and Ito's colours, which stay apart for colour-blind readers, lightened for black text.
_MORE_CLASSES = (
    *("#f0a52b", "#56b4e9", "#3dbd98", "#d98fb9", "#f0e442"),
    *("#e8845a", "#8f9fe0", "#a6a6a6", "#b5cf6b", "#c49c94"),
)


@dataclass(frozen=True)
class Fills:
    #: Each node's colour, in preorder.
    nodes: list[str]
    #: The colour of a pure node of each class, if the hue tells the class.
    classes: tuple[str, ...] = ()


def box_fills(tree: Tree, palette: Palette, box_col: Palette = None) -> Fills:
    """Return the boxes' colours. Those of `box_col` are dealt to the nodes in turn, and win."""
    if not _is_blank(box_col):
        colours = [colour(one) for one in _several("box_col", box_col)]
        return Fills([colours[at % len(colours)] for at in range(len(tree.nodes))])
    if _is_blank(palette):
        return Fills([WHITE] * len(tree.nodes))
    given = _several("box_palette", palette)
    return _named(tree, given[0]) if len(given) == 1 else _listed(tree, given)


def _is_blank(given: Any) -> bool:
    return given is None or (isinstance(given, int | float) and given == 0)


def _several(argument: str, given: Any) -> list[str]:
    names = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not names or not all(isinstance(name, str) for name in names):
        raise ControlError(f"{argument} must be a name, a list of names or None, not {given!r}")
    return names


def _named(tree: Tree, given: str) -> Fills:
    name, k = given.removeprefix("-"), _classes(tree)
    step = -1 if given.startswith("-") else 1
    if name.lower() == "auto":
        if k > 2:
            return _by_class(tree, _MORE_CLASSES[:k][::step])
        name = "BuGn" if k else "Bu"
    hues, ranks = _NAMED.get(name, ())[::step], _ranks(_values(tree))
    if len(hues) == 1:
        depths = _sureness(tree) if k > 2 else ranks
        return Fills([tint(hues[0], 0.08 + 0.92 * d) for d in (depths if step > 0 else 1 - depths)])
    if len(hues) == 2 and k in (1, 2):
        return _by_class(tree, hues)
    if len(hues) == 2 and not k:
        sides = _bins(_values(tree), 2)
        depths = 0.15 + 0.85 * np.abs(2 * ranks - 1)
        return Fills([tint(hues[side], depth) for side, depth in zip(sides, depths, strict=True)])
    if hues:
        scale: Colormap = LinearSegmentedColormap.from_list(name, hues)
    elif (plain := known_colour(given)) is not None:
        return Fills([plain] * len(tree.nodes))
    elif name in colormaps:
        scale = colormaps[name].reversed() if step < 0 else colormaps[name]
    else:
        raise ControlError(
            "box_palette must be 'auto', None, a palette of rpart.plot, a colour or a matplotlib "
            f"colormap's name, not {given!r}." + did_you_mean(name, [*_NAMED, *colormaps])
        )
    if k > 2 or (k and not hues):
        return _by_class(tree, tuple(map(to_hex, scale(np.linspace(0.15, 0.85, k)))))
    return Fills([to_hex(scale(rank)) for rank in ranks])


def _listed(tree: Tree, given: list[str]) -> Fills:
    hues, k = tuple(_HUES.get(name) or colour(name) for name in given), _classes(tree)
    if k > 2 or (k and len(hues) == 2):
        return _by_class(tree, hues, flat=tuple(name not in _HUES for name in given))
    return Fills([hues[at] for at in _bins(_values(tree), len(hues))])


def _by_class(tree: Tree, hues: tuple[str, ...], flat: tuple[bool, ...] = (False,)) -> Fills:
    """The hue is the fitted class's. Unless it is flat, it is deeper where that class is surer."""
    hues = tuple(hues[code % len(hues)] for code in range(_classes(tree)))
    nodes = [
        hues[code] if flat[code % len(flat)] else tint(hues[code], 0.2 + 0.8 * depth)
        for code, depth in zip(tree.nodes.yval.astype(int) - 1, _sureness(tree), strict=True)
    ]
    return Fills(nodes, hues)


def _classes(tree: Tree) -> int:
    return class_count(tree.require(tree.yval2, "class counts")) if tree.method == "class" else 0


def _probabilities(tree: Tree) -> Floats:
    return np.nan_to_num(class_columns(tree.require(tree.yval2, "class counts"))[1])


def _values(tree: Tree) -> Floats:
    return _probabilities(tree)[:, 1] if _classes(tree) == 2 else tree.nodes.yval


def _sureness(tree: Tree) -> Floats:
    """Return 0 for a node whose classes are even, and 1 for a pure one."""
    k, fitted = _classes(tree), tree.nodes.yval.astype(int) - 1
    probability = _probabilities(tree)[np.arange(len(fitted)), fitted]
    return np.clip((probability * k - 1) / max(k - 1, 1), 0, 1)


def _ranks(values: Floats) -> Floats:
    """From 0 to 1 by rank, so that one extreme leaf does not make all the others pale."""
    distinct, ranks = np.unique(values, return_inverse=True)
    return ranks / max(len(distinct) - 1, 1)


def _bins(values: Floats, count: int) -> list[int]:
    edges = np.quantile(values, np.arange(1, count) / count)
    return np.searchsorted(edges, values).tolist()
