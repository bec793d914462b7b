"""The process that holds R. It is run as a script, and needs only rpy2 and the standard library.

Arguments: the descriptors of the request, reply and lifeline pipes, a scratch folder, and the R
files of the bridge. A message is its length in eight bytes, then one serialized R value.
"""

import locale
import os
import shutil
import signal
import sys
import threading
from contextlib import suppress
from typing import Any

HEADER = 8


def leave(scratch: str) -> None:
    """End this process and all that R has started."""
    shutil.rmtree(scratch, ignore_errors=True)
    os.killpg(os.getpid(), signal.SIGKILL)


def outlive_nobody(lifeline: int, scratch: str) -> None:
    # Nothing is ever written to the lifeline: the read returns when the parent is gone.
    os.read(lifeline, 1)
    leave(scratch)


def choose_locale() -> None:
    for name in ("C.UTF-8", "en_US.UTF-8"):
        with suppress(locale.Error):
            locale.setlocale(locale.LC_CTYPE, name)
            os.environ.update(LC_ALL=name, LANGUAGE="en")
            return
    sys.exit("R needs the locale C.UTF-8 or en_US.UTF-8, and this system has neither")


def start_r(scripts: list[str]) -> tuple[Any, Any]:
    """Return rpy2's interface, and the R environment that holds the bridge."""
    from rpy2 import rinterface
    from rpy2.rinterface_lib import embedded

    embedded.set_initoptions(("parity", "--quiet", "--no-save", "--no-restore", "--no-readline"))
    # Without rpy2's callbacks R prints, reads and quits as Rscript does. A limit of 0 keeps R's
    # own check of the C stack, which turns runaway recursion into an error.
    rinterface.initr(interactive=False, _want_setcallbacks=False, _c_stack_limit=0)
    base = rinterface.baseenv
    bridge = base["new.env"](parent=base)
    for script in scripts:
        base["sys.source"](script, envir=bridge)
    bridge["start"]()
    return rinterface, bridge


def main() -> None:
    pipes = requests_pipe, replies_pipe, lifeline = [int(number) for number in sys.argv[1:4]]
    scratch, *scripts = sys.argv[4:]
    for pipe in pipes:
        os.set_inheritable(pipe, False)
    threading.Thread(target=outlive_nobody, args=(lifeline, scratch), daemon=True).start()
    choose_locale()
    rinterface, bridge = start_r(scripts)
    answer = bridge["answer"]
    from rpy2.rinterface_lib.openrlib import RAW, ffi

    with open(requests_pipe, "rb") as requests, open(replies_pipe, "wb") as replies:
        reply = memoryview(b"")  # The first, empty reply says that R is ready.
        while True:
            replies.write(len(reply).to_bytes(HEADER, "big"))
            replies.write(reply)
            replies.flush()
            size = int.from_bytes(requests.read(HEADER), "big")
            if not size:
                break
            request = rinterface.ByteSexpVector.from_memoryview(memoryview(requests.read(size)))
            # The view is valid only while `result` keeps R from collecting the bytes.
            result = answer(request)
            reply = memoryview(ffi.buffer(RAW(result.__sexp__._cdata), len(result)))
        bridge["finish"]()
        leave(scratch)


if __name__ == "__main__":
    main()
