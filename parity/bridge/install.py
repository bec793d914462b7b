"""Build and remove the private R: a conda-forge environment that needs neither root nor conda."""

from __future__ import annotations

import json
import os
import re
import select
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from parity.base.atomic_write import write_whole
from parity.base.errors import ControlError, ParityError, RNotInstalledError
from parity.bridge.home import (
    R_VERSION,
    RPART_VERSION,
    Home,
    disk_size,
    find_r,
    private_launch,
    size_text,
)
from parity.bridge.mirror import channel_address, without_secrets
from parity.bridge.process import Worker

CHANNEL = "conda-forge"
SPECS = (
    "python 3.12.*",
    "rpy2 3.6.*",
    f"r-base {R_VERSION}.*",
    f"r-rpart {RPART_VERSION}.*",
    *("r-rpart.plot", "r-dplyr", "r-ggplot2", "r-mass", "r-survival", "r-knitr"),
)

#: The packages that are part of R itself.
_PART_OF_R = {
    *("base", "compiler", "datasets", "graphics", "grdevices", "grid", "methods", "parallel"),
    *("splines", "stats", "stats4", "tcltk", "tools", "utils"),
}
TIMEOUT = 120.0
#: How often the downloads are measured within the time-out.
_GLANCES = 4

Say = Callable[[str], None]
Advance = Callable[[int, int], None]


class UnavailableError(ParityError):
    """Packages that the channel lacks. R and the other packages are installed."""

    def __init__(self, packages: list[str]) -> None:
        self.packages = packages
        super().__init__(
            f"{CHANNEL} has no {' and no '.join(packages)} for this R; everything else is "
            "installed. Check the spelling, or use install.packages() in R."
        )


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
    timeout: float = TIMEOUT,
    r_version: str = R_VERSION,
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
    timeout
        The seconds after which a download that makes no progress is given up.
    r_version
        Another release of R, such as "4.1". It is installed beside the default one, with rpart.

    Returns
    -------
    Path
        The folder of the environment.

    Raises
    ------
    UnavailableError
        If some packages do not exist for this R, after the others have been installed.
    """
    if not 0 < timeout < 1e9:
        raise ControlError(f"timeout must be a positive number of seconds, not {timeout!r}")
    home = Home.current(r_version)
    wanted = {_conda_name(name): name for name in packages if name.lower() not in _PART_OF_R}
    unavailable: list[str] = []
    _check_place(home)
    with _reported("install R in", home), _locked(home, say) as lock:
        _claim(home)
        if home.complete and set(wanted) <= set(home.added):
            say(f"R is already installed in {home.root}.")
        else:
            added = list(dict.fromkeys([*home.added, *wanted]))
            unavailable = _build(home, added, lock, say, advance, timeout)
            say(f"R is installed in {home.root} ({size_text(disk_size(home.prefix))} on disk).")
        shutil.rmtree(home.cache, ignore_errors=True)
    if r_version != R_VERSION:
        say(f"To use it: parity validate --rscript {home.rscript}")
    if unavailable:
        raise UnavailableError([wanted.get(name, name.removeprefix("r-")) for name in unavailable])
    return home.prefix


def remove(say: Say = lambda line: None, r_version: str = R_VERSION) -> None:
    """Delete one private R, and nothing else in `PARITY_HOME`."""
    home = Home.current(r_version)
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


def _build(
    home: Home, added: list[str], lock: int, say: Say, advance: Advance, timeout: float
) -> list[str]:
    """Return those of the added packages that are unavailable."""
    if not home.complete:
        # Files may be half linked. What was downloaded is kept, and checked before it is used.
        home.stamp.unlink(missing_ok=True)
        if home.prefix.exists():
            shutil.rmtree(home.prefix)
    channel = channel_address(CHANNEL)
    # What is in a working R must stay in it.
    kept = [name for name in added if home.complete and name in home.added]
    is_default = home.r_version == R_VERSION
    specs = SPECS if is_default else (f"r-base {home.r_version}.*", "r-rpart")
    job = [str(home.root), channel, [*specs, *kept], [name for name in added if name not in kept]]
    errors: list[str] = []
    unavailable: list[str] = []
    listeners: dict[str, Callable[..., None]] = {
        "say": lambda line: say(without_secrets(line)),
        "advance": advance,
        "unavailable": unavailable.append,
        "error": errors.append,
    }
    command, pipe = [sys.executable, "-P", "-m", "parity.bridge.fetch"], subprocess.PIPE
    # It shares the lock, so that no other installer starts while it is still writing.
    with subprocess.Popen(command, 0, stdin=pipe, stdout=pipe, pass_fds=[lock]) as fetching:
        assert fetching.stdin and fetching.stdout
        try:
            fetching.stdin.write(f"{json.dumps(job)}\n".encode())
            for kind, *news in _news(fetching.stdout, home, timeout):
                listeners[kind](*news)
        except TimeoutError:
            fetching.kill()
            errors.append(
                f"nothing arrived for {timeout:g} s. Check the network, the proxy and conda's "
                "mirror, or give a longer --timeout. What was downloaded is kept."
            )
        except BaseException:
            fetching.kill()
            fetching.wait()
            raise
    if fetching.returncode:
        cause = errors[0] if errors else f"the download ended with status {fetching.returncode}"
        raise ParityError(
            without_secrets(f"could not install the packages from {channel}: {cause}")
        )
    write_whole(home.marker, json.dumps({"with": sorted(set(added) - set(unavailable))}))
    if is_default:
        Worker(private_launch(home)).close()
    else:
        _start_once(home)
    write_whole(home.stamp, os.fsencode(home.prefix))
    return unavailable


def _start_once(home: Home) -> None:
    environment = private_launch(home).environment
    done = subprocess.run([home.rscript, os.devnull], env=environment, capture_output=True)
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip()
        raise ParityError(f"R {home.r_version} did not start. It printed:\n{said[-2000:]}")


def _news(pipe: IO[bytes], home: Home, timeout: float) -> Iterator[list[Any]]:
    """Yield each message. Raise TimeoutError if none comes and the downloads stop growing."""
    # Until its first message the process is only starting.
    line = pipe.readline()
    while line:
        yield json.loads(line)
        size, quiet = -1, 0
        while not select.select([pipe], [], [], timeout / _GLANCES)[0]:
            before, size = size, disk_size(home.cache)
            quiet = quiet + 1 if before in (-1, size) else 0
            if quiet == _GLANCES:
                raise TimeoutError
        line = pipe.readline()
