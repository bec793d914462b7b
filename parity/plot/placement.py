"""Where a tree's labels and lines go, in points from the top left, so that none collide."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from parity.models.common.parts import Floats
from parity.plot.fonts import text_width
from parity.plot.wording import Lines, Wording

#: The distance between baselines, in font sizes.
LINE_PITCH = 1.25
_GAP = 5.0
#: A tree of up to this many leaves is spread out.
_ROOMY_LEAVES = 12
#: In such a tree, the least distance between two leaves' centres.
_ROOMY_PITCH = 72.0

Point = tuple[float, float]


@dataclass(frozen=True)
class Style:
    size: float
    pad: Point
    weight: str = "normal"
    outlined: bool = False


BOX = Style(10, (5, 3), outlined=True)
SPLIT = Style(9.5, (2.5, 2), "bold")
TAG = Style(7.5, (3, 1), outlined=True)
TITLE = Style(13, (2, 2), "bold")
UNDER = Style(8.5, (1, 1.5))
NOTE = Style(8.5, (2, 1))


@dataclass(frozen=True)
class Label:
    """Lines of text around the centre (x, y). `node` is a position in preorder."""

    lines: Lines
    style: Style
    node: int | None = None
    fill: str | None = None
    x: float = 0.0
    y: float = 0.0

    @cached_property
    def width(self) -> float:
        size, weight = self.style.size, self.style.weight
        widths = (text_width(line, size, weight) for line in self.lines)
        # Hinted glyphs are a little wider at some sizes.
        return max(widths, default=0) * 1.04 + 2 * self.style.pad[0]

    @property
    def height(self) -> float:
        return len(self.lines) * self.style.size * LINE_PITCH + 2 * self.style.pad[1]

    def moved(self, right: float, down: float) -> "Label":
        return replace(self, x=self.x + right, y=self.y + down)


@dataclass
class Scene:
    labels: list[Label] = field(default_factory=list)
    #: The branch to each node but the root, in preorder.
    lines: list[list[Point]] = field(default_factory=list)

    def bounds(self) -> tuple[float, float, float, float]:
        """Return the left, right, top and bottom edges."""
        points = [point for line in self.lines for point in line]
        for label in self.labels:
            points += [
                (label.x + s * label.width / 2, label.y + s * label.height / 2) for s in (-1, 1)
            ]
        xs, ys = zip(*points, strict=True)
        return min(xs), max(xs), min(ys), max(ys)

    def add_row(self, labels: Sequence[Label], above: bool, gap: float) -> None:
        """Centre labels side by side, above or below everything else."""
        left, right, top, bottom = self.bounds()
        x = (left + right - sum(label.width + _GAP for label in labels) + _GAP) / 2
        reach = gap + max(label.height for label in labels) / 2
        for label in labels:
            self.labels.append(
                label.moved(x + label.width / 2, top - reach if above else bottom + reach)
            )
            x += label.width + _GAP


@dataclass(frozen=True)
class _Piece:
    """A label and its tags, around (0, 0). A piece with no label is a point on a branch."""

    labels: tuple[Label, ...] = ()

    @property
    def reach(self) -> float:
        return max((abs(label.x) + label.width / 2 for label in self.labels), default=0.0)

    @property
    def above(self) -> float:
        return max((label.height / 2 - label.y for label in self.labels), default=0.0)

    @property
    def below(self) -> float:
        return max((label.height / 2 + label.y for label in self.labels), default=0.0)


class Layout:
    """A tidy drawing: each pair of subtrees is pushed together until two labels would touch.

    Every depth has two horizontal bands, and every node a piece in each band of its depth. Its
    branches fork from the lower piece. Fallen leaves share one more band at the bottom.
    """

    def __init__(
        self,
        wording: Wording,
        fills: Sequence[str],
        type: int,
        fallen: bool,
        nn: bool,
        under: bool = False,
        yesno: int = 1,
    ) -> None:
        self.wording, self.fills, self.type, self.fallen, self.nn = wording, fills, type, fallen, nn
        self.under, self.yesno = under, yesno
        self.tree = tree = wording.tree
        self.bands = 2 * int(tree.depth.max()) + 3
        self.leaf = tree.is_leaf.tolist()
        self.pieces = [self._pieces(position) for position in range(len(tree.nodes))]

    def scene(self) -> Scene:
        xs, (tops, centres, bottoms) = self._xs(), self._ys()
        scene = Scene()
        for position, pieces in enumerate(self.pieces):
            x = xs[position]
            for band, piece in pieces.items():
                scene.labels += [label.moved(x, centres[band]) for label in piece.labels]
            line = [(x, centres[max(pieces)])]
            if position:
                parent = int(self.tree.parent[position])
                fork = max(self.pieces[parent])
                start = (xs[parent], centres[fork])
                if self.fallen:
                    line = [start, (x, start[1]), *line]
                else:
                    # A slope stays between two bands, where it can cross no label.
                    line = [start, (start[0], bottoms[fork]), (x, tops[fork + 1]), *line]
                scene.lines.append(line)
        return scene

    def _pieces(self, position: int) -> dict[int, _Piece]:
        """Return a node's pieces by band."""
        upper = 2 * int(self.tree.depth[position])
        box = self._box(position)
        pieces = {upper: self._branch(position)} if self.type >= 3 and position else {}
        if self.leaf[position]:
            band = self.bands - 1 if self.fallen else upper + (self.type != 2)
            return pieces | {band: self._numbered(box, position)}
        if self.type == 3:
            return pieces | {upper + 1: self._numbered(_Piece(), position)}
        if self.type == 4:
            return pieces | {upper + 1: self._numbered(box, position)}
        if self.type == 5:
            name = _Piece((Label(self.wording.variable(position), BOX, position),))
            return pieces | {upper + 1: self._numbered(name, position)}
        question = self._question(position)
        if self.type == 0:
            return {upper + 1: self._numbered(question, position)}
        box = self._numbered(box, position)
        return (
            {upper: question, upper + 1: box}
            if self.type == 1
            else {upper: box, upper + 1: question}
        )

    def _box(self, position: int) -> _Piece:
        wording = self.wording
        inside, rest = wording.divided(position) if self.under else (wording.node(position), ())
        box = Label(inside, BOX, position, self.fills[position])
        if not rest:
            return _Piece((box,))
        figures = Label(rest, UNDER, position)
        return _Piece((box, figures.moved(0, (box.height + figures.height) / 2 + 1)))

    def _has_answers(self, position: int) -> bool:
        return self.yesno == 2 or (self.yesno == 1 and position == 0)

    def _question(self, position: int) -> _Piece:
        label = Label(self.wording.split(position), SPLIT, position)
        if not self._has_answers(position):
            return _Piece((label,))
        yes, no = Label(("yes",), TAG), Label(("no",), TAG)
        reach = label.width / 2 + 3
        return _Piece(
            (label, yes.moved(-reach - yes.width / 2, 0), no.moved(reach + no.width / 2, 0))
        )

    def _branch(self, position: int) -> _Piece:
        parent = int(self.tree.parent[position])
        left = bool(self.tree.nodes.left[parent] == position)
        lines = self.wording.split(parent, left, named=left and self.type != 5)
        return _Piece((Label(lines, SPLIT, parent),))

    def _numbered(self, piece: _Piece, position: int) -> _Piece:
        if not self.nn:
            return piece
        tag = Label((str(self.tree.numbers[position]),), TAG)
        lift = piece.above + tag.height / 2 if piece.labels else 0
        return _Piece((*piece.labels, tag.moved(0, -lift)))

    def _xs(self) -> list[float]:
        nodes, roomy = self.tree.nodes, self.tree.n_leaves <= _ROOMY_LEAVES
        gap = 2 * _GAP if roomy else _GAP
        spread = [0.0] * len(nodes)
        # Per subtree and band, how far it reaches to the left and to the right of its root.
        outlines: dict[int, Floats] = {}
        for position in reversed(range(len(nodes))):
            pieces = self.pieces[position]
            fork = max(pieces)
            outline = np.full((2, self.bands), -np.inf)
            if not self.leaf[position]:
                left, right = (
                    outlines.pop(nodes.left[position]),
                    outlines.pop(nodes.right[position]),
                )
                half = (np.max(left[1] + right[0]) + gap) / 2
                # A wide label may overhang its branches, but yes and no lie on them.
                fits = roomy and pieces[fork].reach < _ROOMY_PITCH
                if self.fallen and (position == 0 or self._has_answers(position) or fits):
                    half = max(half, pieces[fork].reach + _GAP)
                spread[position] = half
                shift = np.array([[half], [-half]])
                outline = np.maximum(left + shift, right - shift)
                outline[:, fork] = half if self.fallen else 0
            own = slice(2 * int(self.tree.depth[position]), fork + 1)
            outline[:, own] = np.maximum(outline[:, own], 0)
            for band, piece in pieces.items():
                outline[:, band] = np.maximum(outline[:, band], piece.reach)
            if roomy and self.leaf[position]:
                pitch = _ROOMY_PITCH if self.fallen else _ROOMY_PITCH * 0.7
                outline[:, fork] = np.maximum(outline[:, fork], (pitch - gap) / 2)
            outlines[position] = outline
        xs = [0.0] * len(nodes)
        for position in np.flatnonzero(~self.tree.is_leaf).tolist():
            xs[nodes.left[position]] = xs[position] - spread[position]
            xs[nodes.right[position]] = xs[position] + spread[position]
        return xs

    def _ys(self) -> tuple[list[float], list[float], list[float]]:
        """Return the top, the centre line and the bottom of each band."""
        above, below = np.zeros((2, self.bands))
        for pieces in self.pieces:
            for band, piece in pieces.items():
                above[band] = max(above[band], piece.above)
                below[band] = max(below[band], piece.below)
        between_depths = (16 if self.type == 0 else 9) if self.fallen else 24
        gaps = np.where(np.arange(self.bands) % 2, between_depths, 10 if self.type >= 3 else 0)
        gaps[-3:] = (gaps[-3], 0, 0) if above[-3] else 0
        bottoms = np.cumsum(above + below + gaps) - gaps
        return (bottoms - below - above).tolist(), (bottoms - below).tolist(), bottoms.tolist()
