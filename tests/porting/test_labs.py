"""Ten labs in different styles, each ported and then run with no R."""

import ast
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from parity.base.shipped import shipped
from parity.porting.answers import Answers
from parity.porting.port import port
from parity.porting.translate.lab_syntax import called_in

pytestmark = [pytest.mark.live_r, pytest.mark.long]

LABS = sorted(Path(__file__).with_name("labs").iterdir())
RUN_ALL = """
import runpy, sys
import matplotlib.pyplot as plt
for lab in sys.argv[1:]:
    runpy.run_path(lab, run_name="__main__")
    for number in plt.get_fignums():
        plt.figure(number).draw_without_rendering()
    plt.close("all")
"""


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    folder = tmp_path_factory.mktemp("labs")
    return {lab.name: port(lab, folder / lab.stem, data=[shipped("data")]) for lab in LABS}


def without_r(tmp_path, *arguments):
    environment = os.environ | {"PARITY_HOME": str(tmp_path / "no_r"), "MPLBACKEND": "agg"}
    environment.pop("PARITY_R", None)
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)


def test_there_are_ten_and_two_are_documents():
    assert [lab.suffix for lab in LABS].count(".Rmd") == 2
    assert len(LABS) == 10


@pytest.mark.parametrize("name", [lab.name for lab in LABS])
def test_lab_is_translated_with_every_tree_and_loop_checked(reports, assert_checked, name):
    report = reports[name]
    assert_checked(name, report)
    central = [s for s in report.steps if called_in(s.statement.node) & {"rpart", "for", "while"}]
    assert central
    for step in central:
        assert step.status == "checked", step.statement.text
        assert not step.loading


def test_labs_run_and_draw_with_no_r(reports, tmp_path):
    done = without_r(tmp_path, "-c", RUN_ALL, *(report.files[0] for report in reports.values()))
    assert done.returncode == 0, done.stderr
    writer = reports["ports_of_call.R"]
    [theirs] = [text for s in writer.steps if s.expected for text in s.expected.files.values()]
    assert (writer.files[0].parent / "ports.csv").read_text() == theirs.replace('"', "")
    assert not list(tmp_path.iterdir())


def test_they_pass_as_rewrites_too(reports, tmp_path):
    for name, report in reports.items():
        lab = shutil.copytree(report.files[0].parent, tmp_path / name) / report.files[0].name
        lab.write_text(lab.read_text("utf-8") + "print('done')\n", "utf-8")
        assert Answers(lab).verdict() == ""


def test_their_tests_pass_with_no_r(reports, tmp_path):
    tests = [path for r in reports.values() for path in r.files if path.name.startswith("test_")]
    done = without_r(tmp_path, "-m", "pytest", "-q", "-p", "no:cacheprovider", *tests)
    notebooks = [path for r in reports.values() for path in r.files if path.suffix == ".ipynb"]
    assert f"{len(reports) + len(notebooks)} passed" in done.stdout, done.stdout
    assert done.returncode == 0


def test_notebook_has_the_prose_and_the_code_of_the_script(reports):
    script, notebook = reports["air_quality.Rmd"].files[:2]
    cells = [
        (c["cell_type"], "".join(c["source"])) for c in json.loads(notebook.read_text())["cells"]
    ]
    assert cells[0][0] == "markdown"
    assert cells[0][1].startswith("# Lab 6: trees and missing values\n")
    assert ("markdown", "Write your answer here.") in cells
    assert any(kind == "markdown" and "never run" in text for kind, text in cells)
    code = "\n".join(text for kind, text in cells if kind == "code")
    # A notebook displays a table, or leaves it as a cell's last value.
    shown = re.compile(r"^(?:print|display)\((.*)\)$")
    in_notebook, in_script = (
        [shown.sub(r"\1", ast.unparse(node)) for node in ast.parse(text).body]
        for text in (code, script.read_text())
    )
    only_for_a_script = ["import os", "from pathlib import Path", "os.chdir(Path(__file__).parent)"]
    only_for_a_script += ["import matplotlib.pyplot as plt", "parity.use_pyplot()"]  # To show().
    assert in_notebook == [line for line in in_script[1:-1] if line not in only_for_a_script]


def test_the_python_is_plain(reports):
    python = reports["cross_validation.R"].files[0].read_text()
    assert "parity.expect_plain(housing" in python and "n = len(housing)\n" in python
    assert "for k in range(1, K + 1):\n    # the rows to predict\n    held = " in python
    assert 'model = parity.rpart("medv ~ .", housing, cp=cp)' in python
