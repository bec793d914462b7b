"""What a lab draws and meets on its way. Whether anyone listens makes no difference to it."""

from collections.abc import Callable
from typing import Any

#: By the name of an event, the function that is given its facts.
LISTENERS: dict[str, Callable[..., object]] = {}


def tell(event: str, *facts: Any) -> None:
    if event in LISTENERS:
        LISTENERS[event](*facts)
