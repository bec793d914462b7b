"""Gather every `assert_same` of a pytest run, for ``--r-report`` and for JUnit's properties.

Each test's facts travel on its teardown report, and so reach the process that runs xdist's workers.
"""

from __future__ import annotations

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from parity.base.atomic_write import write_whole
from parity.base.opened import watch_files
from parity.check.report.facts import (
    Check,
    Fingerprint,
    Note,
    Report,
    numerical_modules,
    python_versions,
    shown_path,
)
from parity.check.report.opened import is_library

if TYPE_CHECKING:
    from parity.check.same import Outcome


class Gatherer:
    """Follows the tests that run in this process."""

    def __init__(self, root: Path, watch: bool) -> None:
        self._root = root.resolve()
        self._outcomes: list[tuple[Outcome, str, int]] = []
        self._read: set[Path] = set()
        self._written: set[Path] = set()
        self._prints: dict[tuple[Path, int], Fingerprint] = {}
        self._versions: dict[tuple[str, ...], dict[str, str]] = {}
        self._modules: dict[str, Path | None] = {}
        if watch:
            watch_files(self._touched)

    def witness(self, outcome: Outcome, file: str, line: int) -> None:
        self._outcomes.append((outcome, file, line))

    def _touched(self, path: Path, changing: bool) -> None:
        if changing:
            self._written.add(path)
        elif path not in self._written:
            self._read.add(path)

    def take(self, test: pytest.Item, sessions: list[Any]) -> dict[str, Any] | None:
        """Return the facts of a test that has ended; None if it compared nothing.

        The `sessions` are the values of its fixtures `r` and `r_script`.
        """
        outcomes, self._outcomes = self._outcomes, []
        if not outcomes:
            return None
        asked = (how for how in ("live", "replayed") if any(each.answers[how] for each in sessions))
        source = next(asked, "not asked")
        checks = [
            Check.of(f"{test.nodeid}, {_place(test, Path(file), line)}", outcome, source)
            for outcome, file, line in outcomes
        ]
        # A fixture or a module may have read a file on behalf of many tests.
        ours = {path for path in self._read | self._imported() if self._is_the_projects(path)}
        self._read = set(ours)
        paths = {test.path, *ours, *(path for each in sessions for path in each.inputs)}
        files = sorted({self._fingerprint(path) for path in paths if path.is_file()})
        modules = tuple(numerical_modules())
        if modules not in self._versions:
            self._versions[modules] = python_versions(modules)
        return {
            "comparisons": [asdict(check) for check in checks],
            "files": [asdict(file) for file in files],
            "r": {name: v for each in sessions for name, v in each.made_with.items()},
            "python": self._versions[modules],
        }

    def _imported(self) -> set[Path]:
        for name, module in list(sys.modules.items()):
            if name not in self._modules:
                file = getattr(module, "__dict__", {}).get("__file__")
                ours = isinstance(file, str) and self._is_the_projects(Path(file))
                self._modules[name] = Path(str(file)) if ours else None
        return {path for path in self._modules.values() if path}

    def _is_the_projects(self, path: Path) -> bool:
        if not path.is_relative_to(self._root) or is_library(path):
            return False
        parts = path.relative_to(self._root).parts
        return "r_recordings" not in parts and not any(part.startswith(".") for part in parts)

    def _fingerprint(self, path: Path) -> Fingerprint:
        key = path, path.stat().st_mtime_ns
        if key not in self._prints:
            self._prints[key] = Fingerprint.of(path, self._root)
        return self._prints[key]


def _place(test: pytest.Item, file: Path, line: int) -> str:
    return f"line {line}" if file == test.path else f"{file.name} line {line}"


def junit_properties(facts: dict[str, Any]) -> list[tuple[str, str]]:
    """Return a test's facts as pairs of a name and JSON."""
    properties = [("parity.comparison", json.dumps(check)) for check in facts["comparisons"]]
    properties += [("parity.file", json.dumps(file)) for file in facts["files"]]
    return properties + [(f"parity.{side}", json.dumps(facts[side])) for side in ("r", "python")]


class Reporter:
    """The plugin that writes the reports, in the process that sees every test's result."""

    def __init__(self, config: pytest.Config, paths: list[Path]) -> None:
        self._paths, self._start = paths, config.invocation_params.dir
        self._report = Report(config.rootpath.name)
        self._facts: dict[str, dict[str, Any] | None] = {}
        self._chosen = [
            f"{flag} {value}"
            for flag, value in (("-k", config.option.keyword), ("-m", config.option.markexpr))
            if value
        ]
        self._skipped: set[str] = set()

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self._report.problems.append(Note(report.nodeid, "could not be collected"))
        elif report.skipped:
            self._report.not_compared.append(Note(report.nodeid, "skipped"))

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed:
            where = "" if report.when == "call" else f" in its {report.when}"
            self._report.problems.append(Note(report.nodeid, f"the test failed{where}"))
        elif report.skipped:
            self._skipped.add(report.nodeid)
            reason = "failed, as was expected" if hasattr(report, "wasxfail") else "skipped"
            self._report.not_compared.append(Note(report.nodeid, reason))
        if report.when == "teardown":
            self._facts[report.nodeid] = getattr(report, "r_facts", None)

    def pytest_sessionfinish(self, exitstatus: int) -> None:
        from parity.check.report.page import write_page

        report = self._whole(exitstatus)
        for path in self._paths:
            if path.suffix.lower() == ".json":
                write_whole(path, report.to_json())
            else:
                write_page(report, path)

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        names = ", ".join(shown_path(path, self._start) for path in self._paths)
        terminalreporter.write_line(f"Wrote {names}. {self._report.summary}")

    def _whole(self, exitstatus: int) -> Report:
        report, files = self._report, set()
        made_with: dict[str, set[str]] = {}
        for facts in (facts for _, facts in sorted(self._facts.items()) if facts):
            report.comparisons += [Check(**check) for check in facts["comparisons"]]
            files |= {Fingerprint(**file) for file in facts["files"]}
            report.python |= facts["python"]
            for name, number in facts["r"].items():
                made_with.setdefault(name, set()).add(number)
        # Recordings may have been made with several versions.
        report.r = {name: " and ".join(sorted(numbers)) for name, numbers in made_with.items()}
        report.python = report.python or python_versions(())
        report.files = sorted(files, key=lambda file: (file.role != "script", file.path))
        silent = [test for test, facts in self._facts.items() if not facts]
        if count := len(set(silent) - self._skipped):
            tests = f"{count:,} test{'' if count == 1 else 's'}"
            report.not_compared.append(Note(tests, "made no call of assert_same"))
        report.not_compared += [Note(words, "chose the tests that ran") for words in self._chosen]
        if exitstatus not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED) or (
            exitstatus and not report.problems
        ):
            report.problems.append(Note("pytest", f"ended with status {int(exitstatus)}"))
        return report
