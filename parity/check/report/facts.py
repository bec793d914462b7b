"""What a report states. All of it is plain data, so that it can pass between processes."""

from __future__ import annotations

import hashlib
import json
import os
import platform
import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from parity import __version__

if TYPE_CHECKING:
    from parity.check.same import Outcome

FORMAT, VERSION = "parity-validation", 1
#: The libraries whose version can decide a number, whoever imports them.
_NUMERICAL = ("numpy", "pandas", "scipy", "statsmodels", "sklearn", "lifelines", "polars")
_DISTRIBUTIONS = {"sklearn": "scikit-learn", "sksurv": "scikit-survival"}


@dataclass(frozen=True)
class Check:
    """One comparison. Only its `message` holds values, and only if it failed."""

    name: str
    same: bool
    size: str = ""
    #: The number of values that were compared.
    values: int = 0
    #: The tolerances; None where only exact equality passes.
    rtol: float | None = None
    atol: float | None = None
    #: The ``rtol`` and ``atol`` of each column or field that has its own.
    tolerances: dict[str, dict[str, float]] = field(default_factory=dict)
    labels: str = "exact"
    keys: list[str] = field(default_factory=list)
    largest_absolute_gap: float | None = None
    largest_relative_gap: float | None = None
    #: Where R's side came from: "live", "replayed", or "not asked".
    r: str = "live"
    message: str = ""
    #: Whether it passed with no tolerance at all.
    identical: bool = False
    #: How many cells differ in each column.
    columns: dict[str, int] = field(default_factory=dict)
    #: For a model's result that differs, the largest gap of each input that is close but not equal.
    close_inputs: dict[str, float] = field(default_factory=dict)
    #: Its place in the order in which Python computed the results, from 1.
    order: int | None = None
    #: The statement of each script that last changed it or, if it differs, from which on it does.
    r_file: str | None = None
    r_line: int | None = None
    r_last_line: int | None = None
    python_file: str | None = None
    python_line: int | None = None
    python_last_line: int | None = None

    @property
    def places(self) -> list[str]:
        """R's statement and Python's, such as ``a.R:3`` or ``a.py:7-9``."""
        both = (
            (self.r_file, self.r_line, self.r_last_line),
            (self.python_file, self.python_line, self.python_last_line),
        )
        return [
            f"{file}:{line}{f'-{last}' if last != line else ''}"
            for file, line, last in both
            if file
        ]

    @classmethod
    def of(cls, name: str, outcome: Outcome, r: str = "live") -> Check:
        rules, tally = outcome.rules, outcome.rules.tally
        inner = {name: rules.inside(name) for name in sorted(tally.named)}
        own = {name: {"rtol": each.rtol, "atol": each.atol} for name, each in inner.items()}
        exact = tally.absolute is None
        return cls(
            name=name,
            same=not outcome.found,
            size=outcome.size,
            values=tally.values,
            rtol=None if exact else rules.rtol,
            atol=None if exact else rules.atol,
            tolerances={
                name: limits
                for name, limits in own.items()
                if limits != {"rtol": rules.rtol, "atol": rules.atol}
            },
            labels=rules.labels,
            keys=sorted(tally.keys),
            largest_absolute_gap=tally.absolute,
            largest_relative_gap=tally.relative,
            r=r,
            message=outcome.message,
            identical=not outcome.found and not tally.absolute,
            columns=tally.columns,
        )


@dataclass(frozen=True)
class Note:
    """Something that was not compared, or that went wrong."""

    name: str
    reason: str


@dataclass(frozen=True, order=True)
class Fingerprint:
    #: "script" or "input"; for an output, the language that wrote it.
    role: str
    path: str
    sha256: str

    @classmethod
    def of(cls, path: Path, start: Path) -> Fingerprint:
        """Return the SHA-256 of a file, named from the folder `start`."""
        role = "script" if path.suffix.lower() in (".r", ".py") else "input"
        with path.open("rb") as file:
            return cls(
                role, shown_path(path, start), hashlib.file_digest(file, "sha256").hexdigest()
            )


@dataclass
class Report:
    """A whole validation."""

    title: str
    comparisons: list[Check] = field(default_factory=list)
    not_compared: list[Note] = field(default_factory=list)
    #: Of those, the names of what both sides have and the user did not leave out.
    unverified: list[str] = field(default_factory=list)
    #: Why the run as a whole cannot pass, such as a script that failed.
    problems: list[Note] = field(default_factory=list)
    files: list[Fingerprint] = field(default_factory=list)
    outputs: list[Fingerprint] = field(default_factory=list)
    #: R's warnings, by their line; and its start-up files and what departs from renv.lock.
    warnings: list[Note] = field(default_factory=list)
    set_up: list[Note] = field(default_factory=list)
    command: str = ""
    #: The versions on each side, and where that side ran.
    r: dict[str, str] = field(default_factory=dict)
    python: dict[str, str] = field(default_factory=dict)
    date: str = field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="seconds"))

    @property
    def verdict(self) -> Literal["same", "different", "incomplete"]:
        if not all(check.same for check in self.comparisons):
            return "different"
        return "same" if self.comparisons and not self.problems + self.gaps else "incomplete"

    @property
    def gaps(self) -> list[Note]:
        """What keeps the verdict from being "the same" until it is compared or left out."""
        return [note for note in self.not_compared if note.name in self.unverified]

    @property
    def left_out(self) -> list[Note]:
        """All else that was not compared."""
        return [note for note in self.not_compared if note.name not in self.unverified]

    @property
    def summary(self) -> str:
        """The verdict as a sentence."""
        total, failed = len(self.comparisons), sum(not check.same for check in self.comparisons)
        counted = f"{total:,} comparison{'' if total == 1 else 's'}"
        left = f" Not compared: {len(self.left_out):,}." if self.left_out else ""
        if failed:
            unmade = f", and {len(self.gaps):,} could not be made" if self.gaps else ""
            return f"Different: {failed:,} of {counted} failed{unmade}.{left}"
        if not total:
            return "Incomplete: nothing was compared."
        if self.unverified:
            return f"Incomplete: {counted} passed, and {len(self.gaps):,} could not be made.{left}"
        if self.problems:
            return f"Incomplete: {counted} passed, but the run did not.{left}"
        return f"The same: {counted} passed.{left}"

    @property
    def r_answers(self) -> str:
        """Whether R was live or replayed."""
        sources = {check.r for check in self.comparisons} - {"not asked"}
        return " and ".join(sorted(sources)) or ("live" if self.r else "not asked")

    def to_json(self) -> str:
        head = {"format": FORMAT, "version": VERSION, "verdict": self.verdict}
        return json.dumps(head | {"r_answers": self.r_answers} | asdict(self), indent=2) + "\n"


def shown_path(path: Path, start: Path) -> str:
    """Return a path from a folder, with forward slashes."""
    same_drive = path.drive.lower() == start.drive.lower()
    return Path(os.path.relpath(path, start) if same_drive else path).as_posix()


def python_versions(modules: Iterable[str]) -> dict[str, str]:
    """Return the versions of Python, parity and the libraries that provide these modules."""
    found = {"Python": platform.python_version(), "platform": platform.platform()}
    found["parity"] = __version__
    for module in sorted(set(modules) - {"parity", ""} - sys.stdlib_module_names):
        name = _DISTRIBUTIONS.get(module, module)
        with suppress(PackageNotFoundError):  # The project's own modules have their SHA-256.
            found[name] = version(name)
    return found


def numerical_modules() -> list[str]:
    """Return the numerical libraries that this process has imported."""
    return [name for name in _NUMERICAL if name in sys.modules]
