"""The R that runs a lab, and the thread through which it runs ahead of Python."""

import sys
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace

from parity.bridge.session import R

#: From its usual small heap, R collects garbage again and again while it loads a lab's packages.
_HEAP = {"R_NSIZE": "3M"}
#: After each read of a pipe or a folder, the thread waits this long for Python's lock.
_SWITCH_SECONDS = 0.0002


class LabR(R):
    def __init__(self) -> None:
        super().__init__()
        self._launch = replace(self._launch, environment=_HEAP | self._launch.environment)

    @contextmanager
    def ahead(self) -> Iterator[Executor]:
        """Yield a thread for calls of this R. An error or a signal outside ends both at once."""
        usual = sys.getswitchinterval()
        sys.setswitchinterval(_SWITCH_SECONDS)
        thread = ThreadPoolExecutor(1)
        try:
            yield thread
        except BaseException:
            self._closed = True
            if (worker := self._worker) is not None:
                worker.interrupt()
            raise
        finally:
            thread.shutdown(cancel_futures=True)
            sys.setswitchinterval(usual)
