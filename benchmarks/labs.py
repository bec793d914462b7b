"""Port every lab in a folder, and rank what is missing: ``python -m benchmarks.labs DIR``.

DIR has one folder for each lab, which holds the lab and its data. Each port and its result are
kept, so a run that was stopped goes on where it was. A lab that takes longer than the limit is
listed apart. The status is 1 if a lab differs from R or could not be ported.
"""

import argparse
import hashlib
import json
import math
import re
import shutil
import sys
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen, TimeoutExpired
from typing import Any

from parity.base.atomic_write import write_whole
from parity.porting.verify.script import SUFFIXES

ROOT = Path(__file__).parents[1]
#: The functions that fit a model outside parity's scope.
FOREIGN = {
    *("svm", "ksvm", "tune.svm", "naiveBayes", "xgboost", "xgb.train", "ranger", "knn"),
    *("mice", "missForest", "amelia"),
    *("ctree", "cforest", "ctree_control", "cforest_unbiased", "C5.0", "J48"),
    *("glmnet", "cv.glmnet", "neuralnet", "nnet", "multinom", "lda", "qda", "bagging", "boosting"),
    *("fit", "fit_resamples", "tune_grid", "last_fit"),
}
OUR_METHODS = {"rpart", "rpart1SE", "rpart2", "rf", "gbm", "lm", "glm"}
_NOT_CODE = re.compile(r"""#.*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'""")

Result = dict[str, Any]


@dataclass(frozen=True)
class Score:
    """One lab's figures. Set-up lines, and statements that fail in R, are not among those run."""

    name: str
    run: int
    translated: int
    differing: int
    failed: int
    #: The statements that were loaded because they fit or use a model outside our scope.
    foreign: int
    #: Why each of the other loaded statements was not translated.
    missing: list[str]
    error: str
    #: The translated statements that draw nothing, and how many of them name `rlike`.
    computing: int
    naming_rlike: int
    #: The statements whose plain form differed from R, and was taken back.
    fell_back: int
    #: Whether the port was stopped, so that the lab has no figures.
    over_limit: bool

    @property
    def verdict(self) -> str:
        if self.over_limit:
            return "over the limit"
        if self.error:
            return "ERROR"
        if self.differing:
            return "DIFFERS"
        if self.missing or not self.run:
            return "partial"
        return "but for a model" if self.foreign else "whole"


def score(name: str, result: Result) -> Score:
    details = result.get("details", [])
    statuses = [step["status"] for step in details]
    translated = statuses.count("checked") + statuses.count("unchecked")
    loaded, differing = statuses.count("loaded"), statuses.count("differing")
    missing = [
        " ".join(step["note"].split())
        for step, is_foreign in zip(details, _foreign(details), strict=True)
        if step["status"] == "loaded" and not is_foreign
    ]
    run, failed = translated + loaded + differing, statuses.count("failed")
    error = result.get("error", "")
    computing = [
        step["python"]
        for step in details
        if step["status"] in ("checked", "unchecked") and not step["draws"]
    ]
    return Score(
        *(name, run, translated, differing, failed, loaded - len(missing), missing, error),
        computing=len(computing),
        naming_rlike=sum("rlike." in code for code in computing),
        fell_back=sum(bool(step["fell_back"]) for step in details),
        over_limit=result.get("over_limit", False),
    )


def _foreign(details: list[Result]) -> list[bool]:
    """Say of each statement whether it fits a foreign model, or names a variable that holds one."""
    holders: set[str] = set()
    found = []
    for step in details:
        code = _NOT_CODE.sub("", step["r"])
        target = re.match(r"\s*([\w.]+)\s*(?:<-|=)", code)
        value = code[target.end() :] if target else code
        called = set(re.findall(r"([\w.]+)\s*\(", value))
        methods = re.findall(r"""\bmethod\s*=\s*["']?([\w.]+)""", _arguments_of_train(step["r"]))
        fits = bool(called & FOREIGN or set(methods) - OUR_METHODS)
        uses = bool(holders & set(re.findall(r"(?<![\w.$])[\w.]+", value)))
        found.append(fits or uses)
        if target and (fits or (uses and called & {"function", "list", "resamples"})):
            holders.add(target[1])
        elif target:
            holders.discard(target[1])
    return found


def _arguments_of_train(code: str) -> str:
    """Return the text of train()'s own arguments, without those of the calls among them."""
    own = ""
    for call in re.finditer(r"(?<![\w.])train\s*\(", code):
        depth = 1
        for character in code[call.end() :]:
            depth += (character == "(") - (character == ")")
            if not depth:
                break
            if depth == 1:
                own += character
    return own


def find_lab(folder: Path) -> Path | None:
    """Return the one file of R code that no other file of the folder names."""
    files = [path for path in sorted(folder.iterdir()) if path.suffix.lower() in SUFFIXES]
    texts = {path: path.read_bytes() for path in files}
    labs = [
        path
        for path in files
        if not any(path.name.encode() in texts[other] for other in files if other != path)
    ]
    return labs[0] if len(labs) == 1 else None


def fingerprint(files: list[Path], *more: str) -> str:
    digest = hashlib.sha256("\0".join(more).encode())
    for path in sorted(filter(Path.is_file, files)):
        digest.update(path.name.encode() + path.read_bytes())
    return digest.hexdigest()


def port_lab(folder: Path, output: Path, options: list[str], limit: float) -> Result:
    """Port in a process of its own, so that one lab's crash costs only that lab."""
    lab = find_lab(folder)
    if lab is None:
        return {"error": "the folder must hold one lab, and no other R file but those it names"}
    shutil.rmtree(output, ignore_errors=True)
    command = [sys.executable, "-m", "parity", "port", lab, "-o", output, "--json", *options]
    with Popen(command, stdin=DEVNULL, stdout=PIPE, stderr=PIPE, encoding="utf-8") as process:
        try:
            printed, errors = process.communicate(timeout=limit)
        except TimeoutExpired:
            # Asked to end, a port ends R and its other processes. Killed, it could not.
            process.terminate()
            process.communicate()
            return {"over_limit": True}
    try:
        return dict(json.loads(printed))
    except ValueError:
        return {"error": errors.strip() or f"ended with status {process.returncode}"}


def table(scores: list[Score], top: int) -> str:
    stopped, scores = (
        [s.name for s in scores if s.over_limit],
        [s for s in scores if not s.over_limit],
    )
    lines = [f"{'lab':<42}  run  translated  foreign  differ  failed  rlike"]
    for s in scores:
        figures = f"{s.run:>5}{s.translated:>12}{s.foreign:>9}{s.differing:>8}{s.failed:>8}"
        figures += f"{s.naming_rlike / max(s.computing, 1):>7.0%}"
        cause = s.error.splitlines()[-1] if s.error else ""
        lines.append(f"{s.name:<42}{figures}  {s.verdict} {cause}".rstrip())
    blocked: dict[str, list[Score]] = defaultdict(list)
    for s in scores:
        for cause in dict.fromkeys(s.missing):
            blocked[cause].append(s)
    if blocked:
        lines += ["", "labs  alone  statements  what is missing (and the shortest lab it blocks)"]
    for cause, labs in sorted(blocked.items(), key=lambda item: (-len(item[1]), item[0]))[:top]:
        alone = sum(set(s.missing) == {cause} for s in labs)
        statements = sum(s.missing.count(cause) for s in labs)
        example = min(labs, key=lambda s: s.run).name
        lines.append(f"{len(labs):>4}{alone:>7}{statements:>12}  {cause:.90} ({example})")
    run, translated = sum(s.run for s in scores), sum(s.translated for s in scores)
    ours = run - sum(s.foreign for s in scores)
    computing, naming = sum(s.computing for s in scores), sum(s.naming_rlike for s in scores)
    verdicts = [s.verdict for s in scores]
    whole, nearly = verdicts.count("whole"), verdicts.count("but for a model")
    lines += [
        "",
        f"{translated:,} of the {run:,} statements that run in R are translated "
        f"({translated / max(run, 1):.1%}); {sum(s.failed for s in scores):,} more fail in R.",
        f"Apart from those of a model that we lack, {translated:,} of {ours:,} are translated "
        f"({translated / max(ours, 1):.1%}).",
        f"{naming:,} of the {computing:,} translated statements that draw nothing name rlike "
        f"({naming / max(computing, 1):.1%}); {sum(s.fell_back for s in scores)} fell back to it.",
        f"{whole + nearly} of {len(scores)} labs are whole ({whole}) or lack only a model outside "
        f"our scope ({nearly}); {verdicts.count('DIFFERS')} differ, and "
        f"{verdicts.count('ERROR')} could not be ported.",
    ]
    if stopped:
        lines.append(f"Over the time limit, and in none of these figures: {', '.join(stopped)}.")
    return "\n".join(lines)


def arguments(words: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.labs", description=__doc__)
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR")
    add("names", nargs="*", metavar="NAME", help="only the labs whose names start so")
    add("--blocked-by", metavar="TEXT", help="only the labs whose kept result misses this")
    add("--quick", action="store_true", help="skip the check on disturbed data")
    add("--any-data", action="store_true", help="port with that option")
    add("--report", action="store_true", help="port nothing, and show the kept results")
    add("--again", action="store_true", help="port even where the kept result is up to date")
    add("--results", type=Path, default=ROOT / "build" / "labs", help="default: build/labs")
    add("--limit", type=float, default=300, help="the seconds for one lab (default: 300)")
    add("--jobs", type=int, default=1, help="the number of labs to port at once")
    add("--top", type=int, default=40, help="the length of the ranking")
    given = parser.parse_intermixed_args(words)
    if not given.folder.is_dir():
        parser.error(f"there is no folder {str(given.folder)!r}")
    if given.jobs < 1:
        parser.error("--jobs must be at least 1")
    if not 0 < given.limit < math.inf:
        parser.error("--limit must be a positive number of seconds")
    return given


def main(words: list[str] | None = None) -> int:
    given = arguments(words)
    options = ["--timeout", str(given.limit), *["--quick"] * given.quick]
    options += ["--any-data"] * given.any_data
    product = fingerprint([*ROOT.glob("parity/**/*.py"), *ROOT.glob("r_scripts/**/*.R")])
    given.results.mkdir(parents=True, exist_ok=True)

    def kept(folder: Path) -> Result:
        file = given.results / f"{folder.name}.json"
        return json.loads(file.read_bytes()) if file.exists() else {}

    def stamp(folder: Path) -> str:
        return fingerprint(list(folder.rglob("*")), product, *options)

    def update(folder: Path) -> None:
        if kept(folder).get("stamp") != stamp(folder) or given.again:
            started = time.monotonic()
            result = port_lab(folder, given.results / f"{folder.name}.port", options, given.limit)
            result["seconds"] = time.monotonic() - started
            result |= {"stamp": stamp(folder), "quick": given.quick}
            write_whole(given.results / f"{folder.name}.json", json.dumps(result, indent=1))
            print(f"{folder.name}: {score(folder.name, result).verdict}", file=sys.stderr)

    starts = tuple(given.names) or ""
    folders = [
        f for f in sorted(given.folder.iterdir()) if f.is_dir() and f.name.startswith(starts)
    ]
    if given.blocked_by:
        folders = [f for f in folders if given.blocked_by in "\n".join(score("", kept(f)).missing)]
    if not given.report:
        with ThreadPoolExecutor(given.jobs) as pool:
            list(pool.map(update, folders))
    results = {folder: result for folder in folders if (result := kept(folder))}
    if not results:
        print("error: there is no lab to show", file=sys.stderr)
        return 2
    scores = [score(folder.name, result) for folder, result in results.items()]
    print(table(scores, given.top))
    print(f"The ports took {sum(r.get('seconds', 0) for r in results.values()) / 60:.1f} minutes.")
    caveats = {
        "Counted as whole, or nearly, though statements fail in R": sum(
            bool(s.failed) and s.verdict in ("whole", "but for a model") for s in scores
        ),
        "Not ported yet": len(folders) - len(results),
        "Not checked on disturbed data": sum(result["quick"] for result in results.values()),
        "From other code, data or options": sum(r["stamp"] != stamp(f) for f, r in results.items()),
    }
    for caveat, count in caveats.items():
        if count:
            print(f"{caveat}: {count} of the labs.")
    return int(any(s.error or s.differing for s in scores))


if __name__ == "__main__":
    raise SystemExit(main())
