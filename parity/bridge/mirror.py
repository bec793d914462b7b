"""Where conda's own settings say that a channel is."""

import os
import re
from pathlib import Path
from typing import Any

from parity.base.errors import ParityError

# From the weakest to the strongest, as conda and mamba order them.
_SETTINGS = (
    *("/etc/conda/.condarc", "/etc/conda/condarc", "$CONDA_ROOT/.condarc"),
    *("$MAMBA_ROOT_PREFIX/.condarc", "$XDG_CONFIG_HOME/conda/.condarc"),
    *("~/.config/conda/.condarc", "~/.config/conda/condarc", "~/.conda/.condarc"),
    *("~/.conda/condarc", "~/.condarc", "~/.mambarc", "$CONDA_PREFIX/.condarc", "$CONDARC"),
)


def channel_address(channel: str) -> str:
    """Return the address of the channel's configured mirror, or else its name."""
    if "://" in channel:
        return channel
    settings: dict[str, Any] = {}
    for name in _SETTINGS:
        settings |= _read(Path(os.path.expanduser(os.path.expandvars(name))))
    alias = os.environ.get("CONDA_CHANNEL_ALIAS") or settings.get("channel_alias")
    try:
        custom = (settings.get("custom_channels") or {}).get(channel)
        mirrors = list((settings.get("mirrored_channels") or {}).get(channel) or [])
        listed = [one for one in settings.get("channels") or [] if "://" in one]
        mirrors += [f"{custom.rstrip('/')}/{channel}"] if custom else []
        mirrors += [one for one in listed if one.rstrip("/").endswith(f"/{channel}")]
        mirrors += [f"{alias.rstrip('/')}/{channel}"] if alias else []
        return os.path.expandvars(mirrors[0]) if mirrors else channel
    except (AttributeError, TypeError):
        raise ParityError("conda's settings of channels are not in conda's form") from None


def _read(path: Path) -> dict[str, Any]:
    if not os.path.isfile(path):
        return {}
    import yaml

    try:
        return dict(yaml.safe_load(path.read_bytes()) or {})
    except (yaml.YAMLError, OSError, TypeError, ValueError):
        # The parser's message would quote the file, which may hold a password.
        raise ParityError(f"cannot read conda's settings in {path}") from None


def without_secrets(text: str) -> str:
    """Hide the passwords and tokens of the addresses in a text."""
    return re.sub(r"/t/[^/\s]+/", "/t/***/", re.sub(r"://[^/\s]*@", "://***@", text))
