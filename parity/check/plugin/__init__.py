"""The pytest plugin: the `r` fixture and ``--r=live|record|replay``.

It is loaded in every pytest run, so everything heavy is imported inside the fixtures.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from parity.check.plugin.recorder import FixtureSession, SharedR

_SESSION = pytest.StashKey["FixtureSession"]()
_PASSED = pytest.StashKey[bool]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("parity").addoption(
        "--r",
        choices=("live", "record", "replay"),
        help="where the r fixture's answers come from: live R, live R while recording them, "
        "or the recordings (default: live if R is installed, else replay)",
    )
    parser.addini("r_timeout", "seconds that one call of the r fixture may take", default="300")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "live_r: needs a live R; its answers are never recorded")
    config.pluginmanager.register(_Summary(), "parity-summary")


@pytest.fixture(scope="session")
def _shared_r(pytestconfig: pytest.Config) -> Iterator[SharedR]:
    from parity.check.plugin.recorder import SharedR

    shared = SharedR(pytestconfig.getoption("r"), float(pytestconfig.getini("r_timeout")))
    yield shared
    shared.close()


@pytest.fixture
def r(request: pytest.FixtureRequest, _shared_r: SharedR) -> Iterator[FixtureSession]:
    """R in a clean state, or its recorded answers, with eval, call, source and rpart."""
    __tracebackhide__ = True
    session = request.node.stash[_SESSION] = _shared_r.session_for(request.node)
    yield session
    session.finish(passed=request.node.stash.get(_PASSED, False))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, Any, Any]:
    report = yield
    session = item.stash.get(_SESSION, None)
    if session is None:
        return report
    # A test that caught the failure, skipped after it or is expected to fail has checked nothing.
    if (complaint := session.take_complaint()) and not report.failed:
        report.outcome, report.longrepr = "failed", complaint
        vars(report).pop("wasxfail", None)
    if report.failed and (printed := session.printed):
        report.sections.append(("Printed by R", printed))
    if report.when == "call":
        item.stash[_PASSED] = report.passed
    if report.when == "teardown":
        # On the report, the counts also reach the process that runs xdist's workers.
        report.r_answers = dict(session.answers)
        del item.stash[_SESSION]
    return report


class _Summary:
    def __init__(self) -> None:
        self.answers: Counter[str] = Counter()

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self.answers.update(getattr(report, "r_answers", {}))

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self.answers:
            line = f"R answers: {self.answers['live']} live, {self.answers['replayed']} replayed"
            recorded = self.answers["recorded"]
            terminalreporter.write_line(f"{line}, {recorded} recorded" if recorded else line)
