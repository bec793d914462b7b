"""What a lab may do to R and to files, and what the trace notes of it."""

import pytest

from parity import R
from parity.porting.verify.pieces import Block, Statement
from parity.porting.verify.trace import Tracer

pytestmark = pytest.mark.live_r


@pytest.fixture
def trace(tmp_path):
    (tmp_path / "course").mkdir()
    with R() as r:

        def run(code, timeout=120):
            tracer = Tracer(r, tmp_path / "scratch", [tmp_path / "course"], timeout)
            pieces = tracer.split(Block(True, 1, code))
            return tracer, [tracer.run(p) for p in pieces if isinstance(p, Statement)]

        yield run


def test_a_lab_cannot_break_the_tracer(trace):
    _, effects = trace("""
        search()
        while (length(search()) > 2) detach()
        rm(list = ls(all.names = TRUE))
        c <- list <- lapply <- eval <- file <- setdiff <- identical <- function(...) stop("mine")
        x <- 1 + 1
        for (i in 1:2) print(x * i)
    """)
    assert [e.error for e in effects] == [None] * 6
    assert not [name for name in effects[0].shown[0].data if "parity" in name]
    assert effects[4].changed["x"].data == [2]
    assert [shown.data[0] for shown in effects[5].shown] == [2, 4]


def test_every_way_to_write_stays_inside(trace, tmp_path):
    keep = tmp_path / "course" / "keep.txt"
    keep.write_text("mine")
    (tmp_path / "course" / "more.R").write_text(
        f'setwd("{keep.parent}"); install.packages("x"); cat("a", file = "keep.txt")'
    )
    ways = [
        'close(file(k, "w"))',
        '{ con <- file(k); writeLines("a", con); close(con) }',
        'close(gzfile(k, "wb"))',
        "do.call(write.csv, list(cars, k))",
        'do.call("saveRDS", list(cars, file = k))',
        "Map(data.table::fwrite, list(cars), k)",
        "do.call(readr::write_csv, list(cars, k))",
        "{ do.call(pdf, list(k)); plot(1); dev.off() }",
        'cat("a", file = "../course/keep.txt", append = TRUE)',
        'source(paste0("more", ".R"))',
        'file.copy("more.R", k, overwrite = TRUE)',
        'file.rename("more.R", k)',
        "file.remove(k)",
        "file.create(k)",
        "unlink(k)",
        'unlink(c(dirname(k), ".."), recursive = TRUE)',
        'dir.create(file.path(dirname(k), "new"))',
    ]
    _, effects = trace("\n".join([f'k <- "{keep}"', *ways]))
    assert {way: e.error for way, e in zip(ways, effects[1:], strict=True) if e.error} == {}
    assert effects[4].files["keep.txt"].startswith(b'"","speed","dist"')
    assert keep.read_text() == "mine"
    assert sorted(path.name for path in keep.parent.iterdir()) == ["keep.txt", "more.R"]


def test_every_way_to_read_is_noted(trace, tmp_path):
    course = tmp_path / "course"
    for name in "abcdef":
        (course / f"{name}.csv").write_text("x,y\n1,2\n")
    (course / "more.R").write_text('z <- read.csv("C:/Users/me/e.csv")')
    with R() as r:
        r.eval('setwd(to); saveRDS(1, "a.rds"); n <- 1; save(n, file = "a.RData")', to=str(course))
    ways = {
        'read.csv("a.csv")': ["a.csv"],
        'read.csv("a.csv")$x': ["a.csv"],
        'load("a.RData")': ["a.RData"],
        'readRDS("../input/a.rds")': ["data/a.rds"],
        'source(paste0("more", ".R"))': ["more.R", "data/e.csv"],
        'lapply(c("b.csv", "c.csv"), data.table::fread)': ["b.csv", "c.csv"],
        'nrow(readr::read_csv("../d.csv"))': ["data/d.csv"],
        'con <- file("f.csv")': ["f.csv"],
        "readLines(con)": ["f.csv"],
        'read.csv(url("https://example.org/b.csv"))': ["data/b.csv"],
        'write.csv(cars, "own.csv")': [],
        'scan("own.csv", "")': ["own.csv"],
        "{ library(MASS); data(Boston); read.csv(text = 'a') }": [],
    }
    tracer, effects = trace("\n".join(ways))
    assert {way: e.error or e.read for way, e in zip(ways, effects, strict=True)} == ways
    assert set(tracer.origins) == {p for read in ways.values() for p in read} - {"own.csv"}


def test_a_package_can_work_in_the_temporary_folder(trace):
    _, [effects] = trace("""{
        dir.create(own <- tempfile()); base:::setwd(own)
        dir.create("lib"); writeLines("a", "lib/b"); list.files(own, recursive = TRUE)
    }""")
    assert (effects.shown[0].data, effects.files) == (["lib/b"], {})


def test_a_time_out_fails_its_statement_alone(trace):
    _, effects = trace(
        """
        x <- runif(1)
        { x <- 0; repeat try(svd(matrix(runif(9e6), 3e3))) }
        { set.seed(1); x == runif(1) }
        """,
        timeout=1,
    )
    assert effects[1].error == "R timed out after 1 s; --timeout allows more"
    assert effects[1].changed == {}
    assert effects[2].shown[0].data == [True]
