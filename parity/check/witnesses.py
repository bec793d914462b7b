"""Who is told of each `assert_same`. Listening must not import anything heavy."""

from collections.abc import Callable
from typing import Any

#: Each is called with the `parity.check.same.Outcome`, and the caller's file and line.
WITNESSES: list[Callable[[Any, str, int], None]] = []
