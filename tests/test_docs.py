"""Run every page of the manual as a reader would, from top to bottom, in an empty folder.

Python blocks share one namespace, and `parity` commands are run. A block that starts with a file's
name in a comment is saved as that file. A text block right after a block must be in its output,
with `...` for lines left out. `<!-- not run -->` exempts the block below it.
"""

import doctest
import re
import shlex
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

from parity.check.causes.sklearn_learner import ROUTES_MISSING_VALUES

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(
    r"(?P<exempt><!-- not run -->\n)?```(?P<language>\w+)\n(?P<code>(?:.*\n)*?)```\n"
    r"(?:\n```text\n(?P<output>(?:.*\n)*?)```\n)?"
)
VERSION = re.compile(r"\b\d+\.\d+\.\d+\b")


def run_module(*arguments):
    done = subprocess.run([sys.executable, "-m", *arguments], capture_output=True, text=True)
    assert done.returncode == 0, f"{arguments}\n{done.stdout}{done.stderr}"
    return done.stdout


def run_block(language, code, namespace, capsys):
    """Return what the block prints."""
    if named := re.match(r"# (\w+\.(R|py))\n", code):
        Path(named[1]).write_text(code)
        return run_module("pytest", named[1]) if named[1].startswith("test_") else ""
    if language == "python":
        exec(compile(code, "<the page>", "exec"), namespace)
        return capsys.readouterr().out
    commands = [shlex.split(line, comments=True) for line in code.splitlines() if language == "sh"]
    return "".join(run_module(*words) for words in commands if words[:1] == ["parity"])


def plain(text):
    return " ".join(VERSION.sub("VERSION", text).split())


@pytest.mark.live_r
@pytest.mark.long
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_examples_run_and_print_what_is_shown(page, tmp_path, monkeypatch, capsys):
    if page.stem in ("README", "why-trees-differ") and not ROUTES_MISSING_VALUES:
        pytest.skip("the page shows a comparison that needs scikit-learn 1.8")
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    for block in BLOCK.finditer(page.read_text("utf-8")):
        if not block["exempt"]:
            printed = run_block(block["language"], block["code"], namespace, capsys)
            for shown in re.split(r"(?m)^ *\.\.\.$", block["output"] or ""):
                assert plain(shown) in plain(printed), printed
    plt.close("all")


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", BLOCK.sub("", page.read_text("utf-8")))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", BLOCK.sub("", page.read_text("utf-8"))):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\(docs/([\w-]+\.md)\)", PAGES[0].read_text("utf-8")))
    assert listed == {page.name for page in PAGES[1:]}


@pytest.mark.live_r
@pytest.mark.parametrize(
    "module",
    [
        ".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
        for file in sorted(ROOT.glob("parity/**/*.py"))
        if ">>> " in file.read_text("utf-8")
    ],
)
def test_docstring_examples(module, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, attempted = doctest.testmod(import_module(module))
    assert attempted and not failed
