"""Every line in idioms/ must be translated, and agree with R on clean and disturbed data."""

from pathlib import Path

import pytest

from parity.base.shipped import shipped

pytestmark = [pytest.mark.live_r, pytest.mark.long]

IDIOMS = sorted(Path(__file__).with_name("idioms").rglob("*.R"))


@pytest.mark.parametrize("file", IDIOMS, ids=lambda file: file.stem)
def test_idioms(ported, file):
    lab = ported(file.read_text(), quick=False, data=[shipped("data")])
    others = [s for s in lab.report.steps if s.status not in ("checked", "unchecked", "setup")]
    assert [(step.statement.text, step.note) for step in others] == []
