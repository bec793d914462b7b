"""How kernels are compiled and cached.

Kernels never allocate: scratch space is passed in, so numba's reference counting is switched off.
There is no fastmath, because the order of a sum can decide a tie.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit, types
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.extending import intrinsic, overload, register_jitable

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
        dispatcher._cache = _mended_cache()(function)
        dispatcher._cache.stamp = _fingerprint(Path(function.__code__.co_filename).parent)
    return cast(F, dispatcher)


def inner(function: F) -> F:
    """Let kernels call a function. It stays a plain function for Python."""
    return register_jitable(**INNER_OPTIONS)(function)


def inlined(function: F) -> F:
    """Like `inner`, for a function that returns a view, which numba allows only if inlined."""
    return cast(F, njit(inline="always", **_OPTIONS)(function))


@cache
def _mended_cache() -> Any:
    """Return numba's cache, mended in two ways that could otherwise load the wrong machine code.

    Numba watches only the file of the outermost function, and processes that compile different
    signatures at the same time can give their files the same number.
    """

    class EngineCache(FunctionCache):
        stamp: str

        def load_overload(self, sig: Any, target_context: Any) -> Any:
            try:
                key = sha256(repr(self._index_key(sig, target_context.codegen())).encode())
                name = f"{self._impl.filename_base}.{key.hexdigest()[:16]}"
                self._cache_file = IndexDataCacheFile(self._cache_path, name, self.stamp)
            except (AttributeError, TypeError):
                self.disable()
            loaded = super().load_overload(sig, target_context)
            if loaded is None:
                _announce_compiling()
            return loaded

    return EngineCache


@cache
def _fingerprint(own: Path) -> str:
    """Cover all that a kernel may call: its own folder, the criteria and the engine's top."""
    top = Path(__file__).parent
    sources = [file for one in (own, top / "criteria", top) for file in sorted(one.glob("*.py"))]
    return sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()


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
