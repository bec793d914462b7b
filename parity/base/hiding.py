"""Keep passwords and tokens out of reports, recordings and ports."""

import re
from collections.abc import Iterable, Sequence

_NAME = re.compile(
    r"PASSW|PASSPH|SECRET|CREDENTIAL|API_?KEY|.PWD|(^|_)(PASS|PW|PAT)($|_)|TOKEN($|_)"
)
#: A key may be a table's, so only a long one is a secret.
_KEY, _LONG_KEY = re.compile(r"KEY($|_)|AUTH($|_)"), 16
#: A password inside an address, or inside a database's connection string.
_INSIDE = re.compile(r"://[^/\s:@]*:([^/\s]+)@|\b(?:password|pwd)=([^;&\s]+)", re.IGNORECASE)
_SHORTEST = 6
#: A message shows only a stretch of a long value, so its pieces are hidden too.
_LONG, _PIECE = 100, 16


class Secrets:
    """The values of the environment, and of options, whose names or forms say they are secret."""

    def __init__(self, settings: Iterable[tuple[str, str]], arguments: Sequence[str]) -> None:
        self._names: dict[str, str] = {}
        self.add(settings)
        for word, following in zip(arguments, [*arguments[1:], ""], strict=False):
            option, joined, value = word.partition("=")
            named = option.strip("-") if joined or word[:1] == "-" else ""
            self.add([(named, value if joined else following), ("", word)])

    def add(self, settings: Iterable[tuple[str, str]]) -> None:
        for name, value in settings:
            word = name.upper().replace("-", "_")
            is_secret = _NAME.search(word) or (_KEY.search(word) and len(value) >= _LONG_KEY)
            found = [value] if is_secret else map("".join, _INSIDE.findall(value))
            self._names |= {text: name or "password" for text in found if len(text) >= _SHORTEST}

    def within(self, content: bytes) -> bool:
        return any(text.encode(errors="replace") in content for text in self._names)

    def hidden(self, text: str) -> str:
        for secret in sorted(self._names, key=len, reverse=True):
            starts = range(0, len(secret) - _PIECE, _PIECE) if len(secret) > _LONG else ()
            for form in (secret, repr(secret)[1:-1], *(secret[at : at + _PIECE] for at in starts)):
                text = text.replace(form, f"<{self._names[secret]}>")
        return text
