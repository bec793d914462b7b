"""The colours of a tree's boxes."""

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex, to_rgb

from parity.base.errors import ControlError, did_you_mean
from parity.tree.model import Tree
from parity.tree.parts import class_columns, class_count

WHITE = "#ffffff"
_TWO_CLASSES = ("#5fa5d6", "#6cc070")
# Okabe and Ito's colours, which stay apart for colour-blind readers, lightened for black text.
_MORE_CLASSES = (
    *("#f0a52b", "#56b4e9", "#3dbd98", "#d98fb9", "#f0e442"),
    *("#e8845a", "#8f9fe0", "#a6a6a6", "#b5cf6b", "#c49c94"),
)


def box_colours(tree: Tree, palette: str | None) -> list[str]:
    """Return each node's colour: deeper for a larger value, or for a surer class."""
    if palette is None or palette == 0:
        return [WHITE] * len(tree.nodes)
    if not isinstance(palette, str) or (palette != "auto" and palette not in colormaps):
        raise ControlError(
            f"box_palette must be 'auto', None or a matplotlib colormap's name, not {palette!r}."
            + did_you_mean(str(palette), colormaps)
        )
    if tree.method != "class":
        # By rank, so that one extreme leaf does not make all the others pale.
        distinct, ranks = np.unique(tree.nodes.yval, return_inverse=True)
        depths = ranks / max(len(distinct) - 1, 1)
        if palette == "auto":
            return [_tint(_TWO_CLASSES[0], 0.08 + 0.92 * depth) for depth in depths]
        return [to_hex(colormaps[palette](depth)) for depth in depths]
    yval2 = tree.require(tree.yval2, "class counts")
    hues = class_colours(tree, palette)
    k, fitted = len(hues), tree.nodes.yval.astype(int) - 1
    probability = class_columns(yval2)[1][np.arange(len(fitted)), fitted]
    sure = np.clip(np.nan_to_num(probability * k - 1) / max(k - 1, 1), 0, 1)
    return [_tint(hues[code], 0.2 + 0.8 * depth) for code, depth in zip(fitted, sure, strict=True)]


def class_colours(tree: Tree, palette: str) -> list[str]:
    """Return the colour of a pure node of each class."""
    k = class_count(tree.require(tree.yval2, "class counts"))
    if palette != "auto":
        return [to_hex(colour) for colour in colormaps[palette](np.linspace(0.15, 0.85, k))]
    hues = _TWO_CLASSES if k <= 2 else _MORE_CLASSES
    return [hues[code % len(hues)] for code in range(k)]


def ink_on(fill: str) -> str:
    """Return black or white, whichever is easier to read on this colour."""
    return "#000000" if np.dot(to_rgb(fill), (0.299, 0.587, 0.114)) > 0.45 else WHITE


def _tint(colour: str, depth: float) -> str:
    red, green, blue = (1 - depth * (1 - part) for part in to_rgb(colour))
    return to_hex((red, green, blue))
