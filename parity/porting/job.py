"""A lab to port, and its start in R, which waits for none of Python's large libraries."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from pathlib import Path

from parity.base.errors import DataError
from parity.bridge.session import R
from parity.porting.translate.old_r import Defaults
from parity.porting.translate.setup_lines import asks_for_orders
from parity.porting.values.invocation import Invocation, invoked
from parity.porting.verify.lab_r import LabR
from parity.porting.verify.pieces import Block, Statement
from parity.porting.verify.preload import libraries_for
from parity.porting.verify.script import is_document
from parity.porting.verify.sourcing import Part, statements_of, with_sourced
from parity.porting.verify.trace import Trace, Tracer


@dataclass(frozen=True)
class Job:
    source: Path
    blocks: list[Block]
    folders: list[Path]
    quick: bool
    any_data: bool
    timeout: float
    defaults: Defaults
    #: The lab's text, if it gets a notebook.
    text: str | None
    invocation: Invocation
    #: The user's working folder.
    here: Path
    #: Whether it is a project whatever its code is.
    is_project: bool

    @property
    def libraries(self) -> list[str]:
        return libraries_for("\n".join(block.text for block in self.blocks if block.is_code))


@dataclass(frozen=True)
class Begun:
    """A lab that R is running."""

    r: R
    tracer: Tracer
    parts: list[Part]
    statements: list[Statement]
    #: One for each statement.
    traces: list[Future[Trace]]


@contextmanager
def beginning_in_r(job: Job, scratch: Path, then: Callable[[], object]) -> Iterator[Future[Begun]]:
    """Have R start and run the whole lab in the scratch folder, ahead of the caller.

    `then` is called from another thread, once R has no statement left.
    """

    def begin() -> Begun:
        tracer = Tracer(r, scratch / "r", job.folders, job.timeout, job.defaults, job.invocation)
        statements = statements_of(parts := _parts(job, tracer))
        if all(statement.unfollowed for statement in statements):
            raise DataError(f"{job.source.name!r} holds no R code that is switched on")
        traces = [thread.submit(tracer.trace, statement) for statement in statements]
        thread.submit(then)
        return Begun(r, tracer, parts, statements, traces)

    with invoked(job.invocation):
        r = LabR()
    with chdir(scratch), r, r.ahead() as thread:
        yield thread.submit(begin)


def _parts(job: Job, tracer: Tracer) -> list[Part]:
    """Return all the lab's code, and leave R ready to run it as a lab or as a project."""

    def settle_kind(parts: list[Part]) -> None:
        nodes = [] if is_document(job.source) else [x.node for x in statements_of(parts) if x.node]
        if not tracer.is_project and (job.is_project or any(map(asks_for_orders, nodes))):
            tracer.become_project(job.here)

    parts = [(block, tracer.split(block) if block.is_code else []) for block in job.blocks]
    settle_kind(parts)
    settle_kind(parts := with_sourced(parts, tracer))
    return parts
