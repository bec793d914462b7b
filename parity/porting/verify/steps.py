"""What became of each statement of a lab."""

from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any

from parity.porting.verify.checks import Expected
from parity.porting.verify.trace import Statement


class Status(StrEnum):
    CHECKED = "checked"
    UNCHECKED = "unchecked"
    LOADED = "loaded"
    DIFFERING = "differing"
    FAILED = "failed"
    SKIPPED = "skipped"
    SETUP = "setup"


@dataclass
class Step:
    statement: Statement
    status: Status
    #: Why it has that status, where that needs saying.
    note: str = ""
    #: The translation, and what it is held against.
    python: list[str] = field(default_factory=list)
    expected: Expected = field(default_factory=Expected)
    #: The lines that load R's results, after the translation or in its place.
    loading: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Report:
    """The result of a port."""

    steps: list[Step]
    #: The files that were written, the Python lab first.
    files: list[Path]
    #: The seed that both sides were given because the lab set none, or None.
    supplied_seed: int | None

    @property
    def counts(self) -> dict[str, int]:
        """The number of statements of each status. Set-up lines and skipped ones count nowhere."""
        counted = Status.CHECKED, Status.UNCHECKED, Status.LOADED, Status.DIFFERING, Status.FAILED
        each = {str(s): sum(step.status is s for step in self.steps) for s in counted}
        translated = each["checked"] + each["unchecked"]
        return {"statements": sum(each.values()), "translated": translated} | each

    def as_json(self) -> dict[str, Any]:
        details = [
            {
                "line": step.statement.first_line,
                "status": str(step.status),
                "r": step.statement.text,
                "python": "\n".join([*step.python, *step.loading]),
                "note": step.note,
            }
            for step in self.steps
        ]
        files = [str(path) for path in self.files]
        return {
            **self.counts,
            "supplied_seed": self.supplied_seed,
            "files": files,
            "details": details,
        }
