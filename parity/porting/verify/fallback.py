"""Python that loads what R computed, for a statement that has no translation."""

from pathlib import Path

from parity.porting.output.stored_values import value_file
from parity.porting.translate.translator import Translator, traits_of
from parity.porting.translate.values import python_form
from parity.porting.verify.trace import Effects
from parity.rlang.values.robject import RObject, strings

FOLDER = "r_values"
#: .Random.seed's first number, less the kind of sampling, for the generators that parity has.
_OUR_GENERATORS = 403


def has_form(value: RObject) -> bool:
    try:
        python_form(value)
    except Exception:  # Whatever R has made, the port goes on without it.
        return False
    return True


def is_our_stream(stream: RObject) -> bool:
    return (
        stream.type == "integer"
        and len(stream.data) == 626
        and stream.data[0] % 10000 == _OUR_GENERATORS
    )


class Fallback:
    """Stores R's values in the working folder, and writes the lines that load them."""

    def __init__(self, t: Translator) -> None:
        self._t = t
        #: The contents of the files, by their paths in the port.
        self.files: dict[str, bytes] = {}

    def everything(self, line: int, effects: Effects, printing: bool) -> list[str]:
        lines = self.variables(line, effects.changed)
        for path, content in effects.files.items():
            if folder := path.rpartition("/")[0]:
                lines.append(f"os.makedirs({folder!r}, exist_ok=True)")
            kept = self._keep(line, Path(path).stem, Path(path).suffix, content)
            lines.append(f"shutil.copyfile({kept!r}, {path!r})")
        if printing and effects.output.strip():
            alone = effects.visible and len(effects.shown) == 1 and has_form(effects.shown[0])
            value = (
                effects.shown[0]
                if alone and effects.shown[0].type != "NULL"
                else strings(effects.output.rstrip())
            )
            lines.append(f"print(rlike.load({self._value(line, 'printed', value)!r}))")
        return lines + self.stream(line, effects)

    def variables(self, line: int, values: dict[str, RObject]) -> list[str]:
        names = self._t.names
        return [
            f"{names[name]} = rlike.load({self._value(line, names[name], value)!r})"
            for name, value in values.items()
            if has_form(value)
        ]

    def stream(self, line: int, effects: Effects) -> list[str]:
        if not effects.moved or not is_our_stream(effects.stream):
            return []
        return [f"rlike.restore_stream({self._value(line, 'stream', effects.stream)!r})"]

    def settle(self, effects: Effects, translated: bool) -> None:
        """Bring the translator's idea of the workspace up to date with R's."""
        t = self._t
        for name in (*effects.removed, *effects.changed):
            t.variables.pop(name, None)
            t.functions.pop(name, None)
            t.absent.discard(name)
            t.foreign.discard(name)
        for name, value in effects.changed.items():
            if translated or has_form(value):
                t.variables[name] = traits_of(value)
                continue
            t.absent.add(name)
            if "port_opaque" in value.classes and value.data == ["function"]:
                t.foreign.add(name)

    def _value(self, line: int, stem: str, value: RObject) -> str:
        return self._keep(line, stem, ".json", value_file(value))

    def _keep(self, line: int, stem: str, suffix: str, content: bytes) -> str:
        taken, number = {path.lower() for path in self.files}, 1
        path = f"{FOLDER}/line{line}_{stem[:40]}{suffix}"
        while path.lower() in taken:
            path = f"{FOLDER}/line{line}_{stem[:40]}_{(number := number + 1)}{suffix}"
        Path(FOLDER).mkdir(exist_ok=True)
        Path(path).write_bytes(content)
        self.files[path] = content
        return path
