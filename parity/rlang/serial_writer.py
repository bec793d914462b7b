"""Encode an `RObject` in R's serialization format, version 3, through rdata's XDR writer."""

import io
import struct
from collections.abc import Iterable, Mapping

import numpy as np
from rdata.parser import CharFlags, RExtraInfo, RVersions
from rdata.parser import RObjectType as Code
from rdata.unparser._xdr import UnparserXDR

from parity.base.errors import DataError
from parity.rlang.nesting import Nested, unnest
from parity.rlang.robject import DTYPES, RObject
from parity.rlang.serial_reader import (
    ENVIRONMENTS,
    HAS_ATTRIBUTES,
    HAS_TAG,
    IS_OBJECT,
    MAX_NAME_BYTES,
    VECTORS,
)

_VECTOR_CODES = {type: code for code, type in VECTORS.items()}
_ENVIRONMENT_CODES = {name: code for code, name in ENVIRONMENTS.items()}
_ASCII, _UTF8 = (int(mark) << 12 | Code.CHAR.value for mark in (CharFlags.ASCII, CharFlags.UTF8))
_INT, _TWO_INTS = struct.Struct(">i").pack, struct.Struct(">ii").pack
_NA_STRING = _TWO_INTS(Code.CHAR.value, -1)
_R_3_5_0 = 0x030500


def write_stream(value: RObject) -> bytes:
    """Return the stream of one value."""
    stream = io.BytesIO()
    writer = _Writer(stream)
    writer.unparse_magic()
    writer.unparse_header(RVersions(3, _R_3_5_0, _R_3_5_0), RExtraInfo("UTF-8"))
    unnest(writer.value(value))
    return stream.getvalue()


class _Writer(UnparserXDR):
    def unparse_int(self, value: int | np.int32) -> None:
        self.file.write(_INT(value))

    def strings(self, texts: Iterable[str | None]) -> None:
        parts = []
        for text in texts:
            if text is None:
                parts.append(_NA_STRING)
                continue
            if "\0" in text:
                raise DataError(f"R cannot hold the text {text[:60]!r}: it has a NUL character")
            try:
                raw = text.encode("utf-8", "surrogateescape")
            except UnicodeEncodeError:
                raise DataError(
                    f"R cannot hold the text {text[:60]!r}: it is not Unicode"
                ) from None
            parts.append(_TWO_INTS(_ASCII if text.isascii() else _UTF8, len(raw)) + raw)
        self.file.write(b"".join(parts))

    def symbol(self, name: str) -> None:
        if len(name.encode(errors="replace")) > MAX_NAME_BYTES:
            raise DataError(f"the name {name[:60]!r}... is longer than R allows")
        self.unparse_int(Code.SYM.value if name else Code.MISSINGARG.value)
        self.strings([name] if name else [])

    def head(self, code: int, attributes: Mapping[str, RObject]) -> None:
        self.unparse_int(
            code | HAS_ATTRIBUTES * bool(attributes) | IS_OBJECT * ("class" in attributes)
        )

    def attributes(self, attributes: Mapping[str, RObject]) -> Nested[None]:
        if attributes:
            yield self.chain(Code.LIST.value, attributes.items(), {})

    def chain(
        self,
        code: int,
        cells: Iterable[tuple[str | None, RObject]],
        attributes: Mapping[str, RObject],
    ) -> Nested[None]:
        for name, value in cells:
            self.head(code | HAS_TAG * bool(name), attributes)
            yield from self.attributes(attributes)
            if name:
                self.symbol(name)
            yield self.value(value)
            code, attributes = Code.LIST.value, {}
        self.unparse_int(Code.NILVALUE.value)

    def value(self, value: RObject) -> Nested[None]:
        type, data = value.type, value.data
        if type in _VECTOR_CODES:
            self.head(_VECTOR_CODES[type], value.attributes)
            self.unparse_int(len(data))
            if type in DTYPES:
                self._unparse_array_values_raw(np.asarray(data, DTYPES[type]))
            elif type == "character":
                self.strings(data)
            else:
                for element in data:
                    yield self.value(element)
            yield from self.attributes(value.attributes)
        elif type == "NULL":
            self.unparse_int(Code.NILVALUE.value)
        elif type == "symbol":
            self.symbol(data)
        elif type in ("language", "pairlist"):
            code = Code.LANG if type == "language" else Code.LIST
            yield from self.chain(code.value, data, value.attributes)
        elif type == "environment" and data is not None:
            self.unparse_int(_ENVIRONMENT_CODES[data])
        elif type == "closure" and data is not None:
            self.head(Code.CLO.value | HAS_TAG, value.attributes)
            yield from self.attributes(value.attributes)
            self.unparse_int(Code.BASEENV.value)
            for part in data:
                yield self.value(part)
        else:
            raise DataError(f"an R {type} was read without its content, so it cannot go back to R")
