"""Which R is used, where it is, and the environment that its worker starts in."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Literal

from parity.base.errors import ControlError, RNotInstalledError

#: The release of rpart whose results parity reproduces to the last bit.
RPART_VERSION = "4.1.27"
#: The private R that sessions use. Any other release serves only through its Rscript.
R_VERSION = "4.5"
OLDEST_R = (3, 6)

# All that the private R inherits: who the user is, how to reach the network, and how OpenBLAS is
# set up, so that R's rounds as SciPy's does. With only some of those settings it can crash.
_INHERITED = (
    *("HOME", "USER", "LOGNAME", "SSL_CERT_FILE", "SSL_CERT_DIR", "CURL_CA_BUNDLE"),
    *("http_proxy", "https_proxy", "no_proxy", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"),
    *("OPENBLAS_*", "OMP_NUM_THREADS"),
)


@dataclass(frozen=True)
class Home:
    """The folder that parity owns inside `PARITY_HOME`."""

    root: Path
    r_version: str = R_VERSION

    @classmethod
    def current(cls, r_version: str = R_VERSION) -> "Home":
        parts = re.fullmatch(r"([0-9]+)\.([0-9]+)(\.[0-9]+)?", r_version)
        if not parts or (int(parts[1]), int(parts[2])) < OLDEST_R:
            raise ControlError(f"give a release of R from 3.6 on, such as 4.1, not {r_version!r}")
        given = os.environ.get("PARITY_HOME") or "~/.local/share/parity"
        folder = "r" if r_version == R_VERSION else f"r-{r_version}"
        return cls(Path(given).expanduser().resolve() / folder, r_version)

    @property
    def others(self) -> list["Home"]:
        """The releases that are installed beside the default one."""
        folders = sorted(self.root.parent.glob("r-*"))
        homes = (Home(folder, folder.name.removeprefix("r-")) for folder in folders)
        return [home for home in homes if home.complete]

    @property
    def rscript(self) -> Path:
        return self.prefix / "bin" / "Rscript"

    @property
    def prefix(self) -> Path:
        return self.root / "env"

    @property
    def cache(self) -> Path:
        return self.root / "downloads"

    @property
    def marker(self) -> Path:
        """Written first. It proves that the folder is ours, and lists the added packages."""
        return self.root / "made-by-parity.json"

    @property
    def stamp(self) -> Path:
        """Written last, once R has started. It holds the prefix, since R cannot be moved."""
        return self.root / "complete"

    @property
    def complete(self) -> bool:
        return (
            self.stamp.is_file()
            and self.stamp.read_bytes() == os.fsencode(self.prefix)
            and (self.r_version != R_VERSION or (self.prefix / "bin" / "python").is_file())
            and (self.prefix / "bin" / "R").is_file()
        )

    @property
    def added(self) -> list[str]:
        """The R packages that ``--with`` has asked for."""
        return json.loads(self.marker.read_bytes())["with"] if self.marker.is_file() else []


@dataclass(frozen=True)
class Launch:
    """The Python command and the environment variables of a worker."""

    python: tuple[str, ...]
    environment: dict[str, str]


def disk_size(folder: Path) -> int:
    """Return the bytes of the files in a folder."""
    files = (os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names)
    total = 0
    for file in files:
        with suppress(FileNotFoundError):  # A download that has just been moved into place.
            total += os.lstat(file).st_size
    return total


def size_text(size: float) -> str:
    """Return a number of bytes in kB, MB or GB."""
    if size >= 1e9:
        return f"{size / 1e9:.1f} GB"
    return f"{size / 1e6:.0f} MB" if size >= 1e6 else f"{size / 1e3:.0f} kB"


def chosen_r() -> Literal["private", "system"]:
    """Return the R that `PARITY_R` asks for."""
    given = os.environ.get("PARITY_R") or "private"
    if given not in ("private", "system"):
        raise ControlError(f"PARITY_R must be 'private' or 'system', not {given!r}")
    return "system" if given == "system" else "private"


def find_r() -> Launch:
    """Return how to start the chosen R, or raise `RNotInstalledError` saying what to do."""
    if os.name != "posix":
        raise RNotInstalledError("real R needs Linux or macOS; on Windows, use WSL")
    if chosen_r() == "system":
        return _system_launch()
    return private_launch(installed_home())


def installed_home() -> Home:
    """Return the folder of the private R, or raise `RNotInstalledError`."""
    home = Home.current()
    if not home.complete:
        state = "is incomplete" if home.marker.is_file() else "is not installed"
        raise RNotInstalledError(
            f"this needs real R, which {state} in {home.root.parent}. Run `parity r install`."
        )
    return home


def private_launch(home: Home) -> Launch:
    """Return how to start the private R, shut off from the user's settings and libraries."""
    environment = {
        name: value
        for name, value in os.environ.items()
        if any(fnmatchcase(name, x) for x in _INHERITED)
    }
    environment |= {
        "PATH": os.pathsep.join([str(home.prefix / "bin"), os.environ.get("PATH", os.defpath)]),
        "R_HOME": str(home.prefix / "lib" / "R"),
        "R_LIBS_USER": "NULL",
        "R_LIBS_SITE": "NULL",
        "R_ENVIRON_USER": os.devnull,
        "R_PROFILE_USER": os.devnull,
        # bridge.R attaches the rest, so that the two probes that rpy2 starts need not.
        "R_DEFAULT_PACKAGES": "utils",
        "TZ": "UTC",
    }
    return Launch((str(home.prefix / "bin" / "python"), "-I"), environment)


def rpy2_mismatch(r_version: str, rpy2_version: str) -> str | None:
    """Say why this rpy2 cannot drive this R, if it cannot."""
    r, rpy2 = (tuple(map(int, text.split(".")[:2])) for text in (r_version, rpy2_version))
    if rpy2 >= (3, 6) and r < (4, 5):
        return (
            f"rpy2 {rpy2_version} needs R 4.5 or newer, and this R is {r_version}. "
            "Run `pip install rpy2==3.5.17`"
        )
    return None


def _system_launch() -> Launch:
    otherwise = "or unset PARITY_R and run `parity r install`."
    r_home = os.environ.get("R_HOME")
    program = shutil.which("R", path=os.path.join(r_home, "bin") if r_home else None)
    if program is None:
        place = f"in R_HOME, {r_home}" if r_home else "on PATH"
        raise RNotInstalledError(
            f"PARITY_R is 'system', and there is no R {place}. Install R, {otherwise}"
        )
    try:
        rpy2_version = version("rpy2")
    except PackageNotFoundError:
        raise RNotInstalledError(
            "PARITY_R is 'system', and this Python has no rpy2. "
            f"Install parity's extra [rpy2], {otherwise}"
        ) from None
    banner = subprocess.run([program, "--version"], capture_output=True, text=True).stdout
    number = next((word for word in banner.split() if word.replace(".", "").isdigit()), None)
    if number and (mismatch := rpy2_mismatch(number, rpy2_version)):
        raise RNotInstalledError(f"{mismatch}, {otherwise}")
    # R CMD sets the search path of R's shared libraries. -P keeps the worker's own folder, whose
    # modules have everyday names, off its import path.
    return Launch((program, "CMD", sys.executable, "-P"), dict(os.environ))
