"""The examples on the help page of each function that has a rule, read from the installed R."""

import re

import pytest

import parity
import parity.porting.rules
from parity.porting.port import port
from parity.porting.translate.rule_table import GUARDED, RULES
from parity.porting.translate.statements import FORMS

pytestmark = [pytest.mark.live_r, pytest.mark.long]

# The statements that call only known functions, page by page.
EXAMPLES = """
pages <- Filter(function(page) {
  aliases <- page[vapply(page, attr, "", "Rd_tag") == "\\\\alias"]
  any(gsub("\\\\", "", vapply(aliases, paste, "", collapse = ""), fixed = TRUE) %in% ours)
}, tools::Rd_db(package))
called <- function(code) {
  if (!is.call(code)) return(NULL)
  c(deparse(code[[1L]], backtick = FALSE)[[1L]], unlist(lapply(as.list(code)[-1L], called)))
}
as.character(unlist(lapply(pages, function(page) {
  file <- tempfile()
  tools::Rd2ex(page, file, commentDonttest = TRUE)
  if (!file.exists(file)) return(NULL)
  code <- parse(file, keep.source = TRUE, encoding = "UTF-8")
  usable <- vapply(code, function(statement) all(called(statement) %in% known), NA)
  texts <- vapply(attr(code, "srcref"), function(place) paste(place, collapse = "\\n"), "")
  c("rm(list = ls())", texts[usable])
})))
"""
# Settings would outlast their page.
LEFT_OUT = {"options", "attach", "system.time"}
#: For each package, the least number of its statements that must be checked.
PACKAGES = {
    "base": 900, "stats": 60, "utils": 10, "dplyr": 80, "rpart": 25, "tidyr": 50, "data.table": 75,
    "plyr": 35, "stringr": 150, "tibble": 35, "forcats": 60, "reshape2": 2, "readr": 8, "caret": 65,
    "randomForest": 50, "pROC": 8, "ROCR": 10, "rsample": 4, "lubridate": 20, "purrr": 40,
    "tree": 20, "gbm": 20,
}  # fmt: skip


def is_chart(rule):
    return ".charts." in getattr(rule, "function", rule).__module__


@pytest.mark.parametrize("package", PACKAGES)
def test_examples_agree_with_r(package, tmp_path):
    ours = [name for name, rule in RULES.items() if not is_chart(rule) and name not in LEFT_OUT]
    known = {*ours, *FORMS, *GUARDED.keys() & set(ours), "=", "%>%"} - LEFT_OUT
    with parity.R() as r:
        statements = r.eval(EXAMPLES, package=package, ours=ours, known=sorted(known))
    (tmp_path / "lab.R").write_text("\n".join([f"library({package})", *statements]), "utf-8")
    report = port(tmp_path / "lab.R", tmp_path / "out", quick=True)
    # A function may refuse an input with a reason, but not crash on it.
    wrong = [
        f"{step.statement.text}\n    {step.note} {step.fell_back}"
        for step in report.steps
        if step.status == "differing"
        or step.fell_back
        or re.match("no rule for (these values|this call)", step.note)
    ]
    assert not wrong, "\n".join(wrong)
    assert report.counts["checked"] >= PACKAGES[package]
