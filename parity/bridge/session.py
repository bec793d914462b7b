"""A session with real R."""

from __future__ import annotations

import os
import re
import threading
import warnings
from abc import ABC, abstractmethod
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from parity.base.atomic_write import PathLike
from parity.base.errors import (
    ControlError,
    DataError,
    ModelFileError,
    ParityWarning,
    RError,
    RSessionError,
    RWarning,
)
from parity.bridge.home import find_r
from parity.bridge.messages import Reply, Request
from parity.bridge.process import Worker
from parity.models.common.kinds import fitter_named
from parity.rlang.values.robject import RObject, logicals, named_list, strings

if TYPE_CHECKING:
    import pandas as pd

    from parity.models.forest.model import Forest
    from parity.models.rpart.model import Tree

_STATE_IS_GONE = "The next call starts a fresh R; variables and attached packages are gone."


class Session(ABC):
    """The calls that a live R and the `r` fixture both answer."""

    def __init__(self, timeout: float | None = None) -> None:
        #: The seconds that a call may take, unless it gives its own; None for no limit.
        self.timeout = _checked_timeout(timeout)
        self._last = threading.local()

    @abstractmethod
    def exchange(self, request: Request, timeout: float | None = None) -> Reply:
        """Return R's reply, which may hold an error."""

    @property
    def output(self) -> str:
        """What R printed, messages included, during this thread's last call."""
        return getattr(self._last, "output", "")

    def eval(self, code: str, /, *, timeout: float | None = None, **values: Any) -> Any:
        """Run R code in the workspace, and return the value of its last statement.

        Parameters
        ----------
        code
            Any number of statements. If the last is an assignment, the result is None.
        timeout
            The seconds after which R is stopped.
        **values
            Become variables of the workspace before the code runs.

        Raises
        ------
        RError
            With R's message. `RSessionError` if R timed out, quit or crashed.
        DataError
            If a value has no form in the other language.

        Examples
        --------
        >>> with R() as r:
        ...     r.eval("sum(x) / 2", x=[1, 2, 4])
        3.5
        """
        request = replace(_eval_request(code, values), printed=True)
        return _python_value(self._ask(request, timeout))

    def eval_object(self, code: str, /, *, timeout: float | None = None, **values: Any) -> RObject:
        """Like `eval`, but return R's own type, data and attributes, for a value of any class."""
        return self._ask(_eval_request(code, values), timeout).value

    def call(self, function: str, /, *args: Any, timeout: float | None = None, **named: Any) -> Any:
        """Call an R function, named as ``"median"`` or ``"MASS::ginv"``, and return its value.

        Examples
        --------
        >>> with R() as r:
        ...     r.call("mean", [1, None, 4], **{"na.rm": True})
        2.5
        """
        if not isinstance(function, str) or not function:
            raise ControlError(f"give the name of an R function, not {function!r}")
        inside = re.fullmatch(r"([\w.]+)(:::?)(.+)", function)
        text = (inside[2], inside[1], inside[3]) if inside else (function,)
        given = [_r_value(value, f"argument {place}") for place, value in enumerate(args, 1)]
        given += [_r_value(value, name) for name, value in named.items()]
        names = {"names": strings([""] * len(args) + list(named))} if named else {}
        return _python_value(
            self._ask(Request("call", text, RObject("list", given, names), printed=True), timeout)
        )

    def source(
        self, path: PathLike, /, *, chdir: bool = False, timeout: float | None = None
    ) -> None:
        """Run a UTF-8 file of R code in the workspace; with `chdir`, from its own folder."""
        file = self._locate(Path(path).expanduser())
        if not file.is_file():
            raise DataError(f"there is no R file {str(path)!r}")
        request = Request("source", (str(file.resolve()),))
        values = named_list({"chdir": logicals([True])})
        self._ask(replace(request, values=values) if chdir else request, timeout)

    def fit(
        self,
        model: str,
        /,
        formula: Any = None,
        data: Any = None,
        *,
        timeout: float | None = None,
        **arguments: Any,
    ) -> Any:
        """Return the model that R's own package fits, called as parity's function is.

        `model` names that function: "rpart", "random_forest", "tree" or "gbm".

        Examples
        --------
        >>> import parity
        >>> with R() as r:
        ...     r.fit("rpart", "medv ~ .", parity.load_dataset("boston"), seed=1).n_leaves
        8
        """
        asked = fitter_named(model).in_r(formula, data, arguments)
        reply = self._ask(Request(asked.operation, asked.text, asked.values), timeout)
        try:
            return asked.read(reply.value)
        except ModelFileError as error:
            raise RError(f"R returned a fit that is not whole: {error}") from None

    def rpart(
        self, formula: str, data: pd.DataFrame, *, timeout: float | None = None, **arguments: Any
    ) -> Tree:
        """Return the tree that R's own rpart grows, called as `parity.rpart` is."""
        return self.fit("rpart", formula, data, timeout=timeout, **arguments)

    def random_forest(
        self, formula: Any = None, data: Any = None, *, timeout: float | None = None, **given: Any
    ) -> Forest:
        """Return the forest that R's randomForest grows, called as `parity.random_forest` is."""
        return self.fit("random_forest", formula, data, timeout=timeout, **given)

    def versions(self) -> dict[str, str]:
        """Return the versions of R, rpart and the packages in use, with platform and collation."""
        return _python_value(self._ask(Request("versions"), None))

    def _locate(self, path: Path) -> Path:
        return path

    def _ask(self, request: Request, timeout: float | None) -> Reply:
        __tracebackhide__ = True
        self._last.output = ""
        reply = self.exchange(
            request, _checked_timeout(self.timeout if timeout is None else timeout)
        )
        self._last.output = reply.output
        if reply.restarted:
            news = f"{reply.restarted}, so this call ran in a fresh R: the old state is gone."
            warnings.warn(news, ParityWarning, stacklevel=3)
        for message in reply.warnings:
            warnings.warn(message, RWarning, stacklevel=3)
        if reply.error is not None:
            raise (RSessionError if reply.fatal else RError)(reply.error)
        return reply


class R(Session):
    """Real R, in a process of its own that starts with the first call.

    Calls from several threads take turns. If R times out, quits or crashes, the call raises
    `RSessionError`, and the next one starts a fresh R and warns that the old state is gone.

    Parameters
    ----------
    timeout
        The seconds that any one call may take. By default there is no limit.

    Raises
    ------
    RNotInstalledError
        If there is no R. ``parity r install`` installs one.

    Examples
    --------
    >>> with R() as r:
    ...     r.call("median", [1, 2, 3])
    2
    """

    def __init__(self, timeout: float | None = None) -> None:
        super().__init__(timeout)
        self._launch = find_r()
        self._lock = threading.RLock()
        self._worker: Worker | None = None
        self._directory: str | None = None
        self._lost: str | None = None
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Let R close its files and devices, and end it."""
        with self._lock:
            self._closed = True
            self._stop()

    def reset(self) -> None:
        """Return R to the state it started in, by starting it again if nothing less will do."""
        with self._lock:
            if self._worker is not None and self._worker.alive:
                done = self.exchange(Request("reset"), self.timeout)
                if done.error is not None or not done.value.data[0]:
                    self._stop()
            else:
                self._stop()
            self._directory = self._lost = None

    def exchange(self, request: Request, timeout: float | None = None) -> Reply:
        with self._lock:
            # R follows Python's working directory, but a setwd() holds until Python moves again.
            directory = os.getcwd()
            worker = self._running()
            content = request.encode(None if directory == self._directory else directory)
            self._directory = directory
            restarted, self._lost = self._lost, None
            try:
                answer = worker.exchange(content, timeout)
            except (TimeoutError, EOFError) as error:
                late = isinstance(error, TimeoutError)
                fate = f"R timed out after {timeout:g} s" if late else worker.fate()
                output = self._abandon(worker, fate)
                last = f"\nIts last output:\n{output[-1000:].rstrip()}" if output.strip() else ""
                message = f"{fate}. {_STATE_IS_GONE}{last}"
                return Reply(output=output, error=message, fatal=True, restarted=restarted)
            except BaseException as error:
                # Ctrl-C, or a signal's handler. R's reply would be taken for the next call's.
                self._abandon(worker, "R was interrupted")
                error.add_note(f"R was interrupted and has been stopped. {_STATE_IS_GONE}")
                raise
            return replace(Reply.decode(answer, worker.take_output()), restarted=restarted)

    def _running(self) -> Worker:
        if self._closed:
            raise RSessionError("this R session is closed; start another with parity.R()")
        if self._worker is not None and not self._worker.alive:
            self._lost = "R ended between calls, or belongs to the process this one was forked from"
            self._stop()
        if self._worker is None:
            self._worker, self._directory = Worker(self._launch), None
        return self._worker

    def _abandon(self, worker: Worker, fate: str) -> str:
        self._worker, self._lost = None, fate
        try:
            return worker.take_output()
        finally:
            worker.kill()

    def _stop(self) -> None:
        worker, self._worker = self._worker, None
        if worker is not None:
            worker.close()


def _checked_timeout(timeout: Any) -> float | None:
    if timeout is None:
        return None
    if isinstance(timeout, bool) or not isinstance(timeout, Real) or not float(timeout) > 0:
        raise ControlError(f"timeout must be a positive number of seconds, not {timeout!r}")
    return float(timeout)


def _eval_request(code: str, values: dict[str, Any]) -> Request:
    if not isinstance(code, str):
        raise ControlError(f"R code must be text, not {type(code).__name__}")
    # R's parser takes no carriage returns.
    text = (code.replace("\r\n", "\n"),)
    return Request("eval", text, named_list({k: _r_value(v, k) for k, v in values.items()}))


def _r_value(value: Any, name: str) -> RObject:
    from parity.rlang.values.to_r import to_r  # It needs pandas, which R need not wait for.

    return to_r(value, name)


def _python_value(reply: Reply) -> Any:
    from parity.bridge.results import result_value
    from parity.rlang.values.from_r import NoPythonFormError

    try:
        return result_value(reply.value, reply.r_class)
    except NoPythonFormError:
        # What the console would not print, such as the result of attach(), was not asked for.
        if reply.visible:
            raise
        return None
