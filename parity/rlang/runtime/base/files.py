"""Paths, and the lines of a file."""

import gzip
import posixpath
import re
import sys
from pathlib import Path

from parity.base.atomic_write import PathLike, write_whole
from parity.base.errors import DataError
from parity.rlang.runtime.arguments import count, words
from parity.rlang.runtime.base.text import each_text, paste
from parity.rlang.values.lifting import lift
from parity.rlang.values.vectors import RValue, strings


def file_path(*parts: RValue) -> RValue:
    """R's `file.path`: the parts with slashes between them."""
    return paste(*parts, sep="/")


def read_lines(con: PathLike, n: RValue = -1) -> RValue:
    """R's `readLines`: a file's lines, or the first `n`. `con` is a path."""
    lines = file_lines(con, "utf-8-sig")
    lines = lines if lines[-1] else lines[:-1]
    return strings(lines if count(n) < 0 else lines[: count(n)]).python()


def write_text(path: PathLike, content: str, append: bool = False) -> None:
    """Write a file whole, with its folder. As in R, the empty name is the screen."""
    if path == "":
        sys.stdout.write(content)
    else:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        before = Path(path).read_bytes() if append and Path(path).is_file() else b""
        write_whole(path, before + content.encode())


def write_lines(text: RValue, con: PathLike = "", sep: str = "\n") -> None:
    """R's `writeLines`: write each text as a line. `con` is a path, or "" for the screen."""
    write_text(con, "".join(line + sep for line in words(text)))


def basename(path: RValue) -> RValue:
    """R's `basename`: what follows the last slash of each path."""
    return each_text(lambda word: posixpath.basename(word.rstrip("/")), lift(path).bare())


def dirname(path: RValue) -> RValue:
    """R's `dirname`: what precedes the last slash of each path, or a dot."""

    def folder(word: str) -> str:
        before = posixpath.dirname(word.rstrip("/") or word)
        return before or ("." if word else "")

    return each_text(folder, lift(path).bare())


def file_lines(path: PathLike, encoding: str) -> list[str]:
    content = Path(path).read_bytes()
    content = gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content
    try:
        codec = "utf-8" if encoding in ("", "unknown") else encoding.removesuffix("-BOM")
        return re.split("\r\n?|\n", content.decode(codec).removeprefix("\ufeff"))
    except (UnicodeError, LookupError):
        raise DataError(f"{str(path)!r} is not {encoding} text; name its encoding") from None
