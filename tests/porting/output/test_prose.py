import pytest

from parity.porting.output import prose


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("We use `tree()` and `prune`, and the `Sales` column.", ["prune()", "tree()"]),
        ("Both lm(y ~ x) and a tree(s) fit. It costs $5, or US$6.", ["lm()"]),
        ("The *prune* function is no step function.", ["the prune function"]),
        ("Take `d$Sales`.", ["R code"]),
        ("```r\nx = 1\n\ny = 2\n```", ["R code"]),
        ("```python\nx = 1\n```\n\nThere are `r nrow(d)` rows (see above).", []),
    ],
)
def test_prose_that_speaks_of_r_is_found(text, found):
    mentions = prose.mentions(text, {"prune", "lm", "nrow"})
    assert [name for _, names in mentions for name in names] == found


@pytest.mark.parametrize(
    ("comments", "text"),
    [
        (["#########", "# Part 1", "#########", "# a_b"], "## Part 1\n\na\\_b"),
        (["#### Trees ####", "# One", "#", "# Two"], "## Trees\n\nOne\n\nTwo"),
        (["#' # Title", "#' *Markdown*"], "# Title\n*Markdown*"),
    ],
)
def test_comments_as_prose(comments, text):
    assert prose.from_comments(comments) == text


@pytest.mark.parametrize("header", ["title: [", "- a list", "output: pdf"])
def test_a_header_without_a_title_leaves_the_prose(header):
    assert prose.titled(f"---\n{header}\n---\n\nWords.") == "Words."
