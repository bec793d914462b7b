"""Every line in idioms/ must be translated, and agree with R on clean and disturbed data."""

from pathlib import Path

import pytest

from parity.base.shipped import shipped

pytestmark = [pytest.mark.live_r, pytest.mark.long]

IDIOMS = sorted(Path(__file__).with_name("idioms").rglob("*.R"))


@pytest.mark.parametrize("file", IDIOMS, ids=lambda file: file.stem)
def test_idioms(ported, assert_checked, file):
    lab = ported(file.read_text(), quick=False, any_data=True, data=[shipped("data")])
    assert_checked(file.name, lab.report)
    assert "skipped" not in lab.statuses


def test_a_statement_that_is_no_longer_checked_is_found(ported, assert_checked):
    with pytest.raises(AssertionError, match="str"):
        assert_checked("preparing.R", ported("str(cars)").report)
