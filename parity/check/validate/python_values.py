"""A Python script's values, as bytes that another process can compare."""

import datetime as dt
import hashlib
import pickle
from collections.abc import Mapping
from contextlib import suppress
from numbers import Number
from pathlib import PurePath
from types import ModuleType
from typing import Any

_SCALARS = (type(None), Number, bytes, dt.date, dt.timedelta, range)
_ARRAY_LIBRARIES = ("numpy", "pandas", "xarray")


def library_of(value: Any) -> str:
    return str(type(value).__module__).partition(".")[0]


def is_code(value: Any) -> bool:
    """Say whether a variable holds a module, a class or a function. A model may be callable."""
    return isinstance(value, ModuleType | type) or (callable(value) and hasattr(value, "__name__"))


def pickled(value: Any, mirror: str) -> bytes | str:
    """Return the bytes of a value, or why it has none. Its paths lose the `mirror`."""
    try:
        return pickle.dumps(_data(value, mirror))
    except Exception as error:  # The value's own code runs, and must not stop the script.
        return str(error)


def digest_of(value: Any, content: bytes) -> bytes:
    """Return what tells a change of a value. The bytes of a table change even as it is read."""
    if library_of(value) == "pandas" and type(value).__name__ in ("Series", "DataFrame"):
        import pandas as pd

        table = pd.DataFrame(value)
        levels = [getattr(dtype, "categories", None) for dtype in table.dtypes]
        about = [*table, *map(str, table.dtypes), *(x.tolist() for x in levels if x is not None)]
        with suppress(TypeError, ValueError):  # A cell may be a list.
            content = repr(about).encode() + pd.util.hash_pandas_object(table).to_numpy().tobytes()
    return hashlib.sha256(content).digest()


def _data(value: Any, mirror: str) -> Any:
    """Return a value as plain data, or raise TypeError with the name of a type that is not."""
    library = library_of(value)
    if isinstance(value, str | PurePath):
        return str(value).replace(mirror, "")
    if isinstance(value, _SCALARS) or library == "parity":
        return value
    if isinstance(value, Mapping):
        return {key: _data(part, mirror) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [_data(part, mirror) for part in value]
    if library in ("polars", "pyarrow") and hasattr(value, "to_pandas"):
        return value.to_pandas()
    is_array = hasattr(value, "shape") or type(value).__name__ in ("NAType", "NaTType", "Period")
    if library in _ARRAY_LIBRARIES and is_array:
        return value
    raise TypeError(f"Python's {type(value).__name__} is not plain data")
