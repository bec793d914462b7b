"""A report as one self-contained web page, and as text."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from parity.base.atomic_write import PathLike, write_whole
from parity.check.report.facts import Check, Report


def write_page(report: Report, path: PathLike) -> None:
    """Write the page. It loads nothing and runs no script."""
    environment = Environment(
        loader=PackageLoader("parity.check.report", ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    template = environment.get_template("page.html.j2")
    page = template.render(report=report, gap=_gap, rules=_rules)
    write_whole(path, page.encode(errors="backslashreplace"))


def _gap(gap: float | None) -> str:
    return "\N{EN DASH}" if gap is None else f"{gap:.2g}"


def _rules(check: Check) -> list[str]:
    lines = ["exact" if check.rtol is None else f"rtol {check.rtol:g}, atol {check.atol:g}"]
    for name, own in check.tolerances.items():
        lines.append(f"{name}: rtol {own['rtol']:g}, atol {own['atol']:g}")
    if check.labels != "exact":
        lines.append("labels aligned" if check.labels == "align" else "labels ignored")
    return [*lines, f"rows by {', '.join(check.keys)}"] if check.keys else lines


def _closeness(check: Check) -> str:
    if not check.same:
        return ""
    return "to the bit" if check.identical else f"within {_gap(check.largest_absolute_gap)}"


def text(report: Report) -> str:
    """Return a line for each comparison, what failed and what was left out, then the verdict."""
    lines = []
    rows = [[check.name, check.size, _closeness(check)] for check in report.comparisons]
    widths = [min(max(map(len, column)), 40) for column in zip(*rows, strict=True)]
    for check, row in zip(report.comparisons, rows, strict=True):
        result = "same" if check.same else "DIFFERENT"
        cells = (cell.ljust(width) for cell, width in zip(row, widths, strict=True) if width)
        lines.append("  ".join([result.ljust(9), *cells, *check.places]).rstrip())
        lines += [f"    {line}" for line in check.message.splitlines()]
    sections = {
        "Not compared:": report.left_out,
        "Not compared, though both sides have it:": report.gaps,
        "R's warnings:": report.warnings,
        "R's set-up:": report.set_up,
        "Problems:": report.problems,
    }
    for title, notes in sections.items():
        if notes:
            lines += ["", title]
        for note in notes:
            lines += f"  {note.name}: {note.reason}".replace("\n", "\n    ").splitlines()
    # Names and values from a script must not steer the terminal.
    safe = ["".join(c if c.isprintable() else "?" for c in line) for line in lines]
    return "\n".join([*safe, "", report.summary]).lstrip("\n")
