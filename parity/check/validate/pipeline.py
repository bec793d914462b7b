"""One run of an R script: live, recorded or replayed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from parity.base.atomic_write import write_whole
from parity.base.errors import ControlError, DataError
from parity.base.hiding import Secrets
from parity.check.validate.r_side import RSide, run_r
from parity.check.validate.recording import Occasion, recorded, replayed
from parity.check.validate.scratch import Scratch


@dataclass(frozen=True)
class Script:
    path: Path
    #: The folder that is copied, and the one that the script runs in.
    folder: Path
    start: Path

    @classmethod
    def found(cls, script: Path, suffix: str, root: Path | None, workdir: Path | None) -> "Script":
        if script.suffix.lower() != suffix:
            raise ControlError(f"give an .R script and then a .py script, not {str(script)!r}")
        if not script.is_file():
            raise DataError(f"there is no file {str(script)!r}")
        path = script.parent.resolve() / script.name
        start = workdir.resolve() if workdir else path.parent
        folder = root.resolve() if root else start
        if not path.is_relative_to(folder):
            option = "--root" if root else "--workdir"
            raise ControlError(
                f"{option} must hold both scripts, and {str(script)!r} is outside it"
            )
        if not (start.is_dir() and start.is_relative_to(folder)):
            raise ControlError(f"--workdir must be a folder inside --root, not {str(workdir)!r}")
        return cls(path, folder, start)

    def copied(self, mirror: Path, recording: Path | None) -> Scratch:
        return Scratch(self.folder, self.path, self.start, mirror, recording)


@dataclass(frozen=True)
class Pipeline:
    script: Script
    arguments: list[str]
    timeout: float | None
    rscript: Path | None = None
    #: The file to record to or, if it `replays`, to take the run from.
    recording: Path | None = None
    replays: bool = False

    def run(
        self,
        scratch: Path,
        expressions: Sequence[str],
        secrets: Secrets,
        left_out: Callable[[str], bool],
    ) -> tuple[RSide, bytes | None]:
        """Return R's side, and the recording to keep. A confined process cannot write it itself."""
        script, file = self.script, self.recording
        occasion = file and Occasion(
            script.path, script.folder, script.start, self.arguments, file, secrets
        )
        if occasion and self.replays:
            return replayed(occasion, scratch / "recording"), None
        copy = script.copied(scratch / "r", file)
        side = run_r(copy, self.rscript, self.arguments, expressions, self.timeout, secrets)
        return side, recorded(side, occasion, left_out) if occasion else None


def keep_recording(file: Path | None, content: bytes | None) -> None:
    if file is not None and content is not None:
        file.parent.mkdir(parents=True, exist_ok=True)
        write_whole(file, content)
