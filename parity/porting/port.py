"""`port`: an R lab in, a folder of checked Python out."""

import math
import tempfile
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path

from parity.base.atomic_write import PathLike
from parity.base.errors import ControlError, DataError
from parity.bridge.session import R
from parity.porting.answers import ANSWERS_FILE, working_in
from parity.porting.output.folder import check_folder, write_folder
from parity.porting.output.writer import Section, Writer, module_name
from parity.porting.verify.porter import Porter
from parity.porting.verify.script import is_document, read_lab
from parity.porting.verify.steps import Report
from parity.porting.verify.trace import SUPPLIED_SEED, Statement, Tracer


def port(
    script: PathLike,
    output: PathLike,
    *,
    data: Iterable[PathLike] = (),
    force: bool = False,
    timeout: float = 60,
    encoding: str = "utf-8",
    progress: Callable[[float], None] = lambda fraction: None,
) -> Report:
    """Run a lab in real R, and write Python that is checked against it statement by statement.

    The lab runs with the user's rights. While it does, this process works in a scratch folder.

    Parameters
    ----------
    script
        An .R, .Rmd or .qmd file, or an R notebook.
    output
        The folder to write.
    data
        Folders in which to look for the lab's files, before the script's own.
    force
        Write into a folder that is not empty, replacing the files of an earlier port.
    timeout
        The seconds that one statement may take in R.
    encoding
        The script's text encoding.
    progress
        Called with the fraction of the statements that is done.

    Returns
    -------
    Report
        With `counts`, and in `steps` each statement's status, note and Python.
    """
    source, folder = Path(script).expanduser(), Path(output).expanduser()
    folders = [Path(given).expanduser() for given in data]
    for given in folders:
        if not given.is_dir():
            raise DataError(f"--data needs a folder, and {str(given)!r} is none")
    if not 0 < timeout < math.inf:
        raise ControlError(f"timeout must be a positive number of seconds, not {timeout!r}")
    check_folder(folder, force)
    folders = [path.resolve() for path in (*folders, source.parent)]
    blocks = read_lab(source, encoding, folders, timeout)

    with (
        tempfile.TemporaryDirectory(prefix="parity-port-") as scratch,
        working_in(Path(scratch)),
        R() as r,
        warnings.catch_warnings(action="ignore"),
    ):
        tracer = Tracer(r, Path(scratch, "r"), folders, timeout)
        pieces = [tracer.split(block) if block.is_code else [] for block in blocks]
        statements = [piece for part in pieces for piece in part if isinstance(piece, Statement)]
        if not statements:
            raise DataError(f"{source.name!r} holds no R code that is switched on")
        Path(scratch, "python").mkdir()
        with working_in(Path(scratch, "python")):
            porter = Porter(tracer, statements, timeout)
            steps = porter.port(progress)
        versions = r.versions()

    in_order = iter(steps)
    sections = [
        Section(
            block, [next(in_order) if isinstance(piece, Statement) else piece for piece in part]
        )
        for block, part in zip(blocks, pieces, strict=True)
    ]
    seed = SUPPLIED_SEED if porter.needs_seed else None
    writer, name = Writer(source.name, sections, seed, porter.files), module_name(source.stem)
    written = {f"{name}.py": writer.script()}
    if is_document(source):
        written[f"{name}.ipynb"] = writer.notebook()
    written[f"test_{name.replace('.', '_')}.py"] = writer.test(f"{name}.py")
    written[ANSWERS_FILE] = writer.answers(versions)
    write_folder(folder, porter.files | written)
    return Report(steps, [folder / path for path in (*written, *porter.files)], seed)
