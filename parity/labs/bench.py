"""What every lab uses: its R counterpart, its table of figures and its files."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from parity.base.atomic_write import PathLike
from parity.base.errors import ControlError, ParityError, did_you_mean
from parity.base.shipped import shipped
from parity.bridge.session import Session
from parity.check.same import differences
from parity.labs import NAMES

NOT_RUN, NOTHING = "not run", "-"
#: Follows a figure that the tutorial does not print, recorded from R or scikit-learn instead.
RECORDED = "*"


@dataclass(frozen=True)
class Figure:
    """A row of a lab's table. `ok` is None if there was nothing to check it against."""

    name: str
    published: str
    python: str
    r: str
    ok: bool | None


@dataclass
class Lab:
    """One run of a lab. Without `session`, its R counterpart is not run."""

    name: str
    folder: Path
    session: Session | None
    figures: list[Figure] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)
    _from_r: Mapping[str, Any] | None = None

    @property
    def passed(self) -> bool:
        return all(figure.ok is not False for figure in self.figures)

    def run_r(self, **arguments: Any) -> None:
        """Run the lab's R script, which reads the data itself and returns a list of figures."""
        if self.session is not None:
            self.session.source(shipped("r_scripts", "labs", f"{self.name.replace('-', '_')}.R"))
            self._from_r = self.session.call("run_lab", str(shipped("data")), **arguments)

    def file(self, name: str) -> Path:
        """Return where to save one of the lab's files."""
        self.files.append(self.folder / name)
        return self.files[-1]

    def figure(
        self,
        name: str,
        value: Any,
        *,
        published: str | None = None,
        recorded: str | None = None,
        r: str | None = None,
    ) -> None:
        """Check one or more values against every digit given, and against R's figure `r`."""
        expected = published or recorded
        assert expected is not None
        python = _like(value, expected)
        theirs, ok = NOTHING if r is None else NOT_RUN, python == expected
        if r is not None and self._from_r is not None:
            theirs = _like(self._from_r[r], expected)
            close = not differences(_items(value), _items(self._from_r[r]))
            ok = ok and close and theirs == expected
        self.figures.append(Figure(name, published or expected + RECORDED, python, theirs, ok))

    def band(
        self, name: str, value: float, *, published: str, within: tuple[float, float], r: str
    ) -> None:
        """Check that a figure which depends on chance lies in a band, and that R's does."""
        values = [value] if self._from_r is None else [value, self._from_r[r]]
        shown = [*(f"{one:.6f}" for one in values), NOT_RUN]
        ok = all(within[0] <= one <= within[1] for one in values)
        expected = f"{published} ({within[0]} to {within[1]})"
        self.figures.append(Figure(name, expected, shown[0], shown[1], ok))

    def same(self, name: str, value: Any, size: str, *, r: str) -> None:
        """Check something too large to print against R's. Trees must be equal bit for bit."""
        ok = None if self._from_r is None else not differences(value, self._from_r[r])
        theirs = {None: NOT_RUN, True: "the same", False: "different"}[ok]
        self.figures.append(Figure(name, NOTHING, size, theirs, ok))


def run_lab(name: str, folder: PathLike, session: Session | None = None) -> Lab:
    """Run one lab, and save its files in a folder of its name under `folder`.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     run_lab("lenses", folder).passed
    True
    """
    if name not in NAMES:
        hint = did_you_mean(name, NAMES)
        raise ControlError(f"there is no lab {name!r}.{hint} The labs are {', '.join(NAMES)}.")
    lab = Lab(name, Path(folder).expanduser() / name, session)
    module = import_module(f"parity.labs.{name.replace('-', '_')}")
    try:
        lab.folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ParityError(f"cannot make the folder {str(lab.folder)!r}: {error.strerror}") from None
    module.run(lab)
    return lab


def _items(value: Any) -> list[Any]:
    return np.ravel(np.asarray(value, object)).tolist()


def _like(value: Any, expected: str) -> str:
    """Write each item with as many decimals as its place in `expected` has."""
    decimals = [len(part.partition(".")[2]) for part in expected.split(", ")]
    return ", ".join(
        _written(item, decimals[min(at, len(decimals) - 1)])
        for at, item in enumerate(_items(value))
    )


def _written(item: Any, decimals: int) -> str:
    if isinstance(item, bool | np.bool_):
        return "yes" if item else "no"
    if isinstance(item, str):
        return item
    # A count is exact, so 12.6 must not pass for 13.
    return f"{item:.{decimals}f}" if decimals else f"{item:.15g}"
