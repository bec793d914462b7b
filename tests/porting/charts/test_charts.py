import runpy
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd
import pytest
from matplotlib.image import imread

from parity.base.errors import DataError, ParityError
from parity.base.shipped import shipped
from parity.plot.canvas import use_pyplot
from parity.porting import rlike
from parity.porting.rlike.charts import gg, grammar
from parity.porting.verify.checks import observe, working_in

HERE = Path(__file__).parent
PETS = pd.DataFrame({"kind": ["cat", "dog", "cat", None], "__import__('os')": [1.0, 2, 3, 4]})


@pytest.fixture(autouse=True)
def own_device(tmp_path):
    plt.close("all")
    with working_in(tmp_path):
        yield


@pytest.mark.live_r
def test_six_charts_show_rs_data_and_can_be_drawn(ported):
    lab = ported((HERE / "pictures.R").read_text("utf-8"), quick=False)
    assert lab.statuses[2:] == ["checked", "unchecked", *["checked"] * 6, "unchecked"]
    with working_in(lab.folder):
        use_pyplot(False)  # The script must ask for that itself.
        runpy.run_path(str(lab.lab))
        assert len(plt.get_fignums()) == 8


@pytest.mark.live_r
def test_a_slice_of_the_sweep(ported):
    lines = ["library(ggplot2)", "library(scales)"]
    slices = ("base_graphics.R", ("plot(d", "hist(", "boxp"), 3), ("ggplot.R", "ggplot(d,", 7)
    for name, start, step in slices:
        given = (HERE / name).read_text("utf-8").splitlines()
        lines += [line for line in given if line.startswith(("d <-", "d$"))]
        lines += [line for line in given if line.startswith(start)][::step]
    lab = ported("\n".join(lines), data=[shipped("data")])
    assert set(lab.statuses[2:]) == {"checked"}


@pytest.mark.live_r
def test_a_wrong_chart_is_caught_and_a_dropped_option_is_named(ported, plant):
    plant("position_fill", "gg.position_stack()")
    plant("geom_line", "gg.geom_path()")
    plant("geom_histogram", "gg.geom_histogram(bins=29)")
    plant("geom_point", "gg.geom_point(color='red')")
    plant("barplot", "rlike.barplot(A, beside=True)")
    plant("plot", "rlike.plot(A, B)")
    plant("boxplot", "rlike.boxplot(A, range=3)")
    lab = ported("""
        library(ggplot2)
        ggplot(mtcars, aes(cyl, fill = factor(am))) + geom_bar(position = position_fill())
        ggplot(mtcars, aes(wt, mpg)) + geom_line()
        ggplot(mtcars, aes(wt)) + geom_histogram()
        ggplot(mtcars, aes(wt, mpg, color = hp)) + geom_point()
        barplot(table(mtcars$am, mtcars$cyl))
        plot(mtcars$wt, mtcars$mpg, col = mtcars$cyl)
        boxplot(mtcars$hp)
        hist(mtcars$hp, cex.main = 2)
        stripchart(mtcars$hp)
    """)
    assert lab.statuses[1:] == [*["differing"] * 7, "checked", "loaded"]
    assert "# Left out: cex.main=" in lab.python
    assert "rlike.show_picture(" in lab.python


@pytest.mark.live_r
def test_limits_give_rs_view_and_colours_and_any_other_is_caught(ported, plant):
    plant("scale_colour_distiller", "gg.scale_color_distiller()")
    plant("scale_colour_hue", "gg.scale_color_hue(limits=A, na_value='pink')")
    plant("coord_equal", "gg.coord_fixed(ylim=[5, 25])")
    wrong = """
p + aes(colour = z) + scale_colour_distiller(limits = c(100, 200))
p + aes(colour = k) + scale_colour_hue(limits = c("a", "b"))
p + coord_equal(ylim = c(NA, 25))
"""
    lab = ported((HERE / "limits.R").read_text("utf-8") + wrong)
    notes = [step.note for step in lab.report.steps]
    assert lab.statuses[1:] == [*["checked"] * 11, *["differing"] * 3], "\n".join(notes)
    assert [note.split()[1] for note in notes[-3:]] == ["color", "color", "view"]


def test_a_view_is_drawn_with_rs_margins_and_its_own_ticks():
    table = pd.DataFrame({"k": ["a", "b", "c"], "y": [10.0, 20, 30]})
    view = gg.coord_cartesian(xlim=rlike.c(pd.NA, 2), ylim=rlike.c(25, 5))
    axes = (gg.ggplot(table, gg.aes(x="k", y="y")) + gg.geom_col() + view).plotnine().draw().axes[0]
    assert (*axes.get_xlim(), *axes.get_ylim()) == pytest.approx((0.4, 2.6, 4, 26))
    assert list(axes.get_yticks()) == [5, 10, 15, 20, 25]


def test_a_lab_writes_its_pictures_under_a_check_too():
    code = """
rlike.png("bars.png"); rlike.barplot([1, 2]); rlike.dev_off()
print(gg.ggplot(PETS, gg.aes(x="kind")) + gg.geom_bar())
gg.ggsave("pets.png", width=3, height=2, dpi=50)
"""
    observe([compile(code, "lab", "exec")], {"rlike": rlike, "gg": gg, "PETS": PETS})
    assert [imread(name).shape[:2] for name in ("bars.png", "pets.png")] == [(480, 480), (100, 150)]


def test_without_plotnine_one_message_has_the_command(monkeypatch):
    monkeypatch.setattr(grammar, "find_spec", lambda name: None)
    with pytest.raises(ParityError, match=r"pip install 'rpart-parity\[charts\]'"):
        print(gg.ggplot(PETS))


def test_names_and_titles_stay_text_in_a_saved_chart():
    chart = gg.ggplot(PETS, gg.aes(x="kind", y="__import__('os')")) + gg.geom_col()
    gg.ggsave("pets.png", chart + gg.labs(title="$a^$"), width=3, height=2, dpi=50)
    assert imread("pets.png").shape[:2] == (100, 150)


def test_a_missing_column_is_named():
    with pytest.raises(DataError, match="no column 'size'"):
        print(gg.ggplot(PETS, gg.aes(x="size")) + gg.geom_bar())


def test_a_device_writes_its_panels_to_its_file():
    rlike.png("two.png", width=300, height=200)
    rlike.par(mfrow=[1, 2])
    rlike.barplot([1, 2], col="red")
    rlike.barplot([1, 2], col="blue")
    rlike.dev_off()
    pixels = imread("two.png")[..., :3]
    red, blue = ((pixels == colour).all(axis=2).nonzero()[1] for colour in ((1, 0, 0), (0, 0, 1)))
    assert pixels.shape[:2] == (200, 300)
    assert red.max() < 150 < blue.min()
    assert plt.get_fignums() == []
