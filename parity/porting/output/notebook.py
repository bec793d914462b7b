"""A lab as the cells of a Jupyter notebook."""

import ast
import json
import re
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from parity.porting.output import prose
from parity.porting.output.writer import Section, code_of, formatted, imports_of
from parity.porting.translate.lab_syntax import called_in, word
from parity.porting.values.forms import has_form, python_form
from parity.porting.verify.pieces import Block, Comment, Place
from parity.porting.verify.steps import Status, Step
from parity.rlang.runtime.arguments import words
from parity.rlang.runtime.base.maths import round_
from parity.rlang.syntax.expression import operands_of
from parity.rlang.values.lifting import is_data, lift
from parity.rlang.values.robject import RObject

Pieces = list[Step | Comment]
#: The calls of a port that give None, so that a notebook shows nothing for them.
_QUIET = re.compile(
    r"print|display|parity\.(set_seed|expect_plain)|.*\.(info|printcp|to_csv)"
    r"|rlike\.(cat|message|options|set_seed|write_\w+|\w+_picture|expect_unchanged|restore_\w+)"
)
#: Of what R prints, the classes that are displayed besides matrices.
_DISPLAYED = {"data.frame", "knitr_kable", "datatables", "ggplot", "patchwork"}
#: A paragraph of a script ends at its next output, once it has so many statements.
_LONG_CELL = 8
_UNRUN: dict[str, Any] = {"execution_count": None, "outputs": []}


@dataclass
class _Code:
    block: Block
    pieces: Pieces = field(default_factory=list)


class _Cells:
    """A notebook shows pictures at the end of their cell, so that ends with the page."""

    def __init__(self, sections: list[Section]) -> None:
        steps = [x for section in sections for x in section.pieces if isinstance(x, Step)]
        self._last = {page: step for step in steps for page in step.pages}
        self.cells: list[_Code | str] = []
        #: The pages that are unfinished, and the prose that waits for them.
        self._open: set[int] = set()
        self._waiting: list[str] = []
        self._code: _Code | None = None

    def end(self) -> None:
        if not self._open:
            self.cells, self._waiting, self._code = [*self.cells, *self._waiting], [], None

    def say(self, text: str) -> None:
        self._waiting.append(text)
        self.end()

    def take(self, section: Section, is_script: bool) -> None:
        """Take a block of code. In a script a blank line ends a cell, and a comment is prose."""
        line, comments, is_full = 0, list[str](), False
        if not (self._code and self._code.block.inline and section.block.inline):
            self.end()
        for piece in section.pieces:
            first = piece.statement.first_line if isinstance(piece, Step) else piece.first_line
            is_prose = isinstance(piece, Comment) and not prose.is_code(piece.text)
            if first > line and (is_full or (is_script and first > line + 1)):
                self.end()
            if (
                isinstance(piece, Comment)
                and is_script
                and is_prose
                and first > line
                and not self._open
            ):
                comments += [*["#"] * (first > line + 1), piece.text]
                line = first
                continue
            if comments:
                self.say(prose.from_comments(comments))
            self._add(section.block, piece)
            comments = []
            if isinstance(piece, Step):
                is_long = is_script and len(self._code.pieces if self._code else ()) >= _LONG_CELL
                is_full = bool(piece.pages or (is_long and piece.shown)) or (
                    is_full and first <= line
                )
                line = piece.statement.last_line
            else:
                is_full, line = is_full and first <= line, max(line, first)
        if comments:
            self.say(prose.from_comments(comments))

    def _add(self, block: Block, piece: Step | Comment) -> None:
        match self._code.pieces[-1:] if self._code else [], piece:
            case [Step(statement, Status.SETUP, python=[])], Comment(line):
                if line <= statement.last_line:  # It is about a line that the port has not.
                    return
        if self._code is None:
            self.cells.append(code := _Code(block))
            self._code = code
        self._code.pieces.append(piece)
        if isinstance(piece, Step):
            self._open = {x for x in (*self._open, *piece.pages) if self._last[x] is not piece}


def _inline_text(section: Section) -> str | None:
    """Return what knitr writes in the place of inline code, if that is known."""
    steps = [piece for piece in section.pieces if isinstance(piece, Step)]
    if not steps or steps[-1].status in (Status.FAILED, Status.SKIPPED):
        return None
    if not (shown := steps[-1].shown):
        return ""
    if not has_form(shown[-1]) or not is_data(value := python_form(shown[-1])):
        return None
    if lift(value).type == "list":
        return None
    return ", ".join(words(round_(value, 7) if lift(value).type == "double" else value))


def _with_values(text: str, following: list[Section]) -> str:
    own = []
    for section in following:
        if section.block.inline is None:
            break
        own.append((section.block.inline, _inline_text(section)))
    for (start, stop), value in reversed(own):
        text = text if value is None else text[:start] + value + text[stop:]
    return text


def _is_displayed(value: RObject) -> bool:
    classes = {*value.classes, *(value.data if "port_opaque" in value.classes else ())}
    is_chart = "port_digest" in value.classes and "layers" in value.data[0].names
    return is_chart or bool(classes & _DISPLAYED) or np.size(value.attr("dim").data) == 2


def _displaying(piece: Step | Comment) -> Step | Comment:
    if not isinstance(piece, Step) or len(piece.shown) != 1 or not _is_displayed(piece.shown[0]):
        return piece
    python, loading = (
        [re.sub(r"\Aprint\(", "display(", line) for line in lines]
        for lines in (piece.python, piece.loading)
    )
    return replace(piece, python=python, loading=loading)


def _with_last_value(code: str) -> str:
    """Leave a last table for the notebook to show, and keep it from showing any other value."""
    match ast.parse(code).body[-1:]:
        case [ast.Expr(ast.Call(function, given)) as last]:
            old, name = ast.get_source_segment(code, last) or "", ast.unparse(function)
            new = ast.unparse(given[0]) if name == "display" else old
            new += "" if _QUIET.fullmatch(name) else ";"
            before, _, after = code.rpartition(old)
            return before + new + after
    return code


def _hiding(block: Block) -> dict[str, Any]:
    """Return the metadata that says what knitr would have hidden."""
    is_quiet = not block.include or block.inline is not None
    hidden = {
        "hide-input": not block.echo,
        "hide-text": block.results == "hide",
        "hide-pictures": block.fig_show == "hide",
    }
    tags = [tag for tag, is_so in hidden.items() if is_so or is_quiet]
    folded = {"source_hidden": "hide-input" in tags, "outputs_hidden": is_quiet}
    return {"tags": tags, "jupyter": folded} if tags else {}


def without_hidden(notebook: bytes) -> bytes:
    """Return a notebook that has run, less the text and the pictures that knitr would hide."""
    content = json.loads(notebook)
    for cell in content["cells"]:
        tags = cell["metadata"].get("tags", ())
        for output in list(cell.get("outputs", ())):
            tag = "hide-pictures" if "image/png" in output.get("data", ()) else "hide-text"
            if tag in tags and output["output_type"] != "error":
                cell["outputs"].remove(output)
    return _dumped(content).encode()


def _dumped(content: dict[str, Any]) -> str:
    return json.dumps(content, indent=1, ensure_ascii=False) + "\n"


def notebook_of(sections: list[Section], settings: list[str], is_script: bool) -> bytes:
    """Return the notebook, without outputs. `settings` go before the lab's first statement."""
    found = _Cells(sections)
    for at, section in enumerate(sections):
        if section.block.is_code:
            found.take(section, is_script)
        else:
            text = _with_values(section.block.text, sections[at + 1 :])
            found.say(prose.without_attributes(text if at else prose.titled(text)))
    found.end()
    cells: list[tuple[str, str, dict[str, Any]]] = []
    noted: set[Place] = set()
    for cell in found.cells:
        if isinstance(cell, _Code):
            code = _with_last_value(code_of([*map(_displaying, cell.pieces)], noted))
            cells += [("code", code, _hiding(cell.block))] if code else []
        elif cell and cells and cells[-1][0] == "markdown":
            cells[-1] = "markdown", f"{cells[-1][1]}\n\n{cell}", {}
        elif cell:
            cells.append(("markdown", cell, {}))
    code = "\n".join([*settings, *(text for kind, text, _ in cells if kind == "code")])
    if opening := "\n\n".join(filter(None, [imports_of(code), *settings])):
        first = next((at for at, cell in enumerate(cells) if cell[0] == "code"), len(cells))
        cells.insert(first, ("code", opening, {}))
    written: list[dict[str, Any]] = [
        {"cell_type": kind, "id": f"cell-{at}", "metadata": about, "source": text.splitlines(True)}
        | (_UNRUN if kind == "code" else {})
        for at, (kind, text, about) in enumerate(cells, 1)
    ]
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    metadata = {"kernelspec": kernel, "language_info": {"name": "python"}}
    content = {"cells": written, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return formatted(_dumped(content), "lab.ipynb")


def prose_about_r(sections: list[Section], lab: str) -> dict[int, list[str]]:
    """Return what each paragraph has of R, by its line in the lab."""
    found: dict[int, list[str]] = {}
    pieces = (piece for section in sections for piece in section.pieces)
    nodes = [x.statement.node for x in pieces if isinstance(x, Step) and x.statement.node]
    functions = {name for node in nodes for name in called_in(node)}
    functions |= {word(x) or "" for node in nodes for x in operands_of(node, "library", "require")}
    lines, start = lab.split("\n"), 0
    for section in (section for section in sections if not section.block.file):
        if not section.block.is_code:
            for paragraph, names in prose.mentions(section.block.text, functions):
                opening = paragraph.strip().partition("\n")[0]
                places = (at for at in range(start, len(lines)) if opening in lines[at])
                start = next(places, max(start, section.block.first_line - 1))
                found.setdefault(start + 1, []).extend(names)
        for comment in (piece for piece in section.pieces if isinstance(piece, Comment)):
            is_code = prose.is_code(comment.text)
            for names in (
                [["R code"]] if is_code else dict(prose.mentions(comment.text, functions)).values()
            ):
                found.setdefault(comment.first_line, []).extend(names)
    return {line: list(dict.fromkeys(found[line])) for line in sorted(found)}
