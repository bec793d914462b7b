"""R's own picture of each page on which a statement drew that was not translated."""

from collections import defaultdict
from collections.abc import Callable

from parity.porting.verify.dependence import Guard
from parity.porting.verify.fallback import Fallback
from parity.porting.verify.steps import Status, Step

#: Of one statement's pages, the first so many are kept.
MOST_PICTURES = 50
SKIP = "rlike.skip_plot()"


def _is_rs(step: Step) -> bool:
    """A statement may draw in Python, and load only the value that it keeps."""
    return step.status is Status.LOADED and not step.notes.draws


class Pictures:
    """R's picture comes after the last statement of its page, in the place of what Python drew."""

    def __init__(self, fallback: Fallback, draw: Callable[[int], bytes]) -> None:
        self._fallback, self._draw = fallback, draw
        self._drawers: dict[int, list[tuple[Step, Guard]]] = defaultdict(list)
        self._files: dict[int, bytes] = {}

    def note(self, step: Step, guard: Guard) -> None:
        """Note the pages of the statement that R has just run."""
        for page in step.pages[:MOST_PICTURES]:
            self._drawers[page].append((step, guard))
            if _is_rs(step) or page in self._files:
                self._files[page] = self._draw(page)

    def store(self) -> None:
        for page, content in self._files.items():
            steps = [step for step, _ in self._drawers[page]]
            if not content:
                continue
            path = self._fallback.keep(steps[-1].statement.place, "picture", ".png", content)
            is_shared = not all(map(_is_rs, steps))
            if not is_shared:  # Nothing of Python's can go astray.
                for step in steps:
                    step.loading[:] = [line for line in step.loading if line != SKIP]
            steps[-1].loading.append(
                f"rlike.{'replace' if is_shared else 'show'}_picture({path!r})"
            )
            for _, guard in self._drawers[page]:
                guard.need()
