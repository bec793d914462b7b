"""Write the Python lab, its test and R's answers."""

import ast
import re
import site
import subprocess
import sys
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from pkgutil import iter_modules

import pandas as pd

from parity.base.errors import ParityError
from parity.porting.answers import expected_to_json
from parity.porting.translate.names import IMPORTS
from parity.porting.values.invocation import Invocation
from parity.porting.values.stored import ANSWERS, Pool, encoded
from parity.porting.verify.checks import OVERVIEW
from parity.porting.verify.pieces import Comment, Place, listed
from parity.porting.verify.script import Block
from parity.porting.verify.steps import Status, Step

_WIDTH = 88
_FIRST_WORD = re.compile(r"\s*[\w.]+")
_OWN_PICTURES = re.compile(r"(?m)^ *(parity\.(prp|\w*plot\w*)|(?!rlike\.)\S+\.(plot|partition))\(")
_CHANGES = re.compile(r"\] = ")
_AS_IN_PANDAS_3 = """\
# So that a change to a part of a table leaves the table alone, as it does from pandas 3 on.
if pd.__version__ < "3":
    pd.options.mode.copy_on_write = True"""
_TEST = '''"""Runs the lab, and holds its variables, output and files against R's. It needs no R.

You may rewrite the lab as you like. If a result changes, this names the line where that starts.
"""

from pathlib import Path

import pytest

from parity.porting.answers import Answers


@pytest.mark.parametrize("lab", {names!r})
def test_same_as_r(lab):
    if verdict := Answers(Path(__file__).with_name(lab)).verdict():
        pytest.fail(verdict, pytrace=False)


if __name__ == "__main__":
    raise SystemExit(pytest.main([__file__]))
'''


@dataclass(frozen=True)
class Section:
    """A block of the lab, with its statements and comments if it is code."""

    block: Block
    pieces: list[Step | Comment]


def module_name(stem: str) -> str:
    """Return a name for the Python file that hides no module, and that pytest does not collect."""
    libraries = [*site.getsitepackages(), str(Path(pd.__file__).parents[1])]
    installed = {module.name for module in iter_modules(libraries)}
    taken = {*sys.stdlib_module_names, *installed, "parity", "conftest"}
    stem = f"lab_{stem}" if stem.startswith(("test_", ".")) else stem
    return f"{stem}_lab" if stem in taken or stem.endswith("_test") else stem


def commented(text: str, start: str = "# ") -> list[str]:
    """Return any text as comment lines. Python ends a line at more characters than R does."""
    lines = text.splitlines() or [""]
    return [
        (start + "".join(c if c.isprintable() or c == "\t" else " " for c in line)).rstrip()
        for line in lines
    ]


def _lab_comment(comment: Comment) -> list[str]:
    return commented(comment.text.removeprefix("#"), "#")


def _heading(step: Step) -> str:
    if step.status is Status.LOADED:
        loads = "; R's result is loaded" if step.loading else ""
        loads = "; R's picture is shown" if "_picture(" in "".join(step.loading[-1:]) else loads
        return f"Not translated ({step.note}){loads}:"
    if step.status is Status.DIFFERING and not step.loading:
        return f"DIFFERS FROM R ({step.note}):"
    return {
        Status.DIFFERING: f"DIFFERS FROM R ({step.note}); R's result is loaded after it:",
        Status.FAILED: f"Failed in R ({step.note}):",
        Status.SKIPPED: "Skipped:",
        Status.SETUP: "Not translated; R's result is loaded:" if step.loading else "",
    }.get(step.status, "")


def _interleaved(
    step: Step, code: list[str], inner: list[Comment]
) -> tuple[list[str], list[Comment]]:
    """Put the comments of a loop or a function above the lines that start as theirs do in R.

    Also returns the comments for which there is no such line.
    """
    starts = [(_FIRST_WORD.match(line) or [""])[0].strip() for line in code]
    placed: dict[int, list[Comment]] = {}
    waiting, at = list(inner), 1
    for number, line in enumerate(
        step.statement.text.split("\n")[1:], step.statement.first_line + 1
    ):
        start = (_FIRST_WORD.match(line) or [""])[0].strip().replace(".", "_")
        start = "rlike.cat" if start == "cat" else start
        if start and start in starts[at:] and code[starts.index(start, at)].startswith(" "):
            at = starts.index(start, at) + 1
            placed[at - 1] = [
                c for c in waiting if step.statement.first_line < c.first_line <= number
            ]
            waiting = [comment for comment in waiting if comment not in placed[at - 1]]
    lines = []
    for at, line in enumerate(code):
        indent = line[: len(line) - len(line.lstrip())]
        lines += [indent + text for c in placed.get(at, ()) for text in _lab_comment(c)] + [line]
    return lines, waiting


def _step_lines(step: Step, inner: list[Comment], noted: set[Place]) -> list[str]:
    code = [*step.python, *step.loading]
    if step.status is Status.SKIPPED and not inner:
        return commented(f"Skipped: {step.note or step.statement.text}")
    if heading := _heading(step):
        lines = commented("\n".join(textwrap.wrap(heading, _WIDTH - 2)))
        lines += commented(step.statement.text, "#   ")
        after = [c for c in inner if c.first_line == step.statement.last_line]
        return [*(line for c in after for line in _lab_comment(c)), *lines, *code]
    code, above = _interleaved(step, "\n".join(code).split("\n") if code else [], inner)
    notes = [line for comment in above for line in _lab_comment(comment)]
    if step.is_translated and (failed := step.sources.failed - noted):
        noted |= failed
        where = listed(failed)
        notes += commented(f"Note: from here on, results follow from the failure at {where}.")
    if step.notes.dropped:
        left_out = f"Left out: {', '.join(step.notes.dropped)}"
        notes += commented("\n".join(textwrap.wrap(left_out, _WIDTH - 2)))
    if step.note.startswith("R's fault"):
        notes += commented("\n".join(textwrap.wrap(f"Note: {step.note}.", _WIDTH - 2)))
    if (
        len(notes) == len(code) == 1
        and "\n" not in code[0]
        and len(code[0] + notes[0]) < _WIDTH - 1
    ):
        return [f"{code[0]}  {notes[0]}"]
    return notes + code


def code_of(pieces: list[Step | Comment], noted: set[Place]) -> str:
    """Return a block's Python, with its comments and its blank lines.

    `noted` collects the failed lines whose consequences have been pointed out.
    """
    lines: list[str] = []
    last = 0
    for piece in pieces:
        if isinstance(piece, Comment):
            if piece.first_line > last:
                lines += [""] * (piece.first_line > last + 1) + _lab_comment(piece)
                last = piece.first_line
            continue
        first, end = piece.statement.first_line, piece.statement.last_line
        inner = [
            c
            for c in pieces
            if isinstance(c, Comment) and max(first, last + 1) <= c.first_line <= end
        ]
        lines += [""] * (first > last + 1) + _step_lines(piece, inner, noted)
        last = end
    return "\n".join(lines).strip("\n")


def imports_of(code: str) -> str:
    used = {node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)}
    groups = (("os", "sys", "time", "Path"), ("plt", "np", "pd"), ("parity", "rlike", "gg"))
    paragraphs = ("\n".join(IMPORTS[name] for name in group if name in used) for group in groups)
    return "\n\n".join(filter(None, paragraphs))


def formatted(text: str, name: str) -> bytes:
    command = [sys.executable, "-I", "-m", "ruff", "format", "--isolated", "--no-cache"]
    command += ["--target-version", "py311", "--stdin-filename", name]
    done = subprocess.run(command, input=text.encode(), capture_output=True)
    if done.returncode:
        raise ParityError(f"ruff could not format the lab: {done.stderr.decode().strip()}")
    return done.stdout


class Writer:
    def __init__(
        self,
        source: str,
        sections: list[Section],
        seed: int | None,
        reads: Iterable[str],
        sample_kind: str,
        own_files: list[str] | None,
    ) -> None:
        """`own_files` are those of a project's port that the project has not. A lab has None."""
        self._own_files = own_files or []
        self._source, self._sections, self._reads = source, sections, list(reads)
        self._steps = [p for section in sections for p in section.pieces if isinstance(p, Step)]
        noted: set[Place] = set()
        self._chunks = [self._from_here(code_of(section.pieces, noted)) for section in sections]
        kind = "" if sample_kind == "Rejection" else f", sample_kind={sample_kind!r}"
        self.settings = (
            []
            if seed is None
            else [
                f"# The R lab drew random numbers with no seed, so both sides got this one.\n"
                f"parity.set_seed({seed}{kind})"
            ]
        )
        if any(_CHANGES.search(line) for step in self._steps for line in step.python):
            self.settings.insert(0, _AS_IN_PANDAS_3)
        code = "\n".join([*self.settings, *self._chunks])
        self._opening = list(self.settings)
        if own_files is not None:
            self._opening[:0] = ["HERE = Path(__file__).parent"] * bool(own_files)
        elif (
            self._reads
            or "rlike.list_files" in code
            or any(step.loading or (step.expected and step.expected.files) for step in self._steps)
            or "plt.savefig" in code
        ):
            self._opening.insert(0, "os.chdir(Path(__file__).parent)")
        draws = "plt" in imports_of(code) or any(x.notes.draws or x.pages for x in self._steps)
        if _OWN_PICTURES.search(code):
            self._opening.append("parity.use_pyplot()")
        self._closing = ["plt.show()"] if draws else []
        #: The step behind each name in the answers.
        self.named: dict[str, Step] = {}

    def _from_here(self, code: str) -> str:
        for path in self._own_files:
            code = code.replace(f"({path!r}", f"(HERE / {path!r}")
        return code

    def _header(self) -> list[str]:
        code = "\n".join([*self._opening, *self._chunks, *self._closing])
        return [repr(f"{self._source}, ported from R by parity."), imports_of(code), *self._opening]

    def script(self) -> bytes:
        parts, file = [], ""
        for section, chunk in zip(self._sections, self._chunks, strict=True):
            block = section.block
            if chunk and block.file != file:
                parts += commented(f"---- {(file := block.file) or self._source} ----")
            parts.append(chunk if block.is_code else "\n".join(commented(block.text)))
        docstring, *rest = self._header()
        title = ast.unparse(ast.parse(docstring))
        return formatted(
            "\n\n".join(filter(None, [title, *rest, *parts, *self._closing])), "lab.py"
        )

    def answers(self, versions: dict[str, str], invocation: Invocation) -> bytes:
        """Return R's answers, each with the stretch of Python statements that must give it."""
        python, pool = _split(self._header()), Pool()
        steps: list[dict[str, object]] = []
        loaded: list[dict[str, object]] = []
        for step in self._steps:
            start = len(python)
            python += _split(map(self._from_here, step.python))
            stop = len(python)
            python += _split(map(self._from_here, step.loading))
            name = f"{step.statement.place}: {' '.join(step.statement.text.split()):.50}"
            name += f" ({len(steps) + 1})" if name in self.named else ""
            place = {"name": name, "start": start, "stop": stop}
            if step.expected:
                self.named[name] = step
                expected = expected_to_json(step.expected, pool)
                steps.append(place | {"expected": expected, "overview": step.note == OVERVIEW})
            elif step.stored and step.loading:
                expected = expected_to_json(step.stored, pool)
                loaded.append(place | {"stop": len(python), "expected": expected})
        python += self._closing
        content: dict[str, object] = {"versions": versions, "inputs": self._reads, "python": python}
        content["invocation"] = vars(invocation)
        return encoded(
            ANSWERS, content | {"steps": steps, "loaded": loaded, "values": pool.entries}
        )

    @staticmethod
    def test(labs: list[str]) -> bytes:
        return formatted(_TEST.format(names=labs), "test_lab.py")


def _split(lines: Iterable[str]) -> list[str]:
    return [ast.unparse(node) for node in ast.parse("\n".join(lines)).body]
