"""The plugin as a user meets it: in a project of their own, found by its entry point."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from parity.bridge.home import Home
from parity.check.plugin import waiting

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
    copy_recordings(project)
    hide_r()
    return project


def copy_recordings(project):
    folders = VERSION_1 / "r_recordings", project.path / "r_recordings"
    shutil.copytree(*folders, copy_function=shutil.copyfile)  # Wine lacks what the default calls.


def run(project, *arguments):
    # NumPy and pandas, once imported here, stay imported for a run in this process.
    import parity.check.plugin.recorder
    import parity.check.report.page
    import parity.check.same  # noqa: F401

    return project.runpytest("-p", "no:cacheprovider", "-p", "no:hypothesispytest", *arguments)


def edit(project, name, old, new):
    file = project.path / name
    assert old in file.read_text("utf-8")
    file.write_text(file.read_text("utf-8").replace(old, new), "utf-8")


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
    result.stdout.fnmatch_lines(["*Run `parity r install`*" if os.name == "posix" else "*use WSL"])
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
        ("factor.R", "2", "3", "call 1: factor.R, which source(double.R) read, changed"),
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
    copy_recordings(project)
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


# Files.

READERS = {
    "read.csv": "mean(read.csv('d.csv')$x)",
    "readLines": "con <- file('d.csv'); mean(as.numeric(readLines(con)[-1]))",
    "scan": "mean(scan('d.csv', skip = 1, quiet = TRUE))",
    "built path": "mean(read.csv(file.path(getwd(), paste0('d', '.csv')))$x)",
    "a command": "mean(as.numeric(system('tail -n +2 d.csv', intern = TRUE)))",
    "a copy": "file.copy('d.csv', f <- tempfile()); mean(read.csv(f)$x)",
    "rewritten": "d <- read.csv('d.csv'); write.csv(d, 'd.csv', row.names = FALSE); mean(d$x)",
}
COMPILED_READERS = {
    "fread": "mean(data.table::fread('d.csv')$x)",
    "readr": "mean(readr::read_csv('d.csv', show_col_types = FALSE)$x)",
}


def check_stale_after_a_change(project, readers):
    project.makepyfile(
        test_port=f"""
        import pytest

        @pytest.mark.parametrize("code", {list(readers.values())!r}, ids={list(readers)!r})
        def test_mean(r, code):
            assert r.eval(code) == 2
        """
    )
    (project.path / "d.csv").write_bytes(b'"x"\n1\n2\n3\n')
    run(project, "--r=record").assert_outcomes(passed=len(readers))
    assert all(str(project.path).encode() not in text for text in recordings(project).values())
    (project.path / "d.csv").write_bytes(b'"x"\r\n1\r\n2\r\n3\r\n')
    run(project, "--r=replay").assert_outcomes(passed=len(readers))
    (project.path / "d.csv").write_bytes(b'"x"\n100\n200\n300\n')
    result = run(project, "--r=replay")
    result.assert_outcomes(failed=len(readers))
    assert "is stale at call 1: d.csv, which eval(" in result.stdout.str()


@pytest.mark.live_r
def test_a_recording_is_stale_when_a_file_that_r_read_has_changed(project):
    check_stale_after_a_change(project, READERS)


@pytest.mark.live_r
def test_so_it_is_when_a_package_read_the_file_in_compiled_code(project):
    check_stale_after_a_change(project, COMPILED_READERS)


@pytest.mark.live_r
def test_so_it_is_for_a_hidden_file_outside_the_project(project, tmp_path):
    (tmp_path / ".n").write_bytes(b"2\n")
    code = f"scan('{tmp_path}/.n', quiet = TRUE)"
    project.makepyfile(test_port=f"def test_n(r): assert r.eval({code!r}) == 2")
    run(project, "--r=record").assert_outcomes(passed=1)
    (tmp_path / ".n").write_bytes(b"3\n")
    run(project, "--r=replay").stdout.fnmatch_lines(["*/.n, which eval(* read, changed."])


@pytest.mark.live_r
def test_a_file_appearing_makes_a_recording_stale(project):
    project.makepyfile(
        test_port="""
        def test_listed(r):
            assert r.eval("length(list.files(pattern = 'csv$'))") == 1

        def test_looked_for(r):
            assert not r.eval("file.exists('b.csv')")
        """
    )
    project.makefile(".csv", a="x")
    run(project, "--r=record").assert_outcomes(passed=2)
    project.makefile(".txt", unrelated="x")
    run(project, "--r=replay").assert_outcomes(passed=2)
    project.makefile(".csv", b="x")
    result = run(project, "--r=replay")
    result.assert_outcomes(failed=2)
    assert "b.csv, which eval(length(" in result.stdout.str()


@pytest.mark.live_r
def test_files_that_r_wrote_are_restored(project, hide_r):
    project.makepyfile(
        test_port="""
        from pathlib import Path
        import parity

        def test_beside(r):
            r.eval("dir.create('out'); write.csv(data.frame(x = 1:2), 'out/a.csv')")
            r.eval("pdf('out/page%d.pdf', onefile = FALSE); plot(1)")
            r.eval("plot(2); dev.off(); writeLines('a', 'out/gone')")
            r.eval("unlink('out/gone'); nrow(read.csv('out/a.csv'))")
            assert parity.read_table("out/a.csv")["x"].tolist() == [1, 2]
            assert Path("out/page2.pdf").read_bytes().endswith(b"%%EOF\\n")
            assert not Path("out/gone").exists()

        def test_temporary(r, tmp_path):
            r.eval("saveRDS(data.frame(x = 3), f)", f=tmp_path / "a.rds")
            assert parity.read_table(tmp_path / "a.rds")["x"].tolist() == [3]

        def test_moved(r, tmp_path_factory, monkeypatch):
            monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))
            r.eval("cat('é', file = 'a.txt')")
            assert Path("a.txt").read_text("utf-8") == "é"
        """
    )
    run(project, "--r=record").assert_outcomes(passed=3)
    shutil.rmtree(project.path / "out")
    hide_r()
    run(project).assert_outcomes(passed=3)


def test_a_recording_writes_nothing_outside_the_project(recorded):
    name = "r_recordings/test_port/test_double.json"
    edit(recorded, name, '"invisible": true', '"invisible": true, "wrote": {"../x.txt": ["x"]}')
    result = run(recorded)
    result.assert_outcomes(failed=1)
    assert "would write ../x.txt, which is outside" in result.stdout.str()
    assert not (recorded.path.parent / "x.txt").exists()


# Other people's runs.


@pytest.mark.parametrize("folder", [".", "deep/inside"])
def test_a_project_keeps_its_own_option(recorded, folder):
    recorded.makepyfile(
        **{
            f"{folder}/conftest": "def pytest_addoption(parser):\n"
            "    parser.addoption('--r', type=int, default=5)",
            f"{folder}/test_radius": "def test_radius(request):\n"
            "    assert request.config.getoption('--r') == 5",
        }
    )
    run(recorded).assert_outcomes(passed=2)
    both = (f"{folder}/test_radius.py", "test_port.py")
    run(recorded, *both, "--r=5", "--parity-r=live").assert_outcomes(passed=1, errors=1)


def test_a_long_call_shows_that_it_is_alive(monkeypatch):
    monkeypatch.setattr(waiting, "QUIET_SECONDS", 0)
    screen, terminal = os.pipe()
    with waiting.waiting(terminal, "eval(slow())"):
        assert b" s in R: eval(slow())]" in os.read(screen, 1000)
    assert os.read(screen, 1000).endswith(b"\x1b[K")
    os.close(screen), os.close(terminal)


# Reports.

REPORTED = """
import pandas as pd, parity, pytest

@pytest.mark.parametrize("n", range(3))
def test_mean(r, n):
    ours = pd.read_csv("ours.csv")["x"].mean() + 1e-9
    parity.assert_same(ours, r.eval("mean(read.csv('d.csv')$x)"), atol=1e-6)

@pytest.mark.skip
def test_later():
    pass
"""


@pytest.mark.live_r
def test_a_report_has_every_comparison_of_a_run_under_xdist(project, hide_r):
    project.makepyfile(test_port=REPORTED)
    project.makefile(".csv", d="x\n4321.75\n", ours="x\n4321.75\n")
    options = ["--r-report=report.json", "--r-report", "report.html", "--junitxml=junit.xml"]
    project.runpytest_subprocess("-n2", "--r=record", *options).assert_outcomes(3, skipped=1)
    live = json.loads((project.path / "report.json").read_bytes())
    assert (live["verdict"], live["r_answers"]) == ("same", "live")
    assert [check["name"] for check in live["comparisons"]] == [
        f"test_port.py::test_mean[{n}], line 6" for n in range(3)
    ]
    assert live["comparisons"][0]["atol"] == 1e-6
    assert live["comparisons"][0]["largest_absolute_gap"] == (4321.75 + 1e-9) - 4321.75
    assert live["not_compared"] == [{"name": "test_port.py::test_later", "reason": "skipped"}]
    assert {file["path"]: file["sha256"] for file in live["files"]} == {
        name: hashlib.sha256((project.path / name).read_bytes()).hexdigest()
        for name in ("test_port.py", "d.csv", "ours.csv")
    }
    properties = ElementTree.parse(project.path / "junit.xml").iter("property")
    stated = [json.loads(p.get("value")) for p in properties if "comparison" in p.get("name")]
    assert sorted(stated, key=lambda check: check["name"]) == live["comparisons"]
    assert "4321.75" not in (project.path / "report.html").read_text("utf-8")

    hide_r()
    project.makefile(".csv", ours="x\n1234.5\n")
    project.runpytest_subprocess(*options).assert_outcomes(failed=3, skipped=1)
    replayed = json.loads((project.path / "report.json").read_bytes())
    assert (replayed["verdict"], replayed["r_answers"]) == ("different", "replayed")
    assert replayed["r"] == live["r"] and "R" in live["r"]
    assert "4321.75" in (project.path / "report.html").read_text("utf-8")


@pytest.mark.parametrize("other", ["def test_broken(): 1 / 0", "import no_such_module"])
def test_a_run_that_went_wrong_is_not_reported_as_a_pass(recorded, other):
    recorded.makepyfile(test_other=other)
    run(recorded, "--r-report=report.json", "--continue-on-collection-errors")
    report = json.loads((recorded.path / "report.json").read_bytes())
    assert [check["same"] for check in report["comparisons"]] == [True]
    assert report["verdict"] == "incomplete" and "test_other.py" in report["problems"][0]["name"]


def test_a_report_does_not_replace_a_test(recorded):
    assert run(recorded, "--r-report=test_port.py").ret == pytest.ExitCode.USAGE_ERROR
    assert "def test_double" in (recorded.path / "test_port.py").read_text("utf-8")
