"""``parity lab``: rerun a tutorial in Python and in R."""

import textwrap
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from parity.cli.options import example
from parity.cli.printing import aligned
from parity.labs import NAMES

if TYPE_CHECKING:
    from parity.labs.bench import Lab

EXAMPLE = example("parity lab titanic-rpart", "parity lab all -o results")
_VERDICTS = {True: "ok", False: "OFF", None: "-"}
_WIDTH = 100


def lab(
    name: Annotated[str, typer.Argument(metavar="NAME", help=f"{', '.join(NAMES)} or all.")],
    output: Annotated[
        Path,
        typer.Option("-o", "--output", metavar="DIR", help="Gets a folder of files per lab."),
    ] = Path("parity-labs"),
) -> None:
    """Rerun a tutorial in Python and R, and check its figures."""
    from parity.bridge.install import r_available
    from parity.bridge.session import R
    from parity.labs.bench import RECORDED, run_lab

    names, with_r = NAMES if name == "all" else (name,), r_available()
    verdicts = []
    for one in names:
        with R() if with_r else nullcontext() as session:
            done = run_lab(one, output, session)
        print(_text(done), end="\n\n", flush=True)
        verdicts += [figure.ok for figure in done.figures]
    print(f"{RECORDED} Not printed by the tutorial; recorded from R or scikit-learn.")
    if not with_r:
        print("R was not run, because there is none. To get it: parity r install")
    off = verdicts.count(False)
    print(f"{verdicts.count(True) + off} figures checked, {off or 'none'} off.")
    if off:
        raise typer.Exit(1)


def _text(lab: "Lab") -> str:
    rows = [(f.name, f.published, f.python, f.r, _VERDICTS[f.ok]) for f in lab.figures]
    table = aligned(("figure", "published", "Python", "R", "verdict"), rows, left=range(5))
    saved = f"Saved in {lab.folder}: {', '.join(file.name for file in lab.files)}"
    notes = [
        textwrap.fill(note, _WIDTH, break_on_hyphens=False, break_long_words=False)
        for note in (*lab.notes, saved)
    ]
    return "\n".join([lab.name, "=" * len(lab.name), table, "", *notes])
