"""Read a lab: an R script, or the prose and the code chunks of R Markdown or Quarto."""

import re
from dataclasses import dataclass
from pathlib import Path

from parity.base.errors import ControlError, DataError

MAX_BYTES = 2_000_000
_DOCUMENTS = (".rmd", ".qmd")
_FENCE = re.compile(r"([\s>]*)(`{3,})\s*(.*?)\s*")
_R_CHUNK = re.compile(r"\{\s*[rR]([\s,].*)?\}")
_NOT_RUN = re.compile(r"\beval\s*=\s*F(ALSE)?\b|^#\|\s*eval:\s*false", re.MULTILINE)


@dataclass(frozen=True)
class Block:
    """A stretch of R code or of Markdown."""

    is_code: bool
    first_line: int
    text: str


def is_document(path: Path) -> bool:
    return path.suffix.lower() in _DOCUMENTS


def read_lab(path: Path, encoding: str = "utf-8") -> list[Block]:
    """Return the blocks of a lab, in order."""
    if not path.is_file():
        raise DataError(f"there is no file {str(path)!r}")
    if path.suffix.lower() != ".r" and not is_document(path):
        raise DataError(f"a lab's name must end in .R, .Rmd or .qmd, not {path.name!r}")
    if path.stat().st_size > MAX_BYTES:
        raise DataError(f"{path.name!r} is over the limit of {MAX_BYTES:,} bytes for a lab")
    advice = "name its encoding, such as --encoding cp1252 or --encoding utf-16"
    try:
        text = path.read_text(encoding).removeprefix("\ufeff")
    except LookupError:
        raise ControlError(f"there is no text encoding {encoding!r}") from None
    except UnicodeError:
        raise DataError(f"{path.name!r} is not {encoding} text; {advice}") from None
    if "\0" in text:
        raise DataError(f"{path.name!r} is not {encoding} text; {advice}")
    return document_blocks(text) if is_document(path) else [Block(True, 1, text)]


def document_blocks(text: str) -> list[Block]:
    """Split Markdown at its R chunks. A chunk that knitr would not run stays prose."""
    lines = text.split("\n")
    blocks, prose_start, at = [], 0, 0

    def end_prose(end: int) -> None:
        if prose := "\n".join(lines[prose_start:end]).strip("\n"):
            blocks.append(Block(False, prose_start + 1, prose))

    while at < len(lines):
        opening = _FENCE.fullmatch(lines[at])
        if not opening or "`" in opening[3]:
            at += 1
            continue
        end = next((n for n in range(at + 1, len(lines)) if _ends(opening, lines[n])), len(lines))
        code = "\n".join(line.removeprefix(opening[1]) for line in lines[at + 1 : end])
        closed = end < len(lines) and not lines[end].rstrip().endswith("}")
        options = "\n".join([opening[3], *re.findall(r"(?m)^#\|.*", code)])
        if _R_CHUNK.fullmatch(opening[3]) and not _NOT_RUN.search(options):
            end_prose(at)
            blocks.append(Block(True, at + 2, re.sub(r"(?m)^#\|.*", "", code)))
            prose_start = end + closed
        at = end + closed
    end_prose(len(lines))
    return blocks


def _ends(opening: re.Match[str], line: str) -> bool:
    """A chunk ends at its fence or, if the author forgot that, where the next chunk starts."""
    fence = _FENCE.fullmatch(line)
    if not fence or len(fence[2]) < len(opening[2]):
        return False
    return not fence[3] or bool(_R_CHUNK.fullmatch(fence[3]) and _R_CHUNK.fullmatch(opening[3]))
