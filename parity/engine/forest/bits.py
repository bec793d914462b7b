"""Two operations that numba lacks. LLVM turns them into whatever the processor has."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic


def _count_bits_typer(_context: Any, word: Any) -> Any:
    def build(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.uint64(types.uint64), build


def _comparer(lanes: int) -> Any:
    def typer(_context: Any, keys: Any, key: Any) -> Any:
        def build(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            first = context.make_array(keys)(context, builder, arguments[0]).data
            vector = ir.VectorType(ir.IntType(32), lanes)
            loaded = builder.load(builder.bitcast(first, vector.as_pointer()), align=4)
            one = builder.insert_element(vector(None), arguments[1], ir.IntType(32)(0))
            smaller = builder.icmp_signed(
                "<", loaded, builder.shuffle_vector(one, one, vector(None))
            )
            return builder.zext(builder.bitcast(smaller, ir.IntType(lanes)), ir.IntType(64))

        return types.uint64(keys, types.uint32), build

    return intrinsic(typer)


count_bits: Any = intrinsic(_count_bits_typer)
#: A bit for each of the first 16 or 32 keys, set if it is smaller than a given one below 2^31.
smaller_of_16: Any = _comparer(16)
smaller_of_32: Any = _comparer(32)
