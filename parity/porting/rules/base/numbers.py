"""Mathematics, summaries and random numbers."""

from parity.porting import rlike
from parity.porting.translate.code import NOTHING, NUMBER, NUMBERS, UNKNOWN, Code, Type
from parity.porting.translate.readers import elementwise, same_cells
from parity.porting.translate.rule_table import Rule, matched, rows, special
from parity.porting.translate.translator import Translator
from parity.rlang.syntax.expression import Call

_EACH = elementwise("number")
# R's generic functions swallow it.
_MISSPELT = ["rm.na"]
_DISTRIBUTIONS = (
    "dbinom dnorm dpois pbinom pchisq pf plogis pnorm ppois pt qchisq qf qlogis qnorm qt"
)
_MEAN = Rule("mean", rlike.mean, NUMBER, ignored=_MISSPELT)


def _one_of_them(types: list[Type]) -> Type:
    """The least or the greatest of text or of dates is no number."""
    return (
        NUMBER
        if types
        and types[0].cells == "number"
        and all(t.cells in ("number", "logical") for t in types)
        else UNKNOWN
    )


rows(
    Rule("abs", rlike.abs, _EACH),
    Rule("sqrt", rlike.sqrt, _EACH),
    Rule("exp", rlike.exp, _EACH),
    Rule("log", rlike.log, _EACH),
    Rule("log2", rlike.log2, _EACH),
    Rule("log10", rlike.log10, _EACH),
    Rule("log1p", rlike.log1p, _EACH),
    Rule("sin", rlike.sin, _EACH),
    Rule("cos", rlike.cos, _EACH),
    Rule("tan", rlike.tan, _EACH),
    Rule("atan", rlike.atan, _EACH),
    Rule("tanh", rlike.tanh, _EACH),
    Rule("expm1", rlike.expm1, _EACH),
    Rule("floor", rlike.floor, _EACH),
    Rule("ceiling", rlike.ceiling, _EACH),
    Rule("trunc", rlike.trunc, _EACH),
    Rule("sign", rlike.sign, _EACH),
    Rule("round", rlike.round, _EACH),
    Rule("signif", rlike.signif, _EACH),
    Rule("cumsum", rlike.cumsum, _EACH),
    Rule("cumprod", rlike.cumprod, _EACH),
    Rule("cummax", rlike.cummax, _EACH),
    Rule("cummin", rlike.cummin, _EACH),
    Rule("pmin", rlike.pmin, NUMBERS),
    Rule("pmax", rlike.pmax, NUMBERS),
    # Summaries.
    Rule("sum", rlike.sum, NUMBER),
    Rule("prod", rlike.prod, NUMBER),
    _MEAN,
    Rule("sd", rlike.sd, NUMBER),
    Rule("median", rlike.median, _one_of_them, ignored=_MISSPELT),
    Rule("max", rlike.max, _one_of_them),
    Rule("min", rlike.min, _one_of_them),
    Rule("range", rlike.range, same_cells),
    Rule("which.max", rlike.which_max, NUMBERS),
    Rule("which.min", rlike.which_min, NUMBERS),
    Rule("any", rlike.any),
    Rule("all", rlike.all),
    Rule("quantile", rlike.quantile, NUMBERS),
    Rule("var", rlike.var, NUMBERS),
    Rule("cov", rlike.cov, NUMBERS),
    Rule("cor", rlike.cor, NUMBERS),
    Rule("IQR", rlike.iqr, NUMBER),
    Rule("mad", rlike.mad, NUMBER),
    Rule("fivenum", rlike.fivenum, NUMBERS),
    Rule("weighted.mean", rlike.weighted_mean, NUMBER),
    Rule("rank", rlike.rank, NUMBERS),
    Rule("scale", rlike.scale),
    Rule("findInterval", rlike.find_interval, NUMBERS),
    Rule("tabulate", rlike.tabulate, NUMBERS),
    *(Rule(name, getattr(rlike, name), NUMBERS) for name in _DISTRIBUTIONS.split()),
    Rule("factorial", rlike.factorial, NUMBERS),
    Rule("choose", rlike.choose, NUMBERS),
    # Random numbers.
    Rule("RNGkind", rlike.rng_kind, NOTHING),
    Rule("RNGversion", rlike.rng_version, NOTHING),
    Rule("rexp", rlike.rexp, NUMBERS),
    Rule("rpois", rlike.rpois, NUMBERS),
    Rule("rbinom", rlike.rbinom, NUMBERS),
    Rule("set.seed", rlike.set_seed, NOTHING),
    Rule("sample", rlike.sample, same_cells),
    Rule("sample.int", rlike.sample, NUMBERS, renamed={"n": "x"}),
    Rule("runif", rlike.runif, NUMBERS),
    Rule("rnorm", rlike.rnorm, NUMBERS),
)


@special("mean", when=lambda t, call: [name for name, _ in call.arguments].count(None) > 1)
def trimmed_mean(t: Translator, call: Call) -> Code:
    """R's second parameter is ``trim``, and the runtime's is `skipna`."""
    given, _ = matched(call, "x", "trim", "na.rm", "...")
    return _MEAN(t, Call(call.function, tuple(given.items())))
