"""The threads of one fit. They start and end with it, so a fork of the process finds none."""

import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any, TypeVar

T = TypeVar("T")

_WATCH_SECONDS = 0.1
#: The least work that pays for a thread.
WORTH_A_THREAD = 0.0006


class StoppedError(Exception):
    """Raised in a worker whose result is no longer wanted."""


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class ThreadPool:
    """Runs tasks on threads, at most `size` at a time. A pool of one starts no thread for them."""

    def __init__(self, size: int, thrifty: bool = False) -> None:
        self.size = size
        #: Whether `each` first times one item, to see how many threads the rest would pay for.
        self.thrifty = thrifty
        #: The rows that have reached their node, over all trees.
        self.settled = 0
        self._stopped = False
        # The thread that leads the fit holds one seat from the start.
        self._seats = threading.Semaphore(size - 1)

    def check(self) -> None:
        if self._stopped:
            raise StoppedError

    def start(self, task: Callable[[], T]) -> Future[T]:
        """Run a task on a new thread, as soon as a seat is free."""

        def seated() -> T:
            with self._seats:
                self.check()
                return task()

        return _in_background(seated)

    def result(self, future: Future[T]) -> T:
        """Wait for a task, giving up this thread's seat meanwhile."""
        if future.done():
            return future.result()
        with self._standing():
            return future.result()

    def each(self, task: Callable[[Any], None], items: Sequence[Any]) -> None:
        """Run a task for every item, starting them in order."""
        waiting = list(reversed(items))

        def work() -> None:
            while True:
                self.check()
                try:
                    item = waiting.pop()
                except IndexError:
                    return
                task(item)

        threads = self.size
        if self.thrifty and waiting:
            start = time.perf_counter()
            task(waiting.pop())
            rest = (time.perf_counter() - start) * len(waiting)
            threads = min(threads, int(rest / WORTH_A_THREAD))
        helpers = [self.start(work) for _ in range(min(threads, len(waiting)) - 1)]
        work()
        for helper in helpers:
            self.result(helper)

    def watch(self, lead: Callable[[], T], report: Callable[[], None]) -> T:
        """Lead a long job from another thread, so that this one can report and take Ctrl-C."""
        future = _in_background(lead)
        try:
            while True:
                try:
                    return future.result(_WATCH_SECONDS)
                except TimeoutError:
                    report()
        finally:
            self._stopped = True

    @contextmanager
    def _standing(self) -> Iterator[None]:
        self._seats.release()
        try:
            yield
        finally:
            self._seats.acquire()


def _in_background(task: Callable[[], T]) -> Future[T]:
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(task())
        except BaseException as error:
            future.set_exception(error)

    # A daemon, so that an interrupted program need not wait for a kernel to pause.
    threading.Thread(target=run, name="parity-fit", daemon=True).start()
    return future
