"""Run a statement's Python, and hold its effects against R's."""

import io
import re
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import (
    AbstractContextManager,
    chdir,
    contextmanager,
    nullcontext,
    redirect_stderr,
    redirect_stdout,
    suppress,
)
from dataclasses import dataclass
from pathlib import Path
from types import CodeType
from typing import Any

import numpy as np
import pandas as pd

import parity
from parity.base.terminal import Text
from parity.porting import rlike
from parity.porting.rlike.charts.grammar import SESSION, Picture
from parity.porting.values.invocation import Invocation, invoked
from parity.porting.values.matching import Matcher, close_text, same_text
from parity.porting.verify.comparing import WATCHERS, listening
from parity.porting.verify.comparing.printed import ECHOES, PRINTED_AS_IN_R
from parity.porting.verify.expected import Expected
from parity.porting.verify.pieces import PRINTED
from parity.rlang.rng import get_state, set_state
from parity.rlang.runtime.base.printing import Console, Overview
from parity.rlang.values.frames import grouped_table
from parity.rlang.values.number_options import DEFAULTS, OPTIONS
from parity.rlang.values.robject import RObject

#: Why the output of a statement is not compared.
OVERVIEW = "an overview in pandas' own words"
#: R's cat() writes 7 significant digits.
CAT_RTOL = 1e-6
_NUMERAL = re.compile(r"-?\d+\.?\d*(?:e[-+]?\d+)?")
_SIX = ["min", "25%", "50%", "mean", "75%", "max"]


@dataclass
class Observed:
    shown: list[Any]
    #: The text of each of those that is printed as in R; else None.
    printed: list[str | None]
    text: str
    messages: str
    stream_before: Any


@contextmanager
def working_in(
    folder: Path, invocation: Invocation | None = None, is_finished: bool = False
) -> Iterator[None]:
    """Run a lab's code in a folder, with no windows, and leave R's settings as they were.

    A finished script turns to pyplot by itself if it draws, and else need not wait for its import.
    """
    import matplotlib

    tracked = _set_tracking(False) if is_finished else parity.use_pyplot()
    invocation = invocation or Invocation()
    stream, backend, options = get_state(), matplotlib.get_backend(auto_select=False), dict(OPTIONS)
    matplotlib.use("agg")
    OPTIONS.update(DEFAULTS)
    for watcher in WATCHERS.values():
        watcher.reset()
    try:
        with (
            chdir(folder),
            warnings.catch_warnings(action="ignore"),
            _as_in_pandas_3(),
            invoked(invocation),
        ):
            invocation.lay_out()
            yield
    finally:
        _set_tracking(tracked)
        set_state(stream)
        OPTIONS.update(options)
        close_figures()
        if backend is not None:
            matplotlib.use(backend)


def _set_tracking(on: bool) -> bool:
    return "parity.plot.canvas" in sys.modules and parity.use_pyplot(on)


def _as_in_pandas_3() -> AbstractContextManager[Any]:
    """A port switches this on for itself, and the caller must not be left with it."""
    return pd.option_context("mode.copy_on_write", True) if pd.__version__ < "3" else nullcontext()


def close_figures(keep_last: bool = False) -> None:
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        for number in pyplot.get_fignums()[: -1 if keep_last else None]:
            pyplot.close(number)


def observe(code: list[CodeType], namespace: dict[str, Any]) -> Observed:
    """Run code in a lab's namespace, keeping what it prints."""
    shown: list[Any] = []
    printed: list[str | None] = []
    output, messages, before = io.StringIO(), io.StringIO(), get_state()

    def noting_print(*values: Any, **options: Any) -> None:
        if len(values) != 1 or options or isinstance(values[0], Text):
            print(*values, **options)
            return
        shown.append(values[0].copy() if hasattr(values[0], "shape") else values[0])
        # Printing can draw from the random stream, so it cannot wait until the comparison.
        printed.append(str(values[0]) if isinstance(values[0], PRINTED_AS_IN_R) else None)
        output.write(PRINTED)
        if isinstance(values[0], Picture):  # It is compared without being drawn.
            SESSION.last = values[0]

    for watcher in WATCHERS.values():
        watcher.start()
    namespace["print"] = Console.print = noting_print
    try:
        with (
            listening(),
            redirect_stdout(output),
            redirect_stderr(messages),
            warnings.catch_warnings(action="ignore"),
            suppress(SystemExit),  # R's quit() ends no more than its statement either.
        ):
            for part in code:
                exec(part, namespace)
    finally:
        Console.print = print
    return Observed(shown, printed, output.getvalue(), messages.getvalue(), before)


def mismatches(
    expected: Expected, observed: Observed, namespace: dict[str, Any], match: Matcher
) -> list[str]:
    """Return a line for each effect that is not R's. Files are read from the working folder."""
    found = []
    for name, value in expected.variables.items():
        if name in namespace:
            found += match(as_in_r(namespace[name], value), value, name)
        else:
            found.append(f"{name} is not set in Python")
    if any(isinstance(value, Overview) for value in observed.shown):
        match.uncompared.append(OVERVIEW)
    elif expected.text is not None:
        found += _output(expected, observed, match)
    else:
        found += _output_of_version_1(expected, observed, match)
    if expected.messages is not None:
        found += _lines("the message", observed.messages, expected.messages, close_text)
    for path, content in expected.files.items():
        if Path(path).is_file():
            ours, theirs = (t.replace('"', "") for t in (Path(path).read_text("utf-8"), content))
            found += _lines(path, ours, theirs, same_text)
        else:
            found.append(f"Python did not write {path}")
    for name, theirs_seen in expected.watched.items():
        found += WATCHERS[name].differences(theirs_seen, match)
    stream = observed.stream_before if expected.stream is None else expected.stream.data
    if expected.watch_stream and not np.array_equal(get_state(), stream):
        found.append("the random stream is not where R's is")
    return found


def as_in_r(value: Any, theirs: RObject) -> Any:
    """Label what ``pd.cut`` and ``describe`` have made as R's ``cut`` and ``summary`` do."""
    value = grouped_table(value)
    if isinstance(value, pd.DataFrame) and any(map(_has_intervals, value.dtypes)):
        return value.apply(as_in_r, theirs=theirs)
    if not isinstance(value, pd.Series):
        return value
    if "summaryDefault" in theirs.classes and {*_SIX} < {*value.index[:8]}:
        return value[_SIX].astype(float).set_axis(theirs.names[:6]).rename(None)
    if not _has_intervals(value.dtype):
        return value
    bins = value.cat.categories
    labels = rlike.cut(bins.mid, [*bins.left, bins.right[-1]], right=bins.closed == "right")
    return value.cat.rename_categories(labels.cat.categories).cat.as_unordered()


def _has_intervals(dtype: Any) -> bool:
    return isinstance(getattr(dtype, "categories", None), pd.IntervalIndex)


def _output(expected: Expected, observed: Observed, match: Matcher) -> list[str]:
    if len(observed.shown) != len(expected.shown):
        return [f"Python printed {len(observed.shown)} values and R {len(expected.shown)}"]
    values = zip(observed.shown, observed.printed, expected.shown, expected.printed, strict=True)
    for ours, own_text, theirs, text in values:
        found = match(as_in_r(ours, theirs), theirs, "value")
        if not found and not match.faults and text and own_text is not None:
            found = _texts(own_text, text, strip=True)
        if found:
            return found
    return [] if match.faults else _texts(observed.text, expected.text or "")


def without_echoes(text: str) -> str:
    for echo in ECHOES:
        text = echo.sub("", text)
    return text


def _texts(ours: str, theirs: str, strip: bool = False) -> list[str]:
    ours, theirs = without_echoes(ours), without_echoes(theirs)
    if strip:
        ours, theirs = ours.strip(), theirs.strip()
    return _lines("the printed text", ours, theirs, close_text)


def _output_of_version_1(expected: Expected, observed: Observed, match: Matcher) -> list[str]:
    """Such a lab prints R's values in order, and between them what R's cat() wrote."""
    ours, spare, at = observed.shown, len(observed.shown) - len(expected.shown), 0
    if spare < 0:
        return [f"Python printed {len(ours)} values and R {len(expected.shown)}"]
    for value in expected.shown:
        while (found := match(ours[at], value, "value")) and spare:
            at, spare = at + 1, spare - 1
        if found:
            return found
        at += 1
    if expected.tree_text is None and not expected.numerals:
        return []
    values = iter(ours)
    text = re.sub(PRINTED, lambda _: f"{next(values)}\n", observed.text)
    if expected.tree_text is not None:
        return [] if match.faults else _texts(text, expected.tree_text, strip=True)
    a, b = ([float(n) for n in _NUMERAL.findall(t)] for t in (text, expected.numerals or ""))
    if len(a) == len(b) and np.allclose(a, b, CAT_RTOL, 0):
        return []
    return [f"the printed numbers   Python: {text!r:.120}   R: {expected.numerals!r:.120}"]


def _lines(what: str, ours: str, theirs: str, same: Callable[[str, str], bool]) -> list[str]:
    a, b = ours.splitlines(), theirs.splitlines()
    for number, (x, y) in enumerate(zip(a, b, strict=False), 1):
        if x != y and not same(x, y):
            return [f"{what}, line {number}   Python: {x!r:.120}   R: {y!r:.120}"]
    return [] if len(a) == len(b) else [f"{what} has {len(a)} lines in Python and {len(b)} in R"]
