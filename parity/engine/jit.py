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

from llvmlite.binding import parse_assembly
from numba import njit, types
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.extending import intrinsic, overload, register_jitable

from parity.base.terminal import notice

F = TypeVar("F", bound=Callable[..., Any])


class _LinkedOnly(JITCodeLibrary):
    """The code of an inner function, which runs only as part of the kernels that link it in.

    Numba would optimise it and make machine code of it, and do so again within each caller up the
    chain. Leaving both to the kernel takes a third off the first fit.
    """

    def _optimize_final_module(self) -> None:
        self._finalized = True
        whole = self._get_module_for_linking()
        # All that must exist by itself is the variable in which numba stores its environment.
        variables = (str(v) for v in whole.global_variables if "NumbaEnv" in v.name)
        self._final_module = parse_assembly("\n".join(variables))


class _InnerCompiler(Compiler):
    def __init__(self, typing: Any, target: Any, _library: Any, *rest: Any) -> None:
        super().__init__(typing, target, _LinkedOnly(target.codegen(), "inner"), *rest)


# With numpy's error model, division by zero gives Inf or NaN, as in C.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
INNER_OPTIONS: Any = _OPTIONS | {"pipeline_class": _InnerCompiler, "no_cpython_wrapper": True}


def kernel(function: F) -> F:
    """Compile a function that Python calls: on first use, cached on disk, without the GIL."""
    dispatcher = njit(nogil=True, **_OPTIONS)(function)
    with suppress(RuntimeError):  # No folder is writable, so every process compiles.
        dispatcher._cache = _EngineCache(function)
    return cast(F, dispatcher)


def inner(function: F) -> F:
    """Let kernels call a function. It stays a plain function for Python."""
    return register_jitable(**INNER_OPTIONS)(function)


def inlined(function: F) -> F:
    """Like `inner`, for a function that returns a view, which numba allows only if inlined."""
    return cast(F, njit(inline="always", **_OPTIONS)(function))


class _EngineCache(FunctionCache):
    """Numba's cache, mended in two ways that could otherwise load the wrong machine code.

    Numba watches only the file of the outermost function, and processes that compile different
    signatures at the same time can give their files the same number.
    """

    def _file_for(self, key: Any) -> IndexDataCacheFile:
        name = f"{self._impl.filename_base}.{sha256(repr(key).encode()).hexdigest()[:16]}"
        return IndexDataCacheFile(self._cache_path, name, _engine_fingerprint())

    def _load_overload(self, sig: Any, target_context: Any) -> Any:
        self._cache_file = self._file_for(self._index_key(sig, target_context.codegen()))
        loaded = super()._load_overload(sig, target_context)
        if loaded is None:
            _announce_compiling()
        return loaded


@cache
def _engine_fingerprint() -> str:
    sources = sorted(Path(__file__).parent.glob("*.py"))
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
