"""Linux's Landlock, with which a process gives up the right to change files, for its children too.

The kernel's "Landlock: unprivileged access control" describes the calls and their numbers.
"""

import ctypes
import os
import signal
import struct
import sys
from collections.abc import Iterable
from typing import Any

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION, _PATH_BENEATH = 1, 1
_SET_PARENT_DEATH_SIGNAL, _SET_NO_NEW_PRIVILEGES = 1, 38
_WRITE_FILE, _REFER, _TRUNCATE = 1 << 1, 1 << 13, 1 << 14
#: The rights to remove a file or a folder, and to make each kind of entry.
_REMOVE_AND_MAKE = sum(1 << bit for bit in range(4, 13))


def _call(function: str, *arguments: Any) -> int:
    words = (ctypes.c_long(x) if isinstance(x, int) else x for x in arguments)
    result = getattr(ctypes.CDLL(None, use_errno=True), function)(*words)
    if result < 0:
        raise OSError(ctypes.get_errno(), f"Landlock: {os.strerror(ctypes.get_errno())}")
    return result


def version() -> int:
    """Return the version of the kernel's Landlock, or 0 if there is none."""
    if sys.platform != "linux":
        return 0
    try:
        return _call("syscall", _CREATE_RULESET, 0, 0, _ASK_VERSION)
    except OSError:
        return 0


def restrict(places: Iterable[str]) -> None:
    """Let this process change only these files and folders, and have it end with its parent.

    It must have one thread. This cannot be undone.
    """
    known = version()
    rights = _WRITE_FILE | _REMOVE_AND_MAKE | _REFER * (known >= 2) | _TRUNCATE * (known >= 3)
    ruleset = _call("syscall", _CREATE_RULESET, struct.pack("=Q", rights), 8, 0)
    for place in filter(os.path.exists, places):
        allowed = rights if os.path.isdir(place) else rights & (_WRITE_FILE | _TRUNCATE)
        handle = os.open(place, os.O_PATH)
        _call("syscall", _ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", allowed, handle), 0)
        os.close(handle)
    _call("prctl", _SET_NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    _call("syscall", _RESTRICT_SELF, ruleset, 0)
    _call("prctl", _SET_PARENT_DEATH_SIGNAL, int(signal.SIGTERM), 0, 0, 0)
    os.close(ruleset)
