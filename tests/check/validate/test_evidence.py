"""What Python took from R proves nothing, and nor does what was computed from it."""

import pytest

from parity.check.report.page import text
from parity.porting.values.stored import value_file
from parity.rlang import rng
from parity.rlang.values.robject import doubles, integers, strings
from tests.check.validate.projects import outcomes, run

pytestmark = pytest.mark.live_r

OWN = ["own", "own_again", "own_data", "own_draw", "own.txt"]
LOADED = [
    *("ks", "twice", "by_function", "cached", "table", "alias", "chosen", "not_chosen"),
    *("draw", "earlier", "back", "main$inner", "returned"),
]
FILES = ["handle.txt", "writer.txt", "restored.txt", "old.txt"]
R = """
ks <- cached <- earlier <- back <- returned <- 2; twice <- by_function <- 4
table <- alias <- list(a = 2); own <- own_again <- own_data <- chosen <- not_chosen <- 1
set.seed(1); draw <- own_draw <- runif(1)
for (name in c("handle", "writer", "restored", "old", "own"))
  cat("2.0\\n", file = paste0(name, ".txt"))
main <- function() inner <- 2
main(); cat("done\\n")
"""
PYTHON = """
import csv, functools, parity
from parity.porting import rlike
own = 1
table = alias = {"a": 0}
handle = open("handle.txt", "w")
second = open("writer.txt", "w")
writer = csv.writer(second)
def doubled(): return 2 * ks
@functools.cache
def stored(): return rlike.load("r_values/line1_ks.json")
ks = stored()
cached = stored()
twice = 2 * ks
by_function = doubled()
alias["a"] = ks
own_again = ks
own_again = 1
chosen, not_chosen = 0, 1
if ks > own:
    chosen = 1
else:
    not_chosen = 0
print(float(ks), file=handle); handle.close()
writer.writerow([float(ks)])
back = float(open("handle.txt").read())
rlike.restore_file("r_values/line4_file.json", "restored.txt")
earlier = float(open("old.txt").read())
open("old.txt", "w").write(str(earlier))
own_data = rlike.load("data/one.json")
never_closed = open("own.txt", "w"); never_closed.write(str(2.0 * own))
rlike.restore_stream("r_values/line3_stream.json")
draw = parity.runif(1)
parity.set_seed(1)
own_draw = parity.runif(1)
def main():
    inner = ks
    return inner
returned = main()
print("done")
"""


def test_nothing_that_comes_from_r_is_evidence(tmp_path):
    rng.set_seed(1)
    stored = {
        "r_values/line1_ks.json": doubles([2.0]),
        "r_values/line3_stream.json": integers(rng.get_state()),
        "r_values/line4_file.json": strings("line4_file.txt"),
        "data/one.json": doubles([1.0]),
    }
    files = {name: value_file(value).decode() for name, value in stored.items()}
    files |= {"r_values/line4_file.txt": "2.0\n", "old.txt": "2.0\n"}
    report = run(tmp_path, R, PYTHON, files, pairs=[("ks + 1", "ks + 1")])
    unverified = dict.fromkeys([*LOADED, *FILES, "ks + 1"], "unverified")
    assert outcomes(report) == dict.fromkeys(OWN, "same") | unverified
    assert report.verdict == "incomplete" and "some may come from R" in text(report)


def test_nor_is_what_python_asks_r_for(tmp_path):
    python = "import parity\nown = 1\nwith parity.R() as r:\n    asked = r.eval('2')"
    report = run(tmp_path, "own <- 1; asked <- 2", python)
    assert outcomes(report) == {"own": "same", "asked": "unverified"}
