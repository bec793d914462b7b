"""R's serialized bytes, as from ``serialize``, ``saveRDS`` and ``save``, to and from `RObject`."""

import bz2
import gzip
import io
import lzma
import sys
import zlib
from collections.abc import Mapping
from functools import partial

import pyarrow as pa

from parity.base.errors import ModelFileError
from parity.rlang.serial.stream_reader import read_stream
from parity.rlang.serial.stream_writer import write_stream
from parity.rlang.values.robject import RObject

_COMPRESSIONS = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ\x00": lzma.open,
    b"\x28\xb5\x2f\xfd": partial(pa.input_stream, compression="zstd"),
}
_WORKSPACES = tuple(f"RD{form}{version}".encode() for form in "XAB" for version in "23")
_STREAMS = (b"X\n", b"B\n", b"A\n", b"A\r\n")


def is_serialized(content: bytes) -> bool:
    """Say whether the bytes start as a file written by R does."""
    return content.startswith((*_COMPRESSIONS, *_WORKSPACES, *_STREAMS))


def from_bytes(content: bytes, limit: int = sys.maxsize, encoding: str | None = None) -> RObject:
    """Read one R value, and run nothing in it.

    Parameters
    ----------
    content
        The result of ``serialize``, or the content of an .rds or .RData file, compressed or not.
        An .RData file gives a pairlist of its objects.
    limit
        The most bytes that decompression may give. It also bounds what R's compact sequences,
        such as ``1:1e9``, may expand to.
    encoding
        That of the text, where the stream does not state it, as version 2 never does. The default
        is UTF-8.

    Raises
    ------
    ModelFileError
        If the bytes are not R's, are damaged or are over the limit.

    Examples
    --------
    >>> from parity.rlang.values.robject import strings
    >>> from_bytes(to_bytes(strings(["a", None]))).data
    ['a', None]
    """
    content = _decompressed(content, limit)
    if content.startswith(_WORKSPACES):
        content = content.partition(b"\n")[2]
    if not content.startswith(_STREAMS):
        raise ModelFileError("it was not written by R's saveRDS() or save()")
    return read_stream(content, limit, encoding or "UTF-8")


def to_bytes(value: RObject) -> bytes:
    """Return what R's ``unserialize`` reads. As a file, compressed or not, it is an .rds."""
    return write_stream(value)


def workspace_bytes(objects: Mapping[str, RObject]) -> bytes:
    """Return an uncompressed .RData file with these objects."""
    return b"RDX3\n" + write_stream(RObject("pairlist", list(objects.items())))


def _decompressed(content: bytes, limit: int) -> bytes:
    opener = next((f for magic, f in _COMPRESSIONS.items() if content.startswith(magic)), None)
    if opener is None:
        return content
    parts, size = [], 0
    try:
        with opener(io.BytesIO(content)) as stream:  # type: ignore[operator]
            while size <= limit and (part := stream.read(1 << 20)):
                parts.append(part)
                size += len(part)
    except EOFError:
        raise ModelFileError("it is cut short") from None
    except (OSError, zlib.error, lzma.LZMAError) as error:
        raise ModelFileError(f"it is damaged ({error})") from None
    if size > limit:
        raise ModelFileError(
            f"it decompresses to more than the limit of {limit / 2**20:g} MiB; "
            "in R, save the one object with saveRDS(x, file, compress = FALSE)"
        )
    return b"".join(parts)
