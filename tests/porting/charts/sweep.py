"""Every chart in this folder, on clean and on disturbed data. `make sweep-charts` runs it."""

from pathlib import Path

import pytest

from parity.base.shipped import shipped

pytestmark = pytest.mark.live_r


@pytest.mark.parametrize("name", ["base_graphics.R", "ggplot.R"])
def test_every_chart_shows_rs_data(ported, name):
    code = Path(__file__).with_name(name).read_text("utf-8")
    lab = ported(code, quick=False, data=[shipped("data")])
    others = [s for s in lab.report.steps if s.status not in ("checked", "unchecked", "setup")]
    assert [(step.statement.text, step.note) for step in others] == []
    print(name, lab.report.counts)
