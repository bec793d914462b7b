"""Hold a run against R's answers, and trace each difference back to the line where it arises."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from parity.porting.values.forms import has_form, python_form
from parity.porting.values.matching import said
from parity.porting.verify.checks import without_echoes
from parity.porting.verify.expected import Expected
from parity.porting.verify.pieces import PRINTED
from parity.porting.verify.referee.alike import (
    Word,
    difference,
    file_difference,
    same_word,
    words_in,
)
from parity.porting.verify.referee.run import STREAM, Event, Output, Run, file_key
from parity.porting.verify.referee.source import Script, loop_variables, names_set
from parity.rlang.runtime.base.printing import Overview
from parity.rlang.values.robject import RObject

_DATA_SET = re.compile(r"\b(rlike\.load|pd\.read_csv)\(")


@dataclass(frozen=True)
class Answer:
    """What a statement of the R lab did, and the places of its Python among the port's."""

    name: str
    places: range
    expected: Expected


@dataclass(frozen=True)
class Difference:
    #: The line of the Python file, and other edited lines that lead to it.
    line: int
    others: tuple[int, ...]
    #: The name of the R statement.
    statement: str
    text: str
    time: int = field(default=0, compare=False)


@dataclass(frozen=True)
class _Version:
    """A value that R gave a variable, a file or the stream. None if R's is not known."""

    answer: Answer
    value: Any


@dataclass(frozen=True)
class _Shown:
    """A value that R printed, a line of its text, or a value that may be printed as text."""

    answer: Answer
    value: RObject | None
    text: str


def _shown(answer: Answer) -> Iterator[_Shown]:
    expected = answer.expected
    pieces = without_echoes(expected.text or PRINTED * len(expected.shown)).split(PRINTED)
    for piece, value in zip(pieces, [*expected.shown, None], strict=False):
        yield from (_Shown(answer, None, line) for line in piece.splitlines() if words_in(line))
        if value is not None and "port_digest" not in value.classes:
            is_single = value.type in ("character", "double", "integer", "logical")
            is_single = is_single and len(value.data) == 1 and has_form(value)
            yield _Shown(answer, value, str(np.ravel(python_form(value))[0]) if is_single else "")


class Referee:
    """Runs a script in the current folder, and finds how it differs from R."""

    def __init__(self, path: Path, ported: list[ast.stmt], answers: list[Answer]) -> None:
        self._answers = answers
        self._versions: dict[str, list[_Version]] = {}
        for answer in answers:
            self._enter(answer, ported)
        self._counters, self._passing = loop_variables(ported)
        self._files = {file_key(name): name for x in answers for name in x.expected.files}
        self._run = Run(Script(path, ported), self._versions, self._files.values())
        self._compared: dict[tuple[Event, str, int], str] = {}

    def _enter(self, answer: Answer, ported: list[ast.stmt]) -> None:
        expected = answer.expected
        values: dict[str, Any] = dict(expected.variables)
        if not values and not expected.watch_stream:  # Whatever it sets, R's value is not known.
            values = dict.fromkeys(set().union(*(names_set(ported[at]) for at in answer.places)))
        for at in answer.places:  # One of R's data sets, which the lab may have hidden before.
            match ported[at]:
                case ast.Assign([ast.Name(name)], ast.Call() as call):
                    if name in self._versions and _DATA_SET.search(ast.unparse(call)):
                        values.setdefault(name, None)
        values |= {file_key(path): text for path, text in expected.files.items()}
        values |= {} if expected.stream is None else {STREAM: expected.stream}
        for name, value in values.items():
            self._versions.setdefault(name, []).append(_Version(answer, value))

    def differences(self) -> list[Difference]:
        """Return the differences, each where it arises, the earliest first."""
        found = [*self._output()]
        if self._run.error is None:
            found += self._variables()
        else:
            line, message, event = self._run.error
            name = self._answer_near(event).name
            stop = Difference(line, (), name, f"the script stops with {message}", event.time)
            found += [self._origin(event, stop), stop]
        return sorted(dict.fromkeys(found), key=lambda x: x.time)

    # Variables and files

    def _differs(self, event: Event, name: str, at: int) -> str:
        """Return how the value that an event gave a name differs from one of R's versions."""
        if (event, name, at) not in self._compared:
            ours, theirs = event.wrote[name], self._versions[name][at].value
            if theirs is None:
                text = ""
            elif name == STREAM:
                text = "" if np.array_equal(ours, theirs.data) else f"{STREAM} is not where R's is"
            elif name in self._files:
                text = file_difference(self._files[name], ours, theirs)
            else:
                text = difference(ours, theirs, name)
            self._compared[event, name, at] = text
        return self._compared[event, name, at]

    def _variables(self) -> Iterator[Difference]:
        for name, versions in self._versions.items():
            event = self._run.latest.get(name)
            if name == STREAM or name in self._counters or versions[-1].value is None:
                continue
            if event is None:
                if name in self._files:
                    yield self._left_out(versions[-1].answer, f"Python does not write {name}")
                elif name not in self._passing:
                    yield self._left_out(versions[0].answer, f"{name} is not set in Python")
            elif text := self._differs(event, name, len(versions) - 1):
                if own := self._departure(event, name):
                    yield self._origin(*own)
                else:
                    passed = self._progress(event, name)[0]
                    yield self._left_out(versions[min(passed, len(versions) - 1)].answer, text)

    def _progress(self, last: Event, name: str) -> tuple[int, list[Event]]:
        """Return how many of R's versions a name has been through, and its events since."""
        versions, passed, since = self._versions[name], 0, list[Event]()
        for event in self._run.events[: last.time + 1]:
            if name in event.wrote:
                places = [*range(passed, len(versions)), *([passed - 1] if passed else [])]
                own = [at for at in places if self._is_of(event, versions[at].answer)]
                known = own or [at for at in places if versions[at].value is not None]
                at = next((at for at in known if not self._differs(event, name, at)), None)
                passed, since = (passed, [*since, event]) if at is None else (at + 1, [])
        return passed, since

    def _departure(self, last: Event, name: str) -> tuple[Event, Difference] | None:
        """Return where a name stopped having R's values, if it has none of them after `last`."""
        versions, (passed, since) = self._versions[name], self._progress(last, name)
        if not since:
            return None
        event, left = since[0], range(passed, len(versions))
        at = next((at for at in left if self._is_of(event, versions[at].answer)), None)
        steps: list[Event] = []
        if at is None:
            at = min(passed, len(versions) - 1)
            # A statement that was split is held against R's after its last part.
            for later in since[1 : max(len(since) - len(left), 0) + 1 if left else 0]:
                is_new = self._differs(later, name, at) != self._differs(event, name, at)
                if later.statement.places or not is_new:
                    break
                steps, event = [*steps, event], later
        text = self._differs(event, name, at) or self._differs(event, name, len(versions) - 1)
        return event, self._placed(event, name, versions[at].answer, text, steps)

    # Output

    def _output(self) -> Iterator[Difference]:
        outputs = self._run.outputs
        overviews = [self._event_of(x) for x in outputs if isinstance(x.value, Overview)]
        answers = [a for a in self._answers if not any(self._is_of(e, a) for e in overviews)]
        printed = [shown for answer in answers for shown in _shown(answer)]
        messages = [
            _Shown(answer, None, line)
            for answer in answers
            for line in (answer.expected.messages or "").splitlines()
            if words_in(line)
        ]
        for wanted in (printed, messages):
            # Any output may stand for R's. But in a search for the cause, the same number from
            # another of the port's statements would put the blame on that one.
            if self._first_missing(wanted, False) and (gap := self._first_missing(wanted, True)):
                yield from self._not_printed(*gap)

    def _first_missing(self, wanted: list[_Shown], is_own: bool) -> tuple[_Shown, int] | None:
        """Return the first thing that is not printed in its turn, and the output that is next."""
        outputs, at, word = self._run.outputs, 0, 0
        for shown in wanted:
            for place in range(at, len(outputs)):
                if is_own and not self._may_show(outputs[place], shown.answer):
                    continue
                if after := self._shows(shown, place, word if place == at else 0):
                    at, word = after
                    break
            else:
                return shown, at
        return None

    def _shows(self, shown: _Shown, place: int, start: int) -> tuple[int, int] | None:
        """Return the output and its word that come next, if this one shows what R did."""
        outputs = self._run.outputs
        output, words = outputs[place], words_in(shown.text)
        if isinstance(output.value, Overview):
            return None
        if shown.value is not None:
            if not start and not difference(output.value, shown.value, "value"):
                return place + 1, 0
            if not isinstance(output.value, str):
                return None
        for first in range(start, len(output.words) if words else 0):
            if after := _after_words(outputs, place, first, words):
                return after
        return None

    def _may_show(self, output: Output, answer: Answer) -> bool:
        event = self._event_of(output)
        return not event.statement.places or self._is_of(event, answer)

    def _event_of(self, output: Output) -> Event:
        return self._run.events[min(output.time, len(self._run.events) - 1)]

    def _not_printed(self, shown: _Shown, at: int) -> Iterator[Difference]:
        answer, candidates = shown.answer, []
        for later in self._run.outputs[at:]:
            if self._may_show(later, answer):
                candidates.append(later)
            elif min(self._event_of(later).statement.places) >= answer.places.stop:
                break
        own = [x for x in candidates if self._is_of(self._event_of(x), answer)]
        output = next((x for x in own or candidates if _is_like(x, shown)), None)
        if (output := output or next(iter(own), None)) is None:
            if self._run.error is None:
                value = shown.text or _described(shown.value)
                yield self._left_out(answer, f"Python does not print, in its turn: {value:.200}")
            return
        if shown.value is None:
            line = [x for x in candidates if (x.time, x.line) == (output.time, output.line)]
            ours = " ".join(str(x.value).strip() for x in line if x is output or x.words)
            text = said("the printed text", repr(ours), repr(shown.text))
        else:
            text = difference(output.value, shown.value, "the printed value")
        event = self._event_of(output)
        yield self._origin(event, self._placed(event, output.line, answer, text, []))

    # Lines

    @staticmethod
    def _is_of(event: Event, answer: Answer) -> bool:
        """Tell whether an event is of the very Python that the port has for a statement."""
        return any(place in answer.places for place in event.statement.places)

    def _origin(self, event: Event, found: Difference) -> Difference:
        """Return the earliest difference that an event rests on, or else its own."""
        events = [event]
        for reader in events:
            for name, source in reader.read.items():
                if name in self._versions and name not in self._counters:
                    is_step = (
                        name in reader.wrote and name != STREAM and not reader.statement.places
                    )
                    if is_step or not (own := self._departure(source, name)):
                        continue
                    source, found = own[0], min(found, own[1], key=lambda x: x.time)
                events += [] if source in events else [source]
        return found

    def _placed(
        self, event: Event, what: str | int, answer: Answer, text: str, steps: list[Event]
    ) -> Difference:
        """Name the line of a statement that sets a variable, or that prints in a line."""
        edits, parts = event.statement.edits, [*steps, event]
        for part in parts:  # The user's own variables on the way have no value of R's.
            parts += [
                source
                for name, source in part.read.items()
                if name not in self._versions and source not in parts
            ]
        lines = sorted({line for part in parts for line in part.statement.edits})
        own = [line for line, names in edits.items() if what == line or what in names]
        default = what if isinstance(what, int) else event.statement.line
        line = max(own) if own else min(edits, default=default)
        others = tuple(other for other in lines if other != line)
        return Difference(line, others, answer.name, text, event.time)

    def _left_out(self, answer: Answer, text: str) -> Difference:
        """Place what the script fails to do after the last statement that the port has before."""
        events = self._run.events
        before = [
            event.time
            for event in events
            if event.statement.places and max(event.statement.places) < answer.places.start
        ]
        time = max(before, default=-1) + 1
        line = events[min(time, len(events) - 1)].statement.line if events else 1
        return Difference(line, (), answer.name, text, time - 1)

    def _answer_near(self, event: Event) -> Answer:
        """Return the statement of R's that an event is, or that follows the last known one."""
        earlier = (x.statement.places for x in self._run.events[event.time :: -1])
        place = next(filter(None, earlier), (0,))[0] + (not event.statement.places)
        return next((x for x in self._answers if x.places.stop > place), self._answers[-1])


def _after_words(
    outputs: list[Output], place: int, at: int, words: list[Word]
) -> tuple[int, int] | None:
    """Return the place after some words, if the output has them in a row from here on."""
    for word in words:
        while place < len(outputs) and at == len(outputs[place].words):
            place, at = place + 1, 0
        if place == len(outputs) or not same_word(outputs[place].words[at], word):
            return None
        at += 1
    return (place + 1, 0) if at == len(outputs[place].words) else (place, at)


def _is_like(output: Output, shown: _Shown) -> bool:
    """Tell whether some output looks meant for what R printed, and is not the user's own remark."""
    if shown.value is None:
        return bool({*words_in(shown.text)} & {*output.words})
    return isinstance(output.value, str) == (shown.value.type == "character" and bool(shown.text))


def _described(value: RObject | None) -> str:
    assert value is not None
    return str(python_form(value)) if has_form(value) else f"a {(value.classes or [value.type])[0]}"
