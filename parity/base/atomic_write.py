"""Files are written whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from parity.base.errors import ParityError

PathLike = str | os.PathLike[str]


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a draft path with the same suffix, which replaces `path` if the block succeeds."""
    given = Path(path).expanduser()
    try:
        if given.exists() and not given.is_file():
            # A device or a pipe, such as /dev/stdout, must be written to and not replaced.
            yield given
            return
        target = given.resolve()
        draft = target.with_name(f".parity-{os.urandom(6).hex()}{given.suffix}")
        try:
            draft.touch()
            if target.exists():
                shutil.copymode(target, draft)
            yield draft
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise ParityError(f"cannot write {str(path)!r}: {error.strerror or error}") from error


def check_output(path: PathLike, *suffixes: str) -> None:
    """Refuse to replace a file whose name says that it is of another kind than these."""
    given = Path(path).expanduser()
    if given.suffix.lower() not in suffixes and os.path.isfile(given) and given.stat().st_size:
        raise ParityError(
            f"will not replace {str(path)!r}, which is not a {' or '.join(suffixes)} file; "
            "choose another name"
        )


def write_whole(path: PathLike, content: str | bytes) -> None:
    """Write bytes, or text as UTF-8, so that `path` never holds a part of it."""
    with replacing(path) as draft:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
