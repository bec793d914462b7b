"""pandas that a student adds to a port gives the right answer."""

import inspect
import runpy
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from pandas.api.typing import DataFrameGroupBy

from parity.porting import rlike
from parity.porting.rlike.charts import gg
from parity.porting.verify.checks import working_in

LAB = """
    set.seed(2)
    d <- data.frame(mpg = mtcars$mpg, wt = mtcars$wt, am = mtcars$am, cyl = mtcars$cyl)
    chosen <- sample(nrow(d), 20)
    fit <- rpart(mpg ~ wt, d[chosen, ], minsplit = 5)
    guess <- predict(fit, d[-chosen, ])
    truth <- d[-chosen, "mpg"]
    mse <- mean((guess - truth)^2)
    library(dplyr)
    heavy <- d %>% filter(wt > 3) %>% arrange(mpg)
    gears <- rpart(factor(am) ~ wt, d, minsplit = 5)
    chance <- predict(gears, heavy, type = "prob")[, 2]
    brier <- mean((chance - heavy$am)^2)
    names(chance)
    rownames(heavy[c(4, 2), ])
    saveRDS(rpart(mpg ~ wt, heavy), "tree.rds")
    names(readRDS("tree.rds")$where)
    write.csv(heavy[heavy$cyl == 8, ], "heavy.csv")
    by_cyl <- group_by(d, cyl)
    means <- summarise(by_cyl, mpg = mean(mpg))
    best <- slice_max(by_cyl, mpg)
    backup <- d
    same <- identity(d)
"""


@pytest.fixture(autouse=True)
def as_a_port_runs(tmp_path):
    with working_in(tmp_path):
        yield


@pytest.fixture
def d():
    cells = {"x": [3.0, 1, 4, 2, 5, 6], "y": [1.0, 5, 2, 7, 3, 9], "k": list("ababaa")}
    return pd.DataFrame(cells)


@pytest.mark.live_r
@pytest.mark.parametrize("any_data", [False, True])
def test_a_student_extends_a_port(ported, any_data):
    lab = ported(LAB, any_data=any_data)
    assert {step.note for step in lab.report.steps} == {"", "a file that is not text"}
    made = runpy.run_path(str(lab.lab))
    d, chance, groups = made["d"], made["chance"], made["by_cyl"]
    assert ((made["guess"] - made["truth"]) ** 2).mean() == pytest.approx(made["mse"])
    assert ((chance - d["am"]) ** 2).mean() == pytest.approx(made["brier"])
    assert (d.drop(index=made["heavy"].index)["wt"] <= 3).all()
    made["backup"]["new"] = made["same"]["new"] = 1
    assert "new" not in d
    d["mpg"] = 0
    assert isinstance(groups, DataFrameGroupBy)
    assert groups.mean()["mpg"].tolist() == pytest.approx(made["means"]["mpg"].tolist())


@pytest.mark.parametrize(
    "part",
    [
        lambda d: rlike.at(d, [-1, -3], "x"),
        lambda d: rlike.at(d["x"], [5, 2]),
        lambda d: rlike.at(d["x"].to_numpy(), [5, 2]),
        lambda d: rlike.tail(d["x"], 2),
        lambda d: rlike.filter(d, lambda d: d["y"] > 2)["x"],
        lambda d: rlike.arrange(rlike.group_by(d, "k"), "y")["x"],
        lambda d: rlike.rows(rlike.as_tibble(d.iloc[1:]), [4, 2])["x"],
        lambda d: rlike.data_frame(a=d["x"].iloc[2:])["a"],
        lambda d: rlike.bind_cols(rlike.slice(d, [6, 2]), z=[1, 2])["x"],
        lambda d: rlike.columns(rlike.as_matrix(rlike.slice(d[["x", "y"]], [6, 2])), 1),
        lambda d: rlike.row_sums(d[["x"]].iloc[3:]),
        lambda d: rlike.coalesce(d["x"].iloc[3:], 0),
        lambda d: rlike.as_numeric(rlike.str_trim(rlike.sprintf("%f", d["x"].iloc[3:]))),
    ],
)
def test_a_part_is_paired_with_its_own_rows(d, part):
    x = part(d)
    assert len(x) > 1
    assert x.tolist() == d["x"].loc[x.index].tolist()


def test_every_function_of_each_element_keeps_the_labels(d):
    words = d["k"].iloc[[4, 1, 3]]
    for result in (
        rlike.grepl("a", words),
        rlike.sub("a", "b", words),
        rlike.duplicated(words),
        rlike.if_else(words == "a", 1, 0),
        rlike.case_when((words == "a", 1), _default=0),
        rlike.lag(words),
        rlike.min_rank(words),
    ):
        assert result.index.tolist() == [4, 1, 3]
        assert rlike.names(result) is None


def test_no_function_returns_the_table_that_it_was_given(d):
    in_place = ("set_class", "set_order", "set_column_order")  # These are data.table's.
    tried = 0
    for name in rlike.__all__:
        function = getattr(rlike, name)
        if inspect.isfunction(function) and ".runtime." in function.__module__:
            result = None
            with suppress(Exception):  # Most of them take no table.
                result = None if name in in_place else function(d)
            tried += isinstance(result, pd.DataFrame)
            assert result is not d, name
    assert tried > 50


def test_what_holds_a_table_has_its_own(d):
    held = rlike.list(t=d)
    chart = gg.ggplot(d) + gg.geom_point(data=d)
    split = rlike.initial_split(d)
    d["new"] = 1
    rlike.field(held, "t")["new"] = 1
    rlike.item(held, 1)["new"] = 1
    for table in (held["t"], chart.data, chart.parts[0].options["data"], rlike.training(split)):
        assert "new" not in table


def test_the_verbs_take_the_groups_of_pandas(d):
    ours, theirs = d.groupby("k"), rlike.group_by(d, "k")
    for verb in (
        lambda g: rlike.summarise(g, n=lambda d: np.int64(len(d))),
        lambda g: rlike.mutate(g, share=lambda d: d["x"] / d["x"].sum()),
        lambda g: rlike.slice_max(g, "y"),
        rlike.ungroup,
    ):
        pd.testing.assert_frame_equal(verb(ours), verb(theirs))
        assert verb(ours).attrs == verb(theirs).attrs
    assert rlike.field(ours, "x").equals(d["x"])
