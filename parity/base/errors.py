"""The errors and warnings that parity raises."""

from collections.abc import Iterable
from difflib import get_close_matches


class ParityError(Exception):
    """The base of every error for bad input."""


class FormulaError(ParityError, ValueError):
    """A formula that cannot be read, or that names something unknown."""


class DataError(ParityError, ValueError):
    """A table, a column or a value that cannot be used."""


class ControlError(ParityError, ValueError):
    """An argument with an impossible value."""


class ModelFileError(ParityError, ValueError):
    """A model file that is damaged, foreign or from a newer release."""


class RError(ParityError):
    """An error raised by R code, with R's message."""


class RSessionError(RError):
    """R timed out, quit or crashed, and its state is gone."""


class RNotInstalledError(ParityError):
    """Real R is needed and there is none."""


class ParityWarning(UserWarning):
    """The result is R's, but probably not what was meant."""


class RWarning(UserWarning):
    """A warning raised by R code, with R's message."""


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """Return `` Did you mean 'x'?`` for the nearest choice, or nothing if none is near."""
    folded = {choice.lower(): choice for choice in choices}
    near = get_close_matches(word.lower(), folded, n=1)
    return f" Did you mean {folded[near[0]]!r}?" if near else ""
