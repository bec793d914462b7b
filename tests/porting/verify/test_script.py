import json

import pytest

from parity import ParityError, R
from parity.porting.port import port
from parity.porting.verify.script import MAX_BYTES, Block, read_lab

STEERED = """---
params:
  slow: false
  n: !r 1 + 1
---
Some `r 1 + 1` prose.

```{r setup, include=FALSE}
ran(1)
wanted <- params$n == 2
finish <- function() knitr::knit_exit()
```
```{r, eval = F}
ran(2)
```
```{R one, eval=wanted,}
ran(3)
```
```{r later, eval=params$slow}
ran(4)
```
```{r}
#| eval: FALSE
ran(5)
```
```{r}
#| label: options
#| eval: !expr wanted
ran(6)
```
```{r, eval=c(1, 4)}
ran(7)
# a comment
ran(8)
ran(9)
ran(10)
```
```{r, eval=-1}
ran(11)
ran(12)
```
```{css}
ran(13)
```
```{r, engine="css"}
ran(14)
```
```r
ran(15)
```
1. item

    ```{r}
    ran(16)
    ```
```{r, child="parts/child.Rmd"}
```
```{r, child="parts/child.Rmd", eval=FALSE}
```
```{r, file="parts/code.R"}
```
```{r, ref.label=c("later", "last")}
```
```{r, code="ran(19)"}
```
```{r}
<<later>>
knitr::read_chunk("parts/named.R")
```
```{r named}
```
```{r}
knitr::opts_chunk$set(eval = FALSE)
```
```{r}
ran(21)
```
```{r, eval=TRUE}
ran(22)
finish()
ran(23)
```
```{r last, eval=TRUE}
ran(24)
```
"""
PARTS = {
    "child.Rmd": "From the child.\n```{r}\nran(17)\n```\n```{r, child='inner.Rmd'}\n```\n",
    "inner.Rmd": "```{r}\nran(25)\n```\n",
    "code.R": "ran(18)\n",
    "named.R": "## ---- named\nran(20)\n",
}


def code_lines(blocks):
    return {
        line: block.first_line + at
        for block in reversed(blocks)
        if block.is_code
        for at, line in enumerate(block.text.split("\n"))
    }


@pytest.mark.live_r
def test_the_chunks_are_those_that_knitr_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "parts").mkdir()
    for name, text in PARTS.items():
        (tmp_path / "parts" / name).write_text(text, "utf-8")
    (tmp_path / "a.Rmd").write_text(STEERED, "utf-8")
    blocks = read_lab(tmp_path / "a.Rmd")
    with R() as r:
        by_knitr = r.eval("""
            seen <- NULL; ran <- function(n) seen <<- c(seen, n)
            params <- lapply(knitr::knit_params(readLines("a.Rmd")), `[[`, "value")
            knitr::knit("a.Rmd", quiet = TRUE); seen
        """)
    code = "\n".join(block.text for block in blocks if block.is_code).split("\n")
    assert [line for line in code if line.startswith("ran(")] == [f"ran({n:g})" for n in by_knitr]
    assert code[0] == "params <- list(slow = FALSE, n = 1 + 1)"
    source = [line.strip() for line in STEERED.split("\n")]
    for line in ("ran(1)", "ran(3)", "ran(6)", "ran(12)", "ran(16)", "ran(22)"):
        assert source[code_lines(blocks)[line] - 1] == line
    prose = "\n".join(block.text for block in blocks if not block.is_code)
    for kept in ("Some `r 1 + 1` prose.", "```r\nran(2)\n```", "ran(13)", "From the child."):
        assert kept in prose


@pytest.mark.live_r
@pytest.mark.parametrize(
    ("name", "header", "code"),
    [
        ("a.qmd", "execute:\n  eval: false", ["asked"]),
        ("a.qmd", "knitr:\n  opts_chunk:\n    eval: no", ["asked"]),
        ("a.qmd", "format: html", ["plain", "asked", "included"]),
        ("a.Rmd", "execute:\n  eval: false", ["plain", "asked"]),
    ],
)
def test_quartos_header(tmp_path, name, header, code):
    chunks = "```{r}\nplain\n```\n```{r}\n#| eval: true\nasked\n```\n{{< include _b.qmd >}}\n"
    (tmp_path / "_b.qmd").write_text("```{r}\nincluded\n```\n", "utf-8")
    (tmp_path / name).write_text(f"---\n{header}\n---\n{chunks}", "utf-8")
    assert [block.text for block in read_lab(tmp_path / name) if block.is_code] == code


@pytest.mark.live_r
def test_a_crash_does_not_stop_the_reading_and_an_unknown_option_does(tmp_path):
    crash = "tools::pskill(Sys.getpid(), tools::SIGKILL)"
    chunks = f"```{{r}}\n{crash}\nyes <- TRUE\n```\n```{{r, eval=yes}}\nx\n```\n"
    (tmp_path / "a.Rmd").write_text(chunks, "utf-8")
    assert read_lab(tmp_path / "a.Rmd")[-1] == Block(True, 6, "x")
    (tmp_path / "a.Rmd").write_text("```{r, eval=unknown}\nx\n```\n", "utf-8")
    with pytest.raises(ParityError, match=r"knitr cannot read.*'unknown' not found"):
        read_lab(tmp_path / "a.Rmd")


def notebook(*cells, language="R"):
    cells = [{"cell_type": kind, "source": source} for kind, source in cells]
    return json.dumps({"cells": cells, "metadata": {"kernelspec": {"language": language}}}).encode()


def test_a_notebooks_cells_are_its_blocks(tmp_path):
    cells = ("markdown", ["# A\n", "b"]), ("code", []), ("code", "x <- 1\r\nx\n"), ("raw", "c")
    (tmp_path / "a.irnb").write_bytes(notebook(*cells))
    blocks = [Block(False, 1, "# A\nb"), Block(True, 3, "x <- 1\nx"), Block(False, 5, "c")]
    assert read_lab(tmp_path / "a.irnb") == blocks


@pytest.mark.live_r
def test_an_r_notebook_becomes_a_python_notebook(tmp_path):
    (tmp_path / "a.ipynb").write_bytes(notebook(("markdown", "# Cars"), ("code", "nrow(cars)")))
    assert port(tmp_path / "a.ipynb", tmp_path / "out").counts["checked"] == 1
    written = json.loads((tmp_path / "out" / "a.ipynb").read_bytes())
    assert written["metadata"]["kernelspec"]["language"] == "python"
    assert written["cells"][0]["source"] == ["# Cars"]
    assert "cars" in "".join(written["cells"][-1]["source"])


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
        ("a.py", b"x", "must end in .R, .Rmd, .qmd, .ipynb or .irnb"),
        ("a.ipynb", b"[1]", "not a Jupyter notebook"),
        ("a.ipynb", notebook(language="python"), "in 'python', not in R"),
        ("a.ipynb", notebook(("code", "\0")), "not text"),
        ("a.R", b" " * (MAX_BYTES + 1), "over the limit"),
    ],
    ids=["cp1252", "utf-16", "suffix", "json", "python", "nul", "size"],
)
def test_refusals(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ParityError, match=message):
        read_lab(tmp_path / name)
