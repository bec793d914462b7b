"""Plain tables for a terminal."""

from collections.abc import Collection, Iterable, Sequence


def aligned(
    header: Sequence[str], rows: Iterable[Sequence[str]], left: Collection[int] = ()
) -> str:
    """Return rows under a header, right-aligned but for the columns at the positions `left`."""
    from rich.cells import cell_len

    lines = [header, *rows]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]

    def padded(at: int, cell: str) -> str:
        blanks = " " * (widths[at] - cell_len(cell))
        return cell + blanks if at in left else blanks + cell

    return "\n".join("  ".join(map(padded, range(len(widths)), line)).rstrip() for line in lines)
