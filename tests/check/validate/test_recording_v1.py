"""A recording as a user has stored it. It is never made again."""

import shutil
from pathlib import Path

from parity.check.validate.validation import validate


def test_version_1_replays_with_no_r(tmp_path, monkeypatch):
    monkeypatch.setenv("PARITY_HOME", str(tmp_path / "nothing"))
    folder = tmp_path / "project"
    shutil.copytree(Path(__file__).with_name("recording_v1"), folder, copy_function=shutil.copyfile)

    def replay():
        options = {"arguments": ["d.csv"], "pairs": [("nrow(d)", "len(d)")], "replay": folder}
        return validate(folder / "a.R", folder / "a.py", **options)

    report = replay()
    assert (report.verdict, report.r_answers) == ("same", "replayed"), report
    names = {check.name for check in report.comparisons}
    assert names == {"d", "nrow(d) = len(d)", "out.csv", "printed output"}
    assert [(note.name, note.reason) for note in report.warnings] == [
        ("a.R:3", "NAs introduced by coercion")
    ]
    (folder / "a.py").write_text((folder / "a.py").read_text().replace("* 2", "* 4"))
    assert replay().comparisons[0].places == ["a.R:2", "a.py:6"]
