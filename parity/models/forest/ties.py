"""The stream that breaks tied votes."""

from dataclasses import dataclass
from typing import Any

from parity.base.errors import ControlError
from parity.rlang.rng import Stream, get_state, shared_stream


@dataclass
class _HiddenStream:
    """The copy of the shared stream from which R's ``predict`` draws.

    One prediction goes on where the last one stopped, until anything else seeds or draws.
    """

    copy: Stream | None = None
    origin: tuple[int, bytes] | None = None

    def current(self) -> Stream:
        origin = shared_stream().seedings, get_state().tobytes()
        if self.copy is None or origin != self.origin:
            self.copy, self.origin = Stream(0), origin
            self.copy.set_state(get_state())
        return self.copy


_HIDDEN = _HiddenStream()


def tie_stream(ties: Any) -> Stream | None:
    """Read the argument `ties` of a prediction."""
    if isinstance(ties, Stream | None):
        return ties
    if not isinstance(ties, str) or ties != "shared":
        raise ControlError(
            f'ties must be a Stream, such as parity.rlang.rng.Stream(1), or "shared", not {ties!r}'
        )
    return _HIDDEN.current()
