"""R's recorded answers, and the run of a ported lab against them that its test makes."""

import ast
import shutil
import sys
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from dataclasses import replace
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from parity.base.atomic_write import PathLike
from parity.porting.output.stored_values import ANSWERS, Pool, decoded
from parity.porting.verify.checks import Expected, mismatches, observe
from parity.porting.verify.matching import Matcher
from parity.rlang.rng import get_state, set_state
from parity.rlang.values.robject import RObject

ANSWERS_FILE = "r_answers.json"


def expected_to_json(expected: Expected, pool: Pool) -> dict[str, Any]:
    return vars(expected) | {
        "variables": {name: pool.add(value) for name, value in expected.variables.items()},
        "shown": [pool.add(value) for value in expected.shown],
        "stream": None if expected.stream is None else pool.add(expected.stream),
    }


def _expected_from_json(content: dict[str, Any], pool: Pool) -> Expected:
    stream: RObject | None = None if content["stream"] is None else pool.get(content["stream"])
    return replace(
        Expected(**content),
        variables={name: pool.get(number) for name, number in content["variables"].items()},
        shown=[pool.get(number) for number in content["shown"]],
        stream=stream,
    )


@contextmanager
def working_in(folder: Path) -> Iterator[None]:
    """Run a lab's code in a folder, with no windows, and leave the random stream as it was."""
    import matplotlib

    stream, backend = get_state(), matplotlib.get_backend(auto_select=False)
    matplotlib.use("agg")
    try:
        with chdir(folder):
            yield
    finally:
        set_state(stream)
        close_figures()
        if backend is not None:
            matplotlib.use(backend)


def close_figures(keep_last: bool = False) -> None:
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        for number in pyplot.get_fignums()[: -1 if keep_last else None]:
            pyplot.close(number)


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

    def check(self) -> dict[str, list[str]]:
        """Run the lab on a copy of its data, and return each statement's differences from R.

        The lab may have been edited: its statements are lined up with those that were ported.
        """
        content, pool = self._content, Pool(self._content["values"])
        body = ast.parse(self._lab.read_bytes(), self._lab).body
        code = [compile(ast.Module([part], []), self._lab, "exec") for part in body]
        ported = [ast.dump(ast.parse(text).body[0]) for text in content["python"]]
        starts = _lined_up(ported, [ast.dump(part) for part in body])
        results, done = {}, 0
        with tempfile.TemporaryDirectory() as scratch:
            copy = Path(scratch)
            for path in content["inputs"]:
                (copy / path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(self._lab.parent / path, copy / path)
            namespace = {"__name__": "__main__", "__file__": str(copy / self._lab.name)}
            with working_in(copy), warnings.catch_warnings(action="ignore"):
                for step in content["steps"]:
                    start, stop = starts[step["start"]], starts[step["stop"]]
                    observe(code[done:start], namespace)
                    observed, done = observe(code[start:stop], namespace), stop
                    expected = _expected_from_json(step["expected"], pool)
                    results[step["name"]] = mismatches(expected, observed, namespace, Matcher())
                observe(code[done:], namespace)
        return results


def _lined_up(ported: list[str], current: list[str]) -> list[int]:
    """Return where each ported statement starts now, and then where the last one ends."""
    starts = []
    blocks = SequenceMatcher(None, ported, current, autojunk=False).get_opcodes()
    for _, first, last, now_first, now_last in blocks:
        starts += [min(now_first + step, now_last) for step in range(last - first)]
    return [*starts, len(current)]
