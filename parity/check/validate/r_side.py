"""Run the R script under Rscript, and read what r_scripts/validate wrote down."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from parity.base.confinement import DENIED, writable
from parity.base.hiding import Secrets
from parity.base.shipped import shipped
from parity.bridge.rscript import find_rscript
from parity.check.report.facts import Note, shown_path
from parity.check.report.opened import is_outsiders
from parity.check.validate.results import ALL_EARLIER, LARGEST_EARLIER, Change, Result, Side
from parity.check.validate.running import Ended, failure, run
from parity.check.validate.scratch import Scratch
from parity.rlang.serial.r_bytes import from_bytes, to_bytes
from parity.rlang.values.robject import doubles, named_list, strings

_START_UP = {".Rprofile": "R_PROFILE_USER", ".Renviron": "R_ENVIRON_USER"}
_TOOLS = ("paths.R", "bridge_files.R", "validate/steps.R", "validate/follow.R")
_MOST_WARNINGS = 100

_Facts = dict[str, list[list[str]]]


@dataclass
class RSide(Side):
    """R's run, with all that decides whether it would go the same way again."""

    warnings: list[Note] = field(default_factory=list)
    start_up: list[Note] = field(default_factory=list)
    #: The rows of its longest table.
    rows: int = 0
    #: What the paths in its values start with, where they lead into the scratch copy.
    mirror: str = ""
    #: The files that it looked for in vain, and the wildcard and the pattern of each listing.
    absent: set[Path] = field(default_factory=set)
    listed: list[tuple[str, str]] = field(default_factory=list)
    #: The variables of the environment that it asked for.
    asked: list[str] = field(default_factory=list)
    #: When it ran, if it is replayed.
    recorded: str = ""


def run_r(
    scratch: Scratch,
    rscript: Path | None,
    arguments: Sequence[str],
    expressions: Sequence[str],
    timeout: float | None,
    secrets: Secrets,
) -> RSide:
    """Run the script, or raise ScriptError. The `secrets` gain those that only R has."""
    program, environment = find_rscript(rscript)
    job = {
        "tools": strings(str(shipped("r_scripts", name)) for name in _TOOLS),
        "profile": strings(filter(None, [environment.get("R_PROFILE")])),
        "script": strings(str(scratch.script)),
        "mirror": strings(str(scratch.mirror)),
        "folder": strings(str(scratch.notes)),
        "room": strings(writable()),
        "expressions": strings(expressions),
        "largest": doubles([LARGEST_EARLIER]),
        "room_for_earlier": doubles([ALL_EARLIER]),
    }
    (scratch.notes / "job").write_bytes(to_bytes(named_list(job)))
    environment["PARITY_JOB"] = str(scratch.notes / "job")
    environment["R_PROFILE"] = str(shipped("r_scripts", "validate", "profile.R"))
    ended = run("R", [program, scratch.command, *arguments], environment, scratch, timeout)
    if not (file := scratch.notes / "facts").is_file():
        raise failure(scratch, ended.fate("R"))
    told = [[text or "" for text in x.data] for x in from_bytes(file.read_bytes()).data]
    facts: _Facts = defaultdict(list)
    for kind, *words in told:
        facts[kind].append(words)
    secrets.add((name, value) for name, value in facts["setting"])
    _check_end(facts, ended, scratch)
    side = RSide(
        variables=_variables(told, scratch),
        expressions={code: Result(scratch.notes / name) for code, name in facts["expression"]},
        functions=[name for (name,) in facts["function"]],
        idle_main=bool(facts["idle"]),
        printed=ended.printed,
        versions={fact[0]: fact[1] for fact in facts["version"]},
        warnings=_warnings(facts, scratch),
        rows=int(facts["rows"][0][0]),
        mirror=str(scratch.mirror),
    )
    side.expressions |= {code: Result(reason=f"R says {why}") for code, why in facts["no value"]}
    _add_files(side, facts, scratch)
    scripts = (path for path in side.inputs if path.suffix.lower() in (".r", ".yml", ".yaml"))
    named = {word for path in scripts for word in re.findall(r"\w+", path.read_text("latin-1"))}
    asked = {name for name, by in facts["asked"] if by == "script" or name in named}
    side.asked = sorted(asked - {"TMPDIR"})  # Each run has its own.
    tables = (path for path in side.inputs if path.suffix.lower() in (".csv", ".tsv", ".txt"))
    side.rows = max([side.rows, *(path.read_bytes().count(b"\n") for path in tables)])
    _add_start_up(side, environment, scratch)
    return side


def _shown(file: str, scratch: Scratch) -> str:
    return shown_path(scratch.original(Path(file)), scratch.original(scratch.start))


def _change(order: int, place: Sequence[str], scratch: Scratch) -> list[Change]:
    file, line, last_line = place
    return [Change(order, _shown(file, scratch), int(line), int(last_line))] if file else []


def _check_end(facts: _Facts, ended: Ended, scratch: Scratch) -> None:
    if not ended.status and not facts["failed"]:
        return
    if not (ends := facts["failed"] or facts["quit"]):
        raise failure(scratch, ended.fate("R"))
    message, file, line, _ = ends[0]
    message = " ".join(message.removeprefix("Error: ").split())
    message = message if facts["failed"] else f"it quit with status {ended.status}"
    where = "" if file == str(scratch.script) or not file else f"{_shown(file, scratch)}, "
    denials = [key.rpartition("\n")[2] for key, _ in facts["warning"] if DENIED in key]
    raise failure(
        scratch, "; ".join([f"{where}line {line}: " * bool(line) + message, *denials[:1]])
    )


def _variables(told: list[list[str]], scratch: Scratch) -> dict[str, Result]:
    changes: dict[str, list[Change]] = defaultdict(list)
    values = {}
    for order, (kind, name, *rest) in enumerate(told):
        if kind == "changed":
            changes[name] += _change(order, rest, scratch)
        elif kind == "earlier" and changes[name]:
            changes[name][-1] = changes[name][-1]._replace(value=scratch.notes / rest[0])
        elif kind == "variable":
            values[name] = scratch.notes / rest[0]
    names = sorted(values, key=lambda name: changes[name][-1:])
    return {name: Result(values[name], changes=changes[name]) for name in names}


def _warnings(facts: _Facts, scratch: Scratch) -> list[Note]:
    found = []
    for key, count in facts["warning"]:
        file, line, _, message = key.split("\n", 3)
        times = f" ({int(count):,} times)" if int(count) > 1 else ""
        message = message.replace(str(scratch.mirror), "").strip() + times
        found.append((_shown(file, scratch) if file else "R", int(line or 0), message))
    notes = [Note(f"{file}:{line}", message) for file, line, message in sorted(found)]
    rest = len(notes) - _MOST_WARNINGS
    return notes if rest <= 0 else [*notes[:_MOST_WARNINGS], Note("R", f"and {rest:,} more")]


def _add_files(side: RSide, facts: _Facts, scratch: Scratch) -> None:
    wrote = {Path(path): rest for path, *rest in facts["wrote"]}
    for name, path in scratch.written().items():
        place = wrote.get(path, ["", "", "", ""])[1:]
        side.files[name] = Result(path, changes=_change(0, place, scratch))
    side.outside = {
        path for path in wrote if scratch.is_outside(path) and wrote[path][0] != "either"
    }
    outputs = {result.value for result in side.files.values()}
    first = {Path(path): how for path, how in facts["opened"]}
    # What was only looked for before it was written is no input.
    seen = {path for path in outputs if path and first.get(path) in ("read", "append")}
    for name, how, detail in facts["touched"]:
        path = Path(name)
        if how == "update" and path.is_relative_to(scratch.folder) and not scratch.is_outside(path):
            raise failure(scratch, f"it changed {name!r}, outside the copy")
        inside = path.is_relative_to(scratch.mirror)
        if how == "list" and (inside or not is_outsiders(path)):
            side.listed.append((str(scratch.original(path)), detail))
        elif how == "read" and path not in outputs:
            seen.add(path)
            if inside and not os.path.exists(scratch.original(path)):
                side.absent.add(scratch.original(path))
    r_home = Path(facts["home"][0][0])
    side.inputs = scratch.inputs(path for path in seen if not path.is_relative_to(r_home))


def _add_start_up(side: RSide, environment: dict[str, str], scratch: Scratch) -> None:
    """R reads the file that the environment names, or else the working folder's, or the user's."""
    start = scratch.original(scratch.start)
    for name, variable in _START_UP.items():
        (side.inputs if (start / name).is_file() else side.absent).add(start / name)
        names = [environment[variable]] if environment.get(variable) else [name, f"~/{name}"]
        read = next((n for n in names if (start / os.path.expanduser(n)).is_file()), None)
        side.start_up += [Note(read, "R read it as it started")] if read else []
        if read != name and (start / name).is_file():
            side.start_up.append(Note(name, f"R did not read it, since {variable} is set"))
        elif read != name and (scratch.folder / name).is_file():
            advice = "R did not read it, since it started in another folder; see --workdir"
            side.start_up.append(Note(name, advice))
