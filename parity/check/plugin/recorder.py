"""What stands behind the `r` fixture: live R, live R being recorded, or a recording."""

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
from parity.check.plugin.files import Files, Places, Watcher, first_change, restore
from parity.check.plugin.recording import (
    Answer,
    Recorded,
    RecordingError,
    question,
    read_recording,
    recording_path,
    request_key,
    write_recording,
)
from parity.check.plugin.waiting import waiting
from parity.check.report.facts import shown_path
from parity.check.same.platforms import replaying_from
from parity.rlang.values.from_r import from_r

_MAX_PRINTED = 20_000
_OUTSIDE = "which is outside the project and the working directory; write under tmp_path"


class SharedR:
    """The one R of a pytest process, started when a test first asks it something.

    With `reporting`, live sessions learn their files and versions, as recorded ones always do.
    `terminal` is a file descriptor on which a long call shows its progress.
    """

    def __init__(
        self, mode: str | None, timeout: float, reporting: bool, terminal: int | None
    ) -> None:
        self.mode = mode or ("live" if r_available() else "replay")
        self.timeout = timeout or None
        self._reporting, self._terminal = reporting, terminal
        self._r: R | None = None

    def session_for(self, test: pytest.Item, temporary: Path | None) -> "FixtureSession":
        places = Places(test.path.parent.resolve(), test.config.rootpath.resolve(), temporary)
        if self.mode == "replay" and not test.get_closest_marker("live_r"):
            return Replaying(test, places, self.timeout)
        self._r = self._r or R(self.timeout)
        self._r.reset()
        if self.mode == "record" and not test.get_closest_marker("live_r"):
            return Recording(test, places, self._r, True, self._terminal)
        return Live(test, places, self._r, self._reporting, self._terminal)

    def close(self) -> None:
        if self._r is not None:
            self._r.close()


class FixtureSession(Session):
    """One test's calls to R."""

    def __init__(self, test: pytest.Item, places: Places, timeout: float | None) -> None:
        super().__init__(timeout)
        self.answers: Counter[str] = Counter()
        #: The end of what R has printed during the test.
        self.printed = ""
        #: The files that R read and had not written, and the versions that answered.
        self.inputs: set[Path] = set()
        self.made_with: dict[str, str] = {}
        self._outputs: set[Path] = set()
        self._test, self._places = test, places
        self._lock = threading.Lock()
        self._complaint: str | None = None

    def exchange(self, request: Request, timeout: float | None = None) -> Reply:
        __tracebackhide__ = True
        with self._lock:
            reply, files = self._answer(request, timeout)
            self.printed = (self.printed + reply.output)[-_MAX_PRINTED:]
            read = {self._places.path(name) for name, digest in files.read.items() if digest}
            self.inputs |= read - self._outputs
            self._outputs |= set(map(self._places.path, files.wrote))
            if request.operation == "source":
                self.inputs.add(Path(request.text[0]))
            return reply

    def take_complaint(self) -> str | None:
        """Return why the test must fail whatever it did next, once."""
        complaint, self._complaint = self._complaint, None
        return complaint

    def finish(self, passed: bool) -> None:
        """Called when the test has ended."""

    def _answer(self, request: Request, timeout: float | None) -> tuple[Reply, Files]:
        raise NotImplementedError

    def _locate(self, path: Path) -> Path:
        beside = self._places.folder / path
        return beside if beside.is_file() else path


class Live(FixtureSession):
    def __init__(
        self, test: pytest.Item, places: Places, r: R, watch: bool, terminal: int | None
    ) -> None:
        super().__init__(test, places, r.timeout)
        self._r, self._watch, self._terminal = r, watch, terminal
        self._watcher = Watcher(places)

    def _answer(self, request: Request, timeout: float | None) -> tuple[Reply, Files]:
        self.answers["live"] += 1
        self._watcher.before_call()
        with waiting(self._terminal, question(request)):
            reply = self._r.exchange(replace(request, watch=self._watch), timeout)
        # The file of r.source() is in the call's key.
        sourced = request.text if request.operation == "source" else ()
        touched = (touch for touch in reply.touched if touch.path not in sourced)
        return reply, self._watcher.after_call(request, touched)

    def finish(self, passed: bool) -> None:
        if self._watch and self.answers:
            self.made_with = from_r(self._r.exchange(Request("stamp"), self.timeout).value)


class Recording(Live):
    def __init__(
        self, test: pytest.Item, places: Places, r: R, watch: bool, terminal: int | None
    ) -> None:
        super().__init__(test, places, r, watch, terminal)
        self._kept: list[Answer] = []

    def _answer(self, request: Request, timeout: float | None) -> tuple[Reply, Files]:
        asked = self._places.portable(request)
        key = request_key(self._kept[-1].key if self._kept else "", asked)
        reply, files = super()._answer(request, timeout)
        self._kept.append(Answer(key, question(asked), reply, files))
        if name := _written_outside(files, self._places):
            self._complaint = f"This test cannot be replayed: R wrote {name}, {_OUTSIDE}."
        return reply, files

    def finish(self, passed: bool) -> None:
        super().finish(passed)
        path = _path(self._test)
        if not passed and self._is_start_of(path):
            return  # The test stopped early, and its later answers may be needed again.
        if not self._kept:
            path.unlink(missing_ok=True)
            return
        write_recording(path, _name(self._test), self.made_with, self._kept)
        self.answers["recorded"] += len(self._kept)

    def _is_start_of(self, path: Path) -> bool:
        try:
            old = [(answer.key, answer.files.read) for answer in read_recording(path).answers]
        except RecordingError:
            return False
        new = [(answer.key, answer.files.read) for answer in self._kept]
        return len(new) < len(old) and new == old[: len(new)]


class Replaying(FixtureSession):
    def __init__(self, test: pytest.Item, places: Places, timeout: float | None) -> None:
        super().__init__(test, places, timeout)
        self._recorded: Recorded | None = None
        self._restored: set[Path] = set()
        self._key = ""
        self._calls = 0

    def _answer(self, request: Request, timeout: float | None) -> tuple[Reply, Files]:
        __tracebackhide__ = True
        self._calls += 1
        try:
            answer = self._recorded_answer(request)
        except RecordingError as error:
            fault = str(error)
        else:
            self.answers["replayed"] += 1
            restore(answer.files, self._places, self._restored)
            return answer.reply, answer.files
        self._fail(fault)

    def finish(self, passed: bool) -> None:
        replaying_from(None)

    def _recorded_answer(self, request: Request) -> Answer:
        if self._recorded is None:
            self._recorded = read_recording(_path(self._test))
            self.made_with = self._recorded.made_with
            replaying_from(self.made_with.get("platform"))
        answers = self._recorded.answers
        if self._recorded.version > 1:  # The keys of version 1 hold paths as they were given.
            request = self._places.portable(request)
        self._key = request_key(self._key, request)
        asked, stale = question(request), f"is stale at call {self._calls}"
        if self._calls > len(answers):
            raise RecordingError(f"{stale}: it has no answer to {asked}")
        answer = answers[self._calls - 1]
        if answer.question != asked:
            raise RecordingError(f"{stale}: it answers {answer.question}, not {asked}")
        if answer.key != self._key:
            what = "file" if request.operation == "source" else "code or the inputs"
            raise RecordingError(f"{stale}: the {what} of {asked} changed")
        outputs = {name for each in answers for name in each.files.wrote}
        if name := first_change(answer.files, self._places, outputs):
            raise RecordingError(f"{stale}: {name}, which {asked} read, changed")
        if name := _written_outside(answer.files, self._places):
            raise RecordingError(f"would write {name}, {_OUTSIDE}")
        return answer

    def _fail(self, fault: str) -> NoReturn:
        __tracebackhide__ = True
        start = self._test.config.invocation_params.dir
        test = f"{shown_path(self._test.path, start)}::{_name(self._test)}"
        self._complaint = (
            f"The recording of R's answers, {shown_path(_path(self._test), start)}, {fault}.\n"
            "To record it, on a machine with R (`parity r install`), run:\n"
            f"  pytest --r=record {shlex.quote(test)}"
        )
        pytest.fail(self._complaint, pytrace=False)


def _written_outside(files: Files, places: Places) -> str | None:
    written = (name for name, content in files.wrote.items() if content is not None)
    return next((name for name in written if not places.hold(places.path(name))), None)


def _name(test: pytest.Item) -> str:
    """Return the test's name within its file, which neither the root folder nor xdist changes."""
    inside = [node for node in test.listchain() if isinstance(node, pytest.Class)]
    return "::".join(node.name for node in (*inside, test))


def _path(test: pytest.Item) -> Path:
    return recording_path(test.path, _name(test))
