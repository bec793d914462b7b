"""The memory of `parity predict` on a file and on one four times as long. Exits 1 if it grows."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import parity

ROWS = (750_000, 3_000_000)
#: The most that four times the rows may multiply the peak by.
MOST_GROWTH = 1.2


def peak_megabytes(*arguments: object) -> float:
    command = [sys.executable, "-m", "parity", *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"parity {arguments[0]} failed")
    return usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def main() -> int:
    formula = "Survived ~ Pclass + Sex + Age + SibSp + Parch + Fare + Embarked"
    train = parity.load_dataset("titanic_train")
    header, *lines = train.to_csv(index=False).splitlines(keepends=True)
    missed = False
    with tempfile.TemporaryDirectory() as name:
        model, data = Path(name, "fit.json"), Path(name, "new.csv")
        peak_megabytes("fit", formula, "titanic_train", "--method=class", "--save", model)
        for output in ("scored.csv", "scored.parquet"):
            peaks = []
            for rows in ROWS:
                with data.open("w", encoding="utf-8", newline="") as stream:
                    stream.write(header)
                    stream.writelines(lines[at % len(lines)] for at in range(rows))
                options = ("--keep", "PassengerId", "-o", Path(name, output))
                peaks.append(peak_megabytes("predict", model, data, *options))
                print(f"{rows:>9,} rows to {output}: {peaks[-1]:.0f} MB", flush=True)
            missed |= peaks[1] > MOST_GROWTH * peaks[0]
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
