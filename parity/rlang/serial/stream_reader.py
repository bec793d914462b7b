"""Decode an uncompressed stream of R's serialization format, trusting no length in it."""

import codecs
import struct
from typing import Any

import numpy as np

from parity.base.errors import ModelFileError
from parity.rlang.serial import stream_format as form
from parity.rlang.serial.stream_format import ENVIRONMENTS, HAS_ATTRIBUTES, HAS_TAG, VECTORS, Code
from parity.rlang.text.number_format import as_character
from parity.rlang.values.nesting import Nested, unnest
from parity.rlang.values.robject import DTYPES, NULL, RObject

CHAINS = {Code.LIST: "pairlist", Code.LANG: "language", Code.DOT: "..."}
_OPAQUE_ENVIRONMENT = RObject("environment")
_CONSTANTS = {code: RObject("environment", name) for code, name in ENVIRONMENTS.items()} | {
    Code.NILVALUE: NULL,
    Code.MISSINGARG: RObject("symbol", ""),
    Code.BASENAMESPACE: _OPAQUE_ENVIRONMENT,
    Code.UNBOUND: NULL,
}
_CODE_CELLS = {Code.LANG, Code.LIST, Code.ATTRLANG, Code.ATTRLIST}


def read_stream(content: bytes, limit: int, encoding: str) -> RObject:
    """Return the one value in a stream that starts with its format line."""
    try:
        b" ".decode(encoding, "ignore")
    except LookupError:
        raise ModelFileError(f"there is no encoding named {encoding!r}") from None
    letter, body = content[:1], content.partition(b"\n")[2]
    order = {b"X": ">", b"B": "<"}.get(letter)
    try:
        tokens = form.BinaryTokens(body, order) if order else form.TextTokens(body)
        return unnest(_Reader(tokens, len(body), limit, encoding).value())
    except ModelFileError:
        raise
    except (struct.error, EOFError):
        raise ModelFileError("it is cut short") from None
    except (ValueError, LookupError, OverflowError, RecursionError) as error:
        raise ModelFileError(f"it is damaged or cut short ({error})") from None


def _deferred_texts(numbers: RObject, scipen: RObject) -> list[Any]:
    """Write numbers as ``as.character`` would have, under the options of that moment."""
    if numbers.type == "integer":
        return list(map(str, numbers.data.tolist()))
    penalty = int(scipen.data[0]) if scipen.type == "integer" else 0
    point = scipen.attr("OutDec")
    mark = point.data[0] or "." if point.type == "character" else "."
    return [as_character(x, penalty).replace(".", mark) for x in numbers.data.tolist()]


class _Reader:
    def __init__(self, tokens: Any, size: int, limit: int, encoding: str) -> None:
        self.tokens, self.size = tokens, size
        # Row names are compact sequences, so a large stream needs room in proportion.
        self.room = limit + 8 * size
        self.int = tokens.integer
        self.seen: list[RObject] = []
        version, _, _ = self.int(), self.int(), self.int()
        if version not in (2, 3):
            raise ModelFileError(f"it is damaged, or from a newer R (format version {version})")
        native = tokens.string(self.length()).decode() if version == 3 else encoding
        native = codecs.lookup(native).name
        # An R in the C locale says ASCII and passes on whatever bytes its files held.
        self.native = encoding if native == "ascii" else native

    def length(self) -> int:
        length = self.int()
        if length < 0:
            raise ValueError("a vector has an impossible length")
        if length > self.size:
            raise EOFError
        return length

    def decode(self, flags: int, length: int) -> str | None:
        if flags & 0xFF != Code.CHAR or length < -1:
            raise ValueError("a string was expected")
        if length == -1:
            return None
        raw = self.tokens.string(length)
        if len(raw) != length:
            raise EOFError
        if flags & form.LATIN1:
            return raw.decode("cp1252", "surrogateescape")  # What R means by latin1.
        unmarked = not flags & (form.UTF8 | form.ASCII | form.BYTES)
        return raw.decode(self.native if unmarked else "utf-8", "surrogateescape")

    def strings(self, count: int) -> list[str | None]:
        return [self.decode(self.int(), self.int()) for _ in range(count)]

    def numbers(self, type: str) -> Any:
        length = self.length()
        values = self.tokens.numbers(type, length)
        if len(values) != length:
            raise EOFError
        return values

    def attributes(self, present: int = 1) -> Nested[dict[str, RObject]]:
        pairs = (yield self.value()) if present else NULL
        return {name: value for name, value in pairs.items() if name is not None}

    def value(self, flags: int | None = None) -> Nested[RObject]:
        flags = self.int() if flags is None else flags
        code = flags & 0xFF
        if code in _CONSTANTS:
            return _CONSTANTS[code]
        if code == Code.REF:
            position = flags >> 8 or self.int()
            if not 0 < position <= len(self.seen):
                raise ValueError("a reference leads nowhere")
            return self.seen[position - 1]
        if code == Code.SYM:
            name = self.strings(1)[0]
            if name is None or len(name) > form.MAX_NAME_BYTES:
                raise ValueError("a name is missing or too long")
            self.seen.append(RObject("symbol", name))
            return self.seen[-1]
        if code in CHAINS:
            return (yield from self.chain(flags))
        if code == Code.ALTREP:
            return (yield from self.compact())
        if code not in VECTORS:
            return (yield from self.opaque(flags))
        type = VECTORS[code]
        if type in DTYPES:
            data = self.numbers(type)
        elif type == "character":
            data = self.strings(self.length())
        else:
            data = []
            for _ in range(self.length()):
                data.append((yield self.value()))
        return RObject(type, data, (yield from self.attributes(flags & HAS_ATTRIBUTES)))

    def chain(self, flags: int) -> Nested[RObject]:
        type = CHAINS[flags & 0xFF]
        attributes = yield from self.attributes(flags & HAS_ATTRIBUTES)
        cells = []
        while True:
            tag = (yield self.value()) if flags & HAS_TAG else NULL
            cells.append((tag.data if tag.type == "symbol" else None, (yield self.value())))
            flags = self.int()
            if flags & 0xFF not in CHAINS:
                break
            yield from self.attributes(flags & HAS_ATTRIBUTES)
        if flags & 0xFF != Code.NILVALUE:  # A dotted pair, which only R's internals make.
            cells.append((None, (yield self.value(flags))))
        return RObject(type, cells, attributes)

    def compact(self) -> Nested[RObject]:
        """Expand a vector that R keeps in a compact form, such as ``1:n``."""
        info = (yield self.value()).items()
        state = yield self.value()
        attributes = yield from self.attributes()
        form = info[0][1].data if info and info[0][1].type == "symbol" else ""
        inner = next((value for _, value in state.items()), NULL)
        if form in ("compact_intseq", "compact_realseq") and state.type == "double":
            length, start, step = map(int, state.data)
            self.spend(8 * length)
            type = "integer" if form == "compact_intseq" else "double"
            sequence = np.arange(length) * step + start
            return RObject(type, sequence.astype(DTYPES[type]), attributes)
        if form == "deferred_string" and inner.type in ("integer", "double"):
            self.spend(16 * len(inner.data))
            texts = _deferred_texts(inner, state.items()[-1][1])
            for position in np.flatnonzero(inner.is_na()):
                texts[position] = None
            return RObject("character", texts, attributes)
        if form.startswith("wrap_") and inner.type in VECTORS.values():
            return RObject(inner.type, inner.data, attributes)
        return RObject("ALTREP", None, attributes)

    def spend(self, size: int) -> None:
        self.room -= size
        if size < 0 or self.room < 0:
            raise ModelFileError("it holds sequences that expand past the size limit")

    def opaque(self, flags: int) -> Nested[RObject]:
        """Pass over code, environments and pointers, keeping only their type and attributes."""
        code = flags & 0xFF
        if code in (Code.CLO, Code.PROM):
            attributes = yield from self.attributes(flags & HAS_ATTRIBUTES)
            for _ in range(3 if flags & HAS_TAG else 2):
                yield self.value()
            return RObject("closure" if code == Code.CLO else "promise", None, attributes)
        if code in (Code.NAMESPACE, Code.PACKAGE, Code.PERSISTENT):
            self.int()
            self.strings(self.length())
            self.seen.append(_OPAQUE_ENVIRONMENT)
            return _OPAQUE_ENVIRONMENT
        if code == Code.ENV:
            position = len(self.seen)
            self.seen.append(_OPAQUE_ENVIRONMENT)
            self.int()
            for _ in range(3):
                yield self.value()
            self.seen[position] = RObject("environment", None, (yield from self.attributes()))
            return self.seen[position]
        if code in (Code.EXTPTR, Code.WEAKREF):
            type = "externalptr" if code == Code.EXTPTR else "weakref"
            self.seen.append(RObject(type))
            for _ in range(2 if type == "externalptr" else 0):
                yield self.value()
        elif code in (Code.BUILTIN, Code.SPECIAL):
            type = "builtin" if code == Code.BUILTIN else "special"
            self.tokens.string(self.length())
        elif code == Code.BCODE:
            type = "bytecode"
            self.int()
            yield self.bytecode()
        elif code == Code.CHAR:
            type = "char"
            self.decode(flags, self.int())
        elif code == Code.S4:
            type = "S4"
        else:
            raise ValueError(f"R has no type {code}")
        return RObject(type, None, (yield from self.attributes(flags & HAS_ATTRIBUTES)))

    def bytecode(self) -> Nested[None]:
        yield self.value()
        for _ in range(self.length()):
            code = self.int()
            yield self.bytecode() if code == Code.BCODE else self.code_constant(code)

    def code_constant(self, code: int) -> Nested[None]:
        while code in _CODE_CELLS or code == Code.BCREPDEF:
            if code == Code.BCREPDEF:
                self.int()
                code = self.int()
            for _ in range(2 if code in (Code.ATTRLANG, Code.ATTRLIST) else 1):
                yield self.value()
            yield self.code_constant(self.int())
            code = self.int()
        if code == Code.BCREPREF:
            self.int()
        else:
            yield self.value()
