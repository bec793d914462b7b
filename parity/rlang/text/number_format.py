"""Numbers as R rounds and shows them."""

import math
import struct
from collections.abc import Iterable
from fractions import Fraction


def _special(x: float) -> str:
    if x == x:
        return "Inf" if x > 0 else "-Inf"
    return "NA" if struct.unpack("<II", struct.pack("<d", x))[0] == 1954 else "NaN"


def format_g(x: float, digits: int = 7) -> str:
    """Return R's ``sprintf("%.{digits}g", x)``.

    Examples
    --------
    >>> format_g(1234.5678, 6), format_g(1e-5), format_g(float("-inf"))
    ('1234.57', '1e-05', '-Inf')
    """
    return f"{x:.{digits}g}" if math.isfinite(x) else _special(x)


def format_f(x: float, decimals: int) -> str:
    """Return R's ``sprintf("%.{decimals}f", x)``."""
    return f"{x:.{decimals}f}" if math.isfinite(x) else _special(x)


def power_of_ten(exponent: int) -> float:
    """Return 10^exponent as R's integer power gives it: by squaring, which rounds past 1e22."""
    if abs(exponent) <= 22:
        result = float(10 ** abs(exponent))
    else:
        result, square = 1.0, 10.0
        for bit in reversed(f"{abs(exponent):b}"):
            result *= square if bit == "1" else 1.0
            square *= square
    return result if exponent >= 0 else 1 / result


def signif(x: float, digits: int = 6) -> float:
    """Return R's ``signif``, which scales, rounds halves to even and scales back.

    Beyond 1e306 and below 1e-306 its last bit can differ from R's.

    Examples
    --------
    >>> signif(123456.0, 2), signif(0.15, 1), signif(0.25, 1)
    (120000.0, 0.2, 0.2)
    """
    if x == 0 or not math.isfinite(x) or digits > 22:
        return x
    shift = max(digits, 1) - 1 - math.floor(math.log10(abs(x)))
    if shift <= 0:
        scale = power_of_ten(-shift)
        rounded = round(x / scale) * scale
        return rounded if math.isfinite(rounded) else math.trunc(x / scale) * scale
    # The scale of a tiny number would overflow, so it is applied in two parts.
    scale, rest = power_of_ten(min(shift, 308)), power_of_ten(max(shift - 308, 0))
    return round(x * scale * rest) / scale / rest


def round_to(x: float, decimals: int = 0) -> float:
    """Return R's ``round``: the nearer of the two candidates as doubles, the even one on a tie.

    Examples
    --------
    >>> round_to(0.15, 1), round_to(0.25, 1), round_to(2.5)
    (0.1, 0.2, 2.0)
    """
    if x == 0 or not math.isfinite(x):
        return x
    if decimals == 0:
        return math.copysign(round(x), x)
    if decimals + (math.frexp(x)[1] - 0.5) * math.log10(2) > 15:
        return x
    size, scale = abs(x), power_of_ten(decimals)
    whole = math.floor(size * scale)
    down, up = whole / scale, math.ceil(size * scale) / scale
    below, above = size - down, up - size
    return math.copysign(down if below < above or (below == above and whole % 2 == 0) else up, x)


def _extended(value: Fraction) -> Fraction:
    """Round to the 64 significant bits of x86's long double."""
    unit = Fraction(2) ** (value.numerator.bit_length() - value.denominator.bit_length() - 64)
    if value >= unit * 2**64:
        unit *= 2
    return round(value / unit) * unit


def _significant(size: float, digits: int) -> tuple[int, int]:
    """Return how many of `digits` digits a number >= 0 needs, and its rounded power of ten."""
    mantissa, _, exponent = f"{size:.{digits + 2}e}".partition("e")
    shift = digits - 1 - int(exponent)
    coarse = 22 < abs(shift) <= 27
    if digits <= 15 and (mantissa.endswith(("499", "500", "501")) or coarse):
        # R scales in extended precision, which moves near halves. Measured against R, its powers
        # from 1e23 to 1e27 have only a double's precision.
        power = 10 ** abs(shift)
        scale = Fraction(float(power)) if coarse else _extended(Fraction(power))
        scaled = Fraction(size) * scale if shift >= 0 else Fraction(size) / scale
        figures = str(round(_extended(scaled)))
        return len(figures.rstrip("0")), int(exponent) + len(figures) - digits
    mantissa, _, exponent = f"{size:.{digits - 1}e}".partition("e")
    return max(len(mantissa.rstrip("0")) - 1, 1), int(exponent)


def format_numbers(
    values: Iterable[float], digits: int = 7, nsmall: int = 0, scipen: int = 0
) -> list[str]:
    """Return R's ``format(values, digits=, nsmall=)``: one notation and one width for all.

    Examples
    --------
    >>> format_numbers([1, 22.5, float("nan")])
    [' 1.0', '22.5', ' NaN']
    >>> format_numbers([100000, 0.001])
    ['1e+05', '1e-03']
    """
    numbers = [float(x) or 0.0 for x in values]  # R shows -0 as 0.
    finite = {x for x in numbers if math.isfinite(x)}
    width = max((len(_special(x)) for x in numbers if not math.isfinite(x)), default=0)
    before = decimals = most = negative = 0
    exponent_width = 4
    for x in finite:
        needed, power = _significant(abs(x), digits)
        places = max(power + 1, 1)
        if needed == 1 and 0 < power <= 27 and _narrower_unrounded(abs(x), power, digits):
            places -= 1
        before = max(before, places + (x < 0))
        decimals = max(decimals, needed - power - 1)
        most = max(most, needed)
        negative |= x < 0
        if abs(power) >= 100:
            exponent_width = 5
    scientific_width = negative + most + (most > 1) + exponent_width
    if before + decimals + (decimals > 0) <= scientific_width + scipen:
        decimals = max(decimals, nsmall)
        spec = f".{decimals}f"
        width = max(width, before + decimals + (decimals > 0) if finite else 0)
    else:
        spec = f".{most - 1}e"
        width = max(width, scientific_width)
    return [(format(x, spec) if x in finite else _special(x)).rjust(width) for x in numbers]


def _narrower_unrounded(size: float, power: int, digits: int) -> bool:
    """Say whether fixed notation stays below 10^power, as 9996 does though it rounds to 1e+04."""
    return Fraction(size) < 10**power - Fraction(1, 2 * 10 ** max(digits - power, 0))


def format_number(x: float, digits: int = 7) -> str:
    """Return R's ``format`` of one number.

    Examples
    --------
    >>> format_number(1 / 3), format_number(100000), format_number(123456.789, 3)
    ('0.3333333', '1e+05', '123457')
    """
    return format_numbers([x], digits)[0].lstrip()


def as_character(x: float, scipen: int = 0) -> str:
    """Return R's ``as.character`` of a double, which has up to 15 significant digits.

    Examples
    --------
    >>> as_character(0.1 + 0.2), as_character(100000.0), as_character(3.0)
    ('0.3', '1e+05', '3')
    """
    if scipen >= 0 and abs(x) < 1e5 and x == int(x):
        return str(int(x))
    text = format_numbers([x], 15, scipen=scipen)[0].lstrip()
    mantissa, marker, exponent = text.partition("e")
    return (mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa) + marker + exponent
