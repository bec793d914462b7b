"""A document computes what knitr or Quarto would."""

import json
import runpy

import numpy as np
import pytest

from parity import ParityError, R
from parity.porting.port import port
from parity.porting.verify.checks import working_in
from parity.porting.verify.script import read_lab

KNITTED = """---
title: "Café `r params$n`"
params:
  n: 2
---
```{r, include=FALSE}
set.seed(1)
v <- params$n
knitr::knit_hooks$set(
  again = function(before, options) if (before) set.seed(options$again),
  count = function(before, name) v <<- c(v, paste(name, before)),
  chunk = function(x, options) ""
)
knitr::opts_hooks$set(quiet = function(options) modifyList(options, list(include = FALSE)))
options(digits = 5)
```
Déjà `r sample(100, 1)` and `r v <- v + 1`,
then `r sample(100, 1)` and `r w <- 4; w`.

```{r, R.options=list(digits=3, width=60), echo=FALSE, results='hide'}
v <- c(v, w, sample(100, 1), format(pi))
```
```{r, again=7, fig.show='hide'}
v <- c(v, format(pi), sample(100, 1))
```
```{r, count=TRUE, eval=FALSE}
v <- 0
```
```{r, quiet=TRUE}
v <- c(v, sample(100, 1))
```
"""


@pytest.mark.live_r
def test_inline_code_hooks_and_options_have_knitrs_effects(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.Rmd").write_text(KNITTED, "utf-8")
    blocks = []
    monkeypatch.setattr(
        "parity.porting.port.read_lab", lambda *given: blocks.extend(read_lab(*given)) or blocks
    )
    report = port("a.Rmd", "out", quick=True)
    with R() as r:
        by_knitr = r.eval('params <- list(n = 2); knitr::knit("a.Rmd", quiet = TRUE); v')
    with working_in(tmp_path):
        assert list(np.ravel(runpy.run_path("out/a.py")["v"])) == list(by_knitr)
    others = [s.statement.text[:18] for s in report.steps if s.status not in ("checked", "setup")]
    assert others == ['knitr_hook("count"'] * 2

    inline = []
    for block in blocks:
        if not block.is_code:
            prose = block.text
        elif block.inline:
            inline.append((block.first_line, prose[slice(*block.inline)], block.text))
    assert inline == [
        (2, "`r params$n`", "params$n"),
        (17, "`r sample(100, 1)`", "sample(100, 1)"),
        (17, "`r v <- v + 1`", "v <- v + 1"),
        (18, "`r sample(100, 1)`", "sample(100, 1)"),
        (18, "`r w <- 4; w`", "{w <- 4; w}"),
    ]
    chunks = [block for block in blocks if block.text.startswith(("set.seed", "v <- c("))]
    assert [(x.echo, x.include, x.results, x.fig_show) for x in chunks] == [
        (True, False, "markup", "asis"),
        (False, True, "hide", "asis"),
        (True, True, "markup", "hide"),
        (True, False, "markup", "asis"),
    ]


@pytest.mark.live_r
def test_what_may_rest_on_a_part_that_is_not_followed_is_not_checked(tmp_path):
    (tmp_path / "d.csv").write_text("a\n1\n")
    chunks = {
        "r one": "x <- 1; y <- 2",
        "css": "p {}",
        "python": "r.x = 5",
        "r two": 'z <- x + 1; z * 2; y + 1; read.csv("d.csv")',
        "r three": "knitr::knit_hooks$set(evaluate = function(...) list())",
        "r four": "y + 2",
    }
    text = "".join(f"```{{{header}}}\n{code}\n```\n" for header, code in chunks.items())
    (tmp_path / "a.Rmd").write_text(text)
    steps = port(tmp_path / "a.Rmd", tmp_path / "out", quick=True).steps
    checked = [step.statement.text for step in steps if step.status == "checked"]
    assert checked == ["x <- 1", "y <- 2", "y + 1"]
    assert [(s.statement.first_line, s.note) for s in steps if s.status == "skipped"] == [
        (8, "a chunk in python is not run"),
        (14, "a hook that runs code in knitr's place is not followed"),
    ]
    assert [
        sorted(x.line for x in s.sources.unfollowed) for s in steps if s.status == "unchecked"
    ] == [
        *[[8]] * 3,
        [14],
    ]


@pytest.mark.live_r
def test_a_quarto_document_inherits_from_its_project_and_its_folders(tmp_path):
    files = {
        "_quarto.yml": "project:\n  pre-render: get.py\nexecute:\n  eval: false\n  echo: false\n"
        "format:\n  pdf:\n    include: false\n  html:\n    output: false\n",
        "labs/_metadata.yml": "metadata-files: [more.yml]\n",
        "labs/more.yml": "execute:\n  echo: true\n",
        "labs/a.qmd": "---\nformat: html\n---\n```{r}\noff\n```\n"
        "```{r}\n#| eval: true\non\n```\nIt is `{r} inline`.\n",
    }
    (tmp_path / "labs").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    gap, chunk, inline = (x for x in read_lab(tmp_path / "labs" / "a.qmd") if x.is_code)
    assert (gap.text, gap.unfollowed.sets) == ("pre-render:", ())
    assert (chunk.text, chunk.echo, chunk.include, chunk.results) == ("on", True, True, "hide")
    assert (inline.text, inline.first_line) == ("inline", 11)


def test_only_a_notebook_that_says_so_is_rs(tmp_path):
    def read(about, name="a.ipynb"):
        cells = [{"cell_type": "code", "source": "x = 2 ^ 3"}]
        (tmp_path / name).write_text(json.dumps({"cells": cells, "metadata": about}))
        return read_lab(tmp_path / name)

    with pytest.raises(ParityError, match="in 'python3', not in R"):
        read({"kernelspec": {"name": "python3", "display_name": "Python 3"}})
    with pytest.raises(ParityError, match="does not name its language"):
        read({})
    assert read({"kernelspec": {"name": "ir"}}) == read({}, "a.irnb") != []
