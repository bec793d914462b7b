"""Seeds and ``sample``, on the stream that parity shares with R."""

from parity.rlang.rng import get_state, set_seed as seed_stream, set_state, shared_stream
from parity.rlang.runtime.arguments import choice, count, number, text
from parity.rlang.values.lifting import is_frame, lift
from parity.rlang.values.vectors import RValue, Unsupported, integers

#: The first number of .Random.seed is above this if sample() uses rejection, as since R 3.6.
_REJECTION = 10000


def set_seed(
    seed: RValue, kind: RValue = None, normal_kind: RValue = None, sample_kind: RValue = None
) -> None:
    """R's `set.seed`: seed the shared stream.

    The kind of sampling stays as it is unless it is named.
    """
    for given, ours in ((kind, "Mersenne-Twister"), (normal_kind, "Inversion")):
        if given is not None and given != "default" and not ours.startswith(text(given)):
            raise Unsupported(f"the generator {given}")
    if sample_kind is None:
        sample_kind = "Rounding" if get_state()[0] < _REJECTION else "Rejection"
    chosen = choice(sample_kind, "Rounding", "Rejection", "default")
    seed_stream(
        None if seed is None else count(seed), "Rejection" if chosen == "default" else chosen
    )


def rng_kind(*, sample_kind: RValue) -> None:
    """R's `RNGkind`: choose the kind of sampling, and leave the stream where it is."""
    state = get_state()
    set_seed(0, sample_kind=sample_kind)
    set_state([get_state()[0], *state[1:]])


def rng_version(vstr: RValue) -> None:
    """R's `RNGversion`: sample as that version of R does. As there, one draw seeds the
    stream anew.
    """
    version = [int(part) for part in text(vstr).split(".")[:2]]
    if version < [1, 7]:
        raise Unsupported("the generators of R before 1.7")
    seed = int(shared_stream().runif(1)[0] * (2**32 - 1))
    set_seed(
        (seed + 2**31) % 2**32 - 2**31, sample_kind="Rounding" if version < [3, 6] else "default"
    )


def sample(x: RValue, size: RValue = None, replace: RValue = False, prob: RValue = None) -> RValue:
    """R's `sample` and `sample.int`: elements drawn at random. One number n stands for 1 to n."""
    value = lift(x)
    counts = len(value) == 1 and value.is_number and value.data[0] >= 1
    places = shared_stream().positions(
        int(value.data[0]) if counts else len(value),
        None if size is None else number(size, "size"),
        bool(number(replace, "replace")),
        None if prob is None else lift(prob).numbers(),
    )
    if is_frame(x):
        return x.iloc[:, places]
    return (integers(places + 1) if counts else value.take(places)).python()
