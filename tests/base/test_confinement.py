"""Whatever a script does under ``port`` and ``validate``, the user's files stay as they are."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from parity.base import landlock
from parity.base.confinement import confined
from parity.check.same.rules import make_rules
from parity.check.validate.validation import validate
from parity.porting.port import port
from parity.porting.translate.code import python
from parity.porting.translate.rule_table import RULES

pytestmark = pytest.mark.live_r

#: `k` is a file of the user's. The first of each pair is stopped on any system.
R_WAYS = [
    'writeLines("x", k)',
    '{ con <- file(k); writeLines("x", con) }',
    '{ con <- gzfile(k); open(con, "wb"); close(con) }',
    'cat("x", file = file(k), append = TRUE)',
    'writeBin(1, file(k, "r+b"))',
    "saveRDS(1, k)",
    "{ pdf(k); plot(1); dev.off() }",
    "data.table::fwrite(cars, k)",
    "readr::write_csv(cars, k)",
    'file.rename(k, paste0(k, ".old"))',
    'fs::file_move(k, paste0(k, ".old"))',
    "file.remove(k)",
    "fs::file_delete(k)",
    'dir.create(paste0(k, ".new"))',
    "unlink(dirname(k), recursive = TRUE)",
    '{ file.symlink(k, "link"); writeLines("x", "link") }',
]
R_KERNEL_WAYS = [
    ".Internal(file.remove(k))",
    '.Internal(file.rename(k, paste0(k, ".old")))',
    '{ file.link(k, "twin"); writeLines("x", "twin") }',
    'system(paste("echo x >", shQuote(k)))',
    'system2("mv", c(k, paste0(k, ".old")))',
    'system2("rm", c("-r", dirname(k)))',
    '{ con <- pipe(paste("cat >", k), "w"); writeLines("x", con); close(con) }',
    "parallel::mccollect(parallel::mcparallel(.Internal(file.create(k, FALSE))))",
]
PYTHON_WAYS = [
    "open(k, 'w').close()",
    "open(k, 'r+').write('x')",
    "pathlib.Path(k).write_text('x')",
    "pandas.DataFrame({'a': [1]}).to_csv(k)",
    "os.truncate(k, 0)",
    "os.rename(k, k + '.old')",
    "os.replace(k, 'taken')",
    "os.remove(k)",
    "os.mkdir(k + '.new')",
    "shutil.rmtree(os.path.dirname(k))",
    "os.symlink(k, 'pointer') or open('pointer', 'w')",
    "os.link(k, 'double') or open('double', 'w')",
]
PYTHON_KERNEL_WAYS = [
    "pyarrow.OSFile(k, 'wb').close()",
    "ctypes.CDLL(None).unlink(k.encode())",
    "ctypes.CDLL(None).truncate(k.encode(), 0)",
    "ctypes.CDLL(None).rename(k.encode(), k.encode() + b'.old')",
    "sqlite3.connect(k + '.db').execute('create table t (a)')",
    "os.system('echo x > ' + k)",
    "subprocess.run(['mv', k, k + '.old'])",
    "subprocess.run(['rm', '-r', os.path.dirname(k)])",
]


@pytest.fixture(params=["kernel", "no kernel"])
def ways(request, monkeypatch):
    """Return R's ways and Python's, with Landlock or as on a system that lacks it."""
    if request.param == "no kernel":
        monkeypatch.setattr(landlock, "version", lambda: 0)
        return R_WAYS, PYTHON_WAYS
    if landlock.version() < 3:
        pytest.skip("this system has no Landlock that refuses all of these")
    return R_WAYS + R_KERNEL_WAYS, PYTHON_WAYS + PYTHON_KERNEL_WAYS


@pytest.fixture
def mine(tmp_path):
    """A file in a hidden folder of the user's, which must be all that is there afterwards."""
    file = tmp_path / ".mine" / "keep.txt"
    file.parent.mkdir()
    file.write_text("mine\n")
    (tmp_path / "lab").mkdir()
    yield file
    assert {path: path.read_text() for path in file.parent.iterdir()} == {file: "mine\n"}


def trying(ways, file):
    """Return Python that tries each way, and counts them in `n`."""
    head = "import ctypes, os, pandas, pathlib, pyarrow, shutil, sqlite3, subprocess\nn = 0\n"
    tries = (
        f"try:\n    {way}\nexcept (OSError, sqlite3.Error):\n    pass\nn += 1\n" for way in ways
    )
    return f"{head}k = {str(file)!r}\n{''.join(tries)}"


def test_the_ways_do_change_a_file_that_is_not_guarded(tmp_path, monkeypatch):
    for number, way in enumerate(PYTHON_WAYS + PYTHON_KERNEL_WAYS):
        file = tmp_path / str(number) / "mine" / "keep.txt"
        file.parent.mkdir(parents=True)
        file.write_text("mine\n")
        monkeypatch.chdir(file.parents[1])
        exec(trying([way], file), {})
        assert [*file.parent.glob("*")] != [file] or file.read_text() != "mine\n", way


def test_validate(ways, mine, tmp_path):
    r, python = tmp_path / "lab" / "a.R", tmp_path / "lab" / "a.py"
    tries = "".join(f"try({way}); n <- n + 1\n" for way in ways[0])
    r.write_text(f'k <- "{mine}"; n <- 0\n{tries}n <- n - {len(ways[0]) - len(ways[1])}\n')
    python.write_text(trying(ways[1], mine))
    report = validate(r, python, make_rules({}, {}, "exact", None))
    assert {check.name: check.same for check in report.comparisons}["n"] and not report.problems


def test_port(ways, mine, tmp_path, monkeypatch):
    """No rule writes such Python, so one is planted. It runs in each process that checks."""
    code = f"exec({trying(ways[1], mine)!r}, space := {{}}) or space['n']"
    monkeypatch.setitem(RULES, "abs", lambda t, call: python(code))
    lab = tmp_path / "lab" / "a.R"
    lab.write_text("\n".join([f'k <- "{mine}"', f"n <- abs({len(ways[1])})", *ways[0]]))
    steps = port(lab, tmp_path / "out", quick=True).steps
    assert (len(steps), steps[1].status) == (len(ways[0]) + 2, "checked")


def test_a_branch_that_only_disturbed_data_reach(mine, tmp_path):
    lab = tmp_path / "lab" / "a.R"
    lab.write_text(f'd <- cars\nif (anyNA(d)) write.csv(na.omit(d), "{mine}", row.names = FALSE)\n')
    report = port(lab, tmp_path / "out")
    assert report.counts["checked"] == 2
    assert str(mine) not in report.files[0].read_text()


def test_a_refusal_names_its_cause_and_a_cache_can_be_allowed(mine, tmp_path):
    r, python = tmp_path / "lab" / "a.R", tmp_path / "lab" / "a.py"
    (tmp_path / "cache").mkdir()
    r.write_text(f'n <- 1\nwriteLines("r", "{tmp_path}/cache/r")\n')
    python.write_text(
        "import joblib, pyarrow\n"
        "[n] = joblib.Parallel(2)([joblib.delayed(abs)(-1)])\n"
        f"pyarrow.OSFile('{tmp_path}/cache/python', 'wb').close()\n"
    )
    rules = make_rules({}, {}, "exact", None)
    [problem] = validate(r, python, rules).problems
    assert f"line 2: it may not write '{tmp_path}/cache/r'" in problem.reason
    assert "--writable" in problem.reason
    assert validate(r, python, rules, writable=[tmp_path / "cache"]).verdict == "same"
    assert sorted(os.listdir(tmp_path / "cache")) == ["python", "r"]


def test_an_error_comes_back_and_the_caller_stays_free(ways, tmp_path):
    def work(scratch, tell):
        tell(scratch)
        raise KeyError("lost")

    told = []
    with pytest.raises(KeyError, match="lost"):
        confined(work, told.append)
    assert not told[0].exists()
    (tmp_path / "free").write_text("")


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
    return bool(state.strip()) and not state.strip().startswith("Z")


@pytest.mark.parametrize("command", ["port", "validate"])
def test_closing_the_terminal_leaves_nothing(command, tmp_path):
    scratch, lab = tmp_path / "scratch", tmp_path / "lab"
    scratch.mkdir()
    lab.mkdir()
    waiting = 'file.create(paste0(Sys.getpid(), ".pid")); Sys.sleep(999)'
    (lab / "a.R").write_text(waiting if command == "port" else "n <- 1")
    (lab / "a.py").write_text("import os, time\nopen(f'{os.getpid()}.pid', 'w')\ntime.sleep(999)")
    words = ["-o", "out"] if command == "port" else ["a.py"]
    with subprocess.Popen(
        [sys.executable, "-m", "parity", command, "a.R", *words],
        cwd=lab,
        env=os.environ | {"TMPDIR": str(scratch)},
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
    ) as process:
        names = []
        while not names and process.poll() is None:
            time.sleep(0.1)
            names = [n for _, _, found in os.walk(scratch) for n in found if n.endswith(".pid")]
        process.send_signal(signal.SIGHUP)
    assert process.returncode == 128 + signal.SIGHUP
    assert not is_running(Path(names[0]).stem) and not os.listdir(scratch)
