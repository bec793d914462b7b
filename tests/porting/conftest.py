import textwrap

import pytest

from parity.porting.answers import Answers
from parity.porting.port import port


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
    def port_code(code, **options):
        (tmp_path / "lab.R").write_text(textwrap.dedent(code).lstrip("\n"), "utf-8")
        return Ported(port(tmp_path / "lab.R", tmp_path / "out", **options))

    return port_code
