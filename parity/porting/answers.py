"""R's recorded answers, and the run of a ported lab against them that its test makes."""

import ast
import json
import shutil
import sys
import tempfile
from collections.abc import Callable
from dataclasses import replace
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from parity.base.atomic_write import PathLike
from parity.base.confinement import guard_files
from parity.porting.values.matching import Matcher
from parity.porting.values.stored import ANSWERS, Pool, decoded
from parity.porting.verify.checks import Expected, close_figures, mismatches, observe, working_in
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
        The Python file. The answers are read from the same folder.
    """

    def __init__(self, lab: PathLike) -> None:
        self._lab = Path(lab).resolve()
        self._content = decoded(ANSWERS, self._lab.with_name(ANSWERS_FILE))

    @property
    def statements(self) -> list[str]:
        """A name for each statement that is checked: its line and its start in R."""
        return [step["name"] for step in self._content["steps"]]

    def check(
        self, report: Callable[[str, list[str]], None] = lambda statement, differences: None
    ) -> dict[str, list[str]]:
        """Run the lab on a copy of its data, and return each statement's differences from R.

        The lab may have been edited: its statements are lined up with those that were ported.
        `report` is told of each statement as soon as it has run.
        """
        content, pool = self._content, Pool(self._content["values"])
        body = ast.parse(self._lab.read_bytes(), self._lab).body
        code = [compile(ast.Module([part], []), self._lab, "exec") for part in body]
        ported = [ast.dump(ast.parse(text).body[0]) for text in content["python"]]
        starts, stops = _lined_up(ported, [ast.dump(part) for part in body])
        results: dict[str, list[str]] = {}
        done = 0
        with tempfile.TemporaryDirectory() as scratch:
            copy = Path(scratch)
            for path in content["inputs"]:
                (copy / path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(self._lab.parent / path, copy / path)
            namespace = {"__name__": "__main__", "__file__": str(copy / self._lab.name)}
            with working_in(copy):
                for step in content["steps"]:
                    start = max(starts[step["start"]], done)
                    stop = max(stops[step["stop"]], start)
                    observe(code[done:start], namespace)
                    observed, done = observe(code[start:stop], namespace), stop
                    match = Matcher()
                    expected = _expected_from_json(step["expected"], pool)
                    results[step["name"]] = mismatches(expected, observed, namespace, match)
                    close_figures(keep_last=True)
                    report(step["name"], results[step["name"]])
                observe(code[done:], namespace)
        return results


def _lined_up(ported: list[str], current: list[str]) -> tuple[list[int], list[int]]:
    """Return for each gap between ported statements where the next starts and the last one ends.

    What has been added lies between the two.
    """
    starts, stops = [], [0]
    blocks = SequenceMatcher(None, ported, current, autojunk=False).get_opcodes()
    for _, first, last, now_first, now_last in blocks:
        places = [min(now_first + step, now_last) for step in range(last - first)]
        starts += places
        stops += [*places[1:], now_last] if places else []
    return [*starts, stops[-1]], stops


if __name__ == "__main__":
    # `port` runs the finished lab so, in a process of its own, and reads a line for each statement.
    guard_files()
    Answers(sys.argv[1]).check(lambda *result: print(json.dumps(result), flush=True))
