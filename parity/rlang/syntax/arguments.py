"""R's way of matching a call's arguments to a function's parameters."""

from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")


def match_arguments(
    arguments: Sequence[tuple[str | None, T]], leading: Sequence[str], trailing: Sequence[str] = ()
) -> tuple[dict[str, T], list[tuple[str | None, T]]]:
    """Match by name, by the start of a name and then by position. Return what is left over too.

    The `trailing` parameters come after R's dots, so only their whole name matches.

    Examples
    --------
    >>> match_arguments([(None, 1), ("dig", 2), (None, 3)], ["x", "digits"])
    ({'digits': 2, 'x': 1}, [(None, 3)])
    """
    matched: dict[str, T] = {}
    rest, exact = [], {name for name, _ in arguments}
    for name, value in arguments:
        near = [known for known in leading if name and known.startswith(name)]
        found = [name] if name in (*leading, *trailing) else [k for k in near if k not in exact]
        if len(found) == 1 and found[0] not in matched:
            matched[str(found[0])] = value
        else:
            rest.append((name, value))
    free, dots = [known for known in leading if known not in matched], []
    for name, value in rest:
        if name is None and free:
            matched[free.pop(0)] = value
        else:
            dots.append((name, value))
    return matched, dots
