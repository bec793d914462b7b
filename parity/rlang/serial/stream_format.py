"""The codes of R's serialization format, and its numbers and strings in all three encodings."""

import codecs
import io
import struct
from typing import Any

import numpy as np

from parity.rlang.values.robject import DTYPES, NA_INTEGER, NA_REAL


class Code:
    """The low byte of an item's flags, as the manual "R Internals" lists them."""

    SYM, LIST, CLO, ENV, PROM, LANG, SPECIAL, BUILTIN, CHAR, LGL = range(1, 11)
    INT, REAL, CPLX, STR, DOT, ANY, VEC, EXPR, BCODE, EXTPTR, WEAKREF, RAW, S4 = range(13, 26)
    ALTREP, ATTRLIST, ATTRLANG, BASEENV, EMPTYENV, BCREPREF, BCREPDEF = range(238, 245)
    PERSISTENT, PACKAGE, NAMESPACE, BASENAMESPACE = range(247, 251)
    MISSINGARG, UNBOUND, GLOBALENV, NILVALUE, REF = range(251, 256)


IS_OBJECT, HAS_ATTRIBUTES, HAS_TAG = 1 << 8, 1 << 9, 1 << 10
#: The flags that mark a string's encoding.
BYTES, LATIN1, UTF8, ASCII = 1 << 13, 1 << 14, 1 << 15, 1 << 18
#: R's own limit on a name. It also bounds the text that references to one name can give.
MAX_NAME_BYTES = 10_000

VECTORS = {
    **{Code.LGL: "logical", Code.INT: "integer", Code.REAL: "double", Code.CPLX: "complex"},
    **{Code.RAW: "raw", Code.STR: "character", Code.VEC: "list", Code.EXPR: "expression"},
}
ENVIRONMENTS = {Code.GLOBALENV: "global", Code.BASEENV: "base", Code.EMPTYENV: "empty"}


class BinaryTokens:
    """Numbers as bytes: big-endian in R's usual format, and little-endian in its native one."""

    def __init__(self, body: bytes, order: str) -> None:
        self.read, self.order = io.BytesIO(body).read, order
        self._unpack = struct.Struct(f"{order}i").unpack

    def integer(self) -> int:
        return self._unpack(self.read(4))[0]

    def string(self, length: int) -> bytes:
        return self.read(length)

    def numbers(self, type: str, length: int) -> Any:
        stored = np.dtype(DTYPES[type]).newbyteorder(self.order)
        return np.frombuffer(self.read(length * stored.itemsize), stored).astype(DTYPES[type])


class TextTokens:
    """One value to a line, as ``ascii = TRUE`` writes them."""

    def __init__(self, body: bytes) -> None:
        self._lines = iter(body.splitlines())

    def _line(self) -> bytes:
        if (line := next(self._lines, None)) is None:
            raise EOFError
        return line

    def integer(self) -> int:
        return NA_INTEGER if (line := self._line()) == b"NA" else int(line)

    def string(self, length: int) -> bytes:
        return codecs.decode(self._line().replace(b"\\?", b"?"), "unicode_escape").encode("latin1")

    def numbers(self, type: str, length: int) -> Any:
        if type in ("logical", "integer"):
            return np.array([self.integer() for _ in range(length)], np.int32)
        words = [self._line().decode() for _ in range(length * (2 if type == "complex" else 1))]
        if type == "raw":
            return np.array([int(word, 16) for word in words], np.uint8)
        read = (NA_REAL if w == "NA" else float.fromhex(w) if "x" in w else float(w) for w in words)
        return np.fromiter(read, np.float64).view(DTYPES[type])
