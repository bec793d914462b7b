"""Build and remove the private R: a conda-forge environment that needs neither root nor conda."""

from __future__ import annotations

import json
import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from parity.base.errors import ControlError, ParityError, RNotInstalledError
from parity.base.files import write_whole
from parity.bridge.home import RPART_VERSION, Home, find_r, private_launch
from parity.bridge.process import Worker

CHANNEL = "conda-forge"
SPECS = (
    "python 3.12.*",
    "rpy2 3.6.*",
    "r-base 4.5.*",
    f"r-rpart {RPART_VERSION}.*",
    *("r-rpart.plot", "r-dplyr", "r-ggplot2", "r-mass", "r-survival", "r-knitr"),
)
# Unpacked, the default packages take 4.2 times their download.
_GROWTH = 4.5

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
    with _reported("install R in", home), _locked(home, say):
        _claim(home)
        added = sorted(wanted | set(home.added))
        if home.complete and all(_has(home, name) for name in added):
            say(f"R is already installed in {home.root}.")
        else:
            _build(home, added, say, advance)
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


def disk_size(folder: Path) -> int:
    """Return the bytes of the files in a folder."""
    files = (os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return sum(os.lstat(file).st_size for file in files)


def size_text(size: float) -> str:
    """Return a number of bytes in kB, MB or GB."""
    if size >= 1e9:
        return f"{size / 1e9:.1f} GB"
    return f"{size / 1e6:.0f} MB" if size >= 1e6 else f"{size / 1e3:.0f} kB"


def _conda_name(package: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9.]*", package):
        raise ControlError(
            f"{package!r} is not the name of an R package; write it as in library(), "
            "such as randomForest"
        )
    return f"r-{package.lower()}"


def _has(home: Home, name: str) -> bool:
    records = (home.prefix / "conda-meta").glob("*.json")
    return any(record.name.rsplit("-", 2)[0] == name for record in records)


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
def _locked(home: Home, say: Say) -> Iterator[None]:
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
                    yield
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


def _build(home: Home, added: list[str], say: Say, advance: Advance) -> None:
    import asyncio

    import rattler

    if not home.complete:
        # Files may be half linked. What was downloaded is kept, and checked before it is used.
        home.stamp.unlink(missing_ok=True)
        if home.prefix.exists():
            shutil.rmtree(home.prefix)
    present = [rattler.PrefixRecord.from_path(p) for p in home.prefix.glob("conda-meta/*.json")]
    client = rattler.Client.from_config(rattler.Config.from_toml('tls-root-certs = "system"'))

    say(f"Choosing packages from {CHANNEL}.")
    with _explained("choose the packages"):
        solving = rattler.solve(
            [CHANNEL],
            [*SPECS, *added],
            gateway=rattler.Gateway(cache_dir=home.cache / "index", client=client),
            locked_packages=present,
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        records = asyncio.run(solving)
    old = {record.file_name for record in present}
    sizes = {r.name.normalized: r.size or 0 for r in records if r.file_name not in old}
    download = sum(sizes.values())
    say(f"Installing {len(sizes)} packages: {size_text(download)} to download.")
    _check_room(home, _GROWTH * download - disk_size(home.cache))

    # While packages are only added, the R that is there stays usable.
    if old - {record.file_name for record in records}:
        home.stamp.unlink()
    write_whole(home.marker, json.dumps({"with": added}))
    with _explained("install the packages"):
        linking = rattler.install(
            records,
            home.prefix,
            cache_dir=home.cache / "packages",
            client=client,
            reporter=_reporter(sizes, advance),
        )
        asyncio.run(linking)
    Worker(private_launch(home)).close()
    write_whole(home.stamp, os.fsencode(home.prefix))


@contextmanager
def _explained(action: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # rattler's errors have no common base.
        raise ParityError(
            f"could not {action} from {CHANNEL}: {str(error).strip()}\n"
            "What was downloaded is kept for the next `parity r install`."
        ) from error


def _check_room(home: Home, needed: float) -> None:
    free = shutil.disk_usage(home.root).free
    if free < needed:
        raise ParityError(
            f"R needs about {size_text(needed)} in {home.root}, and {size_text(free)} is free. "
            "Make room, or set PARITY_HOME to another disk."
        )


def _reporter(sizes: dict[str, int], advance: Advance) -> Any:
    from rattler.install import InstallerReporter

    linking: dict[int, int] = {}
    linked: list[int] = []

    class Reporter(InstallerReporter):
        def on_link_start(self, operation: int, package_name: str) -> int:
            linking[operation] = sizes.get(package_name, 0)
            return operation

        def on_link_complete(self, index: int) -> None:
            linked.append(linking[index])
            advance(sum(linked), sum(sizes.values()))

    return Reporter()  # type: ignore[abstract]  # Its other methods do nothing, by design.
