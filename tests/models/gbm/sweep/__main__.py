"""Compare boosted trees with R, bit for bit: `python -m tests.models.gbm.sweep`."""

import sys

from tests.models.gbm.sweep.cases import make_case
from tests.models.gbm.sweep.differential import load, run_case
from tests.sweep.runner import sweep

if __name__ == "__main__":
    sys.exit(sweep(__doc__, 3000, make_case, load, run_case))
