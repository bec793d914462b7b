"""What `compare` and `compare_trees` return."""

import html
import json
from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass, field
from typing import Any

from parity.base.atomic_write import PathLike, check_output, write_whole
from parity.check.causes.partings import Parting, Predictions
from parity.models.common.parts import Fault
from parity.models.rpart.model import Tree


class Result(ABC):
    """A result that prints as a short report, and is written as JSON."""

    versions: dict[str, str]

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """Return the result as plain values."""

    def to_json(self, path: PathLike | None = None) -> str:
        """Return the result as JSON, and write it to `path` if given."""
        return _written(json.dumps(self.to_dict(), indent=2, allow_nan=False) + "\n", path, ".json")


class Report(Result):
    """A result for trees, which is also written as a page."""

    def to_html(self: Any, path: PathLike | None = None) -> str:
        """Return a self-contained page with both trees, and write it to `path` if given."""
        from parity.check.compare.page import page

        return _written(page(self), path, ".html", ".htm")

    def _repr_html_(self) -> str:
        """Show the page in a notebook, in a frame that keeps its style to itself."""
        style = "width: 100%; height: 48rem; border: 0; resize: vertical"
        return f'<iframe sandbox style="{style}" srcdoc="{html.escape(self.to_html())}"></iframe>'

    def __repr__(self: Any) -> str:
        from parity.check.compare.report import report

        return report(self)


@dataclass(frozen=True, eq=False, repr=False)
class TreeComparison(Report):
    """Two trees compared on their training rows.

    Attributes
    ----------
    same : bool or None
        Whether they divide the rows alike and predict alike. None if there is no second tree.
    causes : set of str
        The causes of all partings, of both kinds.
    partings : tuple of Parting
        The topmost nodes where they differ, those that affect most rows first.
    new_partings : tuple of Parting
        The nodes that divide the training rows alike, and yet some rows of `newdata` differently.
    trees : tuple of Tree
        The trees; a scikit-learn tree as its view.
    model : estimator or None
        The scikit-learn model that `compare` fitted.
    skipped : str
        Why there is no second tree.
    """

    names: tuple[str, str]
    trees: tuple[Tree, ...]
    versions: dict[str, str]
    partings: tuple[Parting, ...] = ()
    predictions: Predictions | None = None
    notes: tuple[str, ...] = ()
    model: Any = None
    skipped: str = ""
    new_partings: tuple[Parting, ...] = ()

    @property
    def same(self) -> bool | None:
        return None if self.skipped else not self.partings

    @property
    def causes(self) -> set[str]:
        return {cause for parting in self.partings + self.new_partings for cause in parting.causes}

    def to_dict(self) -> dict[str, Any]:
        return {
            "same": self.same,
            "skipped": self.skipped or None,
            "causes": sorted(self.causes),
            "trees": [
                {"name": name, "call": tree.call, "leaves": tree.n_leaves}
                for name, tree in zip(self.names, self.trees, strict=False)
            ],
            "partings": list(map(_plain, self.partings)),
            "new_partings": list(map(_plain, self.new_partings)),
            "predictions": self.predictions and asdict(self.predictions),
            "notes": self.notes,
            "versions": self.versions,
        }


@dataclass(frozen=True, eq=False)
class RCheck:
    """Our model against R's, bit for bit.

    Attributes
    ----------
    same : bool or None
        None if R gave no tree to compare with.
    differences : tuple of str
        What differs, the most important first.
    faults : tuple of Fault
        The known faults of R that these inputs meet. What they spoil is not compared.
    tree : Tree or None
        R's tree.
    skipped : str
        Why R gave no tree.
    """

    differences: tuple[str, ...] = ()
    faults: tuple[Fault, ...] = ()
    tree: Tree | None = field(default=None, repr=False)
    skipped: str = ""
    #: Whether R was wanted and is not installed.
    missing: bool = False

    @property
    def same(self) -> bool | None:
        return None if self.skipped else not self.differences

    def to_dict(self) -> dict[str, Any]:
        return {
            "same": self.same,
            "skipped": self.skipped or None,
            "differences": self.differences,
            "faults": list(map(asdict, self.faults)),
        }


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Report):
    """One model fitted in Python, in R and in scikit-learn.

    Attributes
    ----------
    fit : Tree
        The tree fitted in Python.
    r : RCheck
    sklearn : TreeComparison
    seed : int or None
        The seed from which Python and R drew their folds; None if they drew none.
    """

    fit: Tree
    r: RCheck
    sklearn: TreeComparison
    seed: int | None
    versions: dict[str, str]

    def to_dict(self) -> dict[str, Any]:
        sklearn = self.sklearn.to_dict()
        del sklearn["versions"]
        return {
            "formula": self.fit.formula,
            "method": self.fit.method,
            "rows": int(self.fit.nodes.n[0]),
            "leaves": self.fit.n_leaves,
            "control": asdict(self.fit.control),
            "seed": self.seed,
            "r": self.r.to_dict(),
            "sklearn": sklearn,
            "versions": self.versions,
        }


def _plain(parting: Parting) -> dict[str, Any]:
    choices = list(map(asdict, parting.choices))
    return vars(parting) | {"affected": len(parting.affected), "choices": choices}


def _written(text: str, path: PathLike | None, *suffixes: str) -> str:
    if path is not None:
        check_output(path, *suffixes)
        write_whole(path, text)
    return text
