"""The installer, against a channel of tiny packages in a folder."""

import hashlib
import io
import json
import os
import re
import shutil
import tarfile
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from typer.testing import CliRunner

from parity import ParityError, RNotInstalledError
from parity.bridge import install as installer, mirror as mirror_settings
from parity.bridge.home import Home, find_r
from parity.bridge.install import UnavailableError, install, r_available, remove
from parity.cli.r import app

pytestmark = pytest.mark.skipif(os.name != "posix", reason="on Windows, real R is used through WSL")

PACKAGES = {"r-base": ["bin/R", "bin/python"], "r-randomforest": ["lib/forest"], "r-rpart": []}


def publish(folder, name, files):
    index = {"name": name, "version": "4.1", "build": "0", "build_number": 0, "depends": []}
    index["subdir"] = "noarch"
    paths = [{"_path": file, "path_type": "hardlink"} for file in files]
    contents = dict.fromkeys(files, name) | {
        "info/index.json": json.dumps(index),
        "info/paths.json": json.dumps({"paths": paths, "paths_version": 1}),
    }
    archive = folder / f"{name}-4.1-0.tar.bz2"
    with tarfile.open(archive, "w:bz2") as tar:
        for file, text in contents.items():
            entry = tarfile.TarInfo(file)
            entry.size = len(text)
            tar.addfile(entry, io.BytesIO(text.encode()))
    content = archive.read_bytes()
    return archive.name, index | {
        "size": len(content),
        "sha256": hashlib.sha256(content).hexdigest(),
    }


@pytest.fixture
def home(tmp_path, monkeypatch):
    folder = tmp_path / "channel" / "noarch"
    folder.mkdir(parents=True)
    packages = dict(publish(folder, name, files) for name, files in PACKAGES.items())
    (folder / "repodata.json").write_text(json.dumps({"packages": packages}))
    monkeypatch.setattr(installer, "CHANNEL", folder.parent.as_uri())
    monkeypatch.setattr(installer, "SPECS", ("r-base",))
    monkeypatch.setattr(installer, "Worker", lambda launch: io.BytesIO())
    monkeypatch.setenv("PARITY_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("PARITY_R", raising=False)
    return Home.current()


def test_the_command_shows_size_and_progress_and_can_be_run_twice(home, tmp_path):
    first = CliRunner().invoke(app, ["install"])
    assert (first.exit_code, first.stdout) == (0, "")
    for words in ("kB to download", "kB of", "on disk"):
        assert words in first.stderr
    assert r_available()
    assert not home.cache.exists()
    shutil.rmtree(tmp_path / "channel")
    assert "already installed" in CliRunner().invoke(app, ["install"]).stderr


def test_with_adds_a_package_and_is_remembered(home):
    install()
    assert CliRunner().invoke(app, ["install", "--with", "randomForest"]).exit_code == 0
    assert (home.prefix / "lib" / "forest").is_file()
    home.stamp.unlink()
    install()
    assert (home.prefix / "lib" / "forest").is_file()


@pytest.mark.parametrize("installed", [False, True])
def test_an_unavailable_package_is_named_and_the_others_are_installed(home, installed):
    if installed:
        install()
    with pytest.raises(UnavailableError, match="has no noSuch for this R") as caught:
        install(["noSuch", "splines", "randomForest"])
    assert caught.value.packages == ["noSuch"]
    assert r_available() and (home.prefix / "lib" / "forest").is_file()
    assert home.added == ["r-randomforest"]


@pytest.fixture
def mirror(home, tmp_path, monkeypatch):
    """A server on loopback that has the channel under /mirror/own-channel."""
    released = threading.Event()

    class Handler(SimpleHTTPRequestHandler):
        def translate_path(self, path):
            if self.server.stalls_on and self.server.stalls_on in path:
                released.wait()
            return str(tmp_path / "channel" / path.removeprefix("/mirror/own-channel/"))

        def log_message(self, *arguments):
            pass

    monkeypatch.setattr(installer, "CHANNEL", "own-channel")
    monkeypatch.setattr(mirror_settings, "_SETTINGS", ("$CONDARC",))
    monkeypatch.setenv("CONDARC", str(tmp_path / "condarc"))
    monkeypatch.delenv("CONDA_CHANNEL_ALIAS", raising=False)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.setenv(name, "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.stalls_on, server.handle_error = None, lambda *arguments: None
        server.address = f"http://me:secret@127.0.0.1:{server.server_port}/mirror"
        (tmp_path / "condarc").write_text(f"channel_alias: {server.address}", "utf-8")
        assert mirror_settings.channel_address("own-channel").startswith(server.address)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        released.set()
        server.shutdown()


def test_condas_mirror_is_used_and_its_password_is_not_shown(mirror):
    news = []
    install(say=news.append)
    assert r_available()
    assert f"127.0.0.1:{mirror.server_port}/mirror/own-channel" in news[0]
    assert "secret" not in "".join(news)


@pytest.mark.parametrize(
    "setting",
    [
        "custom_channels: {own-channel: ADDRESS/}",
        "channels: [defaults, ADDRESS/other, ADDRESS/own-channel]",
        "mirrored_channels: {own-channel: [ADDRESS/own-channel]}",
    ],
)
def test_each_way_to_name_a_mirror_is_read(mirror, tmp_path, setting):
    (tmp_path / "condarc").write_text(setting.replace("ADDRESS", mirror.address), "utf-8")
    assert mirror_settings.channel_address("own-channel") == f"{mirror.address}/own-channel"


@pytest.mark.parametrize("stalls_on", ["repodata", "r-base-4.1"])
def test_a_stalled_download_is_given_up_and_can_be_tried_again(mirror, stalls_on):
    mirror.stalls_on = stalls_on
    with pytest.raises(ParityError, match=r"nothing arrived for 1 s.*--timeout") as caught:
        install(timeout=1)
    assert "secret" not in str(caught.value) and not r_available()
    mirror.stalls_on = None
    install()
    assert r_available()


def test_only_a_packages_name_is_taken(home):
    with pytest.raises(ParityError, match="not the name of an R package"):
        install(["other::forest >=1"])
    assert not home.root.parent.exists()


def test_an_interrupted_install_is_not_used_and_is_finished_next_time(home, monkeypatch):
    def interrupt(launch):
        (home.prefix / "bin" / "R").unlink()
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(installer, "Worker", interrupt)
        install()
    with pytest.raises(RNotInstalledError, match=r"incomplete.*parity r install"):
        find_r()
    install()
    assert (home.prefix / "bin" / "R").read_text() == "r-base"
    assert r_available()


def test_a_second_installer_waits_and_then_has_nothing_to_do(home, monkeypatch):
    news, waiting = [], threading.Event()
    second = threading.Thread(target=install, args=((), lambda n: (news.append(n), waiting.set())))

    def meanwhile(launch):
        second.start()
        waiting.wait(60)
        return io.BytesIO()

    monkeypatch.setattr(installer, "Worker", meanwhile)
    install()
    second.join()
    assert [line.split()[:3] for line in news] == [
        ["Waiting", "for", "another"],
        ["R", "is", "already"],
    ]


def test_a_moved_r_is_installed_again(home, tmp_path, monkeypatch):
    install()
    monkeypatch.setenv("PARITY_HOME", str(home.root.parent.rename(tmp_path / "moved")))
    assert not r_available()
    install()
    assert r_available()


def test_a_path_with_a_space_is_refused_before_anything_is_written(home, tmp_path, monkeypatch):
    monkeypatch.setenv("PARITY_HOME", str(tmp_path / "Application Support"))
    with pytest.raises(ParityError, match=r"path with a space.*PARITY_HOME"):
        install()
    assert not (tmp_path / "Application Support").exists()


def test_a_full_disk_is_refused_before_the_download(home, tmp_path):
    listing = tmp_path / "channel" / "noarch" / "repodata.json"
    listing.write_text(re.sub(r'"size": \d+', f'"size": {10**17}', listing.read_text()))
    with pytest.raises(ParityError, match=r"is free\. Make room"):
        install()
    assert not home.prefix.exists()


def test_a_damaged_download_is_an_error_and_no_r(home, tmp_path):
    (tmp_path / "channel" / "noarch" / "r-base-4.1-0.tar.bz2").write_bytes(b"damaged")
    with pytest.raises(ParityError, match=r"could not install .*r-base"):
        install()
    assert not r_available()


def test_remove_deletes_only_what_was_installed(home):
    install()
    theirs = [home.root.parent / "notes.txt", home.root / "script.R"]
    for file in theirs:
        file.write_text("mine")
    assert "Removed R" in CliRunner().invoke(app, ["remove"]).stderr
    assert sorted(path for path in home.root.parent.rglob("*") if path != home.root) == theirs


def test_a_folder_that_is_not_ours_is_neither_used_nor_removed(home):
    home.prefix.mkdir(parents=True)
    (home.prefix / "thesis.tex").write_text("mine")
    with pytest.raises(ParityError, match="files that parity did not make"):
        install()
    remove()
    assert (home.prefix / "thesis.tex").read_text() == "mine"


@pytest.mark.live_r
def test_status_starts_r_and_names_its_versions(live):
    shown = CliRunner().invoke(app, ["status"]).stdout
    assert f"rpart     {live.versions()['rpart']}\n" in shown


def test_another_release_lives_beside_the_default_one(home, monkeypatch):
    started = []
    monkeypatch.setattr(installer, "_start_once", started.append)
    done = CliRunner().invoke(app, ["install", "--r-version", "4.1", "--with", "randomForest"])
    [older] = home.others
    assert started == [older] and f"--rscript {older.rscript}" in done.stderr
    assert (older.prefix / "lib" / "forest").is_file() and not r_available()
    install()
    CliRunner().invoke(app, ["remove", "--r-version", "4.1"])
    assert r_available() and not older.root.exists()


@pytest.mark.parametrize("release", ["3.5", "four", "../4.1"])
def test_another_release_must_be_one(home, release):
    with pytest.raises(ParityError, match=r"from 3\.6 on"):
        install(r_version=release)
