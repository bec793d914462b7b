"""Write docs/rlike.md from the docstrings of rlike: `python -m tests.porting.rlike_page`."""

import inspect
import re
from collections import defaultdict
from pathlib import Path

from parity.porting import rlike

PAGE = Path(__file__).parents[2] / "docs" / "rlike.md"
NONE = "No function of R's"
_NAMES = r"([\w.]+)'s? (`[^`]+`(?:(?:, | and )`[^`]+`)*)"
_OPENING = re.compile(rf"(?P<head>{NONE}|{_NAMES}(?:,(?: and)? {_NAMES})*): (?P<text>.+)")
_OWN_PACKAGES = ["base", "stats", "utils", "graphics", "grDevices", "methods"]

#: The rules that are no function of rlike's: the package, R's names, and what they become.
#: A star stands for the rest of a name.
OTHERS = [
    ("base", "<- <<-", "An assignment."),
    ("base", "function return", "`def` or `lambda`, and `return`."),
    ("base", "repeat break next", "`while True`, `break` and `continue`."),
    ("base", "( {", "The code inside."),
    ("base", "local", "A function that is called at once."),
    ("base", "invisible", "The value, which is not printed."),
    ("base", "suppressMessages suppressWarnings suppressPackageStartupMessages",
     "The code inside."),
    ("base", "stop", "`raise`."),
    ("base", "conditionMessage", '`field(error, "message")`.'),
    ("base", "with", "The table's columns, in the place of their names."),
    ("base", "attach", "A variable for each of the table's columns that the lab names."),
    ("base", "get", "Inside a verb of dplyr, the column of that name."),
    ("base", "library rm remove", "Nothing."),
    ("base", "::", "The function or the data set of that package."),
    ("base", "~", "The formula as text."),
    ("base", "NaN", "`NAN`. NumPy's `nan` is R's `NA`."),
    ("base", "dir.create", "`os.makedirs`."),
    ("base", "file.choose", "The path of the only data file."),
    ("base", "interactive", "`False`."),
    ("base", "quit q", "`sys.exit` in a project, and nothing in a lab."),
    ("base", "Sys.setenv", "An entry of `os.environ`."),
    ("base", "Sys.sleep", "`time.sleep`."),
    ("base", "system.time", "The code inside, between two calls of `time.perf_counter`."),
    ("utils", "data", "`load` of the port's copy of the data set."),
    ("utils", "flush.console", "Nothing."),
    ("graphics", "box", "Nothing, since every plot has its box."),
    ("data.table", ".N", "`len` of the rows at hand."),
    ("dplyr", "n", "`len` of the rows at hand."),
    ("magrittr", "%>%", "Calls one inside the other, or `.pipe`."),
    ("ggplot2", "ggplot aes annotate expand_limits ggsave guides labs theme xlim ylim",
     "The function of that name in `gg`."),
    ("ggplot2", "coord_* element_* facet_* geom_* position_* scale_* stat_* theme_*",
     "The same, for those that [a port can draw](porting-charts.md)."),
    ("ggplot2", "aes_string", "`gg.aes`."),
    ("ggplot2", "ggtitle xlab ylab", "`gg.labs`."),
    ("ggplot2", "qplot", "`gg.ggplot` with its layers."),
    ("ggplot2", "annotation_logticks", "Left out."),
    ("cowplot", "plot_grid", "`gg.plot_grid`."),
    ("ggpubr", "ggarrange", "`gg.plot_grid`."),
    ("gridExtra", "grid.arrange", "`gg.grid_arrange`."),
    ("patchwork", "plot_layout", "Left out."),
    ("Rmisc", "multiplot", "`gg.grid_arrange`."),
]  # fmt: skip

INTRODUCTION = """# From R's names to `rlike`

To change a ported lab, or to add to it, you need the Python name of an R function. This page lists
every function and operator that `parity port` translates, by R's package.

```python
from parity.porting import rlike

assert rlike.which_max([3, 9, 4]) == 2
assert rlike.mean([1, float("nan"), 3], skipna=True) == 2
```

Positions count from 1, and `na.rm` is `skipna`.
[The reference](porting-reference.md#the-rlike-module) says how values are held, and
`help(rlike.cut)` gives a function's parameters. `gg` is `parity.porting.rlike.charts.gg`.

`python -m tests.porting.rlike_page` writes this page from the docstrings.
"""


def opening(name):
    """Return the (package, R's name) pairs that a docstring starts with, and what it then says."""
    first = " ".join((inspect.getdoc(getattr(rlike, name)) or "").split("\n\n")[0].split())
    found = _OPENING.fullmatch(first)
    assert found, f'the docstring of rlike.{name} must start as in "R\'s `rev`: ..."'
    pairs = [
        ("base" if package == "R" else package, r_name)
        for package, names in re.findall(_NAMES, found["head"])
        for r_name in re.findall("`([^`]+)`", names)
    ]
    return pairs, found["text"]


def openings():
    return {name: opening(name) for name in rlike.__all__ if callable(getattr(rlike, name))}


def _code(names):
    return ", ".join(f"`{name}`" for name in names)


def _table(title, heading, rows):
    rows = [heading, *sorted(rows, key=lambda row: [cell.lower() for cell in row])]
    lines = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in rows]
    return "\n".join([f"## {title}", "", lines[0], "|---" * len(heading) + "|", *lines[1:], ""])


def page():
    rows, own = defaultdict(list), []
    for name, (pairs, text) in openings().items():
        text = text.replace("``", "`")
        text = text if re.match(r"\w[A-Z]", text) else text[0].upper() + text[1:]
        own += [] if pairs else [(f"`{name}`", text)]
        for package in dict(pairs):
            rows[package].append((_code(n for p, n in pairs if p == package), f"`{name}`", text))
    for package, names, text in OTHERS:
        rows[package].append((_code(names.split()), "", text))
    packages = [*_OWN_PACKAGES, *sorted(rows.keys() - _OWN_PACKAGES, key=str.lower)]
    tables = [_table(package, ("R", "`rlike`", "Result"), rows[package]) for package in packages]
    return "\n".join([INTRODUCTION, *tables, _table("Only in a port", ("`rlike`", "Result"), own)])


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
