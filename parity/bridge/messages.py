"""What a session asks of R, and what R answers."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from parity.rlang.serial.r_bytes import from_bytes, to_bytes
from parity.rlang.values.robject import NULL, RObject, logicals, named_list, strings

_NO_VALUES = RObject("list", [])


@dataclass(frozen=True)
class Request:
    """An operation of r_scripts/bridge.R. `text` is its code, function, file or formula."""

    operation: str
    text: tuple[str, ...] = ()
    values: RObject = _NO_VALUES
    #: Whether a classed list is to come with what R prints for it.
    printed: bool = False
    #: Whether the reply is to say which files were touched.
    watch: bool = False

    def encode(self, directory: str | None) -> bytes:
        """Return the bytes for the worker, which first moves to `directory` if there is one."""
        parts = {"operation": strings(self.operation), "text": strings(self.text)}
        parts |= {"values": self.values, "directory": strings(directory) if directory else NULL}
        parts |= {"printed": logicals([self.printed]), "watch": logicals([self.watch])}
        return to_bytes(named_list(parts))


class Touch(NamedTuple):
    """A file whose name R was given."""

    path: str
    #: "update" is a change to a file that may have been read first; "list" has a wildcard.
    how: Literal["read", "write", "update", "list"]
    #: The MD5 sum before the call, or the pattern of a list.
    detail: str


@dataclass(frozen=True)
class Reply:
    """Everything that came of one request."""

    value: RObject = NULL
    #: Whether R's console would print the value.
    visible: bool = True
    #: R's name for the class of the value.
    r_class: str = ""
    output: str = ""
    warnings: tuple[str, ...] = ()
    error: str | None = None
    #: Whether the error was the end of R.
    fatal: bool = False
    #: Why the R before this one ended, if this was the first request to a new one.
    restarted: str | None = None
    touched: tuple[Touch, ...] = ()

    @classmethod
    def decode(cls, content: bytes, output: str) -> "Reply":
        parts = from_bytes(content)
        if parts.get("error") is not NULL:
            value, visible, r_class, error = NULL, True, "", parts.get("error").data[0]
        else:
            value, visible = parts.get("value"), bool(parts.get("visible").data[0])
            r_class, error = parts.get("class").data[0], None
        warnings = tuple(parts.get("warnings").data)
        touched = tuple(Touch(*entry.data) for entry in parts.get("touched").data)
        return cls(value, visible, r_class, output, warnings, error, touched=touched)
