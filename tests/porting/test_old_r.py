import subprocess
import sys

import pytest

from parity import ParityError, R
from parity.porting.port import port
from parity.porting.translate.old_r import Defaults, defaults_as_of

LAB = """
pets <- read.csv("pets.csv")
rows <- sample(nrow(pets), 10)
set.seed(3)
drawn <- sample(10)
fit <- rpart(kind ~ ., pets, minsplit = 4)
w <- c("b", "a", "c")
text <- data.frame(n = 1:3, w, stringsAsFactors = FALSE)
m <- cbind(w, v = w)
grown <- data.frame()
for (i in 1:2) grown <- rbind(grown, list(i = i, s = w[i]))
made <- list(
  pets$kind, utils::read.table("pets.csv", sep = ",")$V1, data.frame(w)$w, cbind(text, v = w)$v,
  as.data.frame(m)$v, as.data.frame(list(w = w))$w, transform(text, v = toupper(w))$v, grown$s,
  merge(text, m)$v, do.call(data.frame, list(w = w))$w, purrr::map(list(m), as.data.frame)[[1]]$v
)
stopifnot(sapply(made, is.factor))
kept <- list(
  text$w, cbind(text, v = w)$w, cbind(text, v = w, stringsAsFactors = FALSE)$v,
  read.csv("pets.csv", stringsAsFactor = F)$kind, read.csv("pets.csv", as.is = TRUE)$kind,
  transform(text, w = toupper(w))$w, fit$frame$var
)
stopifnot(sapply(kept, is.character))
longer <- rbind(data.frame(n = 1:3, w), list(9, "z"), c(8, "q"), c(6, "a"),
  data.frame(n = 7, w = "y"))
options(stringsAsFactors = FALSE)
stopifnot(is.character(data.frame(w)$w))
"""


@pytest.mark.live_r
def test_both_sides_have_the_old_defaults(ported, tmp_path):
    rows = [f"{('cat', 'dog', 'fish')[at % 3]},{at % 3 * 10 + at % 7}\n" for at in range(40)]
    (tmp_path / "pets.csv").write_text("kind,weight\n" + "".join(rows))
    lab = ported(LAB + "cat(drawn)", quick=False, as_of="3.5")
    assert set(lab.statuses) == {"checked", "setup"}, [s.note for s in lab.report.steps]
    assert not any(step.fell_back for step in lab.report.steps)
    assert [(trial.compared > 15, trial.failed_in_r) for trial in lab.report.trials] == [
        (True, 0)
    ] * 3
    assert 'read_csv("pets.csv", strings_as_factors=True)' in lab.python
    assert 'parity.set_seed(1, sample_kind="Rounding")' in lab.python
    assert 'set_seed(3, sample_kind="Rounding")' in lab.python
    with R() as r:
        old = r.eval(
            'suppressWarnings(RNGversion("3.5.0")); set.seed(3); paste(sample(10), collapse = " ")'
        )
    assert subprocess.check_output([sys.executable, lab.lab], text=True) == old
    assert lab.differences() == {}


def test_each_version_has_its_defaults():
    assert defaults_as_of("2.15.3") == defaults_as_of("3.5") == Defaults(True, "Rounding")
    assert defaults_as_of("3.6.0") == Defaults(True, "Rejection")
    assert defaults_as_of("4.0") == defaults_as_of(None) == Defaults(False, "Rejection")


@pytest.mark.parametrize("version", ["", "3", "3.7", "35", "3,5", "R 3.5", "1.9", "5.0", "2019"])
def test_a_version_that_r_never_had_is_refused(tmp_path, version):
    with pytest.raises(ParityError, match=r"--as-of needs a version of R .* such as 3\.5"):
        port(tmp_path / "lab.R", tmp_path / "out", as_of=version)
