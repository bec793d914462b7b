"""The validation report in headless Chromium. Its name keeps it to `make test-page`."""

import subprocess

import pandas as pd
import pytest

from parity.check.report.facts import Check, Fingerprint, Note, Report, python_versions
from parity.check.report.page import write_page
from parity.check.same import examine
from parity.check.same.rules import make_rules
from tests.check.browser import chromium, measure

SHA = "0123456789abcdef" * 4


def report(name, gap=0.0, count=1):
    theirs = pd.DataFrame({name: [4321.75, 2.5], "id": [1, 2]})
    ours = theirs + pd.Series({name: gap, "id": 0})
    outcome = examine(ours, theirs, make_rules(1e-8, {name: 1e-6}, "align", "id"))
    return Report(
        title=name,
        comparisons=[Check.of(f"{name} {number}", outcome) for number in range(count)],
        not_compared=[Note(name, name)],
        files=[Fingerprint("input", name, SHA)],
        r={"R": "4.5.3"},
        python=python_versions(["pandas"]),
    )


@pytest.fixture
def look(tmp_path):
    def look(result, width=1100):
        write_page(result, tmp_path / "page.html")
        return measure(tmp_path, width)

    return look


@pytest.mark.parametrize("width", [1100, 380])
def test_a_pass_states_its_facts_and_no_data(look, width):
    page = look(report("score", 2e-7), width)
    for words in ("The same: 1 comparison passed", "2 x 2", "2e-07", "8e-08", "rows by id", SHA):
        assert words in page["text"]
    assert "4321" not in page["text"]
    assert (page["overflow"], page["loaded"]) == (0, [])


@pytest.mark.parametrize("name", ["<script>x()</script>", "</pre><img src=x>", "{{ 7 }} 身高 &lt;"])
def test_a_column_name_stays_text(look, name):
    page = look(report(name, 1.0))
    assert name in page["title"] and f"ours[{name!r}].loc[0]" in page["text"]
    assert not {"script", "img"} & set(page["tags"]) and page["loaded"] == []


def test_it_prints_whole_with_room_to_sign(tmp_path):
    write_page(report("score", 2e-7, count=40), tmp_path / "page.html")
    pdf = tmp_path / "page.pdf"
    chromium(tmp_path / "page.html", "--no-pdf-header-footer", f"--print-to-pdf={pdf}")
    text = subprocess.check_output(["pdftotext", "-layout", pdf, "-"], encoding="utf-8")
    pages = [page for page in text.split("\f") if "rows by id" in page]
    assert text.count("8e-08") == 40 and SHA in text and "Reviewed by" in text
    assert len(pages) > 1 and all("Tolerance" in page for page in pages)
