"""Time `read_table` beside pandas: ``python -m benchmarks.reading``. Exits 1 on a miss."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv

import parity
from benchmarks import workloads
from benchmarks.measure import best_seconds, timer

ROWS = 500_000
TIME_TARGET, MEMORY_TARGET = 2.5, 4


def tables():
    numbers = workloads.continuous(ROWS)
    yield "H1 all digits", numbers
    yield "H2 4 decimals", numbers.round(4)
    yield "H3 mixed, quoted", workloads.mixed(ROWS).round(6)


def resident_bytes(field):
    status = Path("/proc/self/status").read_text("ascii")
    return 1024 * int(re.search(rf"{field}:\s*([0-9]+)", status)[1])


def growth_in_reading(small, large):
    """Return how far reading raises a process's resident memory, once its libraries are loaded."""
    parity.read_table(small)
    before = resident_bytes("VmRSS")
    parity.read_table(large)
    return resident_bytes("VmHWM") - before


def main():
    print(
        "| Work | File, MB | pandas, ms | parity, ms | Time, of pandas' | Memory, of the file's |"
    )
    print("|---|" + "--:|" * 5)
    met = True
    for name, table in tables():
        with tempfile.TemporaryDirectory() as folder:
            small, large = Path(folder, "small.csv"), Path(folder, "large.csv")
            pyarrow.csv.write_csv(pa.table(table[:10_000]), small)
            pyarrow.csv.write_csv(pa.table(table), large)
            read = parity.read_table(large, na="")
            pd.testing.assert_frame_equal(read, pd.read_csv(large), rtol=1e-11, atol=0)
            theirs, ours = best_seconds(
                [timer(pd.read_csv, large), timer(parity.read_table, large)]
            )
            command = [sys.executable, "-m", "benchmarks.reading", small, large]
            growth, size = int(subprocess.check_output(command)), large.stat().st_size
        cells = [name, f"{size / 1e6:.0f}", f"{1000 * theirs:,.0f}", f"{1000 * ours:,.0f}"]
        for ratio, target in ((ours / theirs, TIME_TARGET), (growth / size, MEMORY_TARGET)):
            cells.append(f"{ratio:.1f}x, at most {target:g}x{' MISSED' if ratio > target else ''}")
            met &= ratio <= target
        print(f"| {' | '.join(cells)} |", flush=True)
    return int(not met)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        print(growth_in_reading(*sys.argv[1:]))
    else:
        sys.exit(main())
