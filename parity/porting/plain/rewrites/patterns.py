"""Regular expressions that mean the same to R, to Python, and to the RE2 that pandas may use."""

import re

from parity.porting.plain.table import Value, need

SPECIAL = re.compile(r"[][.\\|(){}^$*+?]")
_SET = r"\[\^?(?:[A-Za-z0-9 ,.;_]+|(?:[A-Za-z0-9]-[A-Za-z0-9])+)\]"
_PIECE = rf"([^][\\|(){{}}^$*+?]|\\[][.|()^$*+?]|{_SET})([*+?]?)"


def pattern_of(pattern: Value, fixed: Value | None, is_test: bool = False) -> tuple[str, bool]:
    """Return a pattern for pandas, and whether it is a regular expression.

    A test asks only whether there is a match, and not how far it reaches.
    """
    text = pattern.constant
    need(isinstance(text, str) and text and (fixed is None or isinstance(fixed.constant, bool)))
    if (fixed and fixed.constant) or not SPECIAL.search(text):
        return text, False
    choices = [re.sub(r"^\((.*)\)\Z", r"\1", choice) for choice in text.split("|")]
    for choice in (choice.removeprefix("^" * is_test) for choice in choices):
        need(re.fullmatch(f"(?:{_PIECE})+", choice) and not re.fullmatch(choice, ""))
    text = "|".join(choices if is_test else _longest_first(choices))
    has_dot = "." in re.sub(r"\\.|\[.*?\]", "", text)
    return "(?s)" * has_dot + text, True


def _longest_first(choices: list[str]) -> list[str]:
    """Of several choices R takes the longest match, and Python the first."""
    pieces = {choice: re.findall(_PIECE, choice) for choice in choices}
    to_the_end = [choice for choice in choices if pieces[choice][-1] == (".", "*")]
    others = [choice for choice in choices if choice not in to_the_end]
    need(len(others) < 2 or not any(times for x in others for _, times in pieces[x]))
    return to_the_end + sorted(others, key=lambda choice: -len(pieces[choice]))
