"""R's recorded answers, and the run of a ported lab against them that its test makes."""

import ast
import gc
import json
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from parity.base.atomic_write import PathLike
from parity.base.confinement import guard_files
from parity.porting.values.invocation import Invocation
from parity.porting.values.matching import Matcher
from parity.porting.values.stored import ANSWERS, Pool, decoded
from parity.porting.verify.checks import close_figures, mismatches, observe, working_in
from parity.porting.verify.expected import Expected
from parity.porting.verify.preload import preload
from parity.porting.verify.referee.cells import as_script
from parity.porting.verify.referee.source import names_set
from parity.porting.verify.referee.verdict import Answer, Difference, Referee
from parity.rlang.rng import get_state
from parity.rlang.runtime.generics import load_methods
from parity.rlang.values.robject import RObject

ANSWERS_FILE = "r_answers.json"


def expected_to_json(expected: Expected, pool: Pool) -> dict[str, Any]:
    return vars(expected) | {
        "variables": {name: pool.add(value) for name, value in expected.variables.items()},
        "shown": [pool.add(value) for value in expected.shown],
        "watched": {name: pool.add(value) for name, value in expected.watched.items()},
        "stream": None if expected.stream is None else pool.add(expected.stream),
    }


def _expected_from_json(content: dict[str, Any], pool: Pool) -> Expected:
    stream: RObject | None = None if content["stream"] is None else pool.get(content["stream"])
    return replace(
        Expected(**content),
        variables={name: pool.get(number) for name, number in content["variables"].items()},
        shown=[pool.get(number) for number in content["shown"]],
        watched={name: pool.get(number) for name, number in content.get("watched", {}).items()},
        stream=stream,
    )


class Answers:
    """What R computed for a lab that ``parity port`` wrote.

    Parameters
    ----------
    lab
        The Python file or the notebook. The answers are read from the same folder.
    """

    def __init__(self, lab: PathLike) -> None:
        self._lab = Path(lab).resolve()
        self._content = decoded(ANSWERS, self._lab.with_name(ANSWERS_FILE))
        self._pool = Pool(self._content["values"])
        #: For a notebook, its code as a script, and the place of each line of that.
        self._cells = as_script(self._lab) if self._lab.suffix == ".ipynb" else None
        self._ported = [ast.parse(text).body[0] for text in self._content["python"]]

    @property
    def statements(self) -> list[str]:
        """A name for each statement that is checked: its line and its start in R."""
        return [step["name"] for step in self._content["steps"]]

    def verdict(self) -> str:
        """Run the lab on a copy of its data, and say where it first differs from R, if it does."""
        if not (found := self.differences()):
            return ""
        script = self._cells[0] if self._cells else self._lab.read_text("utf-8", "replace")
        first, colon = found[0], ", " if self._cells else ":"
        place = self._cells[1][first.line - 1] if self._cells else first.line
        parts = [
            f"{self._lab.name}{colon}{place}: the first difference from R arises in this line",
            "    " + script.split("\n")[first.line - 1].strip(),
            *(
                [f"or in one that leads to it: {self._listed(first.others)}"]
                if first.others
                else []
            ),
            f"R, {first.statement}",
            first.text,
        ]
        if later := sorted({other.line for other in found} - {first.line}):
            parts.append(f"Mend this first. Other differences show in: {self._listed(later)}")
        return "\n".join(parts)

    def _listed(self, lines: Sequence[int]) -> str:
        if self._cells:
            return "; ".join(self._cells[1][line - 1] for line in lines)
        return f"line{'s' * (len(lines) > 1)} {', '.join(map(str, lines))}"

    def check(self) -> dict[str, list[str]]:
        """Return the `differences` by the statement of R's in which each arises."""
        results: dict[str, list[str]] = {name: [] for name in self.statements}
        for found in self.differences():
            # A loaded statement has no name among `statements`, and its difference must be seen.
            name = found.statement if found.statement in results else next(iter(results), "")
            results.setdefault(name, []).append(f"{self._lab.name}:{found.line}: {found.text}")
        return results

    def differences(self) -> list[Difference]:
        """Run the lab on a copy of its data, and return its differences from R, the first first.

        A lab that is as it was ported must have every effect of each of R's statements. One that
        has been edited, and a notebook, must end with R's variables and files, and show R's values
        in order.
        """
        if self._cells:
            with self._scratch() as copy:
                (script := copy / f"{self._lab.name}.py").write_text(self._cells[0], "utf-8")
                return Referee(script, self._ported, self._answers()).differences()
        if list(map(ast.dump, self._body())) != list(map(ast.dump, self._ported)):
            with self._scratch():
                return Referee(self._lab, self._ported, self._answers()).differences()
        return [
            Difference(line, (), name, text) for name, line, texts in self.steps() for text in texts
        ]

    def steps(self) -> Iterator[tuple[str, int, list[str]]]:
        """Run a lab that is as it was ported. Yield each statement, its line and what differs."""
        body = self._body()
        code = [compile(ast.Module([part], []), self._lab, "exec") for part in body]
        done = 0
        with self._scratch() as copy:
            namespace = {"__name__": "__main__", "__file__": str(copy / self._lab.name)}
            for step in self._content["steps"]:
                start, stop = step["start"], step["stop"]
                observe(code[done:start], namespace)
                observed, done = observe(code[start:stop], namespace), stop
                expected = _expected_from_json(step["expected"], self._pool)
                found = mismatches(expected, observed, namespace, Matcher())
                close_figures(keep_last=True)
                yield step["name"], body[max(stop - 1, 0)].lineno, found
            observe(code[done:], namespace)

    def _body(self) -> list[ast.stmt]:
        return ast.parse(self._lab.read_bytes(), self._lab).body

    @contextmanager
    def _scratch(self) -> Iterator[Path]:
        """Work in a copy of the lab's inputs. The user may have deleted those it needs no more."""
        with tempfile.TemporaryDirectory() as scratch:
            for path in self._content["inputs"]:
                if (self._lab.parent / path).is_file():
                    Path(scratch, path).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(self._lab.parent / path, Path(scratch, path))
            given = self._content.get("invocation", {"script": self._lab.name})
            with working_in(Path(scratch), Invocation(**given), is_finished=True):
                yield Path(scratch)

    def _answers(self) -> list[Answer]:
        """Return R's answers in order, with an empty one for each statement that has none."""
        answers = []
        for step in (*self._content["steps"], *self._content.get("loaded", ())):
            expected = _expected_from_json(step["expected"], self._pool)
            if step.get("overview"):
                expected = replace(expected, shown=[], text=None)
            answers.append(Answer(step["name"], range(step["start"], step["stop"]), expected))
        for at in set(range(len(self._ported))).difference(*(x.places for x in answers)):
            if names_set(self._ported[at]):
                unknown = Expected(watch_stream=False)
                answers.append(Answer("a line that is not checked", range(at, at + 1), unknown))
        return sorted(answers, key=lambda answer: answer.places.start)


if __name__ == "__main__":
    # `port` runs the finished lab so, in a process of its own, and reads a line for each statement.
    gc.set_threshold(100_000)  # See `cli.main.program`.
    guard_files()
    load_methods()
    preload(sys.argv[1:])
    get_state()  # It loads the engine.
    for statement, _, differences in Answers(os.fsdecode(sys.stdin.buffer.read())).steps():
        print(json.dumps([statement, differences]), flush=True)
    os._exit(0)  # The port would only wait while the libraries are taken apart.
