"""The time that a lab takes, which is never R's."""

import time
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Seconds:
    """A reading of the clock, or the time between two."""

    count: float = field(compare=False)  # No two runs agree.
    is_reading: bool = False

    def __sub__(self, earlier: "Seconds") -> "Seconds":
        return Seconds(self.count - earlier.count)

    def __str__(self) -> str:
        if self.is_reading:
            return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(self.count))
        return f"Time difference of {self.count:.3f} secs"


def now() -> Seconds:
    """R's `Sys.time` and `proc.time`: a reading of the clock.

    One less another is the seconds between them.
    """
    return Seconds(time.time(), is_reading=True)
