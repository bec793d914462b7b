"""What stands behind the `r` fixture: live R, live R being recorded, or a recording."""

import os
import shlex
import threading
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

import pytest

from parity.bridge.install import r_available
from parity.bridge.messages import Reply, Request
from parity.bridge.session import R, Session
from parity.check.plugin.recording import (
    Answer,
    RecordingError,
    file_digest,
    question,
    read_recording,
    recording_path,
    request_key,
    write_recording,
)
from parity.rlang.values.from_r import from_r

_MAX_PRINTED = 20_000


class SharedR:
    """The one R of a pytest process, started when a test first asks it something."""

    def __init__(self, mode: str | None, timeout: float) -> None:
        self.mode = mode or ("live" if r_available() else "replay")
        self.timeout = timeout or None
        self._r: R | None = None

    def session_for(self, test: pytest.Item) -> "FixtureSession":
        if self.mode == "replay" and not test.get_closest_marker("live_r"):
            return Replaying(test, self.timeout)
        self._r = self._r or R(self.timeout)
        self._r.reset()
        recorded = self.mode == "record" and not test.get_closest_marker("live_r")
        return (Recording if recorded else Live)(test, self._r)

    def close(self) -> None:
        if self._r is not None:
            self._r.close()


class FixtureSession(Session):
    """One test's calls to R."""

    def __init__(self, test: pytest.Item, timeout: float | None) -> None:
        super().__init__(timeout)
        self.answers: Counter[str] = Counter()
        #: The end of what R has printed during the test.
        self.printed = ""
        self._test = test
        self._folder = test.path.parent.resolve()
        self._lock = threading.Lock()
        self._complaint: str | None = None

    def exchange(self, request: Request, timeout: float | None = None) -> Reply:
        __tracebackhide__ = True
        with self._lock:
            reply = self._answer(request, timeout)
            self.printed = (self.printed + reply.output)[-_MAX_PRINTED:]
            return reply

    def take_complaint(self) -> str | None:
        """Return why the test must fail whatever it did next, once."""
        complaint, self._complaint = self._complaint, None
        return complaint

    def finish(self, passed: bool) -> None:
        """Called when the test has ended."""

    def _answer(self, request: Request, timeout: float | None) -> Reply:
        raise NotImplementedError

    def _locate(self, path: Path) -> Path:
        beside = self._folder / path
        return beside if beside.is_file() else path


class Live(FixtureSession):
    def __init__(self, test: pytest.Item, r: R) -> None:
        super().__init__(test, r.timeout)
        self._r = r

    def _answer(self, request: Request, timeout: float | None) -> Reply:
        self.answers["live"] += 1
        return self._r.exchange(request, timeout)


class Recording(Live):
    def __init__(self, test: pytest.Item, r: R) -> None:
        super().__init__(test, r)
        self._kept: list[Answer] = []

    def _answer(self, request: Request, timeout: float | None) -> Reply:
        key = request_key(self._kept[-1].key if self._kept else "", request)
        reply = super()._answer(request, timeout)
        # The file of r.source() is in the key. Those that R code sourced are known only now.
        nested = [Path(path) for path in reply.sourced if (path,) != request.text]
        files = {os.path.relpath(path, self._folder): file_digest(path) for path in nested}
        self._kept.append(Answer(key, question(request), replace(reply, sourced=()), files))
        return reply

    def finish(self, passed: bool) -> None:
        path = _path(self._test)
        if not passed and self._is_start_of(path):
            return  # The test stopped early, and its later answers may be needed again.
        if not self._kept:
            path.unlink(missing_ok=True)
            return
        stamp = self._r.exchange(Request("stamp"), self.timeout)
        write_recording(path, _name(self._test), from_r(stamp.value), self._kept)
        self.answers["recorded"] += len(self._kept)

    def _is_start_of(self, path: Path) -> bool:
        try:
            old = [(answer.key, answer.files) for answer in read_recording(path)]
        except RecordingError:
            return False
        new = [(answer.key, answer.files) for answer in self._kept]
        return len(new) < len(old) and new == old[: len(new)]


class Replaying(FixtureSession):
    def __init__(self, test: pytest.Item, timeout: float | None) -> None:
        super().__init__(test, timeout)
        self._recorded: list[Answer] | None = None
        self._key = ""
        self._calls = 0

    def _answer(self, request: Request, timeout: float | None) -> Reply:
        __tracebackhide__ = True
        self._key = request_key(self._key, request)
        self._calls += 1
        try:
            answer = self._recorded_answer(request)
        except RecordingError as error:
            fault = str(error)
        else:
            self.answers["replayed"] += 1
            return answer.reply
        self._fail(fault)

    def _recorded_answer(self, request: Request) -> Answer:
        if self._recorded is None:
            self._recorded = read_recording(_path(self._test))
        asked, stale = question(request), f"is stale at call {self._calls}"
        if self._calls > len(self._recorded):
            raise RecordingError(f"{stale}: it has no answer to {asked}")
        answer = self._recorded[self._calls - 1]
        if answer.question != asked:
            raise RecordingError(f"{stale}: it answers {answer.question}, not {asked}")
        if answer.key != self._key:
            what = "file" if request.operation == "source" else "code or the inputs"
            raise RecordingError(f"{stale}: the {what} of {asked} changed")
        for name, digest in answer.files.items():
            if file_digest(self._folder / name) != digest:
                raise RecordingError(f"{stale}: {name}, which {asked} sourced, changed")
        return answer

    def _fail(self, fault: str) -> NoReturn:
        __tracebackhide__ = True
        start = self._test.config.invocation_params.dir
        test = f"{os.path.relpath(self._test.path, start)}::{_name(self._test)}"
        self._complaint = (
            f"The recording of R's answers, {os.path.relpath(_path(self._test), start)}, {fault}.\n"
            "To record it, on a machine with R (`parity r install`), run:\n"
            f"  pytest --r=record {shlex.quote(test)}"
        )
        pytest.fail(self._complaint, pytrace=False)


def _name(test: pytest.Item) -> str:
    """Return the test's name within its file, which neither the root folder nor xdist changes."""
    inside = [node for node in test.listchain() if isinstance(node, pytest.Class)]
    return "::".join(node.name for node in (*inside, test))


def _path(test: pytest.Item) -> Path:
    return recording_path(test.path, _name(test))
