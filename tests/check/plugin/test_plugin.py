"""The plugin as a user meets it: in a project of their own, found by its entry point."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from parity.bridge.home import Home

pytest_plugins = ["pytester"]

#: A project with recordings in version 1 of the format. Never record it again.
VERSION_1 = Path(__file__).with_name("recording_v1")

PORT = """
import parity

def double(x):
    return [2 * value for value in x]

def test_double(r):
    r.source("double.R")
    parity.assert_same(double([1, 2.5]), r.call("double_it", [1, 2.5]))
"""


@pytest.fixture
def project(request, monkeypatch):
    # pytester moves HOME, and the default place of R with it.
    monkeypatch.setenv("PARITY_HOME", str(Home.current().root.parent))
    pytester = request.getfixturevalue("pytester")
    pytester.makepyfile(test_port=PORT)
    pytester.makefile(".R", double="source('factor.R'); double_it <- function(x) x * factor\n")
    pytester.makefile(".R", factor="factor <- 2\n")
    return pytester


@pytest.fixture
def hide_r(monkeypatch, tmp_path):
    def hide():
        monkeypatch.setenv("PARITY_HOME", str(tmp_path / "nothing"))
        monkeypatch.delenv("PARITY_R", raising=False)

    return hide


@pytest.fixture
def recorded(project, hide_r):
    """A project that was recorded on another machine."""
    shutil.copytree(VERSION_1 / "r_recordings", project.path / "r_recordings")
    hide_r()
    return project


def run(project, *arguments):
    # NumPy and pandas, once imported here, stay imported for a run in this process.
    import parity.check.plugin.recorder
    import parity.check.same  # noqa: F401

    return project.runpytest("-p", "no:cacheprovider", "-p", "no:hypothesispytest", *arguments)


def edit(project, name, old, new):
    file = project.path / name
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def recordings(project):
    return {path: path.read_bytes() for path in project.path.glob("r_recordings/*/*")}


@pytest.mark.live_r
def test_live_writes_nothing_and_record_makes_a_test_run_without_r(project, hide_r):
    result = run(project)
    result.assert_outcomes(passed=1)
    result.stdout.fnmatch_lines(["R answers: 2 live, 0 replayed"])
    assert not recordings(project)

    run(project, "--r=record").stdout.fnmatch_lines(["R answers: 2 live, 0 replayed, 2 recorded"])
    written = recordings(project)
    [content] = written.values()
    assert b'"R": "4.' in content
    assert str(project.path).encode() not in content

    hide_r()
    result = run(project)
    result.assert_outcomes(passed=1)
    result.stdout.fnmatch_lines(["R answers: 0 live, 2 replayed"])
    assert recordings(project) == written


def test_a_recording_of_version_1_still_replays(recorded):
    run(recorded).assert_outcomes(passed=1)


@pytest.mark.parametrize("mode", ["live", "record"])
def test_asking_for_live_r_without_one_fails(recorded, mode):
    before = recordings(recorded)
    result = run(recorded, f"--r={mode}")
    result.assert_outcomes(errors=1)
    result.stdout.fnmatch_lines(["*Run `parity r install`*"])
    assert recordings(recorded) == before


def test_a_wrong_port_fails_against_a_recording(recorded):
    edit(recorded, "test_port.py", "2 * value", "value + 1")
    result = run(recorded)
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*ours[[]1[]]   ours: 3.5   theirs: 5.0"])
    result.stdout.no_fnmatch_line("*same.py*")


@pytest.mark.parametrize(
    ("file", "old", "new", "fault"),
    [
        ("test_port.py", '_it", [1, 2.5]', '_it", [1, 2.5000000000000004]', "call 2: the code or"),
        ("test_port.py", '"double_it"', '"twice"', "call 2: it answers call(double_it), not"),
        ("test_port.py", '    r.source("double.R")\n', "", "call 1: it answers source(double.R)"),
        ("test_port.py", "2.5]))", "2.5])); r.eval('1')", "call 3: it has no answer to eval(1)"),
        ("double.R", "x * factor", "x / factor", "call 1: the file of source(double.R) changed"),
        ("factor.R", "2", "3", "call 1: factor.R, which source(double.R) sourced, changed"),
    ],
    ids=["input", "function", "earlier call", "extra call", "file", "nested file"],
)
def test_a_stale_recording_fails_and_names_the_command(recorded, file, old, new, fault):
    before = recordings(recorded)
    edit(recorded, file, old, new)
    result = run(recorded)
    result.assert_outcomes(failed=1)
    assert f"is stale at {fault}" in result.stdout.str()
    result.stdout.fnmatch_lines(["  pytest --r=record test_port.py::test_double"])
    assert recordings(recorded) == before


def test_a_missing_recording_can_be_neither_caught_nor_skipped_nor_expected(recorded):
    recorded.makepyfile(
        test_port="""
        import pytest

        def test_plain(r):
            r.eval("1")

        def test_caught(r):
            with pytest.raises(BaseException):
                r.eval("stop()")

        def test_skipped(r):
            try:
                r.eval("1")
            finally:
                pytest.skip()

        @pytest.mark.xfail
        def test_expected(r):
            r.eval("1")
        """
    )
    result = run(recorded)
    result.assert_outcomes(failed=4)
    assert result.ret == pytest.ExitCode.TESTS_FAILED
    result.stdout.fnmatch_lines(["*r_recordings/test_port/test_plain.json, is missing."])


@pytest.mark.live_r
def test_errors_warnings_output_and_crashes_replay_and_no_state_leaks(project, hide_r):
    project.makepyfile(
        test_port="""
        import pytest, parity

        @pytest.mark.parametrize("word", ["a/b", "A/B"])
        def test_clean(r, word):
            assert r.eval("c(exists('x'), 'package:rpart' %in% search())").tolist() == [False] * 2
            assert r.eval("x <- word; library(rpart); cat(x, '\\\\n'); x", word=word) == word
            assert r.output == word + " \\n"

        class TestFaults:
            def test_each(self, r):
                with pytest.raises(parity.RError, match="boom"):
                    r.eval("stop('boom')")
                with pytest.warns(parity.RWarning, match="NaNs"):
                    r.eval("sqrt(-1)")
                with pytest.raises(parity.DataError, match="environment"):
                    r.eval("new.env()")
                with pytest.raises(parity.RSessionError, match="quit"):
                    r.eval("quit()")
                with pytest.warns(parity.ParityWarning, match="state is gone"):
                    r.eval("1")

        @pytest.mark.live_r
        def test_unrecorded(r):
            assert r.eval("1L") == 1
        """
    )
    run(project, "--r=record").assert_outcomes(passed=4)
    assert len({path.name.lower() for path in recordings(project)}) == 3
    hide_r()
    run(project).assert_outcomes(passed=3, errors=1)


@pytest.mark.live_r
def test_a_failing_test_does_not_cut_its_recording_short(project):
    shutil.copytree(VERSION_1 / "r_recordings", project.path / "r_recordings")
    before = recordings(project)
    edit(project, "test_port.py", "2 * value", "2 / 0")
    run(project, "--r=record").assert_outcomes(failed=1)
    assert recordings(project) == before


@pytest.mark.live_r
def test_xdist_records_and_replays(project, hide_r):
    project.makepyfile(
        test_port="""
        import pytest

        @pytest.mark.parametrize("n", range(6))
        def test_square(r, n):
            assert r.eval("n^2", n=n) == n * n
        """
    )
    result = project.runpytest_subprocess("-n2", "--r=record")
    result.assert_outcomes(passed=6)
    result.stdout.fnmatch_lines(["R answers: 6 live, 0 replayed, 6 recorded"])
    hide_r()
    result = project.runpytest_subprocess("-n2")
    result.assert_outcomes(passed=6)
    result.stdout.fnmatch_lines(["R answers: 0 live, 6 replayed"])


def test_the_plugin_costs_nothing_when_unused(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTEST_ADDOPTS", raising=False)
    (tmp_path / "test_other.py").write_text(
        "import sys\n"
        "def test_light():\n"
        "    assert 'parity.check.plugin' in sys.modules\n"
        "    assert not {'numpy', 'pandas', 'parity.bridge'} & set(sys.modules)\n"
    )
    command = [sys.executable, "-m", "pytest", "-q"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "1 passed" in done.stdout
    assert "R answers" not in done.stdout
