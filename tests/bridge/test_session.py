import os
import signal
import subprocess
import sys
import threading
import time
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import parity
from parity import ControlError, DataError, ParityWarning, RError, RSessionError, RWarning

pytestmark = pytest.mark.live_r


def wait_until(condition):
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("the condition never came true")


def running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")


# Calls.


def test_the_workspace_lasts_and_assignments_give_nothing(r):
    assert r.eval("fit <- lm(y ~ x, d)", d={"x": [1, 2, 4], "y": [2, 4, 8]}) is None
    assert r.eval("coef(fit)[['x']] * length(d$x)") == pytest.approx(6)
    assert r.eval("# nothing") is None
    assert r.eval("invisible(5L)") == 5
    assert r.eval("invisible(new.env())") is None
    assert r.eval_object("fit").classes == ["lm"]


def test_values_may_have_the_names_of_parameters(r):
    assert r.eval("code + self", code=1, self=2) == 3


def test_call_finds_functions_and_passes_names(r):
    r.eval("minus <- function(a, b) a - b")
    assert r.call("minus", 1, a=5) == 4
    assert r.call("stats::median", [1.0, None, 4], **{"na.rm": True}) == 2.5
    assert r.call("+", 1, 2) == 3
    assert r.call("list", None) == [None]
    with pytest.raises(RError, match="could not find function"):
        r.call("stop('ran'); sum")


def test_a_user_cannot_mask_what_the_bridge_calls(r):
    r.eval("serialize <- unserialize <- eval <- list <- function(...) stop('masked')")
    assert r.call("sum", 1, 2) == 3


def test_source_runs_a_file_and_names_a_missing_one(r, tmp_path):
    script = tmp_path / "it's a file.R"
    script.write_bytes("word <- 'né'\r\nbroken <- FALSE\r\n".encode())
    r.source(script)
    assert r.eval("word\r\n") == "né"
    with pytest.raises(DataError, match=r"no R file 'absent\.R'"):
        r.source("absent.R")


def test_watching_source_keeps_its_local_argument(r, tmp_path):
    (tmp_path / "f.R").write_text("x <- 2L")
    code = "x <- 1L; c((function() {source(path, local = TRUE); x})(), x)"
    assert r.eval(code, path=tmp_path / "f.R").tolist() == [2, 1]


def test_an_error_has_rs_message_and_keeps_the_state(r):
    r.eval("kept <- 1L; f <- function(x) stop('trop tôt')")
    with pytest.raises(RError, match=r"^Error in f\(2\): trop tôt$"):
        r.eval("cat('before'); f(2)")
    assert r.output == "before"
    with pytest.raises(RError, match="unexpected end of input"):
        r.eval("kept <- 2L; 1 +")
    with pytest.raises(RError, match=r"too deeply|stack usage"):
        r.eval("g <- function() g(); g()")
    assert r.eval("kept") == 1


def test_warnings_become_pythons(r):
    with pytest.warns(RWarning) as caught:
        assert np.isnan(r.eval("warning('first'); log(-1)"))
    assert [str(warning.message) for warning in caught] == ["first", "NaNs produced"]
    assert caught[0].filename == __file__
    with warnings.catch_warnings(action="error"):
        r.eval("suppressWarnings(log(-1)); options(warn = -1); log(-1)")
    with pytest.raises(RError, match="converted from warning"):
        r.eval("options(warn = 2); log(-1)")


def test_output_is_captured_even_from_child_processes(r, capfd):
    assert r.eval("print('é'); message('note'); system('echo child'); cat('end'); 1L") == 1
    assert r.output == '[1] "é"\nnote\nchild\nend'
    r.eval("1")
    assert r.output == ""
    assert capfd.readouterr() == ("", "")


def test_r_never_waits_for_input(r):
    assert len(r.eval("readLines(stdin())")) == 0
    assert r.eval("interactive()") is False


def test_r_follows_the_working_directory_and_leaves_no_plots(r, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    r.eval("plot(1:3); dir.create('inner'); setwd('inner')")
    assert r.eval("getwd()") == str(tmp_path / "inner")
    assert [path.name for path in tmp_path.rglob("*")] == ["inner"]


def test_text_sorts_as_under_an_english_locale(r):
    assert r.call("sort", ["b", "C", "A", "a", "é"]).tolist() == ["a", "A", "b", "C", "é"]


def test_versions_names_r_and_rpart(r):
    versions = r.versions()
    assert versions["R"] == r.eval("format(getRversion())")
    assert versions["rpart"] == r.eval("packageDescription('rpart')$Version")


@pytest.mark.parametrize("timeout", [0, -1, float("nan"), "1", True])
def test_an_impossible_timeout_is_refused(r, timeout):
    with pytest.raises(ControlError, match="timeout must be a positive number"):
        r.eval("1", timeout=timeout)


def test_threads_get_their_own_answers_and_output(r):
    def ask(number):
        return r.eval("cat(x); x * 2L", x=number), r.output

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(ask, range(200))) == [(2 * n, str(n)) for n in range(200)]


# Resetting.

STATE = """list(
  ls(all.names = TRUE), search(), RNGkind(), getwd(), Sys.getenv("LEAK"), sink.number(),
  length(getAllConnections()), dev.cur(), .libPaths(), list.files(tempdir()),
  options("digits", "leak", "OutDec"), format(structure(1, class = "leak")), toupper("a")
)"""


@pytest.mark.parametrize(
    ("code", "restarts"),
    [
        (
            """x <- .hidden <- 1; library(rpart); attach(mtcars); RNGkind("Wichmann-Hill")
            options(digits = 3, leak = 1, OutDec = ","); Sys.setenv(LEAK = "1"); plot(1)
            format.leak <- function(x) "leaked"; .libPaths(tempdir())
            setwd(tempdir()); sink("sunk"); connection <- file("open", "w")""",
            False,
        ),
        ("registerS3method('format', 'leak', function(x) 'leaked')", True),
        ("unlockBinding('toupper', baseenv()); assign('toupper', tolower, baseenv())", True),
    ],
    ids=["workspace", "method", "base"],
)
def test_reset_leaves_nothing(live, code, restarts):
    live.reset()
    before, pid = live.eval(STATE), live.call("Sys.getpid")
    live.eval(code)
    live.reset()
    parity.assert_same(live.eval(STATE), before)
    assert (live.call("Sys.getpid") != pid) == restarts


def test_reset_forgets_the_seed(live):
    draws = set()
    for _ in range(2):
        live.eval("set.seed(1)")
        live.reset()
        draws.add(live.call("runif", 1))
    assert len(draws) == 2


def test_reset_keeps_the_options_that_a_loaded_package_relies_on(live):
    # The package parallel copies this variable into an option as it loads.
    live.eval(
        "Sys.setenv(MC_CORES = 3); loadNamespace('parallel'); options(mine = 1, mc.cores = 9)"
    )
    live.reset()
    assert live.eval("options('mc.cores', 'mine')") == {"mc.cores": 3, "mine": None}


# Losing R.


def assert_recovers(r, why):
    with pytest.warns(ParityWarning, match=f"{why}.* fresh R: the old state is gone"):
        assert r.eval("exists('kept')") is False
    with warnings.catch_warnings(action="error"):
        assert r.eval("kept <- 1L; kept") == 1


def when_busy(flag, action):
    """Act from another thread once R has made the flag file, and so is inside its call."""
    thread = threading.Thread(target=lambda: (wait_until(flag.exists), action()))
    thread.start()
    return thread


def test_a_hung_r_is_stopped_with_its_children(r):
    pid = r.eval("kept <- 1L; Sys.getpid()")
    child = r.eval("as.integer(system('sleep 600 >/dev/null 2>&1 & echo $!', intern = TRUE))")
    with pytest.raises(RSessionError, match=r"timed out after 0\.2 s.* are gone"):
        r.eval("repeat {}", timeout=0.2)
    wait_until(lambda: not running(pid) and not running(child))
    assert_recovers(r, "timed out")


def test_a_frozen_r_cannot_block_a_large_request(r):
    os.kill(r.call("Sys.getpid"), signal.SIGSTOP)
    with pytest.raises(RSessionError, match="timed out"):
        r.call("sum", np.ones(1_000_000), timeout=0.2)
    assert_recovers(r, "timed out")


def test_quit_is_an_error_that_shows_the_last_output(r):
    with pytest.raises(RSessionError, match=r"(?s)R quit with status 3.*goodbye"):
        r.eval("kept <- 1L; cat('goodbye'); quit(status = 3)")
    assert_recovers(r, "quit")


@pytest.mark.parametrize(("name", "fate"), [("SIGKILL", "was killed"), ("SIGSEGV", "crashed")])
def test_r_dying_in_a_call_is_an_error(r, tmp_path, monkeypatch, name, fate):
    monkeypatch.chdir(tmp_path)  # For a core file, where the system writes them.
    pid = r.eval("kept <- 1L; Sys.getpid()")
    killer = when_busy(tmp_path / "busy", lambda: os.kill(pid, getattr(signal, name)))
    with pytest.raises(RSessionError, match=f"R {fate}"):
        r.eval("file.create('busy'); Sys.sleep(600)")
    killer.join()
    assert_recovers(r, fate)


def test_r_dying_between_calls_is_noticed(r):
    pid = r.eval("kept <- 1L; Sys.getpid()")
    os.kill(pid, signal.SIGKILL)
    os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
    assert_recovers(r, "ended between calls")


def python(code, *arguments):
    command = [sys.executable, "-c", f"import os, sys, parity\n{code}", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def test_ctrl_c_stops_r_and_the_session_goes_on(tmp_path):
    code = """
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)
r = parity.R()
try:
    r.eval("kept <- 1L; file.create(flag); repeat {}", flag=sys.argv[1])
except KeyboardInterrupt as interrupt:
    print(*interrupt.__notes__, flush=True)
print("kept:", r.eval("exists('kept')"))
"""
    with python(code, tmp_path / "busy") as process:
        wait_until((tmp_path / "busy").exists)
        process.send_signal(signal.SIGINT)
        said = process.communicate()[0]
    assert "R was interrupted and has been stopped" in said
    assert "the old state is gone" in said
    assert "kept: False" in said


def test_nothing_is_left_when_python_is_killed(tmp_path):
    code = """
r = parity.R()
child = r.eval("system('sleep 600 >/dev/null 2>&1 & echo $!', intern = TRUE)")
print(r.call("Sys.getpid"), child, r.call("tempdir"), flush=True)
r.eval("file.create(flag); repeat {}", flag=sys.argv[1])
"""
    with python(code, tmp_path / "busy") as process:
        pid, child, scratch = process.stdout.readline().split()
        wait_until((tmp_path / "busy").exists)
        assert running(pid) and running(child) and os.path.isdir(scratch)
        process.kill()
    wait_until(lambda: not running(pid) and not running(child))
    assert not os.path.exists(os.path.dirname(scratch))


def test_a_forked_python_gets_an_r_of_its_own():
    code = """
r = parity.R()
first = r.call("Sys.getpid")
if os.fork() == 0:
    print("child:", r.call("Sys.getpid") != first, flush=True)
    r.close()
    os._exit(0)
os.wait()
print("parent:", r.call("Sys.getpid") == first)
"""
    with python(code) as process:
        said = process.communicate()[0]
    assert "child: True" in said
    assert "parent: True" in said


def test_closing_finishes_rs_files_and_ends_it(tmp_path):
    with parity.R() as r:
        r.eval("out <- file(path, 'w'); cat('whole', file = out)", path=tmp_path / "out")
        r.eval("pdf(path); plot(1)", path=tmp_path / "plot.pdf")
        pid = r.call("Sys.getpid")
    assert (tmp_path / "out").read_text() == "whole"
    assert (tmp_path / "plot.pdf").read_bytes().rstrip().endswith(b"%%EOF")
    assert not running(pid)
    with pytest.raises(RSessionError, match="closed"):
        r.eval("1")
