"""Compare random forests with R, bit for bit: `python -m tests.models.forest.sweep`."""

import sys

from tests.models.forest.sweep.cases import make_case
from tests.models.forest.sweep.differential import load, run_case
from tests.sweep.runner import sweep

if __name__ == "__main__":
    sys.exit(sweep(__doc__, 5000, make_case, load, run_case))
