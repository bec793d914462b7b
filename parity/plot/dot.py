"""A tree in Graphviz's DOT language."""

from __future__ import annotations

from parity.base.atomic_write import PathLike, check_output, write_whole
from parity.plot.colours import ink_on
from parity.plot.palettes import Palette, box_fills
from parity.plot.wording import Drawn, Lines, Wording, tree_of, wrapped

# Graphviz reads HTML's entities even in a plain string.
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})


def export_graphviz(
    fit: Drawn,
    file: PathLike | None = None,
    *,
    extra: int | str = "auto",
    digits: int = 2,
    box_palette: Palette = "auto",
    main: str | None = None,
) -> str:
    """Return the tree as DOT, with R's node numbers as ids and a condition on each edge.

    Parameters
    ----------
    fit : Tree, DevianceTree, RpartClassifier or RpartRegressor
        Of any size.
    file : path
        Also write the text there.
    extra, digits, box_palette, main
        As for `rpart_plot`.

    Examples
    --------
    >>> import parity
    >>> fit = parity.rpart("medv ~ rm", parity.load_dataset("boston"), maxdepth=1, xval=0)
    >>> print(parity.export_graphviz(fit).splitlines()[-2])
      1 -> 3 [label="rm >= 6.941"];
    """
    fit = tree_of(fit)
    wording = Wording(fit, extra, digits)
    title = f", labelloc=t, label={_quoted(wrapped(str(main), 80))}" if main else ""
    statements = [
        f'graph [ordering=out, fontname="Helvetica"{title}]',
        'node [shape=box, style="rounded,filled", fontname="Helvetica"]',
        'edge [fontname="Helvetica"]',
    ]
    for position, fill in enumerate(box_fills(fit, box_palette).nodes):
        number, colours = fit.numbers[position], f'fillcolor="{fill}", fontcolor="{ink_on(fill)}"'
        statements.append(f"{number} [label={_quoted(wording.node(position))}, {colours}]")
        if position:
            condition = wording.split(int(fit.parent[position]), left=number % 2 == 0)
            statements.append(f"{number // 2} -> {number} [label={_quoted(condition)}]")
    text = "digraph tree {\n" + "".join(f"  {statement};\n" for statement in statements) + "}\n"
    if file is not None:
        check_output(file, ".dot", ".gv")
        write_whole(file, text)
    return text


def _quoted(lines: Lines) -> str:
    return '"' + "\\n".join(line.translate(_ESCAPES) for line in lines) + '"'
