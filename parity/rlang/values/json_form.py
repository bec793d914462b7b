"""R values as JSON that is exact to the bit and readable in a diff."""

import json
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from parity.rlang.values.nesting import Nested, unnest
from parity.rlang.values.robject import DTYPES, NA_INTEGER, NA_REAL, NULL, RObject, symbol

_WIDTH = 100
_WORDS = {"Inf": math.inf, "-Inf": -math.inf, "NaN": math.nan, None: NA_REAL}
_CHAINS = ("language", "pairlist")


def value_to_json(value: RObject) -> Any:
    """Return ``{type: data, "@attribute": value, ...}``, or None for NULL."""
    if value.type == "NULL":
        return None
    attributes = {f"@{name}": value_to_json(part) for name, part in value.attributes.items()}
    return {value.type: _data_to_json(value)} | attributes


def _data_to_json(value: RObject) -> Any:
    type, data = value.type, value.data
    if type == "raw":
        return data.tobytes().hex()
    if type == "complex":
        return _doubles_to_json(np.ascontiguousarray(data).view(np.float64))
    if type == "double":
        return _doubles_to_json(data)
    if type in ("logical", "integer"):
        plain = bool if type == "logical" else int
        return [None if number == NA_INTEGER else plain(number) for number in data.tolist()]
    if type == "character":
        return _counting(data) or data
    if type in ("list", "expression"):
        return [value_to_json(part) for part in data]
    if type in _CHAINS:
        tokens: list[Any] = []
        unnest(_write_chain(value, tokens))
        return tokens
    return data if isinstance(data, str) else None


def _doubles_to_json(data: Any) -> list[Any]:
    numbers = data.tolist()
    missing = RObject("double", data).is_na()
    for at in np.flatnonzero(~np.isfinite(data)):
        infinite = "Inf" if numbers[at] > 0 else "-Inf"
        numbers[at] = None if missing[at] else "NaN" if math.isnan(numbers[at]) else infinite
    # Whole numbers lose their ".0", except for negative zero, which would lose its sign.
    whole = (np.abs(data) < 1e15) & ~((data == 0) & np.signbit(data))
    for at in np.flatnonzero(whole)[data[whole] == np.floor(data[whole])]:
        numbers[at] = int(numbers[at])
    return numbers


def _counting(texts: list[str | None]) -> dict[str, Any] | None:
    """Return long rows of names such as "1", "2", "3", "7" as runs: [1, 3], [7, 7]."""
    numbers = [int(t) for t in texts if t and t.isascii() and t.isdigit() and len(t) < 10]
    if len(texts) < 20 or list(map(str, numbers)) != texts:
        return None
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][1] + 1 == number:
            runs[-1][1] = number
        else:
            runs.append([number, number])
    return {"runs": [end for run in runs for end in run]} if 3 * len(runs) < len(texts) else None


def _write_chain(chain: RObject, tokens: list[Any]) -> Nested[None]:
    """Write a call flat, since a formula nests as deep as it has terms, and JSON readers do not.

    A call is its number of parts, then each part: a name as text, a call, or any other value. An
    argument's name goes before it, in a list.
    """
    tokens.append(len(chain.data))
    for name, part in chain.data:
        if name is not None:
            tokens.append([name])
        if part.type == "language" and not part.attributes:
            yield _write_chain(part, tokens)
        else:
            tokens.append(part.data if part.type == "symbol" else value_to_json(part))


def value_from_json(content: Any) -> RObject:
    """Return the value that `value_to_json` wrote."""
    if content is None:
        return NULL
    [type] = (key for key in content if not key.startswith("@"))
    attributes = {k[1:]: value_from_json(part) for k, part in content.items() if k != type}
    return RObject(type, _data_from_json(type, content[type]), attributes)


def _data_from_json(type: str, data: Any) -> Any:
    if type == "raw":
        return np.frombuffer(bytes.fromhex(data), np.uint8)
    if type in ("double", "complex"):
        numbers = [_WORDS[n] if n is None or isinstance(n, str) else n for n in data]
        return np.array(numbers, np.float64).view(DTYPES[type])
    if type in ("logical", "integer"):
        return np.array([NA_INTEGER if number is None else number for number in data], np.int32)
    if type == "character" and isinstance(data, dict):
        runs = zip(data["runs"][::2], data["runs"][1::2], strict=True)
        return [str(number) for first, last in runs for number in range(first, last + 1)]
    if type in ("list", "expression"):
        return [value_from_json(part) for part in data]
    if type in _CHAINS:
        tokens = data[::-1]
        return unnest(_read_chain(tokens.pop(), tokens))
    return data


def _read_chain(count: int, tokens: list[Any]) -> Nested[list[tuple[str | None, RObject]]]:
    cells = []
    for _ in range(count):
        name = tokens.pop()[0] if isinstance(tokens[-1], list) else None
        token = tokens.pop()
        if isinstance(token, int):
            part = RObject("language", (yield _read_chain(token, tokens)))
        else:
            part = symbol(token) if isinstance(token, str) else value_from_json(token)
        cells.append((name, part))
    return cells


def layout(content: Any, indent: str = "", used: int = 0) -> str:
    """Return JSON in which what fits on a line stays on one, and long vectors fill lines."""
    flat = _flat(content)
    if not isinstance(content, list | dict) or len(indent) + used + len(flat) <= _WIDTH:
        return flat
    inner = indent + " "
    if isinstance(content, dict):
        heads = (f"{_flat(key)}: " for key in content)
        parts = zip(heads, content.values(), strict=True)
        lines = [head + layout(part, inner, len(head)) for head, part in parts]
    elif all(isinstance(part, str) and part.endswith("\n") for part in content[:-1]):
        lines = [layout(part, inner) for part in content]
    else:
        lines = list(_filled(content, inner))
    opening, closing = "{}" if isinstance(content, dict) else "[]"
    return f"{opening}\n{inner}" + f",\n{inner}".join(lines) + f"\n{indent}{closing}"


def _flat(content: Any) -> str:
    return json.dumps(content, ensure_ascii=False, allow_nan=False, separators=(",", ": "))


def _filled(parts: list[Any], indent: str) -> Iterator[str]:
    line = ""
    for part in parts:
        text = layout(part, indent)
        if line and (len(indent) + len(line) + len(text) >= _WIDTH or isinstance(part, dict)):
            yield line
            line = ""
        line += f",{text}" if line else text
    yield line
