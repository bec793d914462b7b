"""R's ``offset``, which marks a term of a formula as a known part of the prediction."""

from parity.rlang.values.vectors import Vec


def offset(object: Vec) -> Vec:
    object.numbers()
    return object
