"""Choose, download and link the private R's packages, in a process of its own.

rattler's threads cannot be stopped, go on writing after Ctrl-C, and can crash a Python that is
exiting. A process can be killed, and can leave without Python's clean-up.

It reads one line of JSON, since an address can hold a password: the folder, the channel, the
specifications that must be met, and further packages. It prints JSON lines: ``["say", text]``,
``["advance", bytes done, all bytes]``, ``["unavailable", package]`` or ``["error", text]``.
"""

import asyncio
import json
import os
import shutil
import signal
import sys
from pathlib import Path
from typing import Any

import rattler
from rattler.exceptions import SolverError
from rattler.install import InstallerReporter

from parity.base.errors import ParityError
from parity.bridge.home import Home, disk_size, size_text

# Unpacked, the default packages take 4.2 times their download.
_GROWTH = 4.5
#: Wherever these are installed, it is in the release that parity equals: others compute otherwise.
_PINNED = ("r-tree ==1.0_45", "r-gbm ==2.2.3")


def tell(*news: Any) -> None:
    try:
        os.write(sys.stdout.fileno(), f"{json.dumps(news)}\n".encode())
    except BrokenPipeError:  # The installer was killed.
        os._exit(1)


class Progress(InstallerReporter):
    def __init__(self, sizes: dict[str, int]) -> None:
        self.sizes = sizes
        self.linking: dict[int, int] = {}
        self.linked: list[int] = []

    def on_link_start(self, operation: int, package_name: str) -> int:
        self.linking[operation] = self.sizes.get(package_name, 0)
        return operation

    def on_link_complete(self, index: int) -> None:
        self.linked.append(self.linking[index])
        tell("advance", sum(self.linked), sum(self.sizes.values()))


def check_room(home: Home, download: int) -> None:
    needed = _GROWTH * download - disk_size(home.cache / "packages")
    free = shutil.disk_usage(home.root).free
    if free < needed:
        raise ParityError(
            f"they need about {size_text(needed)} in {home.root}, and {size_text(free)} is free. "
            "Make room, or set PARITY_HOME to another disk."
        )


async def fetch(home: Home, channel: str, specs: list[str], wanted: list[str]) -> None:
    present = [rattler.PrefixRecord.from_path(p) for p in home.prefix.glob("conda-meta/*.json")]
    client = rattler.Client.from_config(rattler.Config.from_toml('tls-root-certs = "system"'))
    tell("say", f"Choosing packages from {channel}.")
    gateway = rattler.Gateway(cache_dir=home.cache / "index", client=client)

    async def solve(names: list[str]) -> list[rattler.RepoDataRecord]:
        return await rattler.solve(
            [channel],
            names,
            gateway=gateway,
            locked_packages=present,
            constraints=_PINNED,
            virtual_packages=rattler.VirtualPackage.detect(),
        )

    try:
        records = await solve([*specs, *wanted])
    except SolverError:
        records = await solve(specs)
        for name in wanted:
            try:
                records = await solve([*specs, name])
                specs = [*specs, name]
            except SolverError:
                tell("unavailable", name)
    old = {record.file_name for record in present}
    sizes = {r.name.normalized: r.size or 0 for r in records if r.file_name not in old}
    count = f"{len(sizes)} package{'' if len(sizes) == 1 else 's'}"
    tell("say", f"Installing {count}: {size_text(sum(sizes.values()))} to download.")
    check_room(home, sum(sizes.values()))
    # While packages are only added, the R that is there stays usable.
    if old - {record.file_name for record in records}:
        home.stamp.unlink()
    await rattler.install(
        records,
        home.prefix,
        cache_dir=home.cache / "packages",
        client=client,
        reporter=Progress(sizes),  # type: ignore[abstract]  # Its other methods do nothing.
    )


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    root, channel, specs, wanted = json.loads(sys.stdin.readline())
    try:
        asyncio.run(fetch(Home(Path(root)), channel, specs, wanted))
    except Exception as error:  # rattler's errors have no common base.
        tell("error", str(error).strip())
        os._exit(1)
    os._exit(0)


if __name__ == "__main__":
    main()
