"""Files of R's recorded answers. docs/real-r.md describes the format.

Keys and file names are part of it: a change to either would make every user's recordings stale.
"""

import base64
import hashlib
import json
import re
import zlib
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from parity.base.atomic_write import write_whole
from parity.base.errors import ParityError
from parity.bridge.messages import Reply, Request
from parity.check.plugin.files import Files, Listing, file_digest
from parity.rlang.values.json_form import layout, value_from_json, value_to_json
from parity.rlang.values.robject import NULL, RObject

FORMAT = "parity-r-recording"
VERSION = 2
FOLDER = "r_recordings"
_MAX_QUESTION = 200
_MAX_STEM = 80


class RecordingError(ParityError):
    """A recording that cannot answer. The message continues a sentence about the file."""


@dataclass(frozen=True)
class Answer:
    """R's reply to one call of a test."""

    key: str
    #: The call in short, for readers.
    question: str
    reply: Reply
    files: Files


@dataclass(frozen=True)
class Recorded:
    """A test's recording."""

    version: int
    #: The versions of R and its packages, the platform and the collation.
    made_with: dict[str, str]
    answers: list[Answer]


def recording_path(test_file: Path, test_name: str) -> Path:
    """Return the file for a test, with a name that is valid and unique on every file system."""
    stem = re.sub(r"[^a-z0-9_]+", "-", test_name.lower()).strip("-")[:_MAX_STEM]
    if stem != test_name:
        stem += "-" + _digest(test_name.encode(errors="surrogatepass"))[:8]
    return test_file.parent / FOLDER / test_file.stem / f"{stem}.json"


def question(request: Request) -> str:
    """Return a call as one short line."""
    text = request.text
    if request.operation == "source":
        text = (Path(text[0]).name,)
    elif len(text) == 3:
        text = (text[1] + text[0] + text[2],)
    line = " ".join("".join(text).split())
    return (
        f"{request.operation}({line[:_MAX_QUESTION]}{'...' if len(line) > _MAX_QUESTION else ''})"
    )


# Keys.


def request_key(previous: str, request: Request) -> str:
    """Return a digest of a call's code and inputs, and of the calls before it."""
    # A file counts by its content, so that a checkout can be anywhere.
    is_file = request.operation == "source"
    text = [file_digest(Path(request.text[0]))] if is_file else list(request.text)
    digest = hashlib.sha256(json.dumps([previous, request.operation, text]).encode())
    pending = [request.values]
    while pending:
        head, numbers, parts = _contents(pending.pop())
        digest.update(json.dumps(head).encode())
        digest.update(numbers)
        pending += reversed(parts)
    return digest.hexdigest()[:32]


def _contents(value: RObject) -> tuple[list[Any], bytes, list[RObject]]:
    """Return a value's description, its numbers and the values inside it, alike on any machine."""
    names = sorted(value.attributes)
    data, numbers, parts = value.data, b"", []
    if isinstance(data, np.ndarray):
        if data.dtype.kind in "fc":
            # The sign and the payload of a NaN depend on the processor.
            floats = np.ascontiguousarray(data).view(np.float64)
            numbers = np.where(np.isnan(floats), np.nan, floats).astype("<f8").tobytes()
            numbers += value.is_na().tobytes()
        else:
            numbers = data.astype("<i4").tobytes()
        data = len(data)
    elif value.type in ("list", "expression", "closure"):
        parts, data = list(data or ()), len(data or ())
    elif value.type in ("language", "pairlist"):
        parts, data = [part for _, part in data], value.names
    return [value.type, data, names], numbers, parts + [value.attributes[name] for name in names]


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


# Files.


def write_recording(path: Path, test: str, versions: dict[str, str], answers: list[Answer]) -> None:
    """Write a test's answers, stamped with the versions that gave them."""
    content = {"format": FORMAT, "version": VERSION, "test": test, "recorded_with": versions}
    text = layout(content | {"calls": [_answer_to_json(answer) for answer in answers]}) + "\n"
    path.parent.mkdir(parents=True, exist_ok=True)
    # Bytes from R that are not UTF-8 are held as lone surrogates, which JSON can only escape.
    write_whole(path, text.encode(errors="backslashreplace"))


def _answer_to_json(answer: Answer) -> dict[str, Any]:
    reply, files = answer.reply, answer.files
    optional = {
        "read": files.read,
        "listed": [asdict(listing) for listing in files.listed],
        "updated": files.updated,
        "wrote": {name: _content_to_json(content) for name, content in files.wrote.items()},
        "restarted": reply.restarted,
        "output": reply.output.splitlines(keepends=True),
        "warnings": list(reply.warnings),
        "error": reply.error,
        "fatal": reply.fatal,
        "invisible": not reply.visible,
        # Every other value carries its class along.
        "class": reply.value.type == "environment" and reply.r_class,
        "value": reply.value is not NULL and value_to_json(reply.value),
    }
    kept = {name: part for name, part in optional.items() if part}
    return {"call": answer.question, "key": answer.key, **kept}


def _content_to_json(content: bytes | None) -> list[str] | str | None:
    """Return text as its lines, and anything else compressed."""
    if content is None:
        return None
    try:
        return content.decode().splitlines(keepends=True)
    except UnicodeDecodeError:
        return base64.b64encode(zlib.compress(content)).decode()


def _content_from_json(content: list[str] | str | None) -> bytes | None:
    if isinstance(content, str):
        return zlib.decompress(base64.b64decode(content))
    return None if content is None else "".join(content).encode()


def read_recording(path: Path) -> Recorded:
    """Return the answers in a file, or raise RecordingError."""
    try:
        content = json.loads(path.read_bytes())
        if content["format"] != FORMAT:
            raise RecordingError("is some other kind of file")
        if content["version"] > VERSION:
            raise RecordingError(
                f"has version {content['version']} of the format, and this release of parity "
                f"reads up to {VERSION}: upgrade parity"
            )
        answers = [_answer_from_json(call) for call in content["calls"]]
        return Recorded(content["version"], dict(content["recorded_with"]), answers)
    except FileNotFoundError:
        raise RecordingError("is missing") from None
    except (
        OSError,
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        OverflowError,
        zlib.error,
    ) as error:
        raise RecordingError(f"cannot be read ({type(error).__name__}: {error})") from None


def _answer_from_json(call: dict[str, Any]) -> Answer:
    reply = Reply(
        value=value_from_json(call.get("value")),
        visible=not call.get("invisible"),
        r_class=call.get("class", ""),
        output="".join(call.get("output", ())),
        warnings=tuple(call.get("warnings", ())),
        error=call.get("error"),
        fatal=bool(call.get("fatal")),
        restarted=call.get("restarted"),
    )
    files = Files(
        # Version 1 knew only the files that were sourced.
        read=dict(call.get("read") or call.get("sourced", {})),
        wrote={name: _content_from_json(part) for name, part in call.get("wrote", {}).items()},
        updated=dict(call.get("updated", {})),
        listed=[Listing(**listing) for listing in call.get("listed", ())],
    )
    return Answer(call["key"], call["call"], reply, files)
