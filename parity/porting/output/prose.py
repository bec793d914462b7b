"""A lab's words as a notebook's Markdown, and the paragraphs of them that speak of R."""

import re
from collections.abc import Container, Iterator

import yaml

_FRONT = re.compile(r"\A\s*---\n(.*?)\n(?:---|\.\.\.) *(?:\n|\Z)", re.DOTALL)
_ATTRIBUTES = re.compile(r"(?m)^(#+ .*?) *\{[-#.][^}\n]*\} *$")
_RULE = re.compile(r"[-#=*_~+ ]*")
_HEADING = re.compile(r"[-#=*_~+ ]*(.*?\w.*?) *[-#=*~]{3,} *")
#: What starts as an assignment, or is all one call, or goes on with such a line.
_CODE = re.compile(
    r"\s*([\w.$\[\]]+ *(<-|%>%)|[\w.$]+ *= *[\w.]+[(\[]|[\w.:]+\(.*[),+{] *$|[)}]+ *$)"
)
_SHOWN = re.compile(r"(?m)^\s*(```|~~~) *\{?\.?[rR]\b")
_SPAN = re.compile(r"`([^`\n]+)`")
_CALL = re.compile(r"(?<![\w.\\])([A-Za-z][\w.]*)\((\)?)")
_NAMED = re.compile(r"([\w.]+)[*_'\"]* (function|package|library)\b")
_OPERATOR = re.compile(r"<-|%[\w>*%/]*%|\|>|\w\$[A-Za-z]")


def as_text(text: str) -> str:
    """Return Markdown that shows any text as it is."""
    return re.sub(r"[\\`*_\[\]<>$#|&~]", r"\\\g<0>", text)


def titled(text: str) -> str:
    """Return a document's first prose, with a title in the place of its YAML header."""
    if not (front := _FRONT.match(text)):
        return text
    try:
        about = yaml.load(front[1], yaml.BaseLoader)
    except yaml.YAMLError:
        about = None
    about = about if isinstance(about, dict) else {}

    def words(key: str) -> str:
        given = about.get(key)
        parts = (x.get("name") if isinstance(x, dict) else x for x in _listed(given))
        return ", ".join(
            " ".join(x.split()) for x in parts if isinstance(x, str) and "`r " not in x
        )

    title, lines = words("title"), [words(key) for key in ("subtitle", "author", "date")]
    parts = title and f"# {title}", "  \n".join(filter(None, lines)), text[front.end() :].strip()
    return "\n\n".join(filter(None, parts))


def _listed(given: object) -> list[object]:
    return given if isinstance(given, list) else [given]


def without_attributes(text: str) -> str:
    """Drop what only Pandoc reads after a heading, such as ``{-}``."""
    return _ATTRIBUTES.sub(r"\1", text)


def is_code(comment: str) -> bool:
    """Tell whether a comment is R code that was switched off."""
    return bool(_CODE.match(comment.lstrip("#")))


def from_comments(comments: list[str]) -> str:
    """Return comments as prose. One between rules, or that ends in one, is a heading."""
    lines = []
    for at, comment in enumerate(comments):
        text = comment.lstrip("#").strip()
        around = comments[max(at - 1, 0) : at + 2 : 2]
        is_boxed = (
            at and len(around) == 2 and all(len(x) > 5 and _RULE.fullmatch(x) for x in around)
        )
        if comment.startswith("#'"):  # knitr's mark of Markdown.
            lines.append(comment[2:].removeprefix(" "))
        elif _RULE.fullmatch(text):
            lines.append("")
        elif (heading := _HEADING.fullmatch(text)) or is_boxed:
            lines += ["", f"## {as_text(heading[1] if heading else text.strip('# '))}", ""]
        else:
            lines.append(f"{as_text(text)}  ")
    return re.sub(r" *\n\n+", "\n\n", "\n".join(lines)).strip()


def mentions(text: str, functions: Container[str]) -> Iterator[tuple[str, list[str]]]:
    """Yield each paragraph that names R's functions or shows R code, and what it has of those.

    `functions` are those that the lab calls, and its packages.
    """
    for paragraph in re.finditer(r"(?s)(?:```.*?```|[^\n]|\n(?! *\n))+", _FRONT.sub("", text)):
        words = paragraph[0]
        found = ["R code"] if _SHOWN.search(words) else []
        if not found:
            spans = [span for span in _SPAN.findall(words) if not span.startswith("r ")]
            words = re.sub(r"`r [^`]*`", "", words)
            found += [f"{span}()" for span in spans if span in functions]
            calls = _CALL.findall(words)
            found += [f"{name}()" for name, empty in calls if empty or name in functions]
            found += [f"the {a} {b}" for a, b in _NAMED.findall(words) if a in functions]
            found += ["R code"] * any(map(_OPERATOR.search, spans or ["<-" * ("<-" in words)]))
        if found:
            yield paragraph[0], found
