"""How a forest uses R's stream: dealing, and contests that draw to break ties.

Most draws are discarded. Those only raise the state's count of used words, past 624 if need be,
and the generator catches up at the next draw that is read, or in `settle`.
"""

from typing import Any

import numpy as np

from parity.engine.forest.records import Floats, Rows, merged
from parity.engine.jit import inner, kernel
from parity.engine.twister import WORDS, State, _regenerate, _uniform


@inner
def _catch_up(state: State) -> None:
    used = np.int64(state[0])
    while used > WORDS:
        _regenerate(state)
        used -= WORDS
    state[0] = used


@kernel
def settle(state: State) -> None:
    """Make the state one that R's generator can be in."""
    _catch_up(state)


@merged
def uniform(state: State) -> float:
    if state[0] > WORDS:
        _catch_up(state)
    return _uniform(state)


@merged
def deal(pool: Rows, left: int, state: State) -> Any:
    """Take one of the first `left` items. The last of them moves into the gap."""
    at = np.uint64(np.int64(left * uniform(state)))
    item = pool[at]
    pool[at] = pool[np.uint64(left - 1)]
    return item


@merged
def wins_tie(ties: int, single: bool, state: State) -> bool:
    chance = np.float64(np.float32(1.0 / ties)) if single else 1.0 / ties
    return uniform(state) < chance


@merged
def contest(scores: Floats, record: float, single: bool, state: State) -> tuple[float, int]:
    """Return the new record, and which score holds it: -1 if none took over.

    With `single`, the chance to win a tie is rounded to single precision.
    """
    holder, ties, discarded = -1, 1, 0
    for i in range(len(scores)):
        score = scores[i]
        if score == record:
            ties += 1
            state[0] += discarded
            discarded = 0
            if wins_tie(ties, single, state):
                holder = i
        else:
            better = score > record
            record = score if better else record
            holder = i if better else holder
            ties = 2 if better else ties
            discarded += better
    state[0] += discarded
    return record, holder
