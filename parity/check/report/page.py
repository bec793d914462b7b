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


def text(report: Report) -> str:
    """Return a line for each comparison, what failed and what was left out, then the verdict."""
    lines = []
    width = min(max((len(check.name) for check in report.comparisons), default=0), 40)
    for check in report.comparisons:
        result = "same" if check.same else "DIFFERENT"
        lines.append(f"{result:<9}  {check.name:<{width}}  {check.size}".rstrip())
        lines += [f"    {line}" for line in check.message.splitlines()]
    for title, notes in (("Not compared:", report.not_compared), ("Problems:", report.problems)):
        if notes:
            lines += ["", title]
        for note in notes:
            lines += f"  {note.name}: {note.reason}".replace("\n", "\n    ").splitlines()
    # Names and values from a script must not steer the terminal.
    safe = ["".join(c if c.isprintable() else "?" for c in line) for line in lines]
    return "\n".join([*safe, "", report.summary]).lstrip("\n")
