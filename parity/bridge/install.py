"""Build and remove the private R: a conda-forge environment that needs neither root nor conda."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from parity.base.atomic_write import write_whole
from parity.base.errors import ControlError, ParityError, RNotInstalledError
from parity.bridge.home import RPART_VERSION, Home, disk_size, find_r, private_launch, size_text
from parity.bridge.process import Worker

CHANNEL = "conda-forge"
SPECS = (
    "python 3.12.*",
    "rpy2 3.6.*",
    "r-base 4.5.*",
    f"r-rpart {RPART_VERSION}.*",
    *("r-rpart.plot", "r-dplyr", "r-ggplot2", "r-mass", "r-survival", "r-knitr"),
)

Say = Callable[[str], None]
Advance = Callable[[int, int], None]


def r_available() -> bool:
    """Say whether `parity.R` has an R to start: the private one, or the system's if asked for."""
    try:
        find_r()
    except RNotInstalledError:
        return False
    return True


def install(
    packages: Iterable[str] = (),
    say: Say = lambda line: None,
    advance: Advance = lambda done, total: None,
) -> Path:
    """Install the private R, or finish or extend an earlier install.

    Parameters
    ----------
    packages
        More R packages, named as in ``library()``.
    say
        Called with each line of news.
    advance
        Called with the bytes of the packages that are in place, and the bytes of all.

    Returns
    -------
    Path
        The folder of the environment.
    """
    home = Home.current()
    wanted = {_conda_name(package) for package in packages}
    _check_place(home)
    with _reported("install R in", home), _locked(home, say) as lock:
        _claim(home)
        added = sorted(wanted | set(home.added))
        if home.complete and wanted <= set(home.added):
            say(f"R is already installed in {home.root}.")
        else:
            _build(home, added, lock, say, advance)
            say(f"R is installed in {home.root} ({size_text(disk_size(home.prefix))} on disk).")
        shutil.rmtree(home.cache, ignore_errors=True)
    return home.prefix


def remove(say: Say = lambda line: None) -> None:
    """Delete the private R, and nothing else in `PARITY_HOME`."""
    home = Home.current()
    if not home.marker.is_file():
        say(f"There is no private R in {home.root.parent}.")
        return
    with _reported("remove R from", home), _locked(home, say):
        size = disk_size(home.prefix)
        home.stamp.unlink(missing_ok=True)
        for folder in (home.prefix, home.cache):
            if folder.exists():
                shutil.rmtree(folder)
        home.marker.unlink(missing_ok=True)
        if home.root.is_dir() and not any(home.root.iterdir()):
            home.root.rmdir()
    say(f"Removed R from {home.root} ({size_text(size)}).")


def _conda_name(package: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9.]*", package):
        raise ControlError(
            f"{package!r} is not the name of an R package; write it as in library(), "
            "such as randomForest"
        )
    return f"r-{package.lower()}"


def _check_place(home: Home) -> None:
    if os.name != "posix":
        raise ParityError("real R needs Linux or macOS; on Windows, use WSL")
    # R's launcher is a shell script that holds its own path unquoted.
    if found := re.search(r"""[\s'"`$\\&|;:<>()*?]""", str(home.root)):
        what = "a space" if found[0].isspace() else repr(found[0])
        raise ParityError(
            f"R cannot start from a path with {what}: {str(home.root.parent)!r}. "
            "Set PARITY_HOME to another folder."
        )


@contextmanager
def _reported(action: str, home: Home) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ParityError(f"cannot {action} {home.root}: {error.strerror or error}") from error


@contextmanager
def _locked(home: Home, say: Say) -> Iterator[int]:
    """Keep other installers out. The system frees the lock if this process dies."""
    import fcntl

    home.root.parent.mkdir(parents=True, exist_ok=True)
    path = home.root.with_name(".parity-r.lock")
    while True:
        with path.open("a") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                say("Waiting for another process that is changing the private R.")
                fcntl.flock(file, fcntl.LOCK_EX)
            # The last holder deletes the file, and a lock on a deleted file keeps nobody out.
            if os.fstat(file.fileno()).st_nlink:
                try:
                    yield file.fileno()
                finally:
                    path.unlink(missing_ok=True)
                return


def _claim(home: Home) -> None:
    if home.marker.is_file():
        return
    home.root.mkdir(exist_ok=True)
    # A draft of the marker is all that an install killed at this point can have left.
    if any(not path.name.startswith(".parity-") for path in home.root.iterdir()):
        raise ParityError(
            f"{home.root} holds files that parity did not make. Set PARITY_HOME to another folder."
        )
    write_whole(home.marker, json.dumps({"with": []}))


def _build(home: Home, added: list[str], lock: int, say: Say, advance: Advance) -> None:
    if not home.complete:
        # Files may be half linked. What was downloaded is kept, and checked before it is used.
        home.stamp.unlink(missing_ok=True)
        if home.prefix.exists():
            shutil.rmtree(home.prefix)
    command = [sys.executable, "-P", "-m", "parity.bridge.fetch", str(home.root), CHANNEL]
    errors: list[str] = []
    listeners: dict[str, Callable[..., None]] = {
        "say": say,
        "advance": advance,
        "error": errors.append,
    }
    # It shares the lock, so that no other installer starts while it is still writing.
    with subprocess.Popen(
        [*command, *SPECS, *added], stdout=subprocess.PIPE, pass_fds=[lock]
    ) as fetching:
        try:
            for line in fetching.stdout or ():
                kind, *news = json.loads(line)
                listeners[kind](*news)
        except BaseException:
            fetching.kill()
            fetching.wait()
            raise
    if fetching.returncode:
        cause = errors[0] if errors else f"the download ended with status {fetching.returncode}"
        raise ParityError(f"could not install the packages from {CHANNEL}: {cause}")
    write_whole(home.marker, json.dumps({"with": added}))
    Worker(private_launch(home)).close()
    write_whole(home.stamp, os.fsencode(home.prefix))
