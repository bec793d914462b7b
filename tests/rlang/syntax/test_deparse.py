import pytest

from parity.rlang.serial.r_bytes import from_bytes
from parity.rlang.syntax import deparse as deparser
from parity.rlang.syntax.language import from_language
from parity.rlang.values.robject import RObject, call, doubles, strings, symbol

CALLS = [
    "quote(f(y ~ . - `a b` + I(-x^2/3), data = d[-i, ], w = d$w, k = 1:3, s = 'a\"b', NULL, NA))",
    "quote(rpart::rpart(y ~ I(!z %in% c('a', 'b')) + I(x %% 2 == 1) + cut(x, 1e5), d[['a']]))",
    "quote(f(Survived ~ Pclass + Sex + Age + SibSp + Parch + Fare + Embarked + Title + FamilySize +"
    " Deck + Ticket + Cabin + Name, control = g(minsplit = 2, minbucket = 1, cp = 0.001, xval = 10,"
    " maxdepth = 30, usesurrogate = 2), method = 'class'))",
    "call('*', quote(a + b), call('^', quote(-a), 2))",
    "call('f', 1:5, c(0.5, 2), list(a = 1, TRUE), character(0))",
]


def deparse(code, *arguments, **options):
    return deparser.deparse(from_language(code), *arguments, **options)


@pytest.mark.live_r
@pytest.mark.parametrize("code", CALLS)
def test_matches_r(r, tmp_path, code):
    file = tmp_path / "call.rds"
    theirs = r.eval(
        f"x <- {code}; saveRDS(x, file); paste(deparse(x, control = 'niceNames'), collapse = '\n')",
        file=str(file),
    )
    assert deparse(from_bytes(file.read_bytes()), 60) == theirs


def test_exact_keeps_every_digit():
    assert deparse(doubles([0.1 + 0.2])) == "0.3"
    assert deparse(doubles([0.1 + 0.2, 0.3]), exact=True) == "c(0.30000000000000004, 0.3)"


def test_a_negative_base_keeps_its_meaning():
    # R writes -1^2, which reads back as another number.
    assert deparse(call("^", doubles([-1]), doubles([2]))) == "(-1)^2"


def test_data_inside_a_call_is_left_out():
    table = RObject("list", [strings("secret")], {"class": strings("data.frame")})
    text = deparse(call(RObject("closure"), data=table, weights=doubles(range(500))))
    assert text == "`<closure>`(data = `<data.frame>`, weights = `<double>`)"


def test_a_sum_of_many_terms():
    total = symbol("x")
    for _ in range(5000):
        total = call("+", total, symbol("x"))
    assert deparse(total) == " + ".join(["x"] * 5001)
