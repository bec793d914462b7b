"""YAML with the types that R's package gives it, which are not PyYAML's."""

import math
import re

import yaml

from parity.base.atomic_write import PathLike
from parity.base.errors import DataError
from parity.rlang.runtime.arguments import words
from parity.rlang.runtime.base.files import file_lines
from parity.rlang.values.lifting import is_data, lift
from parity.rlang.values.vectors import (
    RValue,
    Unsupported,
    as_list,
    doubles,
    integers,
    joined,
    logicals,
    strings,
)

_TRUE, _FALSE = ("y", "yes", "true", "on"), ("n", "no", "false", "off")
_CONSTANTS: dict[str, RValue] = {
    spelled: value
    for names, value in (
        (_TRUE, True),
        (_FALSE, False),
        (("", "~", "null"), None),
        ((".inf", "+.inf"), math.inf),
        (("-.inf",), -math.inf),
    )
    for name in names
    for spelled in (name, name.upper(), name.title())
}
_MISSING = {".na": logicals, ".na.integer": integers, ".na.real": doubles, ".na.character": strings}
_WHOLE = {r"[-+]?[1-9]\d*": 10, r"[-+]?0[0-7]*": 8, r"[-+]?0x[0-9a-fA-F]+": 16}
_DECIMAL = re.compile(r"[-+]?(\d+\.\d*|\.\d+)([eE][-+]\d+)?", re.ASCII)
#: What R reads as NA, or as NaN, though nothing is missing.
_SPOILED = re.compile(r"[-+]?\d+(,\d+)+(\.\d*)?|\.|\.(nan|NaN|NAN)")
_TAG = "tag:yaml.org,2002:"


class _Loader(yaml.BaseLoader):
    DEFAULT_SCALAR_TAG = DEFAULT_SEQUENCE_TAG = DEFAULT_MAPPING_TAG = ""


def _scalar(word: str) -> RValue:
    if word in _CONSTANTS:
        return _CONSTANTS[word]
    if word in _MISSING:
        return _MISSING[word]([None]).python()
    base = next((b for form, b in _WHOLE.items() if re.fullmatch(form, word, re.ASCII)), None)
    if _SPOILED.fullmatch(word) or (base and abs(int(word, base)) >= 2**31):
        raise DataError(f"R reads {word} in YAML as no number; write a decimal such as 3000.0")
    if base:
        return integers([int(word, base)]).python()
    return float(word) if _DECIMAL.fullmatch(word) else word


def _value(node: yaml.Node) -> RValue:
    if node.tag not in ("", f"{_TAG}str"):
        raise Unsupported(f"the tag {node.tag.replace(_TAG, '!!')} in YAML")
    if isinstance(node, yaml.ScalarNode):
        return node.value if node.style or node.tag else _scalar(node.value)
    if isinstance(node, yaml.SequenceNode):
        items = [*map(_value, node.value)]
        cells = [lift(item) for item in items if item is not None and is_data(item)]
        types = {cell.type if len(cell) == 1 else "list" for cell in cells}
        is_vector = len(cells) == len(items) and len(types) == 1 and types != {"list"}
        return joined(cells).python() if is_vector else as_list(items, None)
    found: dict[str, RValue] = {}
    if len({str(key.value) for key, _ in node.value}) < len(node.value):
        raise DataError(f"a key is given twice in the YAML from line {node.start_mark.line + 1}")
    for key, part in node.value:
        if key.value == "<<" and not key.style:
            merged = map(_value, part.value if isinstance(part, yaml.SequenceNode) else [part])
            pairs = [pair for other in merged for pair in other.items()]
        else:
            pairs = [("".join(words(_value(key))), _value(part))]
        for name, value in pairs:  # In R the first stands, also over a key that follows a merge.
            found.setdefault(name, value)
    return found


def yaml_load(string: RValue) -> RValue:
    """yaml's `yaml.load`: the first document of a text. A map is a dict."""
    try:
        node = next(yaml.compose_all("\n".join(words(string)), _Loader), None)
        return None if node is None else _value(node)
    except (yaml.YAMLError, RecursionError) as error:
        raise DataError(f"this is no YAML: {' '.join(str(error).split())}") from None


def read_yaml(file: PathLike, encoding: str = "utf-8") -> RValue:
    """yaml's `read_yaml` and `yaml.load_file`: the first document of a file. A map is a dict.

    As in R, ``y`` and ``n`` are logical, and ``1e3`` and dates are text.
    """
    try:
        return yaml_load(file_lines(file, encoding))
    except DataError as error:
        raise DataError(f"{str(file)!r}: {error}") from None
