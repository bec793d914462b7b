"""The pytest plugin: `r` and `r_script`, ``--r=live|record|replay`` and ``--r-report``.

It is loaded in every pytest run, and must never stop one that does not use it. So everything heavy
is imported late, and this module uses only what old versions of pytest and pluggy have too.
"""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from parity.base.atomic_write import check_output
from parity.base.errors import ParityError
from parity.check.witnesses import WITNESSES

if TYPE_CHECKING:
    from parity.check.plugin.recorder import FixtureSession, SharedR
    from parity.check.plugin.reporting import Gatherer
    from parity.check.plugin.scripts import ScriptRunner

_OPTIONS: dict[str, dict[str, Any]] = {
    "r": {
        "dest": "parity_r",
        "choices": ("live", "record", "replay"),
        "help": "where the r fixture's answers come from: live R, live R while recording them, "
        "or the recordings (default: live if R is installed, else replay)",
    },
    "r-report": {
        "dest": "parity_r_report",
        "action": "append",
        "metavar": "FILE",
        "help": "write a report of every assert_same, as .html or .json; can be repeated",
    },
}


def pytest_addoption(parser: pytest.Parser) -> None:
    for name, settings in _OPTIONS.items():
        parser.getgroup("parity").addoption(f"--parity-{name}", **settings)
    parser.addini("r_timeout", "seconds that one call of the r fixture may take", default="300")


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(parser: pytest.Parser, args: list[str]) -> Iterator[None]:
    """Add the short options last, and only on demand: a project may have a ``--r`` of its own."""
    yield
    given = {str(word).partition("=")[0] for word in args}
    for name, settings in _OPTIONS.items():
        if given & {f"--{name}", "-h", "--help"} and _is_free(parser, f"--{name}"):
            alias = settings | {"help": f"the same as --parity-{name}"}
            parser.getgroup("parity").addoption(f"--{name}", **alias)


def _is_free(parser: pytest.Parser, option: str) -> bool:
    try:
        return bool(parser.parse_known_and_unknown_args([f"{option}=0"])[1])
    except pytest.UsageError:
        return False


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "live_r: needs a live R; its answers are never recorded")
    config.pluginmanager.register(_Run(config), "parity-run")


@pytest.fixture(scope="session")
def _shared_r(pytestconfig: pytest.Config) -> Iterator[SharedR]:
    _need_recent_pytest()
    from parity.check.plugin.recorder import SharedR

    run: Any = pytestconfig.pluginmanager.get_plugin("parity-run")
    mode, timeout = pytestconfig.getoption("parity_r"), float(pytestconfig.getini("r_timeout"))
    shared = SharedR(mode, timeout, run.gatherer is not None, run.terminal)
    yield shared
    shared.close()


@pytest.fixture
def r(request: pytest.FixtureRequest, _shared_r: SharedR) -> Iterator[FixtureSession]:
    """R in a clean state, or its recorded answers, with eval, call, source and rpart."""
    __tracebackhide__ = True
    run: Any = request.config.pluginmanager.get_plugin("parity-run")
    temporary = request.getfixturevalue("tmp_path") if "tmp_path" in request.fixturenames else None
    session = run.session = _shared_r.session_for(request.node, temporary)
    yield session
    session.finish(passed=run.passed)


@pytest.fixture(scope="module")
def r_script(request: pytest.FixtureRequest, _shared_r: SharedR) -> ScriptRunner:
    """Runs an R script once for all the tests of a module, or replays it, and gives its results."""
    from parity.check.plugin.scripts import ScriptRunner

    run: Any = request.config.pluginmanager.get_plugin("parity-run")
    mode = "live" if request.node.get_closest_marker("live_r") else _shared_r.mode
    return ScriptRunner(request.path, mode, _shared_r.timeout, run.scripts)


def _is_recent_pytest() -> bool:
    return hasattr(pytest, "version_tuple")  # It came with pytest 7.


def _need_recent_pytest() -> None:
    if not _is_recent_pytest():
        raise pytest.UsageError("parity's r fixture and --r-report need pytest 7 or newer")


class _Run:
    """What the plugin knows of one run of pytest, and of the test that is running."""

    def __init__(self, config: pytest.Config) -> None:
        self.session: FixtureSession | None = None
        self.passed = False
        self.answers: Counter[str] = Counter()
        #: The runs of scripts that no report has counted yet.
        self.scripts: Counter[str] = Counter()
        self.gatherer: Gatherer | None = None
        is_worker = hasattr(config, "workerinput")
        # Once tests run, pytest has taken over the standard descriptors.
        self.terminal = os.dup(2) if os.isatty(2) and not is_worker else None
        reports = config.getoption("parity_r_report")
        self.junit = bool(getattr(config.option, "xmlpath", None)) and _is_recent_pytest()
        if reports:
            _need_recent_pytest()
        if reports or self.junit:
            from parity.check.plugin.reporting import Gatherer, Reporter

            self.gatherer = Gatherer(config.rootpath, watch=bool(reports))
            WITNESSES.append(self.gatherer.witness)
            if reports and not is_worker:
                paths = [_report_path(config, name) for name in reports]
                config.pluginmanager.register(Reporter(config, paths), "parity-report")

    def pytest_unconfigure(self) -> None:
        if self.gatherer:
            WITNESSES.remove(self.gatherer.witness)
        if self.terminal is not None:
            os.close(self.terminal)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any, None]:
        outcome = yield
        if outcome.excinfo:
            return
        report, session = outcome.get_result(), self.session
        if session is not None:
            # A test that caught the failure, or skipped after it, has checked nothing.
            if (complaint := session.take_complaint()) and not report.failed:
                report.outcome, report.longrepr = "failed", complaint
                vars(report).pop("wasxfail", None)
            if report.failed and session.printed:
                report.sections.append(("Printed by R", session.printed))
        if report.when != "teardown":
            self.passed = report.when == "call" and report.passed
            return
        # On the report, these also reach the process that runs xdist's workers.
        if answers := self.scripts + (session.answers if session else Counter()):
            report.r_answers = dict(answers)
        self.session = None
        self.scripts.clear()
        runner = (getattr(item, "funcargs", None) or {}).get("r_script")
        sources = [each for each in (session, runner) if hasattr(each, "made_with")]
        if self.gatherer and (facts := self.gatherer.take(item, sources)):
            from parity.check.plugin.reporting import junit_properties

            report.r_facts = facts
            if self.junit:
                report.user_properties += junit_properties(facts)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self.answers.update(getattr(report, "r_answers", {}))

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self.answers:
            line = f"R answers: {self.answers['live']} live, {self.answers['replayed']} replayed"
            recorded = self.answers["recorded"]
            terminalreporter.write_line(f"{line}, {recorded} recorded" if recorded else line)


def _report_path(config: pytest.Config, name: str) -> Path:
    path = config.invocation_params.dir / os.path.expanduser(name)
    try:
        check_output(path, ".html", ".htm", ".json")
    except ParityError as error:
        raise pytest.UsageError(f"--r-report: {error}") from None
    if path.is_dir() or not path.parent.is_dir():
        raise pytest.UsageError(f"--r-report needs a file in a folder that exists, not {name!r}")
    return path
