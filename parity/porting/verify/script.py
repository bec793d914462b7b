"""Read a lab: an R script, or the prose and the code of R Markdown, Quarto or an R notebook."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from parity.base.confinement import confined
from parity.base.errors import ControlError, DataError
from parity.bridge.session import R
from parity.porting.translate.old_r import TODAY, Defaults
from parity.porting.verify.pieces import Block, Unfollowed
from parity.porting.verify.trace import Tracer
from parity.rlang.values.robject import RObject

__all__ = ["MAX_BYTES", "SUFFIXES", "Block", "is_document", "lab_text", "read_lab"]

MAX_BYTES = 2_000_000
#: A notebook holds its pictures too.
_MAX_NOTEBOOK_BYTES = 100_000_000
_NOTEBOOKS = (".ipynb", ".irnb")
SUFFIXES = (".r", ".rmd", ".qmd", *_NOTEBOOKS)


def is_document(path: Path) -> bool:
    return path.suffix.lower() != ".r"


def read_lab(
    path: Path,
    encoding: str = "utf-8",
    folders: Sequence[Path] = (),
    timeout: float = 60,
    defaults: Defaults = TODAY,
) -> list[Block]:
    """Return the blocks of a lab, in order. A chunk that knitr would not run is prose.

    Where a document's own code decides which chunks run, that code is run, with data in `folders`.
    """
    text, suffix = lab_text(path, encoding), path.suffix.lower()
    if suffix in _NOTEBOOKS:
        return _cells(path, text)
    if suffix == ".r":
        return [Block(True, 1, text)]

    def knit(scratch: Path, tell: object) -> RObject:
        with R() as r:
            tracer = Tracer(r, scratch / "r", [*folders, path.parent.resolve()], timeout, defaults)
            return tracer.knit(
                text.split("\n"), path.parent.resolve() if suffix == ".qmd" else None
            )

    return [*map(_block, confined(knit).data)]


def _block(part: RObject) -> Block:
    given = {name: value.data for name, value in part.items() if value.type != "NULL"}
    options: dict[str, Any] = {n: bool(given[n][0]) for n in ("echo", "include") if n in given}
    options |= {name: given[name][0] for name in ("results", "fig_show") if name in given}
    if "inline" in given:
        options["inline"] = tuple(map(int, given["inline"]))
    if "unfollowed" in given:
        sets = tuple(given["sets"]) if "sets" in given else None
        options["unfollowed"] = Unfollowed(given["unfollowed"][0], sets)
    return Block(bool(given["is_code"][0]), int(given["line"][0]), given["text"][0], **options)


def lab_text(path: Path, encoding: str) -> str:
    """Return a lab's file as text, or say why it is no lab."""
    if not path.is_file():
        raise DataError(f"there is no file {str(path)!r}")
    if path.suffix.lower() not in SUFFIXES:
        raise DataError(
            f"a lab's name must end in .R, .Rmd, .qmd, .ipynb or .irnb, not {path.name!r}"
        )
    limit = _MAX_NOTEBOOK_BYTES if path.suffix.lower() in _NOTEBOOKS else MAX_BYTES
    if path.stat().st_size > limit:
        raise DataError(f"{path.name!r} is over the limit of {limit:,} bytes for a lab")
    advice = "name its encoding, such as --encoding cp1252 or --encoding utf-16"
    try:
        text = path.read_text(encoding).removeprefix("\ufeff")
    except LookupError:
        raise ControlError(f"there is no text encoding {encoding!r}") from None
    except UnicodeError:
        raise DataError(f"{path.name!r} is not {encoding} text; {advice}") from None
    if "\0" in text:
        raise DataError(f"{path.name!r} is not {encoding} text; {advice}")
    return text


def _language(about: dict[str, Any]) -> str:
    """Return a notebook's language, or else its kernel's name, or nothing."""
    kernel = about.get("kernelspec", {})
    name = kernel.get("name", "")
    is_r = re.fullmatch(r"ir[\d.-]*", name) or re.match(r"R\b", kernel.get("display_name", ""))
    written = about.get("language_info", {}).get("name")
    return str(kernel.get("language") or ("R" if is_r else written or name))


def _cells(path: Path, text: str) -> list[Block]:
    """Lines are counted through the cells, as if they were one file."""
    try:
        notebook = json.loads(text)
        language = _language(notebook.get("metadata", {}))
        cells = [(cell["cell_type"], "".join(cell["source"])) for cell in notebook["cells"]]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise DataError(f"{path.name!r} is not a Jupyter notebook of format 4") from None
    if not language and path.suffix.lower() != ".irnb":
        raise DataError(f"{path.name!r} does not name its language; if that is R, end it in .irnb")
    if language and language.lower() != "r":
        raise DataError(f"{path.name!r} is a notebook in {language!r}, not in R")
    blocks, line = [], 1
    for kind, source in cells:
        if any(c == "\0" or "\ud800" <= c <= "\udfff" for c in source):
            raise DataError(f"a cell of {path.name!r} holds something that is not text")
        lines = source.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n")
        if lines.strip():
            blocks.append(Block(kind == "code", line, lines))
            line += lines.count("\n") + 1
    if sum(len(block.text) for block in blocks if block.is_code) > MAX_BYTES:
        raise DataError(f"{path.name!r} is over the limit of {MAX_BYTES:,} bytes for a lab")
    return blocks
