"""Which Rscript runs a whole script, and in which environment."""

import os
import shutil
from pathlib import Path

from parity.base.errors import RNotInstalledError
from parity.bridge.home import chosen_r, installed_home

#: The private R reads the project's start-up files, and not those of the user's own R.
_PRIVATE = {"R_PROFILE_USER": ".Rprofile", "R_ENVIRON_USER": ".Renviron", "LANG": "C.UTF-8"}


def find_rscript(given: Path | None) -> tuple[str, dict[str, str]]:
    """Return the program, and this process's environment as it should get it."""
    if os.name != "posix":
        raise RNotInstalledError("real R needs Linux or macOS; on Windows, use WSL")
    environment = dict(os.environ)
    r_home = environment.pop("R_HOME", None)  # Each R knows its own, and objects to another's.
    if given is not None:
        program = shutil.which(given.expanduser())
        absent = f"--rscript must name R's program Rscript, and {str(given)!r} cannot be run"
    elif chosen_r() == "system":
        program = shutil.which("Rscript", path=r_home and os.path.join(r_home, "bin"))
        absent = "PARITY_R is 'system', and there is no Rscript in R_HOME or on PATH"
    else:
        private = installed_home().rscript
        path = os.pathsep.join([str(private.parent), environment.get("PATH", os.defpath)])
        return str(private), _PRIVATE | environment | {"PATH": path}
    if program is None:
        raise RNotInstalledError(absent)
    return os.path.abspath(program), environment
