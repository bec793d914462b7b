"""R runs ahead of Python, and the progress says where each port is."""

import io
import os
import subprocess
import sys
import threading
from contextlib import closing
from pkgutil import resolve_name

import pytest

import parity
from parity import RSessionError
from parity.base import terminal
from parity.porting import rlike
from parity.porting.output.afresh import FreshPython
from parity.porting.verify.lab_r import LabR
from parity.porting.verify.pieces import Block, Statement
from parity.porting.verify.preload import libraries_for
from parity.porting.verify.trace import Tracer


class Terminal(io.StringIO):
    def __init__(self):
        super().__init__()
        self.writes = threading.Semaphore(0)

    def isatty(self):
        return True

    def flush(self):
        self.writes.release()


def test_the_bar_moves_while_the_job_is_silent(monkeypatch):
    monkeypatch.setattr(sys, "stderr", screen := Terminal())
    monkeypatch.setattr(terminal, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(terminal, "_TICK_SECONDS", 0.001)
    monkeypatch.setenv("COLUMNS", "50")
    with terminal.running_bar("Porting") as bar:
        bar.advance(0.5)
        bar.describe("line 7 in R, " + "long " * 20)
        while screen.getvalue().count("line 7 in R") < 3:
            assert screen.writes.acquire(timeout=60)
    *_, last, cleared = screen.getvalue().split("\r\x1b[K")
    assert last.startswith("Porting [#####-----]  50%") and len(last) == 49 and not cleared


def test_r_can_start_before_the_large_libraries_are_loaded():
    code = "import sys, parity.porting.packages, parity.porting.port; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout
    assert not {"pandas", "matplotlib", "scipy"} & {*loaded.decode().split()}


def test_what_a_lab_calls_is_loaded_ahead():
    names = libraries_for("d <- read.csv(file)\nprp(rpart(y ~ x, d))\nggplot(d)\nmy.own(d)")
    found = [resolve_name(name) for name in names]
    assert {parity.prp, parity.rpart, rlike.read_csv} <= {*found}
    assert not libraries_for("my.own(rpart)")


@pytest.mark.live_r
def test_with_cores_to_spare_the_finished_script_is_checked_alike(ported, monkeypatch):
    monkeypatch.setattr("parity.porting.port.usable_cores", lambda: 4)
    assert ported("x <- cars$speed\nsum(x)").statuses == ["checked", "checked"]


def test_a_waiting_process_is_started_once_and_replaced_if_it_has_ended():
    with closing(FreshPython([])) as fresh:
        first = fresh.start()
        assert fresh.start() is first
        first.kill()
        first.wait()
        second = fresh.start()
        assert second.poll() is None
    assert second.poll() is not None


@pytest.mark.live_r
def test_progress_names_each_line_and_phase(ported):
    shares, words = [], []
    code = "x <- cars$speed\n\ny <- sum(x)"
    ported(code, quick=False, progress=shares.append, doing=words.append)
    assert shares == sorted(shares) and shares[-1] == 1
    assert {
        *("line 1 in R, translating", "line 3 in Python, translating"),
        *("line 3 in R, disturbed data 1", "line 3 in Python, disturbed data 1"),
        "line 1 in Python, finished script",
    } <= {*words}


@pytest.mark.live_r
def test_an_error_in_python_ends_r_in_the_middle_of_a_statement(tmp_path):
    os.mkfifo(begun := tmp_path / "begun")
    with LabR() as r, pytest.raises(KeyboardInterrupt), r.ahead() as thread:
        endless = thread.submit(r.eval, f"system('echo > {begun}'); repeat Sys.sleep(1)")
        later = thread.submit(r.eval, "1")
        begun.read_text()
        raise KeyboardInterrupt
    assert isinstance(endless.exception(), RSessionError)
    assert later.cancelled() or isinstance(later.exception(), RSessionError)


@pytest.mark.live_r
@pytest.mark.long
@pytest.mark.parametrize(
    "drawing",
    [
        "plot(cars$speed, cars$dist^k)",
        "ggplot(cars, aes(speed, dist^k)) + geom_point()",
        "gridExtra::grid.arrange(ggplot(cars, aes(dist^k)) + geom_density(), top = 'Distance')",
    ],
)
def test_a_picture_is_of_the_values_that_its_statement_had(drawing, tmp_path):
    with LabR() as r:
        tracer = Tracer(r, tmp_path / "r", [], 120)

        def pages(code):
            pieces = tracer.split(Block(True, 1, code))
            return [n for x in pieces if isinstance(x, Statement) for n in tracer.run(x).pages]

        [first] = pages(f"library(ggplot2)\nk <- 1\n{drawing}")
        at_once = tracer.picture(first)
        [second] = pages(f"k <- 3\n{drawing}\nrm(k)")
        assert tracer.picture(first) == at_once != tracer.picture(second)
        assert tracer.picture(second).startswith(b"\x89PNG")
