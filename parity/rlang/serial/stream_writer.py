"""Encode an `RObject` in R's serialization format, version 3."""

import io
import struct
from collections.abc import Iterable, Mapping

import numpy as np

from parity.base.errors import DataError
from parity.rlang.serial import stream_format as form
from parity.rlang.serial.stream_format import ENVIRONMENTS, HAS_ATTRIBUTES, HAS_TAG, VECTORS, Code
from parity.rlang.values.nesting import Nested, unnest
from parity.rlang.values.robject import DTYPES, RObject

_VECTOR_CODES = {type: code for code, type in VECTORS.items()}
_ENVIRONMENT_CODES = {name: code for code, name in ENVIRONMENTS.items()}
_ASCII, _UTF8 = form.ASCII | Code.CHAR, form.UTF8 | Code.CHAR
_INT, _TWO_INTS = struct.Struct(">i").pack, struct.Struct(">ii").pack
_NA_STRING = _TWO_INTS(Code.CHAR, -1)
_R_3_5_0 = 0x030500


def write_stream(value: RObject) -> bytes:
    """Return the stream of one value."""
    writer = _Writer()
    writer.file.write(b"X\n" + struct.pack(">iiii", 3, _R_3_5_0, _R_3_5_0, 5) + b"UTF-8")
    unnest(writer.value(value))
    return writer.file.getvalue()


class _Writer:
    def __init__(self) -> None:
        self.file = io.BytesIO()

    def integer(self, value: int) -> None:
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
        if len(name.encode(errors="replace")) > form.MAX_NAME_BYTES:
            raise DataError(f"the name {name[:60]!r}... is longer than R allows")
        self.integer(Code.SYM if name else Code.MISSINGARG)
        self.strings([name] if name else [])

    def head(self, code: int, attributes: Mapping[str, RObject]) -> None:
        self.integer(
            code | HAS_ATTRIBUTES * bool(attributes) | form.IS_OBJECT * ("class" in attributes)
        )

    def attributes(self, attributes: Mapping[str, RObject]) -> Nested[None]:
        if attributes:
            yield self.chain(Code.LIST, attributes.items(), {})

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
            code, attributes = Code.LIST, {}
        self.integer(Code.NILVALUE)

    def value(self, value: RObject) -> Nested[None]:
        type, data = value.type, value.data
        if type in _VECTOR_CODES:
            self.head(_VECTOR_CODES[type], value.attributes)
            self.integer(len(data))
            if type in DTYPES:
                self.file.write(
                    np.ascontiguousarray(data, np.dtype(DTYPES[type]).newbyteorder(">")).data
                )
            elif type == "character":
                self.strings(data)
            else:
                for element in data:
                    yield self.value(element)
            yield from self.attributes(value.attributes)
        elif type == "NULL":
            self.integer(Code.NILVALUE)
        elif type == "symbol":
            self.symbol(data)
        elif type in ("language", "pairlist"):
            code = Code.LANG if type == "language" else Code.LIST
            yield from self.chain(code, data, value.attributes)
        elif type == "environment" and data is not None:
            self.integer(_ENVIRONMENT_CODES[data])
        elif type == "closure" and data is not None:
            self.head(Code.CLO | HAS_TAG, value.attributes)
            yield from self.attributes(value.attributes)
            self.integer(Code.BASEENV)
            for part in data:
                yield self.value(part)
        else:
            raise DataError(f"an R {type} was read without its content, so it cannot go back to R")
