import pytest
from hypothesis import given, strategies as st

from parity import ParityError
from parity.porting.verify.script import MAX_BYTES, Block, document_blocks, read_lab


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("a\n```{r}\nx\n```\nb", ["x"]),
        ("```{r one, echo=FALSE}\nx\n```\n```{R}\ny\n```", ["x", "y"]),
        ("```{r, eval = F}\nx\n```", []),
        ("```{r}\n#| eval: false\nx\n```", []),
        ("```{r}\n#| label: a\nx\n```", ["\nx"]),
        ("```{python}\nx\n```\n```r\ny\n```", []),
        ("````\n```{r}\nx\n```\n````", []),
        ("1. item\n\n    ```{r}\n    x\n    ```", ["x"]),
        ("```{r}\nx\n```{r}\ny", ["x", "y"]),
    ],
)
def test_chunks(text, code):
    assert [block.text for block in document_blocks(text) if block.is_code] == code


@given(st.lists(st.sampled_from(["```", "```{r}", "````", "```{r, eval=F}", "x", "y", ""])))
def test_no_line_is_lost_or_misnumbered(lines):
    blocks = document_blocks("\n".join(lines))
    kept = [line for block in blocks for line in block.text.split("\n") if line in ("x", "y")]
    assert kept == [line for line in lines if line in ("x", "y")]
    for block in (block for block in blocks if block.is_code and block.text):
        assert block.text.split("\n")[0] == lines[block.first_line - 1]


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        ("é <- 1\r\né".encode(), "utf-8"),
        ("é <- 1\ré".encode(), "utf-8"),
        ("é <- 1\né".encode("utf-8-sig"), "utf-8"),
        ("é <- 1\né".encode("cp1252"), "cp1252"),
        ("é <- 1\né".encode("utf-16"), "utf-16"),
    ],
)
def test_files_as_editors_save_them(tmp_path, content, encoding):
    (tmp_path / "a.r").write_bytes(content)
    assert read_lab(tmp_path / "a.r", encoding) == [Block(True, 1, "é <- 1\né")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.R", "é".encode("cp1252"), "not utf-8 text; name its encoding"),
        ("a.R", "x".encode("utf-16-le"), "not utf-8 text; name its encoding"),
        ("a.py", b"x", "must end in .R, .Rmd or .qmd"),
        ("a.R", b" " * (MAX_BYTES + 1), "over the limit"),
    ],
    ids=["cp1252", "utf-16", "suffix", "size"],
)
def test_refusals(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ParityError, match=message):
        read_lab(tmp_path / name)
