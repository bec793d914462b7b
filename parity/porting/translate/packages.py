"""Which package a call means, where several have a function of its name."""

from parity.porting.translate.lab_syntax import word
from parity.porting.translate.rule_table import Guard
from parity.porting.translate.translator import Translator
from parity.rlang.syntax.expression import Call, operands_of


def home(t: Translator, call: Call, *packages: str) -> str | None:
    """Return the package that the call names, or else the first of these on R's search path."""
    if named := operands_of(call.function, "::", ":::"):
        return word(named[0])
    return next((package for package in t.packages if package in packages), None)


def from_package(package: str, *rivals: str) -> Guard:
    """Return the guard of a rule for this package's function, which the rivals can hide."""
    return lambda t, call: home(t, call, package, *rivals) == package
