"""How kernels are compiled and cached.

Kernels never allocate: scratch space is passed in, so numba's reference counting is switched off.
There is no fastmath, because the order of a sum can decide a tie.
"""

import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import __version__ as numba_version, njit, types
from numba.extending import intrinsic, overload, register_jitable

from parity.base.atomic_write import write_whole
from parity.base.errors import ParityError
from parity.base.terminal import notice

F = TypeVar("F", bound=Callable[..., Any])


# With numpy's error model, division by zero gives Inf or NaN, as in C.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
INNER_OPTIONS: Any = _OPTIONS | {"no_cpython_wrapper": True}


def kernel(function: F) -> F:
    """Compile a function that Python calls: on first use, cached on disk, without the GIL."""
    dispatcher = njit(nogil=True, **_OPTIONS)(function)
    # If no folder is writable, or numba's cache has changed, every process compiles.
    with suppress(RuntimeError, ImportError, AttributeError, TypeError):
        from numba.core.caching import FunctionCache

        store, folder = FunctionCache(function), Path(function.__code__.co_filename).parent
        stem = Path(store.cache_path, store._impl.filename_base)
        if hasattr(store._cache_file, "load"):
            store._cache_file = _CacheFiles(stem, _fingerprint(folder))
            dispatcher._cache = store
    return cast(F, dispatcher)


def inner(function: F) -> F:
    """Let kernels call a function. It stays a plain function for Python."""
    return register_jitable(**INNER_OPTIONS)(function)


def inlined(function: F) -> F:
    """Like `inner`, for a function that returns a view, which numba allows only if inlined."""
    return cast(F, njit(inline="always", **_OPTIONS)(function))


class _CacheFiles:
    """Numba's store of machine code, mended in three ways that could load the wrong code.

    Numba watches only the file of the outermost function, lets processes that compile at the same
    time give their files the same number, and does not notice a damaged file.
    """

    def __init__(self, stem: Path, stamp: str) -> None:
        self.stem, self.stamp = stem, stamp

    def _file(self, key: Any) -> Path:
        return Path(f"{self.stem}.{sha256(repr(key).encode()).hexdigest()[:16]}.nbc")

    def load(self, key: Any) -> Any:
        with suppress(OSError, zlib.error):  # Decompressing verifies a checksum.
            stamp, _, pickled = zlib.decompress(self._file(key).read_bytes()).partition(b"\n")
            if stamp == self.stamp.encode():
                return pickle.loads(pickled)
        _announce_compiling()
        return None

    def save(self, key: Any, code: Any) -> None:
        with suppress(ParityError, pickle.PicklingError):
            content = self.stamp.encode() + b"\n" + pickle.dumps(code)
            write_whole(self._file(key), zlib.compress(content, 1))


@cache
def _fingerprint(own: Path) -> str:
    """Cover all that a kernel may call: its own folder, the criteria and the engine's top."""
    top = Path(__file__).parent
    sources = [file for one in (own, top / "criteria", top) for file in sorted(one.glob("*.py"))]
    return numba_version + sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()


@cache
def _announce_compiling() -> None:
    notice("Compiling the engine for this machine. This is done once and takes some seconds.")


def _reader_of(dtype: Any) -> Any:
    def typer(_context: Any, address: Any) -> Any:
        pointer = types.CPointer(dtype)

        def build(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            return builder.inttoptr(arguments[0], context.get_value_type(pointer))

        return pointer(address), build

    return intrinsic(typer)


# Columns are read where they lie, by address, so that a table is never copied into a matrix.
floats_at = _reader_of(types.float64)
codes_at = _reader_of(types.int32)


def weight(weights: Any, row: Any) -> float:
    """Return a row's weight. Without `weights` this compiles to 1, and products with it vanish."""
    return 1.0 if weights is None else weights[row]


@overload(weight, jit_options=INNER_OPTIONS, strict=False)
def _weight(weights: Any, row: Any) -> Any:
    if isinstance(weights, types.NoneType):
        return lambda weights, row: 1.0
    return lambda weights, row: weights[row]


@inner
def unweighted(weights: Any) -> bool:
    """Tell whether every weight is 1. This is a constant in the compiled code."""
    return weights is None
