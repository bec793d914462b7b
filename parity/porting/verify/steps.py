"""What became of each statement of a lab."""

import re
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any

from parity.porting.translate.code import source
from parity.porting.translate.translator import Notes
from parity.porting.values.invocation import Invocation
from parity.porting.verify.expected import Expected
from parity.porting.verify.lineage import Sources
from parity.porting.verify.pieces import Place, Statement
from parity.rlang.values.robject import RObject

_DRAWING = re.compile(r"\bgg\.|\brlike\.dev_off\(")


class Status(StrEnum):
    CHECKED = "checked"
    UNCHECKED = "unchecked"
    LOADED = "loaded"
    DIFFERING = "differing"
    FAILED = "failed"
    SKIPPED = "skipped"
    SETUP = "setup"


@dataclass(eq=False)
class Step:
    statement: Statement
    status: Status
    #: Why it has that status, where that needs saying.
    note: str = ""
    #: The translation, and what it is held against.
    python: list[str] = field(default_factory=list)
    notes: Notes = field(default_factory=Notes)
    expected: Expected | None = None
    #: The lines that load R's results, after the translation or in its place.
    loading: list[str] = field(default_factory=list)
    #: What Python of the user's own must give in the place of those lines.
    stored: Expected | None = None
    #: What its results come from, itself not counted.
    sources: Sources = field(default_factory=Sources)
    #: The variables that it sets to a model; an empty name for a model that it prints.
    models: list[str] = field(default_factory=list)
    #: If it is loaded and needs a model that only R has: the line that made that model.
    follows: Place | None = None
    #: What it printed in R, and the numbers of the pages on the screen on which it drew.
    shown: list[RObject] = field(default_factory=list)
    pages: list[int] = field(default_factory=list)
    #: The seconds that it took in R, and whether it changed anything there.
    seconds: float = 0
    has_effects: bool = True
    #: Whether it failed in R in a way that a factor in the place of text might mend.
    may_want_factor: bool = False
    #: How its plain form differed from R, if it therefore went back to the exact one.
    fell_back: str = ""

    @property
    def is_translated(self) -> bool:
        return self.status in (Status.CHECKED, Status.UNCHECKED)

    @property
    def draws(self) -> bool:
        """Whether it makes a picture, or a part of one."""
        is_watched = self.expected is not None and bool(self.expected.watched)
        return self.notes.draws or is_watched or any(_DRAWING.search(x) for x in self.python)

    @property
    def preparation(self) -> list[str]:
        """The lines of the translation that load R's data sets."""
        return source(self.notes.prelude)

    def differs(self, note: str) -> None:
        if self.status is not Status.DIFFERING:
            self.status, self.note = Status.DIFFERING, note


def _short(places: frozenset[Place]) -> list[int | str]:
    return [place.short for place in sorted(places)]


@dataclass(frozen=True)
class Trial:
    """A run of R and of the Python on a disturbed copy of the lab's tables."""

    what: str
    tables: list[str]
    #: The translated statements that still ran in R, and so were compared, and those that did not.
    compared: int
    failed_in_r: int


@dataclass(frozen=True)
class Report:
    """The result of a port."""

    steps: list[Step]
    #: The files that were written, the Python lab first.
    files: list[Path]
    #: The seed that both sides were given because the lab set none, or None.
    supplied_seed: int | None
    #: None if no disturbed data was asked for.
    trials: list[Trial] | None = None
    #: The version of R whose defaults both sides had, if one was asked for.
    as_of: str | None = None
    #: If there is a notebook: by line, the R in its prose; and whether it has its outputs.
    prose: dict[int, list[str]] = field(default_factory=dict)
    is_unrun: bool = False
    #: What both sides were given, and whether the port works where it is run, as a project's does.
    invocation: Invocation = field(default_factory=Invocation)
    is_project: bool = False

    @property
    def counts(self) -> dict[str, int]:
        """The number of statements of each status. Set-up lines and skipped ones count nowhere."""
        counted = Status.CHECKED, Status.UNCHECKED, Status.LOADED, Status.DIFFERING, Status.FAILED
        each = {str(s): sum(step.status is s for step in self.steps) for s in counted}
        translated = each["checked"] + each["unchecked"]
        return {"statements": sum(each.values()), "translated": translated} | each

    @property
    def models(self) -> list[dict[str, Any]]:
        """Each model, with the lines of the stored values on which it rests, its own included."""
        return [
            {"line": line.line, "file": line.file, "name": name, "stored": _short(stored)}
            for name, line, stored in self.fits
        ]

    @property
    def fits(self) -> list[tuple[str, Place, frozenset[Place]]]:
        return [
            (
                name,
                at := step.statement.place,
                step.sources.stored | (set() if step.is_translated else {at}),
            )
            for step in self.steps
            for name in step.models
        ]

    def as_json(self) -> dict[str, Any]:
        details = [
            {
                "file": step.statement.file,
                "line": step.statement.first_line,
                "status": str(step.status),
                "r": step.statement.text,
                "python": "\n".join([*step.python, *step.loading]),
                "note": step.note,
                "draws": step.draws,
                "fell_back": step.fell_back,
                "rests_on_stored": _short(step.sources.stored),
                "follows_failed": _short(step.sources.failed),
                "follows_skipped": _short(step.sources.unfollowed),
            }
            for step in self.steps
        ]
        return {
            **self.counts,
            "supplied_seed": self.supplied_seed,
            "as_of": self.as_of,
            "project": self.is_project,
            "arguments": self.invocation.arguments,
            "environment": [*self.invocation.environment],
            "prose": [{"line": line, "has": names} for line, names in self.prose.items()],
            "files": [str(path) for path in self.files],
            "trials": None if self.trials is None else [vars(trial) for trial in self.trials],
            "models": self.models,
            "details": details,
        }
