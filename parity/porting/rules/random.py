"""Random numbers, from the stream that parity shares with R."""

from parity.porting.translate.code import Action, Code, keywords
from parity.porting.translate.forms import count, need, single, single_if_one, span, whole
from parity.porting.translate.rule_registry import rule
from parity.porting.translate.translator import Translator
from parity.porting.translate.values import is_vector
from parity.rlang.rng import get_state
from parity.rlang.syntax.expression import Node, operands_of

#: The first number of .Random.seed is above this if sample() uses rejection, as since R 3.6.
_REJECTION = 10000


@rule("set.seed")
def set_seed(
    t: Translator,
    seed: Code,
    kind: Node | None = None,
    normal_kind: Node | None = None,
    sample_kind: Node | None = None,
) -> Action:
    need(seed.is_scalar, "this seed")
    need(kind is None or t.constant(kind) in ("default", "Mersenne-Twister"), "this generator")
    need(normal_kind is None or t.constant(normal_kind) in ("default", "Inversion"), "this kind")
    if sample_kind is None:
        rounding = get_state()[0] < _REJECTION
    else:
        rounding = t.constant(sample_kind).startswith("Ro")
    option = keywords(sample_kind="'Rounding'" if rounding else None)
    return Action([f"parity.set_seed({whole(t, seed)}{option})"])


@rule("sample", "sample.int")
def sample(
    t: Translator,
    x: Node | None = None,
    size: Code | None = None,
    replace: Code | None = None,
    prob: Code | None = None,
    n: Node | None = None,
) -> str:
    node = x or n
    assert node is not None
    ends, upto = span(t, node), operands_of(node, "seq_len")
    items = ends[1] if ends and ends[0].text == "1" else t.expression(upto[0] if upto else node)
    need(items.is_scalar or is_vector(items.value), "sample() of a table")
    if items.kind in ("integer", "double"):
        items = single_if_one(t, items)  # R takes one number n for 1:n.
    replace = None if replace is None or replace.text == "False" else replace
    amount = f", {single(t, size)}" if size else ""
    drawn = f"parity.sample({items}{amount}{keywords(replace=replace, prob=prob)})"
    return drawn + ".item()" * (size is not None and size.text == "1" and items.kind != "factor")


@rule("runif")
def runif(t: Translator, n: Code, min: Code | None = None, max: Code | None = None) -> str:
    return f"parity.runif({count(t, n)}{keywords(min=min, max=max)}){'.item()' * (n.text == '1')}"


@rule("rnorm")
def rnorm(t: Translator, n: Code, mean: Code | None = None, sd: Code | None = None) -> str:
    return f"parity.rnorm({count(t, n)}{keywords(mean=mean, sd=sd)}){'.item()' * (n.text == '1')}"
