"""What ``--tree`` adds to ``parity fit`` and ``parity compare``."""

from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

from parity.base.errors import ControlError
from parity.cli.kinds.command import Command, option

if TYPE_CHECKING:
    from parity.models.tree.model import DevianceTree

_option = partial(option, "tree")


def _options(
    mincut: Annotated[int | None, _option("N", "the fewest rows in a leaf (5).")] = None,
    minsize: Annotated[int | None, _option("N", "the fewest rows to split (10).")] = None,
    mindev: Annotated[
        float | None, _option("X", "the least share of the root's deviance to save (0.01).")
    ] = None,
) -> dict[str, Any]:
    return locals()


def _pruned(
    tree: "DevianceTree", rule: str, method: str = "deviance", seed: int | None = None
) -> "DevianceTree":
    """Of sizes with the same cross-validated cost, take the smallest."""
    if rule != "min" and not (rule.isdecimal() and int(rule)):
        raise ControlError(f"with --tree, --prune needs min or a number of leaves, not {rule!r}")
    if rule != "min":
        return tree.prune(best=int(rule), method=method)
    folds = tree.cv(method, seed=seed)
    return tree.prune(best=folds.size[folds.dev == folds.dev.min()].min(), method=method)


COMMAND = Command(
    "tree",
    "Grow the tree of R's package tree in place of rpart's.",
    _options,
    ("weights", "subset", "na_action", "split", "n_jobs"),
    lambda tree: f"{tree}\n{tree.summary()}",
    lambda tree, file: tree.plot(file=file),
    _pruned,
)
