"""Every chart in this folder, on clean and on disturbed data. `make sweep-charts` runs it."""

from pathlib import Path

import pytest

from parity.base.shipped import shipped

pytestmark = pytest.mark.live_r


@pytest.mark.parametrize("name", ["base_graphics.R", "ggplot.R"])
def test_every_chart_shows_rs_data(ported, assert_checked, name):
    code = Path(__file__).with_name(name).read_text("utf-8")
    lab = ported(code, quick=False, data=[shipped("data")])
    assert_checked(name, lab.report)
    assert "skipped" not in lab.statuses
    print(name, lab.report.counts)
