import os
import shutil

import pytest

import parity
from parity.bridge.home import Home, Launch, chosen_r, private_launch, rpy2_mismatch
from parity.bridge.install import r_available
from parity.bridge.process import Worker

pytestmark = pytest.mark.skipif(os.name != "posix", reason="on Windows, real R is used through WSL")


def test_without_r_the_error_names_the_command(monkeypatch, tmp_path):
    monkeypatch.setenv("PARITY_HOME", str(tmp_path))
    monkeypatch.delenv("PARITY_R", raising=False)
    assert not r_available()
    with pytest.raises(parity.RNotInstalledError, match="Run `parity r install`"):
        parity.R()


def test_without_a_system_r_the_error_says_so(monkeypatch, tmp_path):
    monkeypatch.setenv("PARITY_R", "system")
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("R_HOME", raising=False)
    with pytest.raises(parity.RNotInstalledError, match=r"no R on PATH.*parity r install"):
        parity.R()


def test_an_unknown_choice_of_r_is_refused(monkeypatch):
    monkeypatch.setenv("PARITY_R", "sytem")
    with pytest.raises(parity.ControlError, match="'private' or 'system', not 'sytem'"):
        parity.R()


def test_rpy2_too_new_for_r_is_named():
    assert "pip install rpy2==3.5.17" in rpy2_mismatch("4.2.2", "3.6.4")
    assert rpy2_mismatch("4.2.2", "3.5.17") is None
    assert rpy2_mismatch("4.10.0", "3.6.4") is None


def test_the_private_r_inherits_no_setting_of_rs_or_pythons(monkeypatch, tmp_path):
    names = ("R_LIBS", "R_LIBS_USER", "R_PROFILE", "R_HOME", "PYTHONPATH", "LD_LIBRARY_PATH", "TZ")
    for name in names:
        monkeypatch.setenv(name, "theirs")
    assert "theirs" not in private_launch(Home(tmp_path)).environment.values()


def test_a_worker_that_cannot_start_shows_why():
    launch = Launch((shutil.which("sh"), "-c", "echo libR is missing; exit 1"), {})
    with pytest.raises(parity.RSessionError, match=r"(?s)did not start.*libR is missing"):
        Worker(launch)


@pytest.mark.live_r
def test_the_users_files_reach_only_their_own_r(monkeypatch, tmp_path):
    monkeypatch.setenv("PARITY_HOME", str(Home.current().root.parent))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("R_LIBS", str(tmp_path))
    monkeypatch.setenv("LC_ALL", "xx_XX.ISO-8859-1")
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".Rprofile").write_text("options(digits = 3)\n")
    (tmp_path / ".Renviron").write_text("THEIRS=1\n")
    seen = "c(getOption('digits') == 3, Sys.getenv('THEIRS') == '1', getwd() %in% .libPaths())"
    with parity.R() as r:
        assert r.eval(seen).tolist() == [chosen_r() == "system"] * 3
        assert r.eval("nchar('é')") == 1


def test_the_private_r_gets_every_setting_of_openblas(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENBLAS_L2_SIZE", "256")
    assert private_launch(Home(tmp_path)).environment["OPENBLAS_L2_SIZE"] == "256"
