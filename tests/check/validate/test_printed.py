import pytest

from parity.base.hiding import Secrets
from parity.check.validate.printed import contradictions, lines_of


@pytest.mark.parametrize(
    ("ours", "theirs", "differ"),
    [
        ("Gini 0.16", "Gini 0.61 ", True),
        ("Rows: 100001", '[1] "Rows: 100000"', True),
        ("Gini 0.6123456789012345", "Gini 0.6123457", False),
        ("Rows: 100000", "Rows: 1e+05", False),
        ("Rows: 140000", "Rows: 1e+05", True),
        ("0 a 0.5", "1 a 0.5", False),
    ],
)
def test_lines_with_the_same_words_must_have_the_same_numbers(ours, theirs, differ):
    assert bool(contradictions(lines_of(ours), lines_of(theirs))) == differ


def test_secrets_are_known_by_their_names_and_forms():
    settings = {
        "DB": "postgres://me:s3cret!x@db/loans",
        "MY_TOKEN": "a\\b-token",
        "PWD": "/home/me",
    }
    secrets = Secrets(settings.items(), ["--password", "letmein1", "--key", "account"])
    shown = secrets.hidden(repr(["s3cret!x", "a\\b-token", "letmein1", "/home/me", "account"]))
    assert shown == "['<DB>', '<MY_TOKEN>', '<password>', '/home/me', 'account']"
