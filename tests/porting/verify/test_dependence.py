"""A value that is loaded from R stops the port once anything that it came from has changed."""

import runpy
import shutil

import pytest

from parity import DataError
from parity.porting.port import port
from parity.porting.verify.checks import working_in

pytestmark = pytest.mark.live_r

TABLE = "id,x,y\n" + "".join(f"{i},{i * 1.5},{i**3 * 7 % 1009}\n" for i in range(1, 31))
LAB = """\
d <- read.csv("d.csv")
d$y <- d$y / 3
spare <- 41
set.seed(12)
train <- d[sample(nrow(d), 20), ]
robust <- MASS::rlm(y ~ x, train)
train$y <- train$y + 1000
coef(robust)[[2]]
set.seed(13)
rlogis(1)
loss <- function(p) (p - 0.25)^2
optimize(loss, c(0, 1))$minimum
fit <- rpart(y ~ x, d, cp = 0.001, minsplit = 4, xval = 0)
cat(rpart:::labels.rpart(fit)[2])
write.csv(d[1:9, ], "part.csv", row.names = FALSE)
count.fields("part.csv", ",")
count.fields("other.txt")
w <- c(7, 8)
w <- rle(w)$values
form <- y ~ I(x * degree)
degree <- 17
MASS::rlm(form, d)$coefficients[[2]]
hidden <- 55
get(paste0("hid", "den"))
late <- 66
"""


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    (folder / "d.csv").write_text(TABLE)
    (folder / "other.txt").write_text("a b\n")
    (folder / "lab.R").write_text(LAB)
    report = port(folder / "lab.R", folder / "out", quick=True)
    loaded = [step.statement.first_line for step in report.steps if step.status == "loaded"]
    assert loaded == [6, 8, 10, 12, 14, 16, 17, 19, 22, 24]
    assert report.counts["differing"] == report.counts["failed"] == 0
    return folder / "out"


@pytest.fixture
def edited(original, tmp_path):
    def run(file, old, new):
        copy = shutil.copytree(original, tmp_path / "out")
        text = (copy / file).read_text("utf-8")
        assert old in text
        (copy / file).write_text(text.replace(old, new, 1), "utf-8")
        with working_in(copy):
            return runpy.run_path(str(copy / "lab.py"))

    return run


@pytest.mark.parametrize(
    ("file", "old", "new", "words"),
    [
        ("lab.py", "seed(12)", "seed(21)", "line 6 .* from train,"),
        ("lab.py", "/ 3", "/ 3.00001", "line 6 .* from train,"),
        ("d.csv", ",45.0,", ",45.5,", r"from \w+, and so from 'd.csv'"),
        ("lab.py", "seed(13)", "seed(31)", "line 10 .* from the random stream"),
        ("lab.py", "0.25", "0.35", "line 12 .* from loss"),
        ("lab.py", "cp=0.001", "cp=0.2", "line 14 .* from fit"),
        ("lab.py", "[:9]", "[:8]", "line 16 .* from 'part.csv'"),
        ("other.txt", "a b", "a b c", "line 17 .* from 'other.txt'"),
        ("lab.py", "7, 8", "7, 7", "line 19 .* from w"),
        ("lab.py", "= 17", "= 18", "line 22 .* from degree"),
        ("lab.py", "= 55", "= 56", "line 24 .* from hidden"),
        ("lab.py", "= 41", "= 42", "line 24 .* from spare"),
    ],
)
def test_a_change_stops_the_line_that_rests_on_it(edited, file, old, new, words):
    with pytest.raises(DataError, match=words):
        edited(file, old, new)


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("lab.py", "/ 3", "/ 3 * (1 + 4e-16)"),
        ("lab.py", "spare = 41", 'spare = 40\nspare += 1.0\nd["id"] = d["id"].astype(float)'),
        ("lab.py", "hidden = 55", "hidden = 55\nmine = 1\nd.index = d.index + 100"),
        ("lab.py", "= 66", "= 67"),
        ("d.csv", "id,x,y\n", '"id","x","y"\r\n'),
    ],
)
def test_rounding_and_rewrites_that_keep_the_values_go_on(edited, file, old, new):
    assert edited(file, old, new)["late"] >= 66
