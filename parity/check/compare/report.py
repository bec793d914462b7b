"""The short report of a comparison, and the sentences that it shares with the page."""

import textwrap
from collections import Counter
from collections.abc import Iterator

from parity.check.causes.partings import Choice, Parting, Predictions
from parity.check.compare.results import Comparison, RCheck, Result, TreeComparison
from parity.models.common.parts import Fault
from parity.models.rpart.parts import Control

_WIDTH = 100
_PARTINGS_SHOWN = 3
_DIFFERENCES_SHOWN = 5


def report(result: Comparison | TreeComparison) -> str:
    """Return the report as plain text."""
    return "\n".join(_comparison(result) if isinstance(result, Comparison) else _pair(result))


def count(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def settings(result: Comparison) -> str:
    """Return the method, the size and the controls that are not R's defaults."""
    fit, usual = result.fit, vars(Control())
    given = [
        f"{name}={value:g}" for name, value in vars(fit.control).items() if value != usual[name]
    ]
    given += [] if result.seed is None else [f"seed={result.seed}"]
    size = count(int(fit.nodes.n[0]), "row"), count(fit.n_leaves, "leaf", "leaves")
    return ", ".join([f"method {fit.method}", *given]) + f": {size[0]}, {size[1]}"


def r_verdict(check: RCheck, what: str = "tree") -> str:
    if check.skipped:
        return f"not compared: {check.skipped}"
    if check.differences:
        return f"DIFFERENT: {count(len(check.differences), 'difference')}"
    return f"the same {what}, bit for bit" + (", except where R is wrong" if check.faults else "")


def r_lines(check: RCheck, what: str = "tree") -> Iterator[str]:
    yield from field("R", r_verdict(check, what))
    for line in (*check.differences[:_DIFFERENCES_SHOWN], *map(fault, check.faults)):
        yield from field(" ", line)


def fault(one: Fault) -> str:
    return f"A fault of R, {one.name}: {one.explanation}."


def pair_verdict(pair: TreeComparison) -> str:
    if pair.skipped:
        return f"not compared: {pair.skipped}"
    leaves = [count(tree.n_leaves, "leaf", "leaves") for tree in pair.trees]
    if pair.same:
        rows = " on the training rows" if pair.new_partings else ""
        return f"the same partition and the same predictions{rows}, {leaves[1]}"
    tally = Counter(cause for parting in pair.partings for cause in parting.causes)
    causes = ", ".join(f"{cause} ({times})" for cause, times in tally.most_common())
    nodes = count(len(pair.partings), "node")
    return f"a different tree, of {leaves[1]}. They part at {nodes}: {causes}"


def place(parting: Parting, pair: TreeComparison) -> str:
    first, second = (choice.node for choice in parting.choices)
    node = f"node {first}" + (f" ({second} in {pair.names[1]})" if first != second else "")
    if parting in pair.new_partings:
        return f"{node}, affecting {count(len(parting.affected), 'new row')}"
    affected, rows = len(parting.affected), count(parting.rows, "row")
    part = "" if affected == parting.rows else f"{affected:,} of "
    return f"{node}, affecting {part}its {rows}"


def action(choice: Choice) -> str:
    """Return what one tree does at a parting."""
    if choice.sizes is None:
        value = choice.prediction
        return f"a leaf that predicts {value if isinstance(value, str) else format(value, '.7g')}"
    gain = "" if choice.gain is None else f", gain {choice.gain:.5g}"
    return f"{choice.split}  ({choice.sizes[0]:,} | {choice.sizes[1]:,} rows{gain})"


def gaps(predictions: Predictions) -> str:
    share = f"{predictions.differing:,} of {count(predictions.rows, 'row')}"
    if not (predictions.differing or predictions.max_gap):
        return f"equal on all {count(predictions.rows, 'row')}"
    sizes = f"{predictions.mean_gap:.3g} on average and {predictions.max_gap:.3g} at most"
    if predictions.classes:
        return f"another class for {share}; probabilities differ by {sizes}"
    return f"differ for {share}; over all rows by {sizes}"


def versions(result: Result) -> str:
    return ", ".join(f"{name} {version}" for name, version in result.versions.items())


def leading(partings: tuple[Parting, ...], most: int) -> list[Parting]:
    """Return the largest partings, and with them the largest of every cause."""
    firsts = {
        cause: k for k, parting in reversed(list(enumerate(partings))) for cause in parting.causes
    }
    others = [k for k in range(len(partings)) if k not in firsts.values()]
    chosen = set(firsts.values())
    return [partings[k] for k in sorted([*chosen, *others[: max(most - len(chosen), 0)]])]


def _comparison(result: Comparison) -> Iterator[str]:
    yield from field("", result.fit.formula)
    yield from field("", settings(result))
    yield ""
    yield from r_lines(result.r)
    yield from field("scikit-learn", pair_verdict(result.sklearn))
    yield from _details(result.sklearn)
    yield ""
    yield from field("", versions(result))


def _pair(pair: TreeComparison) -> Iterator[str]:
    first = pair.trees[0]
    yield from field(pair.names[0], f"{first.formula}: {count(first.n_leaves, 'leaf', 'leaves')}")
    yield from field(pair.names[1], pair_verdict(pair))
    yield from _details(pair)


def _details(pair: TreeComparison) -> Iterator[str]:
    if pair.predictions:
        yield from field("predictions", gaps(pair.predictions))
    for note in pair.notes:
        yield from field("note", note)
    shown, advised = leading(pair.partings, _PARTINGS_SHOWN) + leading(pair.new_partings, 1), set()
    for parting in shown:
        yield ""
        yield from field("", f"{' + '.join(parting.causes)} at {place(parting, pair)}")
        yield from field("  path", ", ".join(parting.path) or "the root")
        for name, choice in zip(pair.names, parting.choices, strict=True):
            yield from field(f"  {name}", action(choice))
        yield from field("  why", parting.evidence)
        if parting.remedy not in advised:
            advised.add(parting.remedy)
            yield from field("  to remove", parting.remedy)
    if rest := len(pair.partings + pair.new_partings) - len(shown):
        yield ""
        yield f"The JSON and the page have {count(rest, 'more parting')}."


def field(label: str, text: str) -> list[str]:
    # A name or a level may hold a line break or an escape code, which must not reach a terminal.
    text = "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)
    lead = label and f"{label:<16}"
    return textwrap.wrap(
        text, _WIDTH, initial_indent=lead, subsequent_indent=" " * len(lead), break_on_hyphens=False
    )
