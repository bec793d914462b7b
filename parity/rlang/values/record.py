"""R's classed lists, such as the result of ``t.test`` or ``lm``."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from parity.base.errors import DataError, did_you_mean
from parity.rlang.values.robject import RObject

#: The attribute in which the bridge sends along what R prints for a value.
PRINTED = "parity_printed"


class RRecord(Mapping[Any, Any]):
    """The fields of a classed list of R's, by name. It prints as R prints it.

    A field with no name, or with that of an earlier one, is found by its position from 0. A field
    with no Python form, such as a function, stays an `RObject`.
    """

    def __init__(self, value: RObject, convert: Callable[[RObject], Any]) -> None:
        #: What R's ``class`` gives, such as ``("glm", "lm")``.
        self.r_class = tuple(value.classes)
        self._value = value
        self._fields: dict[Any, Any] = {}
        for position, (name, field) in enumerate(value.items()):
            key = name if name and name not in self._fields else position
            try:
                self._fields[key] = convert(field)
            except DataError:
                self._fields[key] = field

    def __getitem__(self, key: Any) -> Any:
        if key not in self._fields:
            near = did_you_mean(str(key), map(str, self._fields))
            raise KeyError(f"R's {self.r_class[0]} has no field {key}.{near}")
        return self._fields[key]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)

    def __repr__(self) -> str:
        if PRINTED in self._value.attributes:
            return "\n".join(self._value.attr(PRINTED).data)
        return f"<R {self.r_class[0]}: {', '.join(map(str, self._fields))}>"

    def as_r_object(self) -> RObject:
        """Return the list as R sent it."""
        attributes = {k: v for k, v in self._value.attributes.items() if k != PRINTED}
        return RObject(self._value.type, self._value.data, attributes)
