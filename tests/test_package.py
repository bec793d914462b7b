import subprocess
import sys
from collections import Counter
from pathlib import Path

import parity


def test_import_loads_no_heavy_library():
    code = "import sys, parity; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not loaded & {"numpy", "pandas", "numba", "sklearn", "matplotlib", "typer", "rich"}


def test_every_public_name_exists_and_is_documented():
    for name in parity.__all__:
        assert getattr(parity, name).__doc__, name


def test_no_folder_has_more_than_20_modules():
    modules = Path(parity.__file__).parent.rglob("*.py")
    sizes = Counter(module.parent for module in modules)
    assert max(sizes.values()) <= 20, sizes.most_common(1)
