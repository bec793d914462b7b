"""`port`: an R lab in, a folder of checked Python out."""

import math
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from parity.base.atomic_write import PathLike
from parity.base.confinement import Tell, confined
from parity.base.errors import ControlError, DataError, ParityError
from parity.engine.threads import usable_cores
from parity.porting.job import Job, beginning_in_r
from parity.porting.output.afresh import FreshPython
from parity.porting.output.folder import check_folder, write_folder
from parity.porting.output.kernel import NO_KERNEL, can_run
from parity.porting.translate.old_r import defaults_as_of
from parity.porting.values.invocation import Invocation
from parity.porting.verify.script import is_document, lab_text, read_lab
from parity.porting.verify.steps import Report


def port(
    script: PathLike,
    output: PathLike,
    *,
    arguments: Iterable[PathLike] = (),
    project: bool = False,
    data: Iterable[PathLike] = (),
    force: bool = False,
    quick: bool = False,
    any_data: bool = False,
    notebook: bool = False,
    as_of: str | None = None,
    timeout: float = 60,
    encoding: str = "utf-8",
    progress: Callable[[float], None] = lambda fraction: None,
    doing: Callable[[str], None] = lambda words: None,
) -> Report:
    """Run a lab in real R, and write Python that is checked against it statement by statement.

    The lab runs with the user's rights, but writes only in a scratch folder.

    Parameters
    ----------
    script
        An .R, .Rmd or .qmd file, or an R notebook.
    output
        The folder to write.
    arguments
        The script's own, as ``Rscript`` would pass them.
    project
        Port it as a project even if it takes no arguments, environment or YAML. The port then
        works in the folder where it is run, and its variables keep R's values.
    data
        Folders in which to look for the lab's files, before the script's own.
    force
        Write into a folder that is not empty, replacing the files of an earlier port.
    quick
        Check on the lab's own data alone, and not on disturbed copies of it.
    any_data
        Assume nothing of the tables, so that the port needs no `parity.expect_plain`.
    notebook
        Write a notebook too, with its outputs. A document always gets one.
    as_of
        The version of R that the lab was written for, such as "3.5". Both sides get its defaults
        for ``stringsAsFactors`` and for the sampler.
    timeout
        The seconds that one statement may take in R.
    encoding
        The script's text encoding.
    progress, doing
        Called with the fraction of the work that is done, and with the line and the phase in words.

    Returns
    -------
    Report
        With `counts`, and in `steps` each statement's status, note and Python.
    """
    source, folder = Path(script).expanduser(), Path(output).expanduser()
    folders = [Path(given).expanduser() for given in data]
    check_arguments(folder, folders, force, timeout, as_of, notebook)
    folders = [path.resolve() for path in (*folders, source.parent)]
    defaults = defaults_as_of(as_of)
    doing("reading the lab")
    blocks = read_lab(source, encoding, folders, timeout, defaults)
    text = lab_text(source, encoding) if notebook or is_document(source) else None
    here = Path.cwd().resolve()
    name = (
        (folders[-1] / source.name).relative_to(here)
        if folders[-1].is_relative_to(here)
        else source.name
    )
    invocation = Invocation.of(str(name), [*map(str, arguments)])
    job = Job(
        source,
        blocks,
        folders,
        quick,
        any_data,
        timeout,
        defaults,
        text,
        invocation,
        here,
        project or bool(invocation.arguments),
    )

    def listen(news: tuple[float, str]) -> None:
        progress(news[0])
        doing(news[1])

    files, report = confined(partial(_checked_port, job), listen)
    write_folder(folder, files)
    progress(1)
    return replace(report, files=[folder / path for path in files], as_of=as_of)


def _checked_port(job: Job, scratch: Path, tell: Tell) -> tuple[dict[str, bytes | Path], Report]:
    """Do all that runs the lab's code. Return the port's files, the Python lab first."""
    with closing(FreshPython(job.libraries)) as fresh, ExitStack() as with_r:
        if usable_cores() > 2:  # On two, it starts when R or this process leaves one free.
            fresh.start()
        beginning = with_r.enter_context(beginning_in_r(job, scratch, fresh.start))
        from parity.porting.phases import ported  # R works while this is imported.

        return ported(job, beginning.result(), scratch, tell, with_r, fresh)


def check_arguments(
    output: Path,
    folders: list[Path],
    force: bool,
    timeout: float,
    as_of: str | None,
    notebook: bool,
) -> None:
    """Refuse what would stop a port, before anything is installed or run."""
    for given in folders:
        if not given.is_dir():
            raise DataError(f"--data needs a folder, and {str(given)!r} is none")
    if not 0 < timeout < math.inf:
        raise ControlError(f"timeout must be a positive number of seconds, not {timeout!r}")
    defaults_as_of(as_of)
    if notebook and not can_run():
        raise ParityError(NO_KERNEL)
    check_folder(output, force)
