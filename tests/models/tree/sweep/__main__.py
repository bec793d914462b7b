"""Compare deviance trees with R, bit for bit: `python -m tests.models.tree.sweep`."""

import sys

from parity.engine.tree import grower
from tests.models.tree.sweep.cases import make_case
from tests.models.tree.sweep.differential import load, run_case
from tests.sweep.runner import sweep

if __name__ == "__main__":
    grower.THREADED_WORK = 400  # So that small cases share their nodes among threads too.
    sys.exit(sweep(__doc__, 3000, make_case, load, run_case))
