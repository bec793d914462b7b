"""Where the R that ran is not the one that a project's renv.lock names."""

import json
import re
from pathlib import Path

from parity.check.report.facts import Note

LOCKFILE = "renv.lock"


def departures(file: Path, versions: dict[str, str]) -> list[Note]:
    """Return a note for R, and for each loaded package, whose version is not the locked one."""
    try:
        lock = json.loads(file.read_bytes())
        entries = {"R": lock["R"], **lock.get("Packages", {})}
        locked = {name: str(entry["Version"]) for name, entry in entries.items()}
    except (ValueError, LookupError, TypeError) as error:
        return [Note(LOCKFILE, f"it cannot be read ({type(error).__name__}: {error})")]
    notes = [
        Note(name, f"{number} ran, and {LOCKFILE} has {locked.get(name, 'no such package')}")
        for name, number in versions.items()
        if name not in ("platform", "collation")
        and re.split("[.-]", number) != re.split("[.-]", locked.get(name, ""))
    ]
    return notes or [Note(LOCKFILE, "R and every loaded package have its versions")]
