import io
import warnings
from xml.etree import ElementTree

import matplotlib
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib.font_manager import fontManager
from matplotlib.image import imread

import parity
from parity.plot import canvas, fonts

SVG = "{http://www.w3.org/2000/svg}"


@pytest.mark.parametrize(
    ("name", "start"), [("a.png", b"\x89PNG"), ("a.SVG", b"<?xml"), ("a.pdf", b"%PDF")]
)
def test_the_suffix_picks_the_format_and_the_bytes_repeat(titanic_trees, tmp_path, name, start):
    file, settings = tmp_path / name, dict(matplotlib.rcParams.copy())
    parity.rpart_plot(titanic_trees[2], file=file)
    first = file.read_bytes()
    parity.rpart_plot(titanic_trees[2]).save(file)
    assert first.startswith(start) and file.read_bytes() == first
    assert list(tmp_path.iterdir()) == [file]
    assert matplotlib.rcParams["svg.fonttype"] == settings["svg.fonttype"]


def test_a_failed_drawing_leaves_the_old_file(titanic_trees, tmp_path):
    file = tmp_path / "a.svg"
    file.write_text("old")
    picture = parity.rpart_plot(titanic_trees[2])
    picture.text(0, 0, r"$\nosuchsymbol$")
    with pytest.raises(ValueError, match="nosuchsymbol"):
        picture.save(file)
    assert file.read_text() == "old" and list(tmp_path.iterdir()) == [file]


def test_a_notebook_gets_a_png(titanic_trees):
    assert imread(io.BytesIO(parity.prp(titanic_trees[2])._repr_png_())).std() > 0


def test_a_huge_picture_loses_resolution_not_memory(monkeypatch):
    monkeypatch.setattr(canvas, "MAX_PIXELS", 10_000)
    image = imread(io.BytesIO(canvas.render(canvas.new_picture(400, 100), "png")))
    assert image.shape[:2] == (50, 200)


@pytest.mark.parametrize("name", ["<script>", 'a"b', "$x$", r"$\frac$", "]]>&amp;", "Âgé"])
def test_users_text_stays_text(tree_named, name):
    fit = tree_named(name, levels=(name, "~"), classes=(name, "zz"))
    with matplotlib.rc_context({"text.usetex": True}), warnings.catch_warnings(action="error"):
        picture = parity.rpart_plot(fit, 4, main=name)
        svg = picture.svg()
        picture._repr_png_()
    root = ElementTree.fromstring(svg)
    shown = [element.text for element in root.iter(f"{SVG}text")]
    assert shown.count(name) == 3  # The title, and the class of two nodes.
    assert any(text.startswith(f"{name} = ") for text in shown)
    assert svg.startswith("<svg") and "<script" not in svg and "<style" not in svg


def test_two_inline_pictures_share_no_id(titanic_trees):
    ids = [
        {element.get("id") for element in ElementTree.fromstring(picture.svg()).iter()} - {None}
        for picture in (parity.prp(titanic_trees[2]), parity.prp(titanic_trees[5]))
    ]
    assert not ids[0] & ids[1]


@pytest.fixture
def bundled_fonts(monkeypatch):
    """Hide the system's fonts."""
    own = [font for font in fontManager.ttflist if font.name == "DejaVu Sans"]
    monkeypatch.setattr(fontManager, "ttflist", own)
    fonts._family_with.cache_clear()
    yield
    fonts._family_with.cache_clear()
    fonts._width.cache_clear()


def test_chinese_without_a_font_warns_once_but_not_for_svg(tree_named, bundled_fonts, tmp_path):
    with warnings.catch_warnings(record=True, action="always") as caught:
        picture = parity.rpart_plot(tree_named("年龄"))
        assert "年龄 = p" in picture.svg()
        picture.save(tmp_path / "a.png")
    assert [warning.category for warning in caught] == [parity.ParityWarning]
    assert "'年龄'" in str(caught[0].message)


def test_chinese_uses_a_font_that_has_it(tree_named, bundled_fonts, tmp_path, caplog):
    pen = TTGlyphPen(None)
    pen.moveTo((100, 0))
    pen.lineTo((500, 700))
    pen.lineTo((900, 0))
    pen.closePath()
    builder, glyph = FontBuilder(1000), pen.glyph()
    builder.setupGlyphOrder([".notdef", "han"])
    builder.setupCharacterMap(dict.fromkeys(map(ord, "年龄"), "han"))
    builder.setupGlyf({".notdef": glyph, "han": glyph})
    builder.setupHorizontalMetrics({".notdef": (1000, 100), "han": (1000, 100)})
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": "Two Characters", "styleName": "Regular"})
    builder.setupOS2()
    builder.setupPost()
    builder.save(tmp_path / "han.ttf")
    fontManager.addfont(tmp_path / "han.ttf")

    with warnings.catch_warnings(action="error"):
        picture = parity.prp(tree_named("年龄"), file=tmp_path / "a.png")
    assert picture.axes[0].texts[0].get_fontfamily()[-1] == "Two Characters"
    assert not caplog.records


def test_a_notebook_shows_each_plot_once_unless_it_is_saved(titanic_trees, tmp_path):
    titanic_trees[2].save(tmp_path / "fit.json")
    pictures = {
        "import parity; fit = parity.load_tree('fit.json')": 0,
        "for type in range(3): parity.prp(fit, type)": 3,
        "parity.prp(fit)": 1,
        "for type in range(2): display(parity.prp(fit, type))": 2,
        "for type in range(2): parity.prp(fit, file='a.png'); parity.prp(fit).svg()": 0,
        "%matplotlib inline": 0,
        "import matplotlib.pyplot as plt; parity.prp(fit, ax=plt.gca());": 1,
        "parity.prp(fit, 1)": 1,
        "for _ in range(2): parity.plotcp(fit)": 2,
    }
    nbformat, nbclient = map(pytest.importorskip, ("nbformat", "nbclient"))
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(c) for c in pictures])
    nbclient.NotebookClient(notebook, timeout=600, startup_timeout=600).execute(cwd=str(tmp_path))
    assert pictures == {
        cell.source: sum("image/png" in output.get("data", {}) for output in cell.outputs)
        for cell in notebook.cells
    }
