import textwrap
import tomllib
from pathlib import Path

import pytest

import parity.porting.phases  # noqa: F401  Each port's process would import it anew.
from parity.porting.answers import Answers
from parity.porting.port import port
from parity.porting.translate.code import lines, python
from parity.porting.translate.rule_table import RULES


class Ported:
    """A lab that has been ported, with short ways to ask about it."""

    def __init__(self, report):
        self.report = report
        self.lab = report.files[0]
        self.folder = self.lab.parent
        self.python = self.lab.read_text("utf-8")

    def step(self, start):
        [step] = [step for step in self.report.steps if step.statement.text.startswith(start)]
        return step

    @property
    def statuses(self):
        return [str(step.status) for step in self.report.steps]

    def differences(self):
        """Run the written lab against R's recorded answers."""
        return {name: found for name, found in Answers(self.lab).check().items() if found}


@pytest.fixture
def ported(tmp_path):
    def port_code(code, quick=True, **options):
        (tmp_path / "lab.R").write_text(textwrap.dedent(code).lstrip("\n"), "utf-8")
        return Ported(port(tmp_path / "lab.R", tmp_path / "out", quick=quick, **options))

    return port_code


@pytest.fixture(scope="session")
def assert_checked():
    """Assert that R checked every statement of a file but those that not_checked.toml lists,
    and refused no plain form."""
    listed = tomllib.loads(Path(__file__).with_name("not_checked.toml").read_text("utf-8"))

    def check(name, report):
        found, notes = {}, []
        for step in report.steps:
            if step.status not in ("checked", "setup", "skipped"):
                start = step.statement.text.split("\n")[0][:40].strip()
                found.setdefault(str(step.status), []).append(start)
                notes.append(f"{start}: {step.note}")
        assert found == listed.get(name, {}), "\n".join(notes)
        assert not [(s.statement.text, s.fell_back) for s in report.steps if s.fell_back]

    return check


@pytest.fixture
def plant(monkeypatch):
    """Put a wrong rule in the table: a template with A and B for the first two arguments."""

    def enter(name, template, *statements):
        def rule(t, call):
            parts = dict(zip("AB", map(t.expression, call.operands), strict=False))
            for statement in statements:
                t.emit(lines(statement, **parts))
            return python(template, **parts)

        monkeypatch.setitem(RULES, name, rule)

    return enter
