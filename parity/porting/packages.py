"""The R packages that a lab needs and R lacks, found before any of the lab is run."""

import re
import subprocess
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from parity.base.errors import ParityError, RError
from parity.base.shipped import shipped
from parity.bridge import install as installer
from parity.bridge.home import chosen_r, find_r
from parity.bridge.rscript import find_rscript
from parity.porting.translate.setup_lines import SKIPPED
from parity.porting.verify.script import lab_text, read_lab
from parity.rlang.serial.r_bytes import from_bytes, to_bytes
from parity.rlang.values.robject import RObject, logicals, named_list, strings

_MAY_LOAD = re.compile(r"library|require|Namespace|p_load|::|package|source|child")


def lacking_packages(script: Path, encoding: str = "utf-8") -> tuple[list[str], list[str]]:
    """Return the packages that must be installed, and what is to be said of R's other gaps."""
    text, knit = lab_text(script, encoding), script.suffix.lower() in (".rmd", ".qmd")
    if not knit:
        text = "\n".join(block.text for block in read_lab(script, encoding) if block.is_code)
    if not _MAY_LOAD.search(text):
        return [], []
    found = _looked_up(
        lines=strings(text.split("\n")),
        knit=logicals([knit]),
        folder=strings(str(script.parent.resolve())),
        skipped=strings(SKIPPED),
    )
    remarks = [
        f"The lab asks for the package {given}, which R spells {right.data[0]}."
        for given, right in found.get("misspelt").items()
    ]
    if stood_in := ", ".join(found.get("stood_in").data):
        remarks.append(f"R lacks {stood_in}; a stand-in that draws nothing lets the lab go on.")
    return list(found.get("absent").data), remarks


def _looked_up(**arguments: RObject) -> RObject:
    """Ask a plain Rscript, which starts in a quarter of a session's time."""
    environment, scripts = find_r().environment, shipped("r_scripts")
    with tempfile.TemporaryDirectory() as scratch:
        (file := Path(scratch, "lab.rds")).write_bytes(to_bytes(named_list(arguments)))
        command = find_rscript(None)[0], scripts / "lacking.R", scripts, file
        done = subprocess.run(command, input=b"", capture_output=True, env=environment)
        if done.returncode:
            said = done.stderr.decode(errors="replace").strip()[-2000:]
            raise RError(f"R could not look for the lab's packages. It printed:\n{said}")
        return from_bytes(file.read_bytes())


def provide_packages(
    script: Path,
    encoding: str,
    agree: Callable[[str], bool],
    say: installer.Say,
    meanwhile: Callable[[], None],
) -> None:
    """Say what R lacks. Install it if `agree` answers yes, and else say how to.

    `meanwhile` is called while R is looking, and its errors come first.
    """
    with ThreadPoolExecutor(1) as thread:
        looking = thread.submit(lacking_packages, script, encoding)
        meanwhile()
    absent, remarks = looking.result()
    for remark in remarks:
        say(remark)
    tried: set[str] = set()
    while wanted := [package for package in absent if package not in tried]:
        say(f"The lab needs packages that R lacks: {', '.join(wanted)}.")
        if chosen_r() == "system":
            say(f"To install them, run in R: install.packages(c({', '.join(map(repr, wanted))}))")
            return
        if not agree("Install them now?"):
            options = " ".join(f"--with {package}" for package in wanted)
            say(f"To install them: parity r install {options}")
            return
        _install(wanted, say)
        tried.update(wanted)
        # Only caret can say which packages its methods need.
        absent = lacking_packages(script, encoding)[0] if "caret" in wanted else []


def _install(packages: list[str], say: installer.Say) -> None:
    """Install all that can be had: one package that cannot must not keep the others out."""
    try:
        installer.install(packages, say)
    except ParityError as error:
        lacking = error.packages if isinstance(error, installer.UnavailableError) else packages
        say(f"Going on without {', '.join(lacking)}: {error}")
