"""Plain tables for a terminal."""

from collections.abc import Collection, Iterable, Sequence


def aligned(
    header: Sequence[str], rows: Iterable[Sequence[str]], left: Collection[int] = ()
) -> str:
    """Return rows under a header, right-aligned but for the columns at the positions `left`."""
    columns = zip(header, *rows, strict=True)
    padded = [_padded(cells, at in left) for at, cells in enumerate(columns)]
    return "\n".join("  ".join(line).rstrip() for line in zip(*padded, strict=True))


def _padded(cells: Sequence[str], left: bool) -> list[str]:
    from rich.cells import cell_len

    # A Chinese character is two cells wide.
    widths = [len(cell) if cell.isascii() else cell_len(cell) for cell in cells]
    most, pad = max(widths), str.ljust if left else str.rjust
    return [pad(cell, most - width + len(cell)) for cell, width in zip(cells, widths, strict=True)]
