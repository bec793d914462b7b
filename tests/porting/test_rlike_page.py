"""Each name of rlike says which of R's functions it is, and the manual lists them all."""

from fnmatch import fnmatchcase

import pytest

import parity
import parity.porting.rules
from parity.porting import rlike
from parity.porting.translate.rule_table import GUARDED, RULES, Rule
from parity.porting.translate.statements import FORMS
from tests.porting.rlike_page import OTHERS, PAGE, openings, page

LACKING = """
lacks <- function(package, name) {
  if (!nzchar(system.file(package = package))) return(FALSE)
  home <- suppressWarnings(suppressMessages(loadNamespace(package)))
  !name %in% c(getNamespaceExports(home), names(home))
}
toString(paste0(packages, "::", names)[mapply(lacks, packages, names)])
"""


def r_names():
    return {name: [r_name for _, r_name in pairs] for name, (pairs, _) in openings().items()}


def test_a_docstring_has_the_names_of_its_rows():
    documented = {getattr(rlike, name): names for name, names in r_names().items()}
    rules = [*RULES.items(), *((name, rule) for name in GUARDED for _, rule in GUARDED[name])]
    rows = [(name, rule.function) for name, rule in rules if isinstance(rule, Rule)]
    assert rows and [name for name, function in rows if name not in documented[function]] == []


def test_every_rule_is_listed():
    others = [name for _, names, _ in OTHERS for name in names.split()]
    listed = {*others, *(name for names in r_names().values() for name in names)}
    # "(.)" is the translator's own name for a step of a pipe.
    rest = {*RULES, *GUARDED, *FORMS} - listed - {"(.)"}
    assert [name for name in rest if not any(fnmatchcase(name, each) for each in others)] == []


def test_the_page_is_up_to_date():
    assert PAGE.read_text("utf-8") == page(), "run python -m tests.porting.rlike_page"


@pytest.mark.live_r
@pytest.mark.long
def test_each_package_has_the_functions_that_are_filed_under_it():
    pairs = [pair for pairs, _ in openings().values() for pair in pairs]
    packages, names = map(list, zip(("stats", "rev"), *pairs, strict=True))
    with parity.R() as r:
        assert r.eval(LACKING, packages=packages, names=names) == "stats::rev"
