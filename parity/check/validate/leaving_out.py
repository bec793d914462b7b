"""What ``--ignore`` leaves out, and why."""

from collections.abc import Collection, Iterable, Mapping
from fnmatch import fnmatchcase
from typing import Any

import pandas as pd

from parity.check.validate.results import bare


class Ignored:
    """Each entry is ``NAME`` or ``NAME=REASON``, and a name can have wildcards."""

    def __init__(self, given: Iterable[str]) -> None:
        entries = (words.partition("=") for words in given)
        self._reasons = {name.strip(): reason.strip() for name, _, reason in entries}
        self._used: set[str] = set()
        #: The entries that name a variable or a file, and so no column.
        self._whole: set[str] = set()

    def _fitting(self, names: Iterable[str]) -> list[str]:
        forms = {form for name in names for form in (name, bare(name))}
        return [
            entry
            for entry in self._reasons
            if entry in forms or any(fnmatchcase(form, entry) for form in forms)
        ]

    def meet(self, names: Collection[str]) -> None:
        """Learn the names of all variables and files."""
        self._whole = set(self._fitting(names))

    def has(self, name: str) -> bool:
        return bool(self._fitting([name]))

    def reason(self, *names: str) -> str | None:
        """Return the words for the report, if any of these names is left out."""
        return self._words(self._fitting(names))

    def part_reason(self, owners: Collection[str], name: Any) -> str | None:
        """Like `reason`, for a column or a field."""
        alone = [entry for entry in self._fitting([str(name)]) if entry not in self._whole]
        owned = self._fitting(f"{owner}${name}" for owner in owners)
        return self._words([entry for entry in owned if "$" in entry] + alone)

    def _words(self, entries: list[str]) -> str | None:
        self._used.update(entries)
        why = next(filter(None, map(self._reasons.get, entries)), None)
        return "left out with --ignore" + (f": {why}" if why else "") if entries else None

    def without(self, value: Any, owners: Collection[str], left: dict[str, str]) -> Any:
        """Return a value without the columns and fields that are left out, which go in `left`."""
        if not self._reasons or not isinstance(value, pd.DataFrame | dict):
            return value
        reasons = {name: self.part_reason(owners, name) for name in value}
        left |= {str(name): reason for name, reason in reasons.items() if reason}
        if isinstance(value, Mapping):
            return {
                name: self.without(part, [*owners, *(f"{owner}${name}" for owner in owners)], left)
                for name, part in value.items()
                if not reasons[name]
            }
        return value.loc[:, [not reasons[name] for name in value]]

    def unused(self) -> list[str]:
        return [entry for entry in self._reasons if entry not in self._used]
